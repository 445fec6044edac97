#pragma once

#include <sqlite3.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/helpers.h"

namespace karst::test {

/// SQLite's default file system while it lives. It passes calls on to the real one, but for those that it is
/// told to fail, and remembers what a power cut could lose. For one thread.
class FaultyDisk {
public:
    FaultyDisk();
    FaultyDisk(const FaultyDisk&) = delete;
    FaultyDisk& operator=(const FaultyDisk&) = delete;
    ~FaultyDisk();

    /// Fails the `call`th open, read, write, truncation, sync or deletion from now, and with `lasting` all
    /// after it.
    void fail_at(int call, bool lasting);
    void mend() { countdown_ = 0, failing_ = false; }
    [[nodiscard]] bool fired() const { return fired_; }

    /// Leaves each file as it was last synced, with each later write kept, dropped or torn at random.
    /// No file may be open.
    void cut_power(Random& random);

    bool full = false;       ///< Writes fail.
    bool read_only = false;  ///< Files open for reading only, and none can be made.

private:
    struct Hooks;
    struct Unsynced {
        std::optional<std::string> durable;  // Nothing if the file's name was never synced.
        std::vector<std::pair<std::size_t, std::string>> writes;
        bool deleted = false;
    };

    bool fails();
    Unsynced& note(const std::string& name);

    sqlite3_vfs* real_;
    sqlite3_vfs vfs_;
    int countdown_ = 0;
    bool lasting_ = false, failing_ = false, fired_ = false;
    std::map<std::string, Unsynced> unsynced_;
};

}  // namespace karst::test
