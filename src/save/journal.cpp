#include "save/journal.h"

namespace karst::save {

namespace fs = std::filesystem;

namespace {

/// A journal's lock is let go before its file is removed, and a writer that came between would lose its work.
/// So both its opening and its removal hold the save's write lock. Null if that cannot be had.
std::optional<Database> hold_gate(const fs::path& save) noexcept {
    try {
        Database gate(save, false, "");
        gate.run("PRAGMA busy_timeout = 5000; BEGIN IMMEDIATE");
        return gate;
    } catch (const std::exception&) {
        return std::nullopt;
    }
}

}  // namespace

fs::path free_name(const fs::path& path, std::string_view suffix) {
    std::error_code ignored;
    fs::path name = with_suffix(path, suffix);
    for (int n = 2; exists(name, ignored); ++n) name = with_suffix(path, fmt::format("{}-{}", suffix, n));
    return name;
}

Journal::Journal(const fs::path& save) : save_(save), path_(with_suffix(save, "-work")) {
    const std::optional<Database> gate = hold_gate(save);
    std::error_code ignored;
    const bool existed = exists(path_, ignored);
    try {
        open();
    } catch (const Failure& failure) {
        if (failure.kind == Failure::Kind::busy)
            throw Failure(save.string() + ": it is already open for writing", failure.kind);
        if (failure.kind == Failure::Kind::damaged) {
            set_aside("it cannot be read");
            return;
        }
        if (!existed) remove_database(path_);
        if (existed || failure.kind != Failure::Kind::denied) throw;
        notices.push_back(fmt::format("{}; unsaved work will not survive a crash", failure.what()));
        path_.clear();
    }
}

Journal::~Journal() {
    if (!lasts() || live_ || keep_file_) return;
    const std::optional<Database> gate = hold_gate(save_);
    table_.reset();
    remove_database(path_);
}

void Journal::open() {
    RecordTable table(path_, true, lasts() ? path_.string() : "the temporary file for edits");
    // With a write-ahead log, a commit is whole or absent after a power cut, and yet waits for no disk.
    table.run("PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL");
    table.transaction([&] {
        if (table.first_value("SELECT count(*) FROM sqlite_master") == 0)
            table.create(journal_application_id, {});
    });
    if (table.first_value("PRAGMA application_id") != journal_application_id) damaged("it is not a journal");
    if (table.first_value("PRAGMA user_version") > format_version)
        throw Failure(path_.string() + ": it holds unsaved work of a newer Karst");
    keep_file_ = table.first_value("SELECT 1 FROM records LIMIT 1") != 0;
    table_.emplace(std::move(table));
}

void Journal::set_aside(std::string_view reason) {
    table_.reset();
    const fs::path aside = free_name(path_, ".old");
    std::error_code error;
    fs::rename(with_suffix(path_, "-wal"), with_suffix(aside, "-wal"), error);
    fs::rename(path_, aside, error);
    if (error) throw Failure(fmt::format("{}: cannot move it aside: {}", path_.string(), error.message()));
    notices.push_back(
        fmt::format("unsaved work was not recovered, since {}; it is kept as {}", reason, aside.string()));
    open();
}

void Journal::resume(Head save) {
    if (!keep_file_ || !table_) return;
    const char* reason = nullptr;
    const auto damage = damage_in([&] {
        const Head own = table_->head();
        live_ = own.revision == save.revision;
        number_ = own.journal;
        if (!live_ && own.journal != save.journal) reason = "it belongs to another file of this name";
        drop_damaged();
    });
    if (damage || reason != nullptr) {
        live_ = false;
        const std::optional<Database> gate = hold_gate(save_);
        set_aside(damage ? "it cannot be read" : reason);
    }
    keep_file_ = false;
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

void Journal::discard() {
    if (RecordTable* const table = work()) table->transaction([&] { table->remove_all(); });
    clear();
}

void Journal::write(std::span<const Record> records, std::int64_t revision) {
    if (!table_) open();
    if (!table_) return;
    if (!live_) number_ = random_number();
    table_->transaction([&] {
        if (!live_) {
            table_->remove_all();
            table_->set_head({revision, number_});
        }
        for (const Record& record : records) table_->put(record);
    });
    live_ = true;
}

}  // namespace karst::save
