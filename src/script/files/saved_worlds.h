#pragma once

#include "script/files/voxel_files.h"

namespace karst::script {

/// Reads the terrain of a `.karst` file as blocks, with the models that are placed on it, and changes
/// nothing. The world that the script edits is read as it was last committed.
[[nodiscard]] FileContents read_saved_world(lua_State* lua, const FileRequest& request);

}  // namespace karst::script
