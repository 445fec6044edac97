// Edits written in Lua. docs/editing.md gives the language.
// Call it on the world's thread.
#pragma once

#include "karst/script/scene_script.h"
#include "karst/world/world.h"

namespace karst {

/// Runs a script in the sandbox of scenes. Each `world:commit()`, and the script's end, commits and saves the
/// world, if it has a file. An error drops what was not committed. The world's calls count towards the time
/// limit for only a 200th of their work.
[[nodiscard]] Result<> run_edit_script(World& world, const std::filesystem::path& path,
                                       const ScriptOptions& options = {});

}  // namespace karst
