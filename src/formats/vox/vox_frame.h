// A .vox file has Z up: Karst's (x, y, z) is its (x, z, -y).
#pragma once

#include "voxel/graph/grid_transform.h"

namespace karst {

inline constexpr GridTransform karst_from_vox{{0, 2, 1}, {false, false, true}};
inline constexpr GridTransform vox_from_karst{{0, 2, 1}, {false, true, false}};

/// From this version on, the earlier of two overlapping models wins. In a `ModelSet` the later one does.
inline constexpr int first_reversed_vox_version = 200;

/// The kinds of a `.vox` file's `ForeignData` start with this, and go on with a chunk's id. Its bytes are the
/// whole chunk.
inline constexpr std::string_view vox_kind_prefix = "vox/";
/// An empty entry of this kind says that the file was of the reversed version.
inline constexpr std::string_view vox_reversed_kind = "vox/version 200";

/// An attribute of Karst's own, which other programs ignore. It marks what the writer added to express a node
/// in the format, so that the reader can take that away again. docs/formats.md lists its values.
inline constexpr std::string_view vox_hint = "_karst";

inline constexpr int max_vox_side = 256;  ///< Of a model, since a coordinate is one byte.

}  // namespace karst
