// `SaveFile`, through which a world reads and writes its records. It joins a `LockedSave` and its `Journal`.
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

    /// A save with no file yet. Its records go to a temporary journal until `save_as`.
    SaveFile() = default;
    SaveFile(const std::filesystem::path& path, Access access);
    SaveFile(SaveFile&&) = default;
    SaveFile& operator=(SaveFile&&) = default;
    ~SaveFile();

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    [[nodiscard]] bool has_unsaved_work() const { return journal_->work() != nullptr; }
    /// Whether the journal would survive a crash.
    [[nodiscard]] bool journal_lasts() const { return journal_->is_persistent(); }

    /// The journal's record with this key, or else the save's. One from the journal may be a removal.
    [[nodiscard]] std::optional<Record> find(const Key& key);
    /// The keys of one kind, without those that the journal has removed.
    [[nodiscard]] std::vector<Key> keys(int kind);
    /// As `RecordTable::for_each_key`, for the journal. Removals are among them.
    void for_each_unsaved_key(const std::function<void(const Key&)>& visit);
    /// Another connection to the save, without its journal, or nothing if it has no file yet. One thread may
    /// read through it while another reads through this object. It must be closed before the next write.
    [[nodiscard]] std::optional<RecordTable> connect();
    /// As `RecordTable::for_each_key`, through such a connection. Throws if the file changes meanwhile.
    static void for_each_saved_key(RecordTable& table, const std::function<void(const Key&)>& visit);

    /// Adds records to the journal in one transaction, without waiting for the disk.
    void write_journal(std::span<const Record> records);
    /// Moves the journal's records and these into the save, in one transaction that is on the disk when this
    /// returns. If it fails, the records go to the journal if they can.
    void save(std::span<const Record> records);
    /// As `save`, but into the file at `path`, which is its file from then on.
    void save_as(const std::filesystem::path& path, bool replace, std::span<const Record> records);
    /// Writes what `save_as` would, but keeps its own file.
    void save_copy(const std::filesystem::path& path, bool replace, std::span<const Record> records);

    /// Drops the work in the journal, and any that was ignored. It cannot fail.
    void discard_journal();

    /// Returns and clears the messages for the user that are not failures, such as a journal that was set
    /// aside.
    [[nodiscard]] std::vector<std::string> take_notices();

private:
    /// Throws `conflict` unless `found` is the revision that this object last read or tried to write. The
    /// latter means that its save got through, so the journal is cleared.
    void expect_revision(std::int64_t found);
    /// Puts the journal's records in `table`, and then these.
    void apply_work(RecordTable& table, std::span<const Record> records);
    /// Writes a new save at `path`, with the records of the present one, then the journal's, and then these.
    [[nodiscard]] LockedSave write_new(const std::filesystem::path& path, bool replace, Head head,
                                       std::span<const Record> records);
    /// The journal for a save that has just been written. Work that was left for the old file is set aside.
    [[nodiscard]] std::unique_ptr<Journal> start_journal(const LockedSave& save, Head head);
    /// Runs `write`. If that throws, it tries to put the records in the journal before it throws on.
    void keep_work_if_it_fails(std::span<const Record> records, const std::function<void()>& write);
    /// Tells other processes whether this one has unsaved work.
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
