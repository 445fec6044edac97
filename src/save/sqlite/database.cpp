// Calls SQLite, and turns its result codes into Karst's errors. Any complaint about the file's contents or
// its schema counts as damage.
#include "save/sqlite/database.h"

#include <system_error>

#include "core/files/file_set.h"
#include "save/sqlite/atomic_file.h"

namespace karst::save {
namespace {

/// The name to open a file by. It is absolute, so that SQLite cannot take it for a URI or for ":memory:".
std::string sqlite_name(const std::filesystem::path& path) {
    const std::u8string name = real_path(path).u8string();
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

Database::Database(const std::filesystem::path& path, Mode mode, std::string name)
    : name_(std::move(name)), handle_(nullptr, sqlite3_close_v2) {
    sqlite3* handle = nullptr;
    const int access = mode == Mode::atomic_read ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE;
    const int code = sqlite3_open_v2(path.empty() ? "" : sqlite_name(path).c_str(), &handle,
                                     access | (mode == Mode::plain ? SQLITE_OPEN_CREATE : 0),
                                     mode == Mode::plain ? nullptr : atomic_vfs());
    handle_.reset(handle);
    check(code);
    // The file may be a stranger's, so nothing in it gets to run.
    for (const int feature :
         {SQLITE_DBCONFIG_ENABLE_TRIGGER, SQLITE_DBCONFIG_ENABLE_VIEW, SQLITE_DBCONFIG_TRUSTED_SCHEMA})
        sqlite3_db_config(handle, feature, 0, nullptr);
    if (mode != Mode::plain) run("PRAGMA temp_store = MEMORY");
}

/// SQLite does not note the system's error for a commit, but each file remembers its last.
int Database::system_error() const {
    int error = sqlite3_system_errno(handle_.get());
    for (const int which : {SQLITE_FCNTL_FILE_POINTER, SQLITE_FCNTL_JOURNAL_POINTER}) {
        sqlite3_file* opened = nullptr;
        if (error == 0) sqlite3_file_control(handle_.get(), "main", which, static_cast<void*>(&opened));
        if (opened != nullptr && opened->pMethods != nullptr)
            opened->pMethods->xFileControl(opened, SQLITE_FCNTL_LAST_ERRNO, &error);
    }
    return error;
}

void Database::check(int code) const {
    if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE) return;
    const int extended = code > 255 ? code : sqlite3_extended_errcode(handle_.get());
    code &= 255;
    if (code == SQLITE_NOMEM || extended == SQLITE_IOERR_NOMEM) throw std::bad_alloc();
    const auto say = [&](std::string_view cause) { return fmt::format("{}: {}", name_, cause); };
    if (code == SQLITE_BUSY) throw Exception(ErrorCode::busy, say("another program is using it"));
    if (code == SQLITE_FULL) throw Exception(ErrorCode::io, say("cannot write: the disk is full"));
    if (code == SQLITE_READONLY) throw Exception(ErrorCode::denied, say("cannot write: it is read-only"));
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR || code == SQLITE_CONSTRAINT)
        damaged(say(sqlite3_errmsg(handle_.get())));
    if (code != SQLITE_IOERR && code != SQLITE_CANTOPEN)
        throw Exception(ErrorCode::io, say(sqlite3_errstr(code)));
    const int system = system_error();
    const std::string cause = system != 0 ? std::generic_category().message(system) : sqlite3_errstr(code);
    if (code == SQLITE_CANTOPEN) throw Exception(ErrorCode::denied, say("cannot open: " + cause));
    const bool wrote =
        extended == SQLITE_IOERR_WRITE || extended == SQLITE_IOERR_FSYNC || extended == SQLITE_IOERR_TRUNCATE;
    throw Exception(ErrorCode::io, say((wrote ? "cannot write: " : "cannot read: ") + cause));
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

void Database::set_busy_timeout(std::chrono::milliseconds time) {
    sqlite3_busy_timeout(handle_.get(), static_cast<int>(time.count()));
}

sqlite3_file& Database::file() const {
    sqlite3_file* opened = nullptr;
    check(
        sqlite3_file_control(handle_.get(), "main", SQLITE_FCNTL_FILE_POINTER, static_cast<void*>(&opened)));
    return *opened;
}

bool Database::being_written() const {
    int reserved = 0;
    check(file().pMethods->xCheckReservedLock(&file(), &reserved));
    return reserved != 0;
}

void Database::drop_cache() {
    sqlite3_db_release_memory(handle_.get());
}

bool Database::read_raw(std::int64_t offset, std::span<std::uint8_t> into) const {
    const int code = file().pMethods->xRead(&file(), into.data(), static_cast<int>(into.size()), offset);
    if (code != SQLITE_IOERR_SHORT_READ) check(code);
    return code == SQLITE_OK;
}

Header Database::header() const {
    Header header;
    static_cast<void>(read_raw(0, header.bytes));
    return header;
}

std::int64_t Database::file_size() const {
    sqlite3_int64 size = 0;
    check(file().pMethods->xFileSize(&file(), &size));
    return size;
}

Bytes Database::image() const {
    sqlite3_int64 size = 0;
    const std::unique_ptr<std::uint8_t, void (*)(void*)> bytes(
        sqlite3_serialize(handle_.get(), "main", &size, 0), sqlite3_free);
    if (!bytes) throw std::bad_alloc();
    return {bytes.get(), bytes.get() + size};
}

void Database::overlay(PageSet pages) {
    AtomicFile::of(file()).overlay(std::move(pages));
}

void Database::overrule_readers(bool overrules) {
    AtomicFile::of(file()).overrules_readers = overrules;
}

void Database::write_back() {
    check(AtomicFile::of(file()).write_back());
}

std::int64_t Database::first_value(const std::string& sql) {
    Query row = query(sql);
    return row.step() ? row.integer(0) : 0;
}

void Database::roll_back() noexcept {
    if (sqlite3_get_autocommit(handle_.get()) == 0)
        sqlite3_exec(handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
}

void remove_database(const std::filesystem::path& path) {
    sqlite3_vfs* const system = sqlite3_vfs_find(nullptr);
    for (const char* const suffix : {"", "-wal", "-journal"})
        system->xDelete(system, sqlite_name(with_suffix(path, suffix)).c_str(), 0);
}

}  // namespace karst::save
