// The voxel files and saved worlds that `stamp` and `model` read.
#pragma once

#include "karst/formats/voxel_file.h"
#include "script/sandbox/sandbox.h"

namespace karst::script {

/// The running function's first two arguments: the name of a file, and perhaps a table of options.
struct FileRequest {
    std::string name;
    std::filesystem::path path{};
    ReadOptions options{};
    std::optional<Box> region{};
    bool is_edited_world = false;  ///< Whether it is the file of the world that the script edits.
    std::string key{};             ///< The same for requests that give the same voxels.
};
[[nodiscard]] FileRequest file_request(lua_State* lua);

/// What a file holds. Of a world, `voxels` is the terrain, with the world's materials and textures.
struct FileContents {
    ModelSet voxels;
    bool is_world = false;
    Models placed{};  ///< A world's placed models.
};

/// Prints the file's warnings. The caller must hold the memory of what it keeps.
[[nodiscard]] FileContents read_requested(lua_State* lua, const FileRequest& request);

/// `ModelSet::flatten`, within the script's limits.
[[nodiscard]] Volume flatten_within_limits(lua_State* lua, const ModelSet& set);

/// The asset as it is, or if the request has a region, its voxels there as one volume.
[[nodiscard]] ModelSet part_in_region(lua_State* lua, ModelSet set, const FileRequest& request);

/// Reads the terrain of a `.karst` file as blocks, with the models that are placed on it, and changes
/// nothing. The world that the script edits is read as it was last committed. Any other that is only an
/// asset is read as that asset.
[[nodiscard]] FileContents read_saved_world(lua_State* lua, const FileRequest& request);

}  // namespace karst::script
