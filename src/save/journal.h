// The journal: a second SQLite database, with the records that are newer than the save's. Edits go there
// between saves, so that a crash does not lose them.
#pragma once

#include "save/record_table.h"

namespace karst::save {

/// A journal lies beside its save as "NAME-work", or in the user's folder if it cannot be written there. Its
/// file is made at the first write. Only the writer of the save may open it.
class Journal {
public:
    /// A journal in a temporary file, for a world with no save to write to. It does not survive a crash.
    Journal() = default;
    /// A journal for the save at this path, whose symbolic links must be resolved already.
    explicit Journal(std::filesystem::path save) : save_(std::move(save)) {}
    Journal(const Journal&) = delete;
    Journal& operator=(const Journal&) = delete;
    /// Leaves a file only if there is work in it.
    ~Journal();

    /// Adopts the journal that an earlier run left, if it was made for the save with this head. One that is
    /// unreadable, or holds work for another version of the save, is renamed and reported in `notices`.
    void resume(Head save);
    /// Removes the records whose checksums fail, so that none replaces a valid one in the save.
    void drop_damaged();

    /// False for a journal in a temporary file.
    [[nodiscard]] bool is_persistent() const { return !save_.empty(); }
    /// The path of the save, from which the name of the journal follows.
    [[nodiscard]] const std::filesystem::path& save_name() const { return save_; }
    /// The table of unsaved records, or null if there are none.
    [[nodiscard]] RecordTable* work() { return live_ && table_ ? &*table_ : nullptr; }
    /// The random number that identifies the present batch of work; see `Head`.
    [[nodiscard]] std::int64_t number() const { return number_; }
    /// The total size of its records' compressed data.
    [[nodiscard]] std::int64_t bytes();

    /// Adds records in one transaction, as changes to this revision of the save. If that fails, a persistent
    /// journal tries moving to the user's folder before it throws.
    void write(std::span<const Record> records, std::int64_t revision);
    /// Makes the journal count as empty. Its rows are deleted at once if the disk allows, so that no crash
    /// brings them back.
    void clear() noexcept;

    /// Whether a run that has ended left work for this save. It changes and locks nothing. Throws if it
    /// cannot tell.
    [[nodiscard]] static bool was_left_for(const std::filesystem::path& save, Head head);

    std::vector<std::string> notices;  ///< For the user.

private:
    /// Opens the journal at `path`, and keeps it if it has work for the save. Otherwise the file is deleted
    /// or set aside.
    void adopt(const std::filesystem::path& path, Head save);
    /// Renames a journal that cannot be used to a free name ending in ".old", and adds a notice with the
    /// reason.
    void set_aside(const std::filesystem::path& path, std::string_view reason);
    /// Starts a new file, with the work so far and these records.
    void move_to(const std::filesystem::path& path, std::span<const Record> records, std::int64_t revision);
    void remove_file();

    std::filesystem::path save_, path_;
    std::optional<RecordTable> table_;
    std::int64_t number_ = 0;
    bool live_ = false;  // Whether the rows in `table_` count. After `clear`, stale ones may remain.
};

}  // namespace karst::save
