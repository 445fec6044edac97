// The files that `convert` and the sandbox's export write.
#pragma once

#include <filesystem>

#include "karst/scene/scene.h"

namespace karst::app {

/// In lower case, with its dot.
[[nodiscard]] std::string extension_of(const std::filesystem::path& path);

/// The extensions that `write_voxels` knows, for people.
inline constexpr const char* output_formats = ".karst";

/// Throws `UsageError` if the name has none of them.
void check_output_name(const std::filesystem::path& path);

/// Writes voxels, with all of the scene but its shape, in the format that the name asks for.
void write_voxels(const std::filesystem::path& path, Volume voxels, Scene scene, bool replace);

}  // namespace karst::app
