// Brushes that work on distances. A block world has none, so they are worked out from its faces first.
#include <glm/geometric.hpp>

#include "brush/brushes.h"
#include "brush/tile.h"
#include "voxel/nearness.h"

namespace karst {
namespace {

constexpr float band = max_surface_distance;
// No voxel further than this from a shape has its distance changed by it.
constexpr int band_voxels = 4;

Volume rasterize(const field::Field& value, const Box& box, const EditSource& source) {
    field::Raster raster = make_raster(value, source);
    Volume volume;
    for (const ChunkPos position : chunks_in(box, max_sculpt_chunks))
        volume.set_chunk(position, {raster(position)});
    return volume;
}

/// A distance over a box, in steps of 1/64 that keep its sign, from `-depth` to just beyond the band.
class SampledDistance {
public:
    SampledDistance(const field::Field& distance, const Box& box, double depth, const EditSource& source)
        : steps_(rasterize(outside - clamp(floor(distance * 64), -std::ceil(depth * 64), outside), box,
                           source)) {}

    [[nodiscard]] float at(VoxelPos p) const {
        return (outside + 0.5f - static_cast<float>(steps_.get(p))) / 64;
    }

    [[nodiscard]] bool is_far_from(const Box& box) const {
        return std::ranges::all_of(chunks_in(box),
                                   [&](ChunkPos position) { return steps_.chunk(position).empty(); });
    }

private:
    static constexpr float outside = 64 * band_voxels;
    Volume steps_;  // Counted inwards, so that empty space takes no memory.
};

/// The material of the nearest solid voxel, for each voxel of a tile. Air if it has none.
std::vector<MaterialId> nearest_materials(const Tile& tile) {
    std::vector<MaterialId> nearest(tile.ids.size(), air);
    std::vector<int> queue;
    for (std::size_t i = 0; i < nearest.size(); ++i) {
        if (tile.distances[i] >= 0) continue;
        nearest[i] = tile.ids[i];
        queue.push_back(static_cast<int>(i));
    }
    const glm::ivec3 size(tile.box.size());
    for (std::size_t next = 0; next < queue.size(); ++next) {
        const int i = queue[next];
        for (const int axis : {1, 0, 2}) {
            for (const int sign : {1, -1}) {
                const int beside = i + sign * tile.stride[axis];
                if (beside < 0 || beside >= std::ssize(nearest) || nearest[beside] != air) continue;
                const int place = i / tile.stride[axis] % size[axis] + sign;
                if (place < 0 || place >= size[axis]) continue;
                nearest[beside] = nearest[i];
                queue.push_back(beside);
            }
        }
    }
    return nearest;
}

/// What a brush makes of a voxel.
struct Sculpted {
    float distance;
    MaterialId id = air;  ///< If it is solid. Air asks for the usual one.
};

/// For voxel `i` of the tile, which was `old`. Nothing if it turns solid with no material to take.
/// `nearest` is filled when it is first needed.
std::optional<MaterialId> material_for(Sculpted result, MaterialId old, const Tile& tile, int i,
                                       std::vector<MaterialId>& nearest) {
    const bool was_solid = tile.distances[i] < 0;
    if (result.distance >= 0) return was_solid ? air : old;
    if (result.id != air) return result.id;
    if (was_solid) return old;
    if (nearest.empty()) nearest = nearest_materials(tile);
    return nearest[i] != air ? std::optional(nearest[i]) : std::nullopt;
}

/// Replaces each voxel in the shape by `sculpt(tile, position, weight)`, which may read `reach` around it.
template <class Sculpt>
void sculpt_within(EditBuffer& buffer, const field::Shape& shape, const Brush& brush, glm::ivec3 reach,
                   Sculpt sculpt) {
    const EditSource& source = buffer.source();
    const Box box = bounds_of(shape);
    if (box.empty()) return;
    const auto half = static_cast<double>(std::min({box.size().x, box.size().y, box.size().z})) / 2;
    const auto fade = static_cast<float>(std::clamp(half * brush.softness, 1e-3, 500.0));
    const SampledDistance inside(shape.distance(), box, fade, source);
    if (!source.smooth) reach += distance_reach;
    const Volume before = buffer.gather(grown(box, reach));
    for_each_cell({{}, VoxelPos::from(box.size())}, chunk_side, [&](VoxelPos offset) {
        const Box part = intersection(box, Box::cube(box.min + offset.vec(), chunk_side));
        if (inside.is_far_from(part)) return;
        Tile tile(before, grown(part, reach), *source.materials);
        if (!source.smooth) redistance(tile);
        std::vector<MaterialId> nearest;
        buffer.rewrite(part, [&](VoxelPos p, std::uint16_t& id, std::uint16_t& nearness) {
            const float depth = std::min(-inside.at(p) / fade, 1.0f);
            if (depth <= 0 || !admits(brush, id)) return;
            const Sculpted result = sculpt(tile, p, brush.strength * depth * depth * (3 - 2 * depth));
            const std::optional<MaterialId> chosen = material_for(result, id, tile, tile.index(p), nearest);
            if (!chosen) return;
            id = *chosen;
            if (source.smooth) nearness = nearness_of(result.distance);
        });
    });
}

}  // namespace

void fill_smoothly(EditBuffer& buffer, const field::Shape& shape, const Brush& brush) {
    const EditSource& source = buffer.source();
    if (bounds_of(shape).empty()) return;
    const Box box = intersection(grown(bounds_of(shape), glm::ivec3(band_voxels)), Box::world());
    const SampledDistance to_solid(data_of(shape).solid_distance, box, band_voxels, source);
    const SampledDistance to_other(data_of(shape).fluid_distance, box, band_voxels, source);
    const Volume codes = rasterize(material_code(shape), box, source);
    const auto solid = [&](MaterialId id) { return is_solid(id, *source.materials); };
    // The surface cannot move into what the filter protects.
    const bool may_grow = admits(brush, air) || !std::ranges::all_of(brush.only, solid);
    const bool may_shrink = brush.only.empty() || std::ranges::any_of(brush.only, solid);

    const auto fill = [&](VoxelPos p, std::uint16_t& id, std::uint16_t& nearness) {
        if (!admits(brush, id)) return;
        const float old = signed_distance(nearness, id, *source.materials);
        float target = may_shrink ? std::max(old, -to_other.at(p)) : old;
        if (may_grow) target = std::min(target, to_solid.at(p));
        const float distance = old + (std::clamp(target, -band, band) - old) * brush.strength;
        nearness = nearness_of(distance);
        const std::uint16_t code = codes.get(p);
        if (code == 0) return;
        const auto wanted = static_cast<MaterialId>(code - 1);
        const bool arrives = solid(wanted) == solid(id) ? picks(brush, p) : solid(wanted) == (distance < 0);
        if (arrives || brush.strength == 1) id = wanted;
    };
    for (const ChunkPos position : chunks_in(box)) {
        const Box part = intersection(box, Box::cube(voxel_at(position), chunk_side));
        if (!to_solid.is_far_from(part) || !to_other.is_far_from(part)) buffer.rewrite(part, fill);
    }
}

void smooth_surface(EditBuffer& buffer, const field::Shape& shape, const Brush& brush) {
    sculpt_within(buffer, shape, brush, glm::ivec3(1), [](const Tile& tile, VoxelPos p, float weight) {
        const int i = tile.index(p);
        float sum = 0;
        for_each_voxel(Box::cube(p - glm::ivec3(1), 3),
                       [&](VoxelPos q) { sum += tile.distances[tile.index(q)]; });
        return Sculpted{tile.distances[i] + (sum / 27 - tile.distances[i]) * weight};
    });
}

void flatten_surface(EditBuffer& buffer, const field::Shape& shape, glm::dvec3 point, glm::dvec3 normal,
                     const Brush& brush) {
    sculpt_within(buffer, shape, brush, glm::ivec3(1), [&](const Tile& tile, VoxelPos p, float weight) {
        const double height = glm::dot(glm::dvec3(p.vec()) + 0.5 - point, normal);
        const float old = tile.distances[tile.index(p)];
        return Sculpted{old + (static_cast<float>(std::clamp<double>(height, -band, band)) - old) * weight};
    });
}

void raise_surface(EditBuffer& buffer, const field::Shape& shape, float height, const Brush& brush) {
    const glm::ivec3 reach(1, static_cast<int>(std::abs(height)) + 2, 1);
    sculpt_within(buffer, shape, brush, reach, [&](const Tile& tile, VoxelPos p, float weight) {
        const float whole = std::floor(-height * weight);
        const float share = -height * weight - whole;
        const int below = tile.index(p + glm::ivec3(0, whole, 0));
        const int above = below + tile.stride.y;
        // Materials move with the surface, so grass stays on top.
        const bool takes_above = tile.distances[above] < 0 && (share > 0.5f || tile.distances[below] >= 0);
        return Sculpted{tile.distances[below] + (tile.distances[above] - tile.distances[below]) * share,
                        tile.ids[takes_above ? above : below]};
    });
}

}  // namespace karst
