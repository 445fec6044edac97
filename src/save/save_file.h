#pragma once

#include "save/journal.h"
#include "save/locked_save.h"

namespace karst::save {

/// A save with its journal over it, read as one. One thread at a time may use it. After a call has
/// failed, its records must be given again, and until then may read as either old or new.
class SaveFile {
public:
    enum class Access : std::uint8_t {
        read,    ///< As it was last saved. Unsaved work is a notice.
        resume,  ///< For writing, with the unsaved work that an earlier run left.
        ignore,  ///< For writing, without that work. It stays on the disk until it is discarded.
    };

    /// One that has no file yet.
    SaveFile() = default;
    SaveFile(const std::filesystem::path& path, Access access);
    SaveFile(SaveFile&&) = default;
    SaveFile& operator=(SaveFile&&) = default;
    ~SaveFile();

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    [[nodiscard]] bool has_unsaved_work() const { return journal_->work() != nullptr; }
    [[nodiscard]] bool journal_lasts() const { return journal_->is_persistent(); }

    [[nodiscard]] std::optional<Record> find(const Key& key);
    [[nodiscard]] std::vector<Key> keys(int kind);

    /// Each is one transaction. When the last two return, all is on the disk. When they fail, the records go
    /// to the journal if they can.
    void write_journal(std::span<const Record> records);
    void save(std::span<const Record> records);
    void save_as(const std::filesystem::path& path, bool replace, std::span<const Record> records);
    /// Writes what `save_as` would, but keeps its own file.
    void save_copy(const std::filesystem::path& path, bool replace, std::span<const Record> records);

    /// Drops the work in the journal, and any that was ignored. It cannot fail.
    void discard_journal();

    /// What the user should hear of, although no call has failed.
    [[nodiscard]] std::vector<std::string> take_notices();

private:
    /// Fails unless the file is as this object left it.
    void expect_revision(std::int64_t found);
    /// Puts the journal's records in `table`, and then these.
    void apply_work(RecordTable& table, std::span<const Record> records);
    [[nodiscard]] LockedSave write_new(const std::filesystem::path& path, bool replace, Head head,
                                       std::span<const Record> records);
    /// The journal for a save that has just been written. Work that was left for the old file is set aside.
    [[nodiscard]] std::unique_ptr<Journal> start_journal(const LockedSave& save, Head head);
    void keep_work_if_it_fails(std::span<const Record> records, const std::function<void()>& write);
    void announce();

    std::filesystem::path path_;
    bool read_only_ = false;
    // The journals must close while the save is locked. Assignment goes in this order.
    std::unique_ptr<Journal> journal_ = std::make_unique<Journal>(), ignored_;
    std::optional<LockedSave> saved_;
    std::int64_t revision_ = 0;
    std::int64_t attempted_ = 0;  // The revision of a save that failed, but may have got through.
    std::vector<std::string> notices_;
};

/// For a save that this process has open as a reader: whether it has unsaved work, as a line for the user.
[[nodiscard]] std::optional<std::string> unsaved_work_notice(const LockedSave& save, Head head,
                                                             const std::filesystem::path& name);

}  // namespace karst::save
