// The readers of glTF, OBJ and STL. Each names the format in `file`, adds its warnings there, and throws on
// bad input. OBJ, its MTL libraries and STL are parsed here because a stranger's file must stay within
// `limits`, may open only the files that `SideFiles` allows, and gets a line number in its error. The general
// importers offer no such control.
#pragma once

#include "formats/triangles/side_files.h"

namespace karst::triangles {

/// JSON, or the binary container.
[[nodiscard]] TriangleMesh read_gltf(std::span<const std::uint8_t> bytes, SideFiles& side_files,
                                     VoxelFile& file);
[[nodiscard]] TriangleMesh read_obj(std::span<const std::uint8_t> bytes, SideFiles& side_files,
                                    VoxelFile& file);
/// Binary or text.
[[nodiscard]] TriangleMesh read_stl(std::span<const std::uint8_t> bytes, SideFiles& side_files,
                                    VoxelFile& file);

/// Whether a file of `size` bytes that starts so is exactly as long as its count of triangles says.
[[nodiscard]] bool is_binary_stl(std::span<const std::uint8_t> start, std::uint64_t size);

/// OBJ has no rule for colours, but people and most programs mean sRGB from 0 to 1.
[[nodiscard]] glm::vec3 linear_from_obj(glm::dvec3 color);

}  // namespace karst::triangles
