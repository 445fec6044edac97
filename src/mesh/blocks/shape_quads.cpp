// Adds the quads of slabs, fences, plants and the like to a mesh. Each voxel gets a copy of its material's
// faces, but for those pressed against an opaque cube. Their light and ambient occlusion are interpolated
// from the corners of a whole face.
#include <algorithm>
#include <glm/common.hpp>
#include <glm/vec2.hpp>

#include "mesh/blocks/face_corners.h"
#include "mesh/blocks/section_faces.h"

namespace karst {
namespace {

using PartCorners = decltype(BlockFace::corners);

/// Between the values at the four corners of a cell's face, at a point in `mesh_steps`.
template <class ValueAt>
unsigned interpolated(ValueAt value_at, glm::uvec2 point) {
    constexpr unsigned whole = mesh_steps;
    unsigned sum = whole * whole / 2;
    for (int corner = 0; corner < 4; ++corner)
        sum += value_at(corner) * ((corner & 1) != 0 ? point.x : whole - point.x) *
               ((corner & 2) != 0 ? point.y : whole - point.y);
    return sum / (whole * whole);
}

/// A box's face is shaded as its part of a whole face before the same cell would be. `corners` are
/// as `BlockFace::corners`.
template <int Axis>
void shade_part(BlockQuad& quad, const PartCorners& corners, glm::ivec3 front, const SectionShade& shade) {
    const unsigned nine = occluders_around<Axis>(shade.occluders, front);
    const unsigned occlusion = shade.occlusion ? occlusions[nine].corners : 0;
    std::array<std::uint32_t, 4> light;
    light.fill(shade.light.even_bytes());
    for (const UnevenChannel& levels : shade.light.uneven())
        set_corner_light<Axis>(levels, front, nine, light);
    if (occlusion == 0 && std::ranges::count(light, light[0]) == 4) {
        quad.light = light;
        return;
    }
    int lean = 0;
    for (int corner = 0; corner < 4; ++corner) {
        const glm::uvec2 point(corners[corner][0], corners[corner][1]);
        const auto own = static_cast<int>(interpolated([&](int c) { return occlusion >> 2 * c & 3; }, point));
        quad.occlusion |= static_cast<std::uint8_t>(own << 2 * corner);
        lean += corner % 3 == 0 ? own : -own;
        quad.light[corner] = 0;
        for (int shift = 0; shift < 32; shift += 8)
            quad.light[corner] |= interpolated([&](int c) { return light[c] >> shift & 255; }, point)
                                  << shift;
    }
    choose_diagonal(quad, lean);
}

constexpr std::array shade_by_axis{shade_part<0>, shade_part<1>, shade_part<2>};

void move_to_cell(BlockQuad& quad, glm::ivec3 cell, const SectionShade& shade) {
    for (int axis = 0; axis < 3; ++axis)
        quad.low[axis] =
            static_cast<std::uint16_t>(quad.low[axis] + (shade.corner[axis] + cell[axis]) * mesh_steps);
}

void add_face(BlockQuad quad, glm::ivec3 cell, const SectionShade& shade, std::vector<BlockQuad>& quads) {
    if (quad.facing >= BlockQuad::towards_px_nz) {
        quad.light.fill(shade.light.bytes_at(cell));
        move_to_cell(quad, cell, shade);
        quads.push_back(quad);
        return;
    }
    const bool outermost = quad.low[quad.facing / 2] == quad.facing % 2 * mesh_steps;
    const glm::ivec3 front = outermost ? cell + normal_of(static_cast<Face>(quad.facing)) : cell;
    if (shade.occluders.at(front) == 0) quads.push_back(placed_face(quad, cell, front, shade));
}

/// A tilted face has the light of its cell, as a cross has.
void add_model_face(const BlockFace& face, MaterialId material, glm::ivec3 cell, const SectionShade& shade,
                    std::vector<BlockQuad>& quads) {
    BlockQuad quad{{}, {face.index, 0}, material, BlockQuad::shape_face, 0, 0, 0, {}};
    if (const auto side = static_cast<Face>(face.side); side == Face::none) {
        quad.light.fill(shade.light.bytes_at(cell));
    } else {
        const glm::ivec3 front = face.plane == face.side % 2 * mesh_steps ? cell + normal_of(side) : cell;
        if (shade.occluders.at(front) != 0) return;
        shade_by_axis[face.side / 2](quad, face.corners, front, shade);
    }
    move_to_cell(quad, cell, shade);
    quads.push_back(quad);
}

}  // namespace

BlockQuad placed_face(BlockQuad quad, glm::ivec3 cell, glm::ivec3 front, const SectionShade& shade) {
    const int axis = quad.facing / 2;
    PartCorners corners;
    for (int corner = 0; corner < 4; ++corner)
        corners[corner] = {
            static_cast<std::uint16_t>(quad.low[u_axis_of(axis)] + quad.size[0] * (corner & 1)),
            static_cast<std::uint16_t>(quad.low[v_axis_of(axis)] + quad.size[1] * (corner >> 1))};
    shade_by_axis[axis](quad, corners, front, shade);
    move_to_cell(quad, cell, shade);
    return quad;
}

void add_shapes(const VoxelMask& cells, MaterialId material, const BlockType& type, const SectionShade& shade,
                std::vector<BlockQuad>& quads) {
    for (int brick = 0; brick < 64; ++brick) {
        for (std::uint64_t left = cells[brick]; left != 0; left &= left - 1) {
            for (BlockQuad quad : type.faces) {
                quad.material = material;
                add_face(quad, Section::offset_of(64 * brick + std::countr_zero(left)), shade, quads);
            }
        }
    }
}

void add_models(const VoxelMask& cells, MaterialId material, std::span<const BlockFace> model,
                const SectionShade& shade, std::vector<BlockQuad>& quads, std::vector<BlockQuad>& to_cut) {
    for (int brick = 0; brick < 64; ++brick) {
        for (std::uint64_t left = cells[brick]; left != 0; left &= left - 1) {
            const glm::ivec3 cell = Section::offset_of(64 * brick + std::countr_zero(left));
            for (const BlockFace& face : model)
                add_model_face(face, material, cell, shade, face.reaches_out ? to_cut : quads);
        }
    }
}

}  // namespace karst
