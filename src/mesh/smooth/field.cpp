// Reads signed distances and materials across the borders of chunks and levels. A cell over finer ones takes
// their mean, and a cell inside a coarser one is extrapolated along that one's slopes.
#include "mesh/smooth/field.h"

#include "mesh/smooth/cases.h"

namespace karst::smooth {
namespace {

int in_range(int distance) {
    return distance == 0 ? 1 : std::clamp(distance, -far_distance, far_distance);
}

}  // namespace

Field::Field(const Surroundings& surroundings, const BlockTypes& types) : types_(types) {
    for (const auto& [key, chunk] : surroundings.chunks) {
        const int scale = key.level - surroundings.key.level;
        if (std::abs(scale) > 1 || count_ == sources_.size()) continue;
        const int halves = 1 << (scale + 1);
        const glm::ivec3 first = key.position.vec() * halves - surroundings.key.position.vec() * 2;
        const Box near = intersection(Box::cube(VoxelPos::from(first), halves), Box::cube({-1, -1, -1}, 4));
        if (near.empty()) continue;
        for_each_voxel(near, [&](VoxelPos half) {
            halves_[half_of(half.vec() * (chunk_side / 2))] = static_cast<std::uint8_t>(count_);
        });
        sources_[count_++] = {&chunk, first * (chunk_side / 2), scale};
    }
}

int Field::stored_distance(const Chunk& chunk, glm::ivec3 local) const {
    const int magnitude = magnitude_of(chunk.nearness.get(LocalPos::from(local)));
    return state_of(chunk.ids.get(LocalPos::from(local))) == MatterState::solid ? -magnitude : magnitude;
}

/// For an eighth of a cell, by the slopes to other cells of the same chunk.
int Field::refined_distance(const Chunk& chunk, glm::ivec3 child) const {
    const glm::ivec3 parent = child >> 1;
    const int middle = stored_distance(chunk, parent);
    if (std::abs(middle) == far_distance) return middle;
    int quarters = 4 * middle;
    for (int axis = 0; axis < 3; ++axis) {
        const int towards = (child[axis] & 1) * 2 - 1;
        const int step = (parent[axis] + towards) >> chunk_shift == 0 ? towards : -towards;
        glm::ivec3 other = parent;
        other[axis] += step;
        quarters += (stored_distance(chunk, other) - middle) * step * towards;
    }
    return in_range(quarters / 2);
}

int Field::distance(const Cell& cell) const {
    const Source& source = source_at(cell.first());
    if (source.chunk == nullptr || source.scale < cell.scale - 1) return far_distance;
    const glm::ivec3 local = (cell.first() - source.origin) >> cell.scale;
    if (source.scale == cell.scale) return stored_distance(*source.chunk, local);
    if (source.scale > cell.scale) return refined_distance(*source.chunk, local);
    int sum = 0;
    for (int child = 0; child < 8; ++child)
        sum += stored_distance(*source.chunk, 2 * local + corner_offset(child));
    return in_range(sum / 16);
}

MaterialId Field::liquid_in(const Cell& cell) const {
    const Source& source = source_at(cell.first());
    if (source.chunk == nullptr || source.scale < cell.scale - 1) return air;
    const bool finer = source.scale < cell.scale;
    const LocalPos first = finer ? LocalPos::from(((cell.first() - source.origin) >> cell.scale) * 2)
                                 : source.holder(cell.first());
    for (int child = 0; child < (finer ? 8 : 1); ++child) {
        const LocalPos p = first + corner_offset(child);
        MaterialId found = source.chunk->ids.get(p);
        if (state_of(found) == MatterState::passable) found = source.chunk->liquid.get(p);
        if (state_of(found) == MatterState::liquid) return found;
    }
    return air;
}

}  // namespace karst::smooth
