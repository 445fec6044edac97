// The vertices and faces of a PLY file, whatever names and types the file gives their properties.
#pragma once

#include <glm/ext/vector_uint4_sized.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

#include "formats/ply/ply_file.h"

namespace karst::ply {

struct PolygonFace {
    std::uint32_t first, count;  ///< Its part of `Geometry::corners`.
    int texture;                 ///< Which of the header's `TextureFile` comments it uses.
};

/// Each list of attributes is empty if the file has none, or else as long as the list that it describes.
/// Colours are sRGB with straight alpha, and texture coordinates count upwards.
struct Geometry {
    std::vector<glm::dvec3> positions;  ///< They may be NaN or infinite.
    std::vector<glm::u8vec4> vertex_colors;
    std::vector<glm::vec2> vertex_uvs;

    std::vector<PolygonFace> faces;  ///< Each has at least three corners.
    std::vector<glm::u8vec4> face_colors;
    std::vector<std::uint32_t> corners;  ///< Valid indices of vertices.
    std::vector<glm::vec2> corner_uvs;

    bool is_splat = false;  ///< Whether the vertices are Gaussians, whose alpha is their opacity.
};

/// Notes in `file` what is odd or left out. Throws on bad input.
[[nodiscard]] Geometry read_geometry(const FileHeader& header, const ReadOptions& options, VoxelFile& file);

}  // namespace karst::ply
