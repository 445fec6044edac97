#include "voxel/graph/flatten.h"

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>
#include <glm/matrix.hpp>

#include "core/fail.h"
#include "karst/voxel/edit_view.h"
#include "voxel/graph/grid_transform.h"
#include "voxel/liquid_cells.h"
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

/// Gathers the two channels of liquid, for a volume whose ids are built apart. Of two in one place the later
/// wins.
class LevelsBuilder {
public:
    void add(VoxelPos p, MaterialId liquid, std::uint16_t fill) {
        liquid_.add(p, liquid);
        fill_.add(p, fill);
    }

    /// A level is kept however the model is turned. Its dry voxels take the place of earlier levels.
    void place(const Volume& model, const GridTransform& transform) {
        const bool is_upright = transform.source_axis[1] == 1 && !transform.negated[1];
        const std::uint16_t kept_bits = is_upright ? 0xFFFF : fill_amount_bits;
        for (const ChunkPos position : model.chunk_positions()) {
            const Chunk& chunk = model.chunk(position);
            if (wet_.empty() && !chunk.has_liquid_levels()) continue;
            chunk.for_each_section(position, [&](VoxelPos corner, const Section& ids) {
                const int s = child_index(corner.x, corner.y, corner.z, 4);
                const Box box = enclosing(Box::cube(transform(corner), 1),
                                          Box::cube(transform(corner + glm::ivec3(section_side - 1)), 1));
                const bool covers_levels = !intersection(wet_, box).empty();
                if (!covers_levels && !has_liquid_levels(chunk, s)) return;
                ids.for_each_nonzero([&](int index, MaterialId) {
                    const MaterialId liquid = chunk.liquid.section(s).get(index);
                    const std::uint16_t fill = chunk.fill.section(s).get(index) & kept_bits;
                    if (covers_levels || liquid != air || fill != 0)
                        add(transform(corner + Section::offset_of(index)), liquid, fill);
                });
                if (has_liquid_levels(chunk, s)) coming_ = enclosing(coming_, box);
            });
        }
        wet_ = coming_;
    }

    [[nodiscard]] Volume onto(Volume volume) {
        for (const auto& [builder, channel] :
             {std::pair(&liquid_, &Chunk::liquid), std::pair(&fill_, &Chunk::fill)}) {
            const Volume values = builder->finish();
            for (const ChunkPos position : values.chunk_positions()) {
                Chunk chunk = volume.chunk(position);
                chunk.*channel = values.chunk(position).ids;
                volume.set_chunk(position, std::move(chunk));
            }
        }
        return volume;
    }

private:
    VolumeBuilder liquid_, fill_;
    Box wet_;     // Around the levels of the models that have been placed.
    Box coming_;  // The same, with those of the one in hand.
};

/// What a voxel of the grid takes from a model's voxel, so that the surface of a liquid stays where it is.
/// The grid voxel's middle lies `height` above the floor of the model's, and it spans `span` of that one's
/// height, or 0 if the model is tilted.
LiquidCell sampled_liquid(LiquidCell cell, double height, double span) {
    if (drawn_height_of(cell.fill) == Liquid::full) return cell;
    const double above_middle = static_cast<double>(drawn_height_of(cell.fill)) / Liquid::full - height;
    // A surface that is no longer level becomes steps of whole voxels.
    const double share = span > 0 ? 0.5 + above_middle / span : static_cast<double>(above_middle > 0);
    const auto amount = static_cast<int>(std::lround(std::clamp(share, 0.0, 1.0) * Liquid::full));
    if (amount == 0) return {cell.liquid == air ? air : cell.id};
    return {cell.id, cell.liquid, static_cast<std::uint16_t>(amount % Liquid::full)};
}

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
    LevelsBuilder levels;
    const bool is_upright = std::abs(inverse[0].y) + std::abs(inverse[2].y) < 1e-6 * inverse[1].y;
    for_each_voxel(box, [&](VoxelPos p) {
        const glm::dvec3 point = inverse * (glm::dvec3(p.vec()) + 0.5 - placed.origin);
        const VoxelPos source =
            VoxelPos::from(glm::clamp(glm::floor(point), -double{world_limit}, double{world_limit}));
        const Chunk& chunk = placed.volume->chunk(chunk_of(source));
        LiquidCell cell{chunk.ids.get(local_of(source))};
        if (cell.id != air && chunk.has_liquid_levels()) {
            cell = sampled_liquid(liquid_cell(chunk, local_of(source)), point.y - source.y,
                                  is_upright ? inverse[1].y : 0);
            if (cell != LiquidCell{cell.id}) levels.add(p, cell.liquid, cell.fill);
        }
        if (cell.id != air) view.set(p, cell.id);
    });
    copy.commit(view);
    return levels.onto(std::move(copy));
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
        LevelsBuilder levels;
        GridSampler sampler;
        for (const PlacedVolume& part : parts) {
            const std::optional<GridTransform> transform = GridTransform::of({part.axes, part.origin});
            const Volume sampled = transform ? Volume() : sampler.sample(part, box_in_world(part));
            const Volume& model = transform ? *part.volume : sampled;
            place(model, transform.value_or(GridTransform()), builder);
            levels.place(model, transform.value_or(GridTransform()));
        }
        return levels.onto(builder.finish());
    });
}

}  // namespace karst
