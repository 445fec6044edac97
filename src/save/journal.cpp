// Finds, recovers and writes a save's journal. A journal names the revision of the save that it was made for,
// and is applied only to that one. It uses SQLite's write-ahead log, so a write is atomic without waiting for
// the disk.
#include "save/journal.h"

#include <zlib.h>

#include <tuple>

#include "karst/core/files.h"
#include "save/locked_save.h"

namespace karst::save {
namespace {

namespace fs = std::filesystem;

fs::path journal_beside(const fs::path& save) {
    return with_suffix(save, "-work");
}

/// The fallback place for a journal. Its name is a hash of the save's path.
fs::path journal_in_user_folder(const fs::path& save) {
    const std::u8string path = save.u8string();
    const auto* const bytes = reinterpret_cast<const Bytef*>(path.data());
    return user_folder() / "unsaved" /
           fmt::format("{:08x}{:08x}-work", crc32_z(0, bytes, path.size()), adler32_z(1, bytes, path.size()));
}

/// Opens a journal with an exclusive lock, and creates it if it is missing.
RecordTable open_journal(const fs::path& path) {
    RecordTable table(path, Database::Mode::plain,
                      path.empty() ? "the temporary file for edits" : path.string());
    if (table.read_only())
        throw Exception(ErrorCode::denied, path.string() + ": cannot write: it is read-only");
    // With a write-ahead log, a commit is whole or absent after a power cut, and yet waits for no disk.
    table.run("PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL");
    table.transaction([&] {
        if (table.first_value("SELECT count(*) FROM sqlite_master") == 0)
            table.create(journal_application_id, {});
    });
    if (table.first_value("PRAGMA application_id") != journal_application_id) damaged("it is not a journal");
    if (table.first_value("PRAGMA user_version") > format_version)
        throw Exception(ErrorCode::unsupported, path.string() + ": it holds unsaved work of a newer Karst");
    return table;
}

bool has_rows(RecordTable& journal) {
    return journal.first_value("SELECT 1 FROM records LIMIT 1") != 0;
}

/// A read-only journal is copied to the user's folder, and the original cannot be emptied afterwards. An
/// empty file at this path marks it as copied, so that its work is not recovered twice. The name holds the
/// original's modification times, so the marker lapses if that is written again.
fs::path copy_marker_for(const fs::path& save) {
    std::string stamp;
    for (const char* const suffix : {"", "-wal"}) {
        std::error_code ignored;
        const fs::path file = with_suffix(journal_beside(save), suffix);
        stamp += fmt::format(
            "-{:x}", static_cast<std::uint64_t>(last_write_time(file, ignored).time_since_epoch().count()));
    }
    return with_suffix(journal_in_user_folder(save), ".copied" + stamp);
}

bool has_journal_beside(const fs::path& save) {
    std::error_code ignored;
    return exists(journal_beside(save), ignored) && !exists(copy_marker_for(save), ignored);
}

/// Copies a journal and its write-ahead log. The log goes first, so that the copy is never without it.
void copy_journal(const fs::path& from, const fs::path& to) {
    std::error_code error;
    create_directories(to.parent_path(), error);
    for (const char* const suffix : {"-wal", ""}) {
        if (!exists(with_suffix(from, suffix), error)) continue;
        if (copy_file(with_suffix(from, suffix), with_suffix(to, suffix),
                      fs::copy_options::overwrite_existing, error))
            permissions(with_suffix(to, suffix), fs::perms::owner_read | fs::perms::owner_write, error);
        if (!error) continue;
        remove_database(to);
        throw_error(ErrorCode::io, "{}: cannot copy it to {}: {}", from.string(), to.string(),
                    error.message());
    }
}

}  // namespace

Journal::~Journal() {
    if (!live_) remove_file();
}

void Journal::remove_file() {
    if (!table_) return;
    table_.reset();
    if (!path_.empty()) remove_database(path_);
}

void Journal::set_aside(const fs::path& path, std::string_view reason) {
    const fs::path aside = free_name(path, ".old");
    std::error_code error;
    fs::rename(with_suffix(path, "-wal"), with_suffix(aside, "-wal"), error);
    fs::rename(path, aside, error);
    if (error) throw_error(ErrorCode::io, "{}: cannot move it aside: {}", path.string(), error.message());
    notices.push_back(
        fmt::format("unsaved work was not recovered, since {}; it is kept as {}", reason, aside.string()));
}

void Journal::adopt(const fs::path& path, Head save) {
    const char* reason = nullptr;
    const auto damage = damage_in([&] {
        RecordTable table = open_journal(path);
        if (!has_rows(table)) return;
        const Head own = table.head();
        if (own.revision != save.revision || live_) {
            if (own.journal != save.journal)
                reason = "it was made for a version of the world that has been replaced";
            return;
        }
        // A write-ahead log that was made for another journal of this name leaves a mixture.
        if (!table.has_valid_structure()) damaged("");
        table_.emplace(std::move(table));
        path_ = path;
        number_ = own.journal;
        live_ = true;
    });
    if (damage || reason != nullptr) {
        set_aside(path, damage ? "it cannot be read" : reason);
    } else if (!live_ || path_ != path) {
        remove_database(path);
    }
}

void Journal::resume(Head save) {
    std::error_code ignored;
    // A journal moves to the user's folder and never back, so one that is there is the newer of the two.
    const fs::path elsewhere = journal_in_user_folder(save_);
    if (exists(elsewhere, ignored)) adopt(elsewhere, save);
    if (const fs::path beside = journal_beside(save_); has_journal_beside(save_)) {
        const std::optional<Error> failure = failure_of([&] { adopt(beside, save); });
        if (failure && failure->code == ErrorCode::busy)
            throw Exception(ErrorCode::busy, save_.string() + ": it is already open for writing");
        if (failure && failure->code != ErrorCode::denied) throw Exception(*failure);
        if (failure && !live_) {
            copy_journal(beside, elsewhere);
            adopt(elsewhere, save);
            for (const char* const suffix : {"", "-wal"})
                std::ignore = sync_to_disk(with_suffix(elsewhere, suffix));
            must(write_file(copy_marker_for(save_), {}));
        }
    }
    drop_damaged();
}

bool Journal::was_left_for(const fs::path& save, Head head) {
    const auto has_work = [&](const fs::path& path) {
        // SQLite writes to a database with a write-ahead log even to read it, so this reads a copy.
        std::error_code error;
        const fs::path folder = fs::temp_directory_path(error);
        if (error)
            throw Exception(ErrorCode::io, "there is no folder for temporary files: " + error.message());
        FileSet scratch;
        const fs::path copy = must(scratch.reserve(folder / std::to_string(random_number())));
        copy_journal(path, copy);
        bool found = false;
        static_cast<void>(damage_in([&] {
            RecordTable table = open_journal(copy);
            found = has_rows(table) && table.head().revision == head.revision;
        }));
        return found;
    };
    std::error_code ignored;
    const fs::path elsewhere = journal_in_user_folder(save);
    return (exists(elsewhere, ignored) && has_work(elsewhere)) ||
           (has_journal_beside(save) && has_work(journal_beside(save)));
}

void Journal::drop_damaged() {
    RecordTable* const table = work();
    if (table == nullptr) return;
    std::vector<Key> lost;
    table->for_each([&](const Record& record) {
        if (!intact(record)) lost.push_back(record.key);
    });
    for (const Key& key : lost) {
        table->remove(key);
        notices.push_back(fmt::format("{}: the unsaved changes to {} are damaged; it is as it was last saved",
                                      path_.string(), key.label()));
    }
}

std::int64_t Journal::bytes() {
    RecordTable* const table = work();
    return table != nullptr ? table->first_value("SELECT sum(length(data)) FROM records") : 0;
}

void Journal::clear() noexcept {
    RecordTable* const table = work();
    live_ = false;
    if (table == nullptr) return;
    try {
        table->transaction([&] { table->remove_all(); });
    } catch (const std::exception&) {
        return;  // The rows are deleted by the next write, or with the file.
    }
}

void Journal::move_to(const fs::path& path, std::span<const Record> records, std::int64_t revision) {
    std::error_code ignored;
    if (exists(path, ignored)) throw Exception(ErrorCode::conflict, path.string() + ": it holds other work");
    if (is_persistent() && path != journal_beside(save_)) create_directories(path.parent_path(), ignored);
    std::optional<RecordTable> next;
    try {
        next = open_journal(path);
        next->transaction([&] {
            next->set_head({revision, number_});
            if (RecordTable* const table = work())
                table->for_each([&](const Record& record) { next->put(record); });
            for (const Record& record : records) next->put(record);
        });
    } catch (...) {
        next.reset();
        if (!path.empty()) remove_database(path);
        throw;
    }
    remove_file();
    table_ = std::move(next);
    path_ = path;
}

void Journal::write(std::span<const Record> records, std::int64_t revision) {
    if (!live_) number_ = random_number();
    std::optional<Error> failure = failure_of([&] {
        if (!table_) {
            move_to(is_persistent() ? journal_beside(save_) : fs::path(), records, revision);
            return;
        }
        table_->transaction([&] {
            if (!live_) table_->remove_all();
            // The head is written each time, so that a write-ahead log always says which save it is for.
            table_->set_head({revision, number_});
            for (const Record& record : records) table_->put(record);
        });
    });
    // The save's folder may be read-only, or on a disk that is full.
    if (failure && is_persistent() &&
        !failure_of([&] { move_to(journal_in_user_folder(save_), records, revision); }))
        failure.reset();
    if (failure) throw Exception(*failure);
    live_ = true;
}

}  // namespace karst::save
