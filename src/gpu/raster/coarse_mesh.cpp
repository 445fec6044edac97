// Meshes a coarse chunk by itself, trims the quads to its voxels, and looks up the light before each corner.
#include "gpu/raster/coarse_mesh.h"

#include <algorithm>
#include <array>
#include <glm/common.hpp>
#include <optional>

#include "mesh/liquid_masks.h"

namespace karst::gpu {
namespace {

/// The axes of a quad's sides u and v.
glm::ivec2 side_axes_of(const BlockQuad& quad) {
    const int axis = quad.facing / 2;
    return {axis == 0 ? 2 : 0, axis == 1 ? 2 : 1};
}

glm::ivec3 corner_in_steps(const BlockQuad& quad, int corner) {
    glm::ivec3 p(quad.low[0], quad.low[1], quad.low[2]);
    for (int side = 0; side < 2; ++side)
        p[side_axes_of(quad)[side]] += (corner >> side & 1) * quad.size[side];
    return p;
}

void trim_quad(BlockQuad& quad, const CoarseMesh& coarse) {
    const glm::ivec3 low(coarse.low * (1.0f * mesh_steps));
    const glm::ivec3 high(coarse.high * (1.0f * mesh_steps));
    const glm::ivec3 first = glm::clamp(corner_in_steps(quad, 0), low, high);
    const glm::ivec3 size = glm::clamp(corner_in_steps(quad, 3), low, high) - first;
    for (int axis = 0; axis < 3; ++axis) quad.low[axis] = static_cast<std::uint16_t>(first[axis]);
    for (int side = 0; side < 2; ++side)
        quad.size[side] = static_cast<std::uint16_t>(size[side_axes_of(quad)[side]]);
}

/// The voxel before each corner, which is within the quad if `inset` is 0.5, and beyond it if that is -0.5.
std::array<VoxelPos, 4> voxels_before(const BlockQuad& quad, const CoarseMesh& coarse, double inset) {
    std::array<VoxelPos, 4> voxels;
    for (int corner = 0; corner < 4; ++corner) {
        glm::dvec3 p =
            coarse.origin + glm::dvec3(corner_in_steps(quad, corner)) * coarse.cell / (1.0 * mesh_steps);
        p[quad.facing / 2] += quad.facing % 2 - 0.5;
        for (int side = 0; side < 2; ++side)
            p[side_axes_of(quad)[side]] += (corner >> side & 1) == 0 ? inset : -inset;
        voxels[corner] = VoxelPos::from(glm::floor(p));
    }
    return voxels;
}

std::uint32_t darker_light(std::uint32_t a, std::uint32_t b) {
    std::uint32_t light = 0;
    for (int shift = 0; shift < 32; shift += 8) light |= std::min(a & 255u << shift, b & 255u << shift);
    return light;
}

/// One light for a face at a chunk's border, which may reach into the next chunk's ground, or through the
/// wall of a dark room. Quads are drawn a little too large, so even one that ends with the wall shows there.
std::uint32_t darkest_light(const BlockQuad& quad, const CoarseMesh& coarse, const MeshedVoxels& voxels) {
    const auto is_open = [&](VoxelPos p) { return !(*voxels.types)[voxels.accel->get(p)].occludes; };
    const std::array<VoxelPos, 4> within = voxels_before(quad, coarse, 0.5);
    const std::array<VoxelPos, 4> beyond = voxels_before(quad, coarse, -0.5);
    std::optional<std::uint32_t> darkest;
    for (int corner = 0; corner < 4; ++corner) {
        const VoxelPos p = is_open(within[corner]) ? within[corner] : beyond[corner];
        if (is_open(p)) darkest = darker_light(darkest.value_or(~0u), voxels.meshes->light(p).bytes());
    }
    return darkest.value_or(0);
}

/// Returns false for a face that would only divide one body of glass or water.
bool light_quad(BlockQuad& quad, const CoarseMesh& coarse, const MeshedVoxels& voxels, ChunkKey key,
                bool evenly) {
    const std::array<VoxelPos, 4> before = voxels_before(quad, coarse, 0.5);
    const bool at_border = !key.box().contains(before[0]);
    if (evenly || at_border) {
        quad.light.fill(darkest_light(quad, coarse, voxels));
    } else {
        std::ranges::transform(before, quad.light.begin(),
                               [&](VoxelPos p) { return voxels.meshes->light(p).bytes(); });
    }
    return !at_border || (*voxels.types)[quad.material].opacity != Opacity::translucent ||
           std::ranges::none_of(before, [&](VoxelPos p) {
               return are_joined(*voxels.types, voxels.accel->get(p), quad.material);
           });
}

}  // namespace

Covers covers_for_meshes(const MeshedVoxels& voxels) {
    Covers covers;
    for (std::size_t id = 0; id < voxels.material_count; ++id) {
        const BlockType& type = (*voxels.types)[static_cast<MaterialId>(id)];
        Cover cover = type.occludes ? Cover::opaque : Cover::porous;
        if (type.opacity == Opacity::translucent) cover = Cover::clear;
        if (!type.cube && type.state == MatterState::passable) cover = Cover::sparse;
        covers.entries.push_back({cover, type.glow.bits != 0});
    }
    return covers;
}

CoarseMesh make_coarse_mesh(const MeshedVoxels& voxels, ChunkKey key, const CoarseChunk& chunk,
                            int halvings) {
    const bool is_cube = halvings == chunk_shift;
    const glm::dvec3 low(chunk.bounds().min.vec());
    const glm::dvec3 high(chunk.bounds().max.vec());
    const double voxel = 1 << key.level;
    const double width = 1 << halvings;
    const glm::dvec3 corner(key.box().min.vec());
    CoarseMesh coarse{nullptr, corner, glm::dvec3(voxel * width), low / width, high / width};
    if (is_cube) coarse = {nullptr, corner + voxel * low, voxel * (high - low), glm::vec3(0), glm::vec3(1)};

    const std::array<CoarseChunk::Tile, 1> tiles{{{&chunk, glm::ivec3(0)}}};
    const ChunkKey alone{{}, 1};
    BlockMesh blocks;
    mesh_blocks({alone, {{alone, {CoarseChunk::join(tiles, halvings)}}}}, *voxels.types, blocks,
                {.occlusion = false});

    ChunkMesh mesh{{{}, key.level + halvings}};
    for (std::size_t run = 0; run + 1 < blocks.starts.size(); ++run) {
        for (std::uint32_t i = blocks.starts[run]; i < blocks.starts[run + 1]; ++i) {
            BlockQuad quad = blocks.quads[i];
            const bool is_diagonal = quad.facing >= BlockQuad::towards_px_nz;
            if (!is_diagonal) trim_quad(quad, coarse);
            if (is_diagonal || light_quad(quad, coarse, voxels, key, is_cube))
                mesh.blocks.quads.push_back(quad);
        }
        mesh.blocks.starts[run + 1] = static_cast<std::uint32_t>(mesh.blocks.quads.size());
    }
    coarse.mesh = std::make_shared<const ChunkMesh>(std::move(mesh));
    return coarse;
}

}  // namespace karst::gpu
