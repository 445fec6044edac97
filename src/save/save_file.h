#pragma once

#include "save/journal.h"

namespace karst::save {

/// A save with its journal over it, read as one. One thread at a time may use it. After a call has
/// failed, its records must be given again, and until then may read as either old or new.
class SaveFile {
public:
    /// One that has no file yet.
    SaveFile() = default;
    /// A read-only one takes no lock, and ignores any journal.
    SaveFile(const std::filesystem::path& path, bool read_only);

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    [[nodiscard]] bool has_unsaved_work() const { return journal_->work() != nullptr; }
    [[nodiscard]] bool journal_lasts() const { return journal_->lasts(); }

    [[nodiscard]] std::optional<Record> find(const Key& key);
    [[nodiscard]] std::vector<Key> keys(int kind);

    /// Each is one transaction. When the last two return, all is on the disk.
    void write_journal(std::span<const Record> records);
    void save(std::span<const Record> records);
    void save_as(const std::filesystem::path& path, bool replace, std::span<const Record> records);

    void discard_journal() { journal_->discard(); }
    /// For a file that is about to be closed. It cannot fail.
    void abandon_journal() { journal_->clear(); }

    /// What the user should hear of, although no call has failed.
    [[nodiscard]] std::vector<std::string> take_notices() { return std::exchange(journal_->notices, {}); }

private:
    /// Fails unless the file is as this object left it.
    void expect_revision(std::int64_t found);

    std::filesystem::path path_, real_path_;
    bool read_only_ = false;
    std::optional<RecordTable> saved_;
    std::unique_ptr<Journal> journal_ = std::make_unique<Journal>();
    std::int64_t revision_ = 0;
    std::int64_t attempted_ = 0;  // The revision of a save that failed, but may have got through.
};

/// The file that a path stands for, so that all its names share one lock.
[[nodiscard]] std::filesystem::path real_path(const std::filesystem::path& path);

}  // namespace karst::save
