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
    std::chrono::milliseconds time_limit{5000};
    std::size_t memory_limit = std::size_t{128} << 20;  ///< Bytes, for Lua's own values.
    std::function<void(std::string_view)> print{};      ///< Gets each line that the script prints.
    /// Gets each file that the script names, before it is read. Those that a mesh names in turn are left out.
    std::function<void(const std::filesystem::path&)> on_read{};
};

/// The script can read only voxel files and PNGs, in its own folder and below. An error gives file, line and
/// cause.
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
