// Looking after .karst files. `World` opens and saves them, and docs/save-format.md gives the format.
// Any thread may call these, each on files of its own. They return when they are done, and keep nothing.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "karst/core/result.h"

namespace karst {

/// Whether the file starts as a saved world of any version does.
[[nodiscard]] bool is_saved_world(const std::filesystem::path& path);

/// Whether its journal holds work that is not in the file: that of a run which ended without saving, or of
/// the program that has it open. Fails on a file that is no save.
[[nodiscard]] Result<bool> has_unsaved_work(const std::filesystem::path& path);

struct SaveReport {
    std::size_t records = 0;          ///< That are sound.
    std::size_t edited_chunks = 0;    ///< Among them.
    std::vector<std::string> damage;  ///< One line for each fault.
    std::filesystem::path original;   ///< Where a repair left the file as it was.
    std::vector<std::string>
        notices;  ///< What else the user should know, such as that there is unsaved work.
};

/// Reads and decodes all of a save. Fails on a file that is no save, or is of a newer version.
[[nodiscard]] Result<SaveReport> check_save(const std::filesystem::path& path);

/// If there is damage, copies the file to "NAME.damaged" and rewrites it with all that is sound. A chunk that
/// is lost goes back to what was generated. Also fails if the world is open for writing, or its scene is
/// lost.
[[nodiscard]] Result<SaveReport> repair_save(const std::filesystem::path& path);

}  // namespace karst
