#include "save/journal.h"

namespace karst::save {

namespace fs = std::filesystem;

fs::path free_name(const fs::path& path, std::string_view suffix) {
    std::error_code ignored;
    fs::path name = with_suffix(path, suffix);
    for (int n = 2; exists(name, ignored); ++n) name = with_suffix(path, fmt::format("{}-{}", suffix, n));
    return name;
}

Journal::Journal(const fs::path& save) : path_(with_suffix(save, "-work")) {
    std::error_code ignored;
    const bool existed = exists(path_, ignored);
    try {
        open();
    } catch (const Failure& failure) {
        if (failure.kind == Failure::Kind::busy)
            throw Failure(save.string() + ": it is already open for writing", failure.kind);
        if (failure.kind == Failure::Kind::damaged) {
            set_aside();
            return;
        }
        if (existed) throw;
        remove_database(std::exchange(path_, {}));
    }
}

Journal::~Journal() {
    table_.reset();
    if (lasts() && !live_ && !keep_file_) remove_database(path_);
}

void Journal::open() {
    RecordTable table(path_, true, lasts() ? path_.string() : "the temporary file for edits");
    // With a write-ahead log, a commit is whole or absent after a power cut, and yet waits for no disk.
    table.run("PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL");
    const auto first_value = [&](const char* sql) {
        Query query = table.query(sql);
        return query.step() ? query.integer(0) : 0;
    };
    table.transaction([&] {
        if (first_value("SELECT count(*) FROM sqlite_master") == 0) table.create(journal_application_id, {});
    });
    if (first_value("PRAGMA application_id") != journal_application_id) damaged("it is not a journal");
    if (first_value("PRAGMA user_version") > format_version)
        throw Failure(path_.string() + ": it holds unsaved work of a newer Karst");
    keep_file_ = first_value("SELECT 1 FROM records LIMIT 1") != 0;
    table_.emplace(std::move(table));
}

void Journal::set_aside() {
    table_.reset();
    const fs::path aside = free_name(path_, ".old");
    std::error_code error;
    fs::rename(with_suffix(path_, "-wal"), with_suffix(aside, "-wal"), error);
    fs::rename(path_, aside, error);
    if (error) throw Failure(fmt::format("{}: cannot move it aside: {}", path_.string(), error.message()));
    open();
}

void Journal::resume(Head save) {
    if (!keep_file_ || !table_) return;
    const Head own = table_->head();
    live_ = own.revision == save.revision;
    number_ = own.journal;
    if (!live_ && own.journal != save.journal) set_aside();
    keep_file_ = false;
}

void Journal::write(std::span<const Record> records, std::int64_t revision) {
    if (!table_) open();
    if (!table_) return;
    if (!live_) number_ = random_number();
    table_->transaction([&] {
        if (!live_) {
            table_->run("DELETE FROM records");
            table_->set_head({revision, number_});
        }
        for (const Record& record : records) table_->put(record);
    });
    live_ = true;
}

}  // namespace karst::save
