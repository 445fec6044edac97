// Reads look in the journal and then in the save, and saving moves the journal's records into the save. The
// save's revision is compared along the way, so that another program's save is reported as a conflict and is
// not overwritten.
#include "save/save_file.h"

namespace karst::save {

namespace fs = std::filesystem;

namespace {

bool has_work_by_other_name(const LockedSave& save, Head head) {
    const fs::path other = save.other_journal_name();
    return !other.empty() && Journal::was_left_for(other, head);
}

}  // namespace

std::optional<std::string> unsaved_work_notice(const LockedSave& save, Head head, const fs::path& name) {
    const std::optional<bool> in_writer = save.writer_has_unsaved_work();
    bool has_some = in_writer.value_or(false);
    const std::optional<Error> failure = failure_of([&] {
        if (!in_writer)
            has_some = Journal::was_left_for(save.real_path(), head) || has_work_by_other_name(save, head);
    });
    if (failure)
        return fmt::format("{}: it may have unsaved work, but its journal cannot be examined: {}",
                           name.string(), failure->message);
    if (!has_some) return std::nullopt;
    return fmt::format("{}: it has unsaved work, which is left out here{}", name.string(),
                       in_writer ? "; save it in the program that has it open, or close that" : "");
}

SaveFile::SaveFile(const fs::path& path, Access access) : path_(path), read_only_(access == Access::read) {
    LockedSave save(path, read_only_ ? LockedSave::Role::reader : LockedSave::Role::writer);
    if (const std::optional<Error> fault = save.header_fault()) throw Exception(*fault);
    notices_ = save.tidy_up();
    const Head head = save.table().head();
    revision_ = head.revision;
    if (read_only_) {
        if (const auto notice = unsaved_work_notice(save, head, path)) notices_.push_back(*notice);
    } else {
        auto journal = std::make_unique<Journal>(save.real_path());
        journal->resume(head);
        if (journal->work() == nullptr && has_work_by_other_name(save, head)) {
            std::ranges::move(journal->notices, std::back_inserter(notices_));
            journal = std::make_unique<Journal>(save.other_journal_name());
            journal->resume(head);
        }
        (access == Access::ignore && journal->work() != nullptr ? ignored_ : journal_) = std::move(journal);
    }
    saved_ = std::move(save);
    announce();
}

SaveFile::~SaveFile() {
    journal_.reset();
    ignored_.reset();
}

void SaveFile::announce() {
    Journal& journal = ignored_ ? *ignored_ : *journal_;
    if (saved_ && !read_only_)
        saved_->announce_unsaved_work(journal.work() != nullptr ? journal.save_name() : fs::path());
}

std::vector<std::string> SaveFile::take_notices() {
    std::ranges::move(std::exchange(journal_->notices, {}), std::back_inserter(notices_));
    return std::exchange(notices_, {});
}

void SaveFile::discard_journal() {
    if (ignored_) journal_ = std::move(ignored_);
    journal_->clear();
    announce();
}

void SaveFile::expect_revision(std::int64_t found) {
    if (found == revision_) return;
    if (found != attempted_)
        throw Exception(ErrorCode::conflict,
                        path_.string() + ": another program has saved it since it was opened");
    revision_ = found;
    journal_->clear();
    announce();
}

std::optional<Record> SaveFile::find(const Key& key) {
    if (RecordTable* const work = journal_->work()) {
        if (std::optional<Record> record = work->find(key).record) return record;
    }
    if (!saved_) return std::nullopt;
    RecordTable::Found found{};
    saved_->expect_unchanged([&, &table = saved_->table()] { found = table.find(key); });
    expect_revision(found.revision);
    return std::move(found.record);
}

std::vector<Key> SaveFile::keys(int kind) {
    std::map<Key, bool> all;
    if (RecordTable* const work = journal_->work()) all = work->keys(kind);
    if (saved_) all.merge(saved_->table().keys(kind));
    std::vector<Key> present;
    for (const auto& [key, there] : all) {
        if (there) present.push_back(key);
    }
    return present;
}

void SaveFile::for_each_unsaved_key(const std::function<void(const Key&)>& visit) {
    if (RecordTable* const work = journal_->work()) work->for_each_key(visit);
}

std::optional<RecordTable> SaveFile::connect() {
    if (!saved_) return std::nullopt;
    expect_revision(saved_->table().head().revision);
    RecordTable table = saved_->connect();
    // It is opened by name, which may stand for another file by now.
    if (table.head().revision != revision_)
        throw Exception(ErrorCode::conflict, path_.string() + ": another file has taken its name");
    return table;
}

void SaveFile::for_each_saved_key(RecordTable& table, const std::function<void(const Key&)>& visit) {
    const auto state = [&] {
        return std::pair(table.header().field(Header::change_counter_at), table.head().revision);
    };
    const auto before = state();
    table.for_each_key(visit);
    if (state() != before)
        throw Exception(ErrorCode::conflict, "the save changed while its keys were listed");
}

void SaveFile::write_journal(std::span<const Record> records) {
    if (saved_ && attempted_ != revision_ && attempted_ != 0) {
        // Whatever else has become of the file, the work must still reach the journal.
        static_cast<void>(failure_of([&] { expect_revision(saved_->table().head().revision); }));
    }
    journal_->write(records, revision_);
    announce();
}

void SaveFile::apply_work(RecordTable& table, std::span<const Record> records) {
    if (RecordTable* const work = journal_->work())
        work->for_each([&](const Record& record) { table.apply(record); });
    for (const Record& record : records) table.apply(record);
}

void SaveFile::keep_work_if_it_fails(std::span<const Record> records, const std::function<void()>& write) {
    const std::optional<Error> failure = failure_of(write);
    if (!failure) return;
    // The first failure is the one to report.
    if (journal_->is_persistent()) static_cast<void>(failure_of([&] { write_journal(records); }));
    throw Exception(*failure);
}

void SaveFile::save(std::span<const Record> records) {
    if (!saved_) throw Exception(ErrorCode::invalid_argument, "the world has no file yet; use save_as");
    if (read_only_) throw Exception(ErrorCode::denied, path_.string() + ": it was opened read-only");
    keep_work_if_it_fails(records, [&] {
        journal_->drop_damaged();
        std::int64_t bytes = journal_->bytes();
        for (const Record& record : records) bytes += std::ssize(record.data);
        const Head head{random_number(), journal_->number()};
        const auto change = [&](RecordTable& table) {
            expect_revision(table.head().revision);
            apply_work(table, records);
            attempted_ = head.revision;
        };
        saved_->update(head, change, bytes);
        expect_revision(head.revision);
        if (journal_->is_persistent() && journal_->save_name() != saved_->real_path()) {
            notices_ = take_notices();
            journal_ = start_journal(*saved_, head);
        }
    });
}

LockedSave SaveFile::write_new(const fs::path& path, bool replace, Head head,
                               std::span<const Record> records) {
    std::error_code ignored;
    must(check_writable(path));
    const bool existed = exists(path, ignored);
    if (existed && !replace) must(refuse_replacing(path));
    const std::unique_ptr<FileFlags> old_file = existed ? keep_writers_out(path) : nullptr;
    if (read_only_ && saved_ && saved_->moved() && real_path(path) == saved_->real_path() && existed)
        throw Exception(ErrorCode::conflict,
                        path.string() + ": another program has saved it since it was opened");

    journal_->drop_damaged();
    const auto fill = [&](RecordTable& table) {
        if (saved_) saved_->table().for_each([&](const Record& record) { table.apply(record); });
        // A writer goes on whatever has become of its file, since this is the only way out for its work.
        if (saved_ && read_only_) expect_revision(saved_->table().head().revision);
        apply_work(table, records);
    };
    const auto is_the_locked_one = [&](const fs::path& found) {
        return old_file && old_file->is_at(found) ? Result<>() : refuse_replacing(found);
    };
    return LockedSave::create(path, path.string(), head, fill, is_the_locked_one);
}

std::unique_ptr<Journal> SaveFile::start_journal(const LockedSave& save, Head head) {
    auto journal = std::make_unique<Journal>(save.real_path());
    // The save has succeeded, so this must not fail.
    if (const std::optional<Error> failure = failure_of([&] { journal->resume(head); }))
        notices_.emplace_back(failure->message);
    std::ranges::move(std::exchange(journal->notices, {}), std::back_inserter(notices_));
    return journal;
}

void SaveFile::save_as(const fs::path& path, bool replace, std::span<const Record> records) {
    if (saved_ && !read_only_ && !saved_->moved() && file_id(path) == file_id(saved_->real_path())) {
        save(records);
        return;
    }
    keep_work_if_it_fails(records, [&] {
        const Head head{random_number(), journal_->number()};
        LockedSave next = write_new(path, replace, head, records);
        notices_ = take_notices();
        journal_->clear();
        journal_ = std::make_unique<Journal>();  // Its file may have the name that the next one needs.
        ignored_.reset();
        journal_ = start_journal(next, head);
        saved_ = std::move(next);
        path_ = path;
        read_only_ = false;
        revision_ = head.revision;
        attempted_ = 0;
    });
}

void SaveFile::save_copy(const fs::path& path, bool replace, std::span<const Record> records) {
    const Head head{random_number(), 0};
    static_cast<void>(start_journal(write_new(path, replace, head, records), head));
}

}  // namespace karst::save
