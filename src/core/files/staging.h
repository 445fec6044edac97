// The folders in which a `FileSet` keeps its files until they are committed.
#pragma once

#include <memory>
#include <shared_mutex>

#include "core/files/system.h"

namespace karst {

/// A hidden folder, `.karst-tmp-N`, in which files wait under their final names until they move up into the
/// folder that holds it. The files that they replace wait there too, until the move is certain.
///
/// A run that is killed leaves it behind. The next one that writes in the same place tidies it away: a move
/// that had begun to show new files is finished, and any other is taken back.
class Staging {
public:
    /// Null, with an `error`, if nothing can be written in `folder`.
    [[nodiscard]] static std::unique_ptr<Staging> create(const std::filesystem::path& folder,
                                                         std::error_code& error);
    /// Tidies away what killed runs have left in a folder. `create` does so too.
    static void tidy_abandoned(const std::filesystem::path& folder);
    Staging(const Staging&) = delete;
    Staging& operator=(const Staging&) = delete;
    /// Tidies it away as the next run would.
    ~Staging();

    /// Where the file that is to take the place of `target` waits, and where the one that is there now will.
    [[nodiscard]] std::filesystem::path new_file(const std::filesystem::path& target) const;
    [[nodiscard]] std::filesystem::path old_file(const std::filesystem::path& target) const;
    /// A place for a file that tidying only ever deletes.
    [[nodiscard]] std::filesystem::path spare_file() const { return path_ / "spare"; }

    /// Records on the disk whether tidying should finish the move, and not take it back.
    [[nodiscard]] std::error_code set_ready(bool ready);
    /// Once the move has succeeded, or has been taken back, tidying moves nothing.
    void settle() { settled_ = true; }

    /// While this is held, `abandon_unfinished_files` waits. `create` and the destructor take it themselves.
    [[nodiscard]] static std::shared_lock<std::shared_mutex> hold_off_interrupts();

private:
    Staging(std::filesystem::path path, std::unique_ptr<FileFlags> lock);

    std::filesystem::path path_;
    std::unique_ptr<FileFlags> lock_;
    bool ready_ = false, settled_ = false;
};

}  // namespace karst
