#include "save/save_file.h"

namespace karst::save {

namespace fs = std::filesystem;

fs::path real_path(const fs::path& path) {
    std::error_code error;
    const fs::path real = fs::weakly_canonical(fs::absolute(path, error), error);
    return error ? path : real;
}

SaveFile::SaveFile(const fs::path& path, bool read_only)
    : path_(path), real_path_(real_path(path)), read_only_(read_only), saved_(RecordTable::open_save(path)) {
    if (!read_only) journal_ = std::make_unique<Journal>(real_path_);
    const Head head = saved_->head();
    revision_ = head.revision;
    journal_->resume(head);
}

void SaveFile::expect_revision(std::int64_t found) {
    if (found == revision_) return;
    if (found != attempted_)
        throw Failure(path_.string() + ": another program has saved it since it was opened");
    revision_ = found;
    journal_->clear();
}

std::optional<Record> SaveFile::find(const Key& key) {
    if (RecordTable* const work = journal_->work()) {
        if (std::optional<Record> record = work->find(key).record) return record;
    }
    if (!saved_) return std::nullopt;
    RecordTable::Found found = saved_->find(key);
    expect_revision(found.revision);
    return std::move(found.record);
}

std::vector<Key> SaveFile::keys(int kind) {
    std::map<Key, bool> all;
    if (RecordTable* const work = journal_->work()) all = work->keys(kind);
    if (saved_) all.merge(saved_->keys(kind));
    std::vector<Key> present;
    for (const auto& [key, there] : all) {
        if (there) present.push_back(key);
    }
    return present;
}

void SaveFile::write_journal(std::span<const Record> records) {
    if (saved_ && attempted_ != revision_ && attempted_ != 0) expect_revision(saved_->head().revision);
    journal_->write(records, revision_);
}

void SaveFile::save(std::span<const Record> records) {
    if (!saved_) throw Failure("the world has no file yet; use save_as");
    if (read_only_) throw Failure(path_.string() + ": it was opened read-only");
    // It may be writable by now.
    if (saved_->read_only() && !saved_->moved()) saved_ = RecordTable::open_save(real_path_);
    journal_->drop_damaged();
    RecordTable& saved = *saved_;
    saved.run("PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON");
    saved.transaction([&] {
        expect_revision(saved.head().revision);
        if (RecordTable* const work = journal_->work())
            work->for_each([&](const Record& r) { saved.apply(r); });
        for (const Record& record : records) saved.apply(record);
        attempted_ = random_number();
        saved.set_head({attempted_, journal_->number()});
    });
    expect_revision(attempted_);
}

void SaveFile::save_as(const fs::path& path, bool replace, std::span<const Record> records) {
    std::error_code ignored;
    const fs::path real = real_path(path);
    const bool writer = saved_ && !read_only_;
    if (writer && !saved_->moved() && equivalent(real, real_path_, ignored)) {
        save(records);
        return;
    }
    const auto refuse_existing = [&] {
        if (!replace && exists(path, ignored)) throw Failure(path.string() + ": it already exists");
        if (exists(path, ignored) && !is_regular_file(path, ignored))
            throw Failure(path.string() + ": cannot write: it is not a regular file");
    };
    refuse_existing();
    // The world's own file may have been deleted. Then this holds the lock on its name already.
    auto next_journal = writer && real == real_path_ ? nullptr : std::make_unique<Journal>(real);
    refuse_existing();  // Now that no other writer can come between.

    journal_->drop_damaged();
    const Head head{random_number(), next_journal ? 0 : journal_->number()};
    write_new_save(real, head, [&](RecordTable& table) {
        const auto copy = [&](const Record& record) { table.apply(record); };
        if (saved_) saved_->for_each(copy);
        // A writer goes on whatever has become of its file, since this is the only way out for its work.
        if (saved_ && read_only_) expect_revision(saved_->head().revision);
        if (RecordTable* const work = journal_->work()) work->for_each(copy);
        std::ranges::for_each(records, copy);
    });
    if (next_journal) next_journal->resume(head);
    saved_ = RecordTable::open_save(path);
    journal_->clear();
    if (next_journal) {
        std::ranges::move(journal_->notices, std::back_inserter(next_journal->notices));
        journal_ = std::move(next_journal);
    }
    path_ = path;
    real_path_ = real;
    read_only_ = false;
    revision_ = head.revision;
    attempted_ = 0;
}

}  // namespace karst::save
