// A database file that needs no journal beside it. A journal is found by name, so it is played into whatever
// file has that name by then, and is missed when the file is moved. This file carries its own, as a redo log:
//
//  1. New pages go past the old end, where no reader looks. Changed pages wait in memory.
//  2. The changed pages are appended as a log with a checksum. Once that is on the disk, the commit has
//  happened.
//  3. They are written in their places, and the log is cut off.
//
// After a crash, a whole log is read in place of the pages that it names, and a part of one is ignored.
// docs/save-format.md gives the bytes.
#pragma once

#include <sqlite3.h>

#include <optional>

#include "save/sqlite/layout.h"

namespace karst::save {

/// The name of the SQLite VFS that opens `AtomicFile`s, on top of the default one. It has no other files, so
/// a connection must keep its journal and its temporary tables in memory. Paths must be absolute and have no
/// links.
[[nodiscard]] const char* atomic_vfs();

/// All writes between two syncs take effect together or not at all. Calls return SQLite's codes.
class AtomicFile {
public:
    /// `disk` is open, and must outlive it.
    explicit AtomicFile(sqlite3_file& disk) : disk_(disk) {}
    /// The `AtomicFile` behind a file that `atomic_vfs` opened.
    [[nodiscard]] static AtomicFile& of(sqlite3_file& file);

    /// Looks for a log that a crash has left, or that another writer has since played.
    [[nodiscard]] int refresh();
    /// Makes reads return these pages in place of the file's own, as if they were in a log.
    void overlay(PageSet pages);
    /// Step 3, if there is a log or an overlay. It needs the database's exclusive lock.
    [[nodiscard]] int write_back();

    [[nodiscard]] int read(std::int64_t offset, std::span<std::uint8_t> into) const;
    [[nodiscard]] int size(std::int64_t& bytes) const;
    [[nodiscard]] int write(std::int64_t offset, std::span<const std::uint8_t> page);
    [[nodiscard]] int truncate(std::int64_t bytes);
    /// Steps 2 and 3. SQLite reaches it by syncing the file.
    [[nodiscard]] int commit();
    /// Drops the writes that were not committed.
    void end_transaction();

    /// Lets a commit go ahead although readers hold the database's shared lock. What they read then may be
    /// torn.
    bool overrules_readers = false;

private:
    [[nodiscard]] int disk_size(std::int64_t& bytes) const;
    [[nodiscard]] int write_to_disk(std::int64_t offset, std::span<const std::uint8_t> bytes) const;
    [[nodiscard]] int sync() const;
    /// Loads the log that ends at `end` into `committed_`, if it is whole. A torn log is no error.
    [[nodiscard]] int read_log(std::int64_t end);
    [[nodiscard]] int append_log(PageSet& changed) const;
    /// If `code` is a failure, the transaction is dropped, and fails in the same way until it ends.
    int abort_on(int code);

    sqlite3_file& disk_;
    std::optional<PageSet> committed_;  // Pages that are committed, but not yet written in place.
    bool overlaid_ = false;

    struct Transaction {
        std::int64_t old_end;
        PageSet changed{};
        bool has_appended = false;
        int failure = SQLITE_OK;
    };
    std::optional<Transaction> open_;
};

}  // namespace karst::save
