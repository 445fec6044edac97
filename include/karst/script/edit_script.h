// Edits written in Lua. docs/editing.md gives the language.
// Call it on the world's thread.
#pragma once

#include "karst/script/scene_script.h"
#include "karst/world/world.h"

namespace karst {

/// What `world:commit()`, and the script's end, do for a world that has a file.
enum class OnCommit : std::uint8_t {
    save,
    flush,  ///< Only writes the journal, so that the caller can save all of the script's work or none.
};

/// Runs a script in the sandbox of scenes. An error drops what was not committed. The world's calls count
/// towards the time limit for only a 200th of their work.
[[nodiscard]] Result<> run_edit_script(World& world, const std::filesystem::path& path,
                                       const ScriptOptions& options = {},
                                       OnCommit on_commit = OnCommit::save);

}  // namespace karst
