// Scenes written in Lua. docs/scenes.md gives the language and its limits.
// Any thread may call these, each on files of its own. They return when they are done, and keep nothing.
#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <string_view>
#include <vector>

#include "karst/scene/scene.h"

namespace karst {

struct ScriptOptions {
    std::uint32_t seed = 0;  ///< For `math.random`, and `Scene::seed`.
    /// The most work that the script may do, as the time that it takes on an ordinary machine. The work is
    /// counted and not timed, so a slow, busy or paused machine gives the same result.
    std::chrono::milliseconds time_limit{5000};
    std::size_t memory_limit = std::size_t{128} << 20;  ///< Bytes, for Lua's own values.
    /// Bytes, for what the script keeps outside Lua: textures, stamps, models, blocks, clips and uncommitted
    /// edits.
    std::size_t asset_memory_limit = std::size_t{1} << 30;
    /// Gets each line that the script prints, and each warning, which starts with "warning: ".
    std::function<void(std::string_view)> print{};
    /// Gets each file that the script causes to be read, once, and before it is opened: those that it names,
    /// and those that a mesh names in turn. The script's own file is not among them.
    std::function<void(const std::filesystem::path&)> on_read{};
};

/// The script can read only voxel files, saved worlds and PNGs, in its own folder and below. An error gives
/// file, line and cause.
[[nodiscard]] Result<Scene> read_scene(const std::filesystem::path& path, const ScriptOptions& options = {});

/// The same for text, which can read no files. `name` stands for it in errors.
[[nodiscard]] Result<Scene> run_scene(std::string_view text, std::string_view name,
                                      const ScriptOptions& options = {});

struct BuiltInScene {
    std::string_view name, text;
};

/// Texts for `run_scene`, "demo" among them.
[[nodiscard]] std::vector<BuiltInScene> built_in_scenes();

}  // namespace karst
