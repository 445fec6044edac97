// Splits the region into tiles of chunks, and moves a window of three layers through each along Z. For smooth
// meshes the distance field is intersected with the region, which gives the cut a flat face.
#include "formats/meshes/geometry/sweep.h"

#include <glm/common.hpp>

#include "core/fail.h"
#include "karst/voxel/summary.h"
#include "voxel/cells.h"
#include "voxel/nearness.h"

namespace karst::meshes {
namespace {

/// In chunks. Those around a tile are read again for the next, so a larger one trades memory for time.
constexpr int tile_side = 16;
constexpr int max_chunks = 1 << 24;
/// Voxels from the surface, within which there are distances.
constexpr int distance_reach = static_cast<int>(max_surface_distance) + 1;

Box layer_of(Box box, int z) {
    box.min.z = z;
    box.max.z = z + 1;
    return box;
}

/// From the voxel's centre to the nearest side, negative inside.
float distance_to(const Box& box, VoxelPos p) {
    const glm::dvec3 center = glm::dvec3(p.vec()) + 0.5;
    const glm::dvec3 beyond =
        glm::max(glm::dvec3(box.min.vec()) - center, center - glm::dvec3(box.max.vec()));
    return static_cast<float>(std::max({beyond.x, beyond.y, beyond.z}));
}

/// The distances to what the chunk's solids have in common with the region.
Channel cut_distances(const Chunk& chunk, ChunkPos position, const Box& region,
                      const MaterialTable& materials) {
    Channel::Sections sections = chunk.nearness.sections();
    Section::Values ids;
    Section::Values nearness;
    for (int s = 0; s < 64; ++s) {
        const Box box = Box::cube(voxel_at(position) + child_offset(s) * section_side, section_side);
        if (intersection(box, grown(region, distance_reach)).empty()) {
            sections[s] = Section();
            continue;
        }
        const bool far_inside = intersection(box, grown(region, -distance_reach)) == box;
        if (far_inside || (chunk.ids.section(s).is(air) && sections[s].is(0))) continue;
        chunk.ids.section(s).unpack(ids);
        sections[s].unpack(nearness);
        for (int i = 0; i < Section::voxel_count; ++i) {
            const float to_side = distance_to(region, box.min + Section::offset_of(i));
            if (to_side > signed_distance(nearness[i], ids[i], materials)) nearness[i] = nearness_of(to_side);
        }
        sections[s] = Section(nearness);
    }
    return Channel(std::move(sections));
}

}  // namespace

Result<Sweep> Sweep::plan(const VoxelSource& source, const MaterialTable& materials, const Box& region,
                          bool smooth) {
    Sweep sweep;
    sweep.source_ = &source;
    sweep.materials_ = &materials;
    sweep.region_ = intersection(region, Box::world());
    sweep.cuts_distances_ = smooth && source.has_distances;

    std::vector<Box> parts;
    double chunks = 0;
    for (const Box& box : source.extent) {
        const Box kept = intersection(box, sweep.region_);
        if (kept.empty()) continue;
        chunks += voxel_count(chunks_meeting(kept));
        parts.push_back(chunks_meeting(
            intersection(grown(kept, sweep.cuts_distances_ ? distance_reach : 0), Box::world())));
        sweep.hull_ = enclosing(sweep.hull_, parts.back());
    }
    if (chunks > max_chunks) {
        return fail(ErrorCode::too_large,
                    "the region is too large: it meets {:.6g} chunks of 64^3 voxels, and the limit is {}",
                    chunks, max_chunks);
    }

    std::map<VoxelPos, Box> tiles;
    const glm::ivec3 start = sweep.hull_.min.vec();
    for (const Box& part : parts) {
        for_each_cell({part.min - start, part.max - start}, tile_side, [&](VoxelPos corner) {
            tiles[corner] =
                enclosing(tiles[corner], intersection(part, Box::cube(corner + start, tile_side)));
        });
    }
    for (const auto& [corner, tile] : tiles) sweep.tiles_.push_back(tile);
    return sweep;
}

Result<> Sweep::read(const Box& chunks, Volume& window, JobSystem* jobs) const {
    if (chunks.empty()) return {};
    const Box box{VoxelPos::from(chunks.min.vec() * chunk_side),
                  VoxelPos::from(chunks.max.vec() * chunk_side)};
    const Result<Volume> voxels = source_->read(box);
    if (!voxels) return pass_on(voxels);
    const Volume inside = without_invisible(voxels->cropped(intersection(box, region_)), *materials_);
    std::vector<ChunkPos> positions = voxels->chunk_positions();
    std::erase_if(positions, [&](ChunkPos position) { return !box.contains(voxel_at(position)); });
    std::vector<Chunk> cut(positions.size());
    parallel_for(jobs, positions.size(), [&](std::size_t i) {
        cut[i] = inside.chunk(positions[i]);
        cut[i].nearness = cuts_distances_
                              ? cut_distances(voxels->chunk(positions[i]), positions[i], region_, *materials_)
                              : Channel();
    });
    for (std::size_t i = 0; i < positions.size(); ++i) window.set_chunk(positions[i], std::move(cut[i]));
    return {};
}

Result<> Sweep::run(const Visit& visit, JobSystem* jobs) const {
    double total = 0;
    double done = 0;
    for (const Box& tile : tiles_) total += voxel_count(tile);
    for (const Box& tile : tiles_) {
        const Box around = grown(tile, 1);
        Volume window;
        for (int ahead = around.min.z; ahead < around.max.z; ++ahead) {
            if (Result<> layer = read(intersection(layer_of(around, ahead), hull_), window, jobs); !layer)
                return layer;
            const Box layer = intersection(layer_of(tile, ahead - 1), tile);
            std::vector<ChunkPos> positions;
            for (const ChunkPos position : window.chunk_positions()) {
                if (position.z < ahead - 2) window.set_chunk(position, {});
                if (layer.contains(VoxelPos::from(position.vec()))) positions.push_back(position);
            }
            done += voxel_count(layer);
            if (Result<> visited = visit(positions, window, static_cast<float>(done / total)); !visited)
                return visited;
        }
    }
    return {};
}

}  // namespace karst::meshes
