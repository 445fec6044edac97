// A Minecraft world as the generator of a `World`. Failures throw.
#pragma once

#include "karst/io/input.h"

namespace karst::io {

/// Gives the input the world that its path names.
void open_minecraft_world(Input& input, const InputOptions& options);

/// Gives the input the save that its path names. If that holds edits of a Minecraft world, it opens that too.
void open_save(Input& input, const InputOptions& options);

}  // namespace karst::io
