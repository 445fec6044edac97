// A Minecraft world as the generator of a `World`. Failures throw.
#pragma once

#include "karst/io/input.h"

namespace karst::io {

/// Gives the input the world that its path names.
void open_minecraft_world(Input& input, const InputOptions& options);

/// Gives the input the save that its path names. If that holds edits of a Minecraft world, it opens that too.
void open_save(Input& input, const InputOptions& options);

/// The folder or file of the Minecraft world that such an input reads, if it reads one. It does not throw.
[[nodiscard]] std::optional<std::filesystem::path> minecraft_place_of(const std::filesystem::path& input);

}  // namespace karst::io
