#include "voxel/graph/flatten.h"

#include <algorithm>
#include <glm/common.hpp>
#include <glm/matrix.hpp>

#include "core/fail.h"
#include "karst/voxel/edit_view.h"
#include "voxel/graph/grid_transform.h"
#include "voxel/volume_builder.h"

namespace karst {
namespace {

// A small file can describe a vast scene by placing one model many times. These bound the work that it can
// ask for.
constexpr std::uint64_t max_placed_sections = 1 << 22, max_placed_voxels = std::uint64_t{1} << 31,
                        max_placed_bytes = std::uint64_t{1} << 32;
constexpr double max_sampled_cells = 1 << 30;

bool in_world(const PlacedVolume& placed, const Box& box) {
    for (int corner = 0; corner < 8; ++corner) {
        const glm::bvec3 high((corner & 1) != 0, (corner & 2) != 0, (corner & 4) != 0);
        const glm::dvec3 p =
            placed.axes * glm::dvec3(glm::mix(box.min.vec(), box.max.vec(), high)) + placed.origin;
        if (!glm::all(glm::lessThanEqual(glm::abs(p), glm::dvec3(world_limit)))) return false;
    }
    return true;
}

/// What it takes to place a model, or several.
struct Cost {
    std::uint64_t sections = 0, voxels = 0, bytes = 0;

    static Cost of(const Volume& model) {
        Cost cost{.bytes = model.memory_bytes()};
        model.for_each_section([&](VoxelPos, const Section& section) {
            ++cost.sections;
            cost.voxels += section.nonzero_count();
        });
        return cost;
    }

    Result<> add(const Cost& more) {
        sections += more.sections;
        voxels += more.voxels;
        bytes += more.bytes;
        constexpr const char* start = "the scene is too large: its instances";
        if (voxels > max_placed_voxels)
            return fail(ErrorCode::too_large, "{} have more than {} voxels", start, max_placed_voxels);
        if (sections > max_placed_sections)
            return fail(ErrorCode::too_large, "{} spread over more than {} cubes of 16 voxels a side", start,
                        max_placed_sections);
        if (bytes > max_placed_bytes)
            return fail(ErrorCode::too_large, "{} take more than {} MiB", start, max_placed_bytes >> 20);
        return {};
    }
};

void place(const Volume& model, const GridTransform& transform, VolumeBuilder& builder) {
    const bool keeps_sections =
        transform == GridTransform{.shift = transform.shift & std::int64_t{-section_side}};
    model.for_each_section([&](VoxelPos corner, const Section& section) {
        if (keeps_sections) {
            builder.add_section(transform(corner), section);
        } else if (section.uniform()) {
            const VoxelPos low = VoxelPos::from(
                glm::min(transform(corner).vec(), transform(corner + glm::ivec3(section_side - 1)).vec()));
            for_each_voxel({low, low + glm::ivec3(1, section_side, section_side)},
                           [&](VoxelPos first) { builder.add_row(first, section_side, section.get(0)); });
        } else {
            section.for_each_nonzero([&](int index, MaterialId id) {
                builder.add(transform(corner + Section::offset_of(index)), id);
            });
        }
    });
}

}  // namespace

Box box_in_world(const PlacedVolume& placed, const Box& own) {
    if (own.empty()) return {};
    const glm::dvec3 half = glm::dvec3(own.size()) / 2.0;
    const glm::dvec3 middle = placed.axes * (glm::dvec3(own.min.vec()) + half) + placed.origin;
    const glm::dvec3 reach =
        glm::dmat3(glm::abs(placed.axes[0]), glm::abs(placed.axes[1]), glm::abs(placed.axes[2])) * half -
        1e-6;
    const auto within_world = [](glm::dvec3 p) {
        return VoxelPos::from(glm::clamp(p, -double{world_limit}, double{world_limit}));
    };
    return {within_world(glm::floor(middle - reach)), within_world(glm::ceil(middle + reach))};
}

Volume GridSampler::sample(const PlacedVolume& placed, const Box& box) {
    const glm::dvec3 size(box.size());
    sampled_cells_ += size.x * size.y * size.z;
    if (sampled_cells_ > max_sampled_cells)
        throw_error(ErrorCode::too_large, "its turned or scaled models are too large to put on the grid");
    const glm::dmat3 inverse = glm::inverse(placed.axes);
    Volume copy;
    EditView view = copy.edit(box);
    for_each_voxel(box, [&](VoxelPos p) {
        const glm::dvec3 source = glm::floor(inverse * (glm::dvec3(p.vec()) + 0.5 - placed.origin));
        const MaterialId id =
            placed.volume->get(VoxelPos::from(glm::clamp(source, -double{world_limit}, double{world_limit})));
        if (id != air) view.set(p, id);
    });
    copy.commit(view);
    return copy;
}

Result<Volume> ModelSet::flatten(int frame) const {
    return guarded([&] {
        const std::vector<PlacedVolume> parts = must(at_frame(frame));
        if (parts.size() == 1 && Placement{parts[0].axes, parts[0].origin} == Placement())
            return *parts[0].volume;
        std::vector<std::optional<std::pair<Box, Cost>>> known(models.size());
        Cost total;
        for (const PlacedVolume& part : parts) {
            const auto index = static_cast<std::size_t>(part.volume.get() - models.data());
            auto& facts = known[index];
            if (!facts) facts.emplace(part.volume->bounds(), Cost::of(*part.volume));
            if (!facts->first.empty() && !in_world(part, facts->first))
                throw_error(ErrorCode::invalid_argument,
                            "model {} lies outside the world, which ends at +-{}", index, world_limit);
            must(total.add(facts->second));
        }
        VolumeBuilder builder;
        GridSampler sampler;
        for (const PlacedVolume& part : parts) {
            if (const std::optional<GridTransform> transform = GridTransform::of({part.axes, part.origin})) {
                place(*part.volume, *transform, builder);
            } else {
                place(sampler.sample(part, box_in_world(part)), {}, builder);
            }
        }
        return builder.finish();
    });
}

}  // namespace karst
