#include "save/database.h"

#include <sqlite3.h>

#include <system_error>

namespace karst::save {
namespace {

/// Absolute, so that no name can be taken for a URI or for ":memory:".
std::string sqlite_name(const std::filesystem::path& path) {
    std::error_code ignored;
    const std::u8string name = std::filesystem::absolute(path, ignored).u8string();
    return {name.begin(), name.end()};
}

}  // namespace

Query::Query(const Database& database, sqlite3_stmt* statement)
    : database_(&database), statement_(statement, sqlite3_reset) {}

Query& Query::bind(std::int64_t value) {
    database_->check(sqlite3_bind_int64(statement_.get(), ++bound_, value));
    return *this;
}

Query& Query::bind(std::span<const std::uint8_t> blob) {
    const void* const data =
        blob.empty() ? static_cast<const void*>("") : blob.data();  // Null would bind NULL.
    database_->check(sqlite3_bind_blob64(statement_.get(), ++bound_, data, blob.size(), SQLITE_STATIC));
    return *this;
}

bool Query::step() {
    const int code = sqlite3_step(statement_.get());
    database_->check(code);
    return code == SQLITE_ROW;
}

bool Query::is_null(int column) const {
    return sqlite3_column_type(statement_.get(), column) == SQLITE_NULL;
}

std::int64_t Query::integer(int column) const {
    return sqlite3_column_int64(statement_.get(), column);
}

std::span<const std::uint8_t> Query::blob(int column) const {
    const auto* const data = static_cast<const std::uint8_t*>(sqlite3_column_blob(statement_.get(), column));
    return {data, static_cast<std::size_t>(sqlite3_column_bytes(statement_.get(), column))};
}

Database::Database(const std::filesystem::path& path, bool create, std::string name)
    : name_(std::move(name)), handle_(nullptr, sqlite3_close_v2) {
    sqlite3* handle = nullptr;
    const int code = sqlite3_open_v2(path.empty() ? "" : sqlite_name(path).c_str(), &handle,
                                     SQLITE_OPEN_READWRITE | (create ? SQLITE_OPEN_CREATE : 0), nullptr);
    handle_.reset(handle);
    check(code);
    // The file may be a stranger's, so nothing in it gets to run.
    for (const int feature :
         {SQLITE_DBCONFIG_ENABLE_TRIGGER, SQLITE_DBCONFIG_ENABLE_VIEW, SQLITE_DBCONFIG_TRUSTED_SCHEMA})
        sqlite3_db_config(handle, feature, 0, nullptr);
}

void Database::check(int code) const {
    if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE) return;
    if (code == SQLITE_NOMEM) throw std::bad_alloc();
    const auto say = [&](std::string_view cause) { return fmt::format("{}: {}", name_, cause); };
    const int extended = sqlite3_extended_errcode(handle_.get());
    const int system = sqlite3_system_errno(handle_.get());
    if (code == SQLITE_BUSY) throw Failure(say("another program is using it"), Failure::Kind::busy);
    if (code == SQLITE_FULL) throw Failure(say("cannot write: the disk is full"));
    if (extended == SQLITE_READONLY_DBMOVED) throw Failure(say("cannot write: it has been moved or deleted"));
    if (code == SQLITE_READONLY)
        throw Failure(say("cannot write: it, or its folder, is read-only"), Failure::Kind::denied);
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR || code == SQLITE_CONSTRAINT)
        damaged(say(sqlite3_errmsg(handle_.get())));
    const bool from_system = (code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && system != 0;
    throw Failure(
        say(sqlite3_errstr(code) + (from_system ? ": " + std::generic_category().message(system) : "")),
        code == SQLITE_CANTOPEN ? Failure::Kind::denied : Failure::Kind::other);
}

void Database::run(const std::string& sql) {
    check(sqlite3_exec(handle_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

Query Database::query(const std::string& sql) {
    auto found = statements_.find(sql);
    if (found == statements_.end()) {
        sqlite3_stmt* statement = nullptr;
        check(sqlite3_prepare_v2(handle_.get(), sql.c_str(), -1, &statement, nullptr));
        found = statements_.try_emplace(sql, statement, sqlite3_finalize).first;
    }
    return {*this, found->second.get()};
}

bool Database::read_only() const {
    return sqlite3_db_readonly(handle_.get(), "main") == 1;
}

bool Database::moved() const {
    int answer = 0;
    sqlite3_file_control(handle_.get(), "main", SQLITE_FCNTL_HAS_MOVED, &answer);
    return answer != 0;
}

bool Database::read_raw(std::int64_t offset, std::span<std::uint8_t> into) const {
    sqlite3_file* file = nullptr;
    check(sqlite3_file_control(handle_.get(), "main", SQLITE_FCNTL_FILE_POINTER, static_cast<void*>(&file)));
    const int code = file->pMethods->xRead(file, into.data(), static_cast<int>(into.size()), offset);
    if (code != SQLITE_IOERR_SHORT_READ) check(code);
    return code == SQLITE_OK;
}

std::int64_t Database::first_value(const std::string& sql) {
    Query row = query(sql);
    return row.step() ? row.integer(0) : 0;
}

void Database::roll_back() noexcept {
    if (sqlite3_get_autocommit(handle_.get()) == 0)
        sqlite3_exec(handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
}

std::array<std::uint8_t, 100> read_header(const std::filesystem::path& path) {
    std::error_code error;
    if (!is_regular_file(path, error)) {
        throw Failure(fmt::format("{}: cannot read: {}", path.string(),
                                  error ? error.message() : "it is not a regular file"));
    }
    // Through SQLite, since closing the file in any other way would drop this process's locks on it.
    sqlite3* handle = nullptr;
    int code = sqlite3_open_v2(sqlite_name(path).c_str(), &handle, SQLITE_OPEN_READONLY, nullptr);
    const std::unique_ptr<sqlite3, int (*)(sqlite3*)> closer(handle, sqlite3_close_v2);
    sqlite3_file* file = nullptr;
    std::array<std::uint8_t, 100> header{};
    if (code == SQLITE_OK)
        code = sqlite3_file_control(handle, "main", SQLITE_FCNTL_FILE_POINTER, static_cast<void*>(&file));
    if (code == SQLITE_OK) code = file->pMethods->xRead(file, header.data(), header.size(), 0);
    if (code != SQLITE_OK && code != SQLITE_IOERR_SHORT_READ) {
        const int system = sqlite3_system_errno(handle);
        throw Failure(
            fmt::format("{}: cannot read: {}", path.string(),
                        system != 0 ? std::generic_category().message(system) : sqlite3_errstr(code)));
    }
    return header;
}

void remove_database(const std::filesystem::path& path) {
    sqlite3_vfs* const system = sqlite3_vfs_find(nullptr);
    for (const char* const suffix : {"", "-wal", "-journal"})
        system->xDelete(system, sqlite_name(with_suffix(path, suffix)).c_str(), 0);
}

}  // namespace karst::save
