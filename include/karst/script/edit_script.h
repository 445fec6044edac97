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

/// Stands for the server of a world that is only a copy, such as a `net::Client`'s. An `Edit` of that world
/// must wait for the ground that it reads. An error of either function ends the script.
struct ScriptServer {
    /// Returns once the server has saved every commit so far, and the copy has caught up with it.
    std::function<Result<>()> confirm;
    /// Keeps the copy up to date while so many seconds pass.
    std::function<Result<>(double seconds)> wait;
    /// If it is set: whether the data of a key is the server's own, so that a script may not store it.
    std::function<bool(std::string_view)> keeps_key{};
};

/// The same for such a copy. Its server does the saving and the simulating, and the time that the script
/// waits for it does not count towards any limit.
[[nodiscard]] Result<> run_edit_script(World& world, const std::filesystem::path& path,
                                       const ScriptOptions& options, const ScriptServer& server);

}  // namespace karst
