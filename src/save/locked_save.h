// Shares a save's file between one writer and any number of readers, in any processes.
#pragma once

#include "core/files/file_set.h"
#include "save/record_table.h"

namespace karst::save {

/// A save's file, opened by its one writer or by one of its readers. The locks are on the file itself, so
/// they hold by any of its names.
///
/// A reader sees the save as it was when it was opened. The writer does not wait for it: while there are
/// readers, a new file takes the name, and they keep the old one.
class LockedSave {
public:
    enum class Role : std::uint8_t { reader, writer };
    using Write = std::function<void(RecordTable&)>;

    /// Opens and locks the file, without changing it. Opening as a writer throws `busy` if there is one
    /// already.
    LockedSave(const std::filesystem::path& path, Role role);

    /// Makes a save with the records of `fill`, which then takes the place of `path` if `check` allows that.
    /// It is on the disk, and open for writing, when this returns; after a failure nothing has changed. The
    /// caller must be the writer of any save that is there. Errors call it `name`.
    [[nodiscard]] static LockedSave create(const std::filesystem::path& path, const std::string& name,
                                           Head head, const Write& fill, const FileSet::Check& check = {});

    /// The error that the file's header shows: not a save, a newer format, or damage. Nothing if it is valid.
    [[nodiscard]] std::optional<Error> header_fault() const;
    /// Cleans up after a crash: finishes an interrupted commit, and removes or renames leftover files. Call
    /// it only once the file is known to be a save. Returns notices for the user.
    [[nodiscard]] std::vector<std::string> tidy_up();

    [[nodiscard]] RecordTable& table() { return table_; }
    /// Opens another connection to the same file, for reading.
    [[nodiscard]] RecordTable connect() const;
    /// The file's path, with all symbolic links resolved.
    [[nodiscard]] const std::filesystem::path& real_path() const { return real_path_; }
    /// Whether its name now stands for another file, or for none.
    [[nodiscard]] bool moved() const { return !flags_->is_at(real_path_); }

    /// Runs `change` in one transaction, and gives the file a new head. `bytes` is roughly how much it
    /// writes. A small change with no readers is made in place; otherwise a new file replaces this one, if
    /// there is room for it.
    void update(Head head, const Write& change, std::int64_t bytes);

    /// Runs `read`, and throws `conflict` if the file changed meanwhile. That happens when a writer has no
    /// room for a new file, and so saves in place despite its readers.
    void expect_unchanged(const std::function<void()>& read) const;

    /// Notes on the file under which of its names the writer keeps a journal; an empty path means no unsaved
    /// work. The note stays with the file, so the journal is also found after a rename or through a hard
    /// link.
    void announce_unsaved_work(const std::filesystem::path& journal_name);
    /// The name that was last announced, or an empty path if that is the file's present name.
    [[nodiscard]] std::filesystem::path other_journal_name() const;
    /// Whether another writer has unsaved work. Nothing if there is no other writer.
    [[nodiscard]] std::optional<bool> writer_has_unsaved_work() const;

private:
    LockedSave(const std::filesystem::path& path, std::string name, Role role);

    /// Commits `change` to this very file. If `yields` is set and there are readers, it changes nothing and
    /// returns false.
    bool update_in_place(Head head, const Write& change, bool yields);

    std::string name_;
    std::filesystem::path real_path_;
    Role role_;
    std::unique_ptr<FileFlags> flags_;
    std::optional<PageSet> rollback_;  // From a "-journal" that was made for this file.
    std::optional<std::filesystem::path> announced_;
    RecordTable table_;
};

/// Raises the writer's flag on a file of any kind that is about to be replaced. Fails if it has a writer.
[[nodiscard]] std::unique_ptr<FileFlags> keep_writers_out(const std::filesystem::path& path);

/// `path` with `suffix`, and with a number too if that name is taken.
[[nodiscard]] std::filesystem::path free_name(const std::filesystem::path& path, std::string_view suffix);

}  // namespace karst::save
