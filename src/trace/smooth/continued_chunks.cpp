// Makes up the few cells that a smooth tree reads of a neighbour that is missing. Each has the material of
// the nearest real cell, and a distance that goes on along that cell's slope as far as its sign allows.
#include <algorithm>
#include <glm/common.hpp>

#include "mesh/smooth/field.h"
#include "trace/smooth/smooth_tree.h"
#include "voxel/cells.h"

namespace karst {
namespace {

using smooth::far_distance;

class ContinuedChunk {
public:
    /// The new chunk lies `outwards` of the source, by at most one along each axis.
    ContinuedChunk(const Chunk& source, glm::ivec3 outwards, const BlockTypes& types)
        : source_(source), outwards_(outwards), types_(types) {}

    /// Only the cells in `wanted` mean anything.
    [[nodiscard]] Chunk make(const Box& wanted) const {
        if (source_.ids.uniform() && source_.nearness.uniform()) return source_;
        Channel::Sections ids;
        Channel::Sections nearness;
        for_each_cell(wanted, section_side, [&](VoxelPos corner) {
            const int s = child_index(corner.x, corner.y, corner.z, 4);
            const LocalPos from = nearest(corner.vec());
            const int source = child_index(from.x, from.y, from.z, 4);
            ids[s] = source_.ids.section(source);
            nearness[s] = source_.nearness.section(source);
            if (!ids[s].uniform() || !nearness[s].uniform())
                fill(intersection(wanted, Box::cube(corner, section_side)), ids[s], nearness[s]);
        });
        return {Channel(std::move(ids)), Channel(std::move(nearness))};
    }

private:
    [[nodiscard]] LocalPos nearest(glm::ivec3 cell) const {
        return LocalPos::from(glm::clamp(cell + outwards_ * chunk_side, 0, chunk_side - 1));
    }

    [[nodiscard]] int distance_at(LocalPos p) const {
        const int magnitude = smooth::magnitude_of(source_.nearness.get(p));
        return types_[source_.ids.get(p)].state == MatterState::solid ? -magnitude : magnitude;
    }

    [[nodiscard]] std::uint16_t nearness_at(glm::ivec3 cell) const {
        const LocalPos from = nearest(cell);
        const int first = distance_at(from);
        const glm::ivec3 steps = glm::abs(cell + outwards_ * chunk_side - from.vec());
        int distance = first;
        for (int axis = 0; axis < 3 && std::abs(first) < far_distance; ++axis) {
            if (outwards_[axis] == 0) continue;
            glm::ivec3 back(0);
            back[axis] = outwards_[axis];
            const int before = distance_at(from - back);
            if (std::abs(before) < far_distance) distance += steps[axis] * (first - before);
        }
        return static_cast<std::uint16_t>(far_distance -
                                          std::clamp(first < 0 ? -distance : distance, 1, far_distance));
    }

    void fill(const Box& cells, Section& ids, Section& nearness) const {
        Section::Values id_values;
        Section::Values nearness_values{};
        id_values.fill(source_.ids.get(nearest(cells.min.vec())));
        for_each_voxel(cells, [&](VoxelPos p) {
            const int index = Section::index_of(p.x, p.y, p.z);
            id_values[index] = source_.ids.get(nearest(p.vec()));
            nearness_values[index] = nearness_at(p.vec());
        });
        ids = Section(id_values);
        nearness = Section(nearness_values);
    }

    const Chunk& source_;
    glm::ivec3 outwards_;
    const BlockTypes& types_;
};

}  // namespace

Surroundings continued_surroundings(ChunkKey key, const Neighborhood& chunks, const BlockTypes& types) {
    Surroundings surroundings{key, {}};
    surroundings.chunks.reserve(chunks.size());
    for_each_voxel(Box::cube({-1, -1, -1}, 3), [&](VoxelPos place) {
        const glm::ivec3 offset = place.vec();
        // It continues the chunk that the middle one's neighbours would choose too, so that they agree.
        glm::ivec3 from = offset;
        for (int axis = 0; axis < 3 && !chunks[neighbor_index(offset)]; ++axis) {
            glm::ivec3 across_face(0);
            across_face[axis] = offset[axis];
            if (!chunks[neighbor_index(across_face)]) from[axis] = 0;
        }
        if (!chunks[neighbor_index(from)]) from = glm::ivec3(0);
        const Chunk source = chunks[neighbor_index(from)].value_or(Chunk());
        const Box read =
            intersection(Box::cube({}, chunk_side),
                         grown(Box::cube(VoxelPos::from(-offset * chunk_side), chunk_side), brick_side));
        surroundings.chunks.push_back(
            {{key.position + offset, key.level},
             from == offset ? source : ContinuedChunk(source, offset - from, types).make(read)});
    });
    return surroundings;
}

}  // namespace karst
