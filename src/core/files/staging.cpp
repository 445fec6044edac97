// Creates, locks and cleans up staging folders. Each has "new" for the files to come, and "old" for those
// that they replace. Renaming "new" to "ready" is the commit point: after a crash, the files in "ready" are
// moved into place if it exists, and otherwise those in "old" are put back.
#include "core/files/staging.h"

#include <fmt/core.h>

#include <mutex>
#include <set>

#include "karst/core/files.h"

namespace karst {
namespace {

namespace fs = std::filesystem;

/// The names are predictable, so that finding abandoned folders needs no listing of a folder of any size.
constexpr int slots_always_searched = 8, most_slots = 4096;
constexpr int in_use = 0;  // The flag on its file "lock".

/// The staging folders of this process.
struct Registry {
    std::shared_mutex interrupt;
    std::mutex mutex;
    std::set<fs::path> folders;
};

/// It is never destroyed, since an interrupt may come while the program exits.
Registry& registry() {
    static auto* const all = new Registry();
    return *all;
}

/// Moves the files in `from` to `to`, but replaces none: the user may have made it since.
bool move_files(const fs::path& from, const fs::path& to) {
    // Through a link, which an unpacked archive could hold, it would move files that were never staged.
    if (!is_own_folder(from)) return true;
    bool all = true;
    std::error_code error;
    for (fs::directory_iterator file(from, error), end; !error && file != end; file.increment(error)) {
        const std::error_code failure = rename_to_free_name(file->path(), to / file->path().filename());
        all = all && (!failure || failure == std::errc::file_exists);
    }
    return all;
}

/// Deletes a staging folder. Unless it is `settled`, that is after finishing or taking back its move.
void tidy(const fs::path& path, bool settled) {
    std::error_code error;
    const bool ready = exists(path / "ready", error);
    if (!settled && !move_files(path / (ready ? "ready" : "old"), path.parent_path())) return;
    // In this order, a kill in between leaves nothing that a later tidying would move.
    for (const char* const part : {"old", "ready", "new", "spare", "lock"}) {
        remove_all(path / part, error);
        if (error) return;
    }
    remove(path, error);
}

/// Null if a living run has the folder. Without locks nobody can tell, so then only its maker may have it.
std::unique_ptr<FileFlags> claim(const fs::path& path, bool made_here, std::error_code& error) {
    auto lock = std::make_unique<FileFlags>(path / "lock", true, error);
    if (error) return nullptr;
    if (!lock->set(in_use)) return made_here ? std::move(lock) : nullptr;
    return !lock->raised_by_others(in_use) && lock->is_at(path / "lock") ? std::move(lock) : nullptr;
}

fs::path slot_in(const fs::path& folder, int slot) {
    return folder / fmt::format(".karst-tmp-{}", slot);
}

}  // namespace

void Staging::tidy_abandoned(const fs::path& folder) {
    std::error_code ignored;
    for (int slot = 0; slot < slots_always_searched || exists(slot_in(folder, slot), ignored); ++slot) {
        const fs::path path = slot_in(folder, slot);
        if (!is_own_folder(path)) continue;
        if (const std::unique_ptr<FileFlags> lock = claim(path, false, ignored)) tidy(path, false);
    }
}

std::unique_ptr<Staging> Staging::create(const fs::path& folder, std::error_code& error) {
    std::unique_ptr<Staging> staging;  // First, since it must not be destroyed under the lock.
    const auto uninterrupted = hold_off_interrupts();
    tidy_abandoned(folder);
    for (int slot = 0; !staging && slot < most_slots; ++slot) {
        const fs::path path = slot_in(folder, slot);
        if (!create_directory(path, error)) {
            if (error && error != std::errc::file_exists) return nullptr;
            continue;
        }
        std::unique_ptr<FileFlags> lock = claim(path, true, error);
        // Another run may have taken it for abandoned in the moment before it was locked.
        if (!lock && (!error || error == std::errc::no_such_file_or_directory)) continue;
        if (lock) create_directory(path / "new", error);
        if (!error) create_directory(path / "old", error);
        if (error) {
            tidy(path, true);
            return nullptr;
        }
        staging.reset(new Staging(path, std::move(lock)));
    }
    if (!staging) error = std::make_error_code(std::errc::device_or_resource_busy);
    return staging;
}

Staging::Staging(fs::path path, std::unique_ptr<FileFlags> lock)
    : path_(std::move(path)), lock_(std::move(lock)) {
    const std::scoped_lock listing(registry().mutex);
    registry().folders.insert(path_);
}

Staging::~Staging() {
    const auto uninterrupted = hold_off_interrupts();
    {
        const std::scoped_lock listing(registry().mutex);
        registry().folders.erase(path_);
    }
    tidy(path_, settled_);
}

fs::path Staging::new_file(const fs::path& target) const {
    return path_ / (ready_ ? "ready" : "new") / target.filename();
}

fs::path Staging::old_file(const fs::path& target) const {
    return path_ / "old" / target.filename();
}

std::error_code Staging::set_ready(bool ready) {
    std::error_code error;
    if (ready == ready_) return error;
    rename(path_ / (ready_ ? "ready" : "new"), path_ / (ready ? "ready" : "new"), error);
    if (error) return error;
    ready_ = ready;
    return sync_to_disk(path_);
}

std::shared_lock<std::shared_mutex> Staging::hold_off_interrupts() {
    return std::shared_lock(registry().interrupt);
}

void abandon_unfinished_files() {
    registry().interrupt.lock();
    for (const fs::path& path : registry().folders) tidy(path, false);
}

}  // namespace karst
