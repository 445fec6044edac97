// Chooses among the variants of a `scatter`. In general that is a tree of choices, and where a section holds
// many copies, every variant is evaluated. Variants that are only voxels are laid side by side in one stamp,
// like the pictures in a texture atlas. The choice then merely moves the point that is read.
#include "field/shapes/variant_set.h"

#include <algorithm>
#include <functional>
#include <glm/common.hpp>
#include <span>

namespace karst::field {
namespace {

// Beyond these, making an atlas would be slow.
constexpr double max_atlas_reach = 4096, max_atlas_voxels = 1 << 26;

bool fits_in_atlas(std::span<const Shape> variants, const Extent& extent) {
    const glm::dvec3 reach = glm::max(-extent.low, extent.high);
    if (extent.empty() || std::max({reach.x, reach.y, reach.z}) > max_atlas_reach) return false;
    double voxels = 0;
    for (const Shape& variant : variants) {
        const ShapeData& data = data_of(variant);
        if (data.extent.empty()) continue;
        if (!data.voxels) return false;
        const glm::dvec3 size = data.extent.high - data.extent.low;
        voxels += size.x * size.y * size.z;
    }
    return voxels <= max_atlas_voxels;
}

/// It shares the chunks of its sources, and keeps those alive, so that their memory stays counted.
struct AtlasStamp {
    Stamp stamp;
    std::vector<std::shared_ptr<const Stamp>> sources;
};

std::shared_ptr<const Stamp> side_by_side(std::span<const Shape> variants, int period,
                                          std::shared_ptr<const Stamp> Voxels::* level) {
    Volume volume;
    std::vector<std::shared_ptr<const Stamp>> sources;
    for (int i = 0; i < std::ssize(variants); ++i) {
        const std::optional<Voxels>& voxels = data_of(variants[i]).voxels;
        if (!voxels) continue;
        const Volume& source = sources.emplace_back((*voxels).*level)->volume;
        for (const ChunkPos p : source.chunk_positions()) {
            // A chunk with only distances may lie beyond its variant's slot.
            if (const Chunk& chunk = source.chunk(p); !chunk.ids.is(air))
                volume.set_chunk({p.x + i * (period / chunk_side), p.y, p.z},
                                 {chunk.ids, {}, chunk.liquid, chunk.fill});
        }
    }
    const auto atlas = std::make_shared<AtlasStamp>(AtlasStamp{Stamp(std::move(volume)), std::move(sources)});
    return {atlas, &atlas->stamp};
}

Voxels atlas_of(std::span<const Shape> variants, int period) {
    Voxels atlas{side_by_side(variants, period, &Voxels::fine), nullptr, 0};
    bool levels_differ = false;
    for (const Shape& variant : variants) {
        if (const std::optional<Voxels>& voxels = data_of(variant).voxels) {
            atlas.radius = std::max(atlas.radius, voxels->radius);
            levels_differ = levels_differ || voxels->coarse != voxels->fine;
        }
    }
    atlas.coarse = levels_differ ? side_by_side(variants, period, &Voxels::coarse) : atlas.fine;
    return atlas;
}

/// The variants have the numbers from `first` on.
ShapeData choose_among(std::span<const Shape> variants, std::size_t first, const Field& choice,
                       const std::function<Field(const Field&)>& read) {
    if (variants.size() == 1) return data_of(variants[0]).map(read, read);
    const std::size_t half = variants.size() / 2;
    const ShapeData a = choose_among(variants.first(half), first, choice, read);
    const ShapeData b = choose_among(variants.subspan(half), first + half, choice, read);
    const Field test = choice - static_cast<double>(first + half);
    const auto either = [&](Field ShapeData::* part) { return if_negative(test, a.*part, b.*part); };
    return {either(&ShapeData::distance), either(&ShapeData::material), either(&ShapeData::nearest_material),
            either(&ShapeData::solid_distance), either(&ShapeData::fluid_distance)};
}

}  // namespace

VariantSet::VariantSet(std::vector<Shape> variants) : variants_(std::move(variants)) {
    for (const Shape& variant : variants_) extent_ = hull(extent_, data_of(variant).extent);
    if (variants_.size() == 1 || !fits_in_atlas(variants_, extent_)) return;
    period_ = chunk_side * static_cast<int>(std::ceil((extent_.high.x - extent_.low.x) / chunk_side) + 1);
    atlas_ = shape_of(atlas_of(variants_, period_));
}

std::optional<double> VariantSet::radius() const {
    if (!atlas_) return std::nullopt;
    const std::optional<Voxels>& voxels = data_of(*atlas_).voxels;
    return voxels ? std::optional(voxels->radius) : std::nullopt;
}

ShapeData VariantSet::read(const Field& choice, const std::array<Field, 3>& point, double zoom) const {
    std::array<Field, 3> at = point;
    const auto read_at_point = [&](const Field& field) { return remap(field, at[0], at[1], at[2], zoom); };
    if (!atlas_) return choose_among(variants_, 0, choice, read_at_point);
    // A point beside its variant could fall in the next one, so it is sent behind the atlas. In a scatter,
    // none of this varies with height, so it is computed once for a column.
    const Field column = floor(point[0]);
    const Field beside = max(extent_.low.x - 1 - column, column - extent_.high.x);
    at[0] = column + choice * period_;
    at[2] = if_negative(beside, point[2], extent_.high.z);
    return data_of(*atlas_).map(read_at_point, read_at_point);
}

}  // namespace karst::field
