#include <bit>

#include <glm/geometric.hpp>

#include "brush/brushes.h"
#include "field/ball_masks.h"

namespace karst {
namespace {

/// Writes masks into the sections of one chunk, which it reads only if a mask is not empty.
class ChunkFiller {
public:
    ChunkFiller(EditBuffer& buffer, ChunkPos position, const Brush& brush,
                const std::function<bool(MaterialId)>& may_change, Tally& tally)
        : buffer_(buffer), position_(position), brush_(brush), may_change_(may_change), tally_(tally) {}

    [[nodiscard]] const Section& section(int s) {
        if (sections_) return sections_->ids[s];
        if (before_ == nullptr) before_ = &buffer_.get(position_);
        return before_->ids.section(s);
    }

    /// Whether the section has nothing but whole voxels of `id`.
    [[nodiscard]] bool is_filled(int s, MaterialId id) {
        return section(s).is(id) && !has_liquid_levels(*before_, s);
    }

    void fill(int s, VoxelMask mask, MaterialId id) {
        const Section& section = this->section(s);
        if (is_filled(s, id)) return;
        for_each_value(section, [&](MaterialId old) {
            if (may_change_(old)) return;
            const VoxelMask spared = mask_of(section, old);
            for (int b = 0; b < 64; ++b) mask[b] &= ~spared[b];
        });
        if (brush_.strength < 1) thin_out(mask, voxel_at(position_) + child_offset(s) * section_side);
        int changed = 0;
        count_under(section, mask, [&](MaterialId old, int count) {
            if (old == id) return;
            changed += count;
            if (old != air) tally_.removed[old] += count;
        });
        const bool tops_up = has_liquid_levels(*before_, s) && is_liquid(id, buffer_.materials());
        if (changed == 0 && !tops_up) return;
        if (id != air && changed > 0) tally_.added[id] += changed;
        if (!sections_) sections_.emplace(*before_);
        sections_->ids[s] = section.with(mask, id);
        if (!tops_up) return;
        sections_->liquid[s] = sections_->liquid[s].with(mask, 0);
        sections_->fill[s] = sections_->fill[s].with(mask, 0);
    }

    void finish() {
        if (sections_) buffer_.set(position_, sections_->finish());
    }

private:
    void thin_out(VoxelMask& mask, VoxelPos corner) const {
        for (int i = 0; i < Section::voxel_count; ++i) {
            if (mask[i / 64] != 0 && !picks(brush_, corner + Section::offset_of(i)))
                mask[i / 64] &= ~(std::uint64_t{1} << i % 64);
        }
    }

    EditBuffer& buffer_;
    ChunkPos position_;
    const Brush& brush_;
    const std::function<bool(MaterialId)>& may_change_;
    Tally& tally_;
    const Chunk* before_ = nullptr;
    std::optional<ChunkSections> sections_;  // From the first change on.
};

}  // namespace

bool picks(const Brush& brush, VoxelPos p) {
    std::uint32_t hash = brush.seed;
    for (const int part : {p.x, p.y, p.z}) hash = field::noise::mix_seed(hash, part);
    return hash * 0x1p-32 < brush.strength;
}

Box bounds_of(const field::Shape& shape) {
    if (!shape.error().empty()) throw Exception(ErrorCode::invalid_argument, std::string(shape.error()));
    const std::optional<Box> bounds = shape.bounds();
    if (!bounds)
        throw Exception(ErrorCode::invalid_argument, "the brush's shape has no end; intersect it with a box");
    if (bounds->empty() && !data_of(shape).extent.empty() &&
        glm::length(data_of(shape).extent.low) > world_limit / 2.0)
        throw Exception(ErrorCode::invalid_argument,
                        "the brush's shape is outside the world, which ends at +-2^30");
    return *bounds;
}

field::Raster make_raster(const field::Field& value, const EditSource& source) {
    return must(field::Raster::create(value, {0, source.seed, source.materials.get()}));
}

field::Field material_code(const field::Shape& shape) {
    return if_negative(shape.distance(), data_of(shape).material + 1, 0);
}

Tally fill_blocks(EditBuffer& buffer, const field::Shape& shape, const Brush& brush,
                  const std::function<bool(MaterialId)>& may_change) {
    const std::vector<ChunkPos> positions = chunks_in(bounds_of(shape));
    Tally tally;
    if (const std::optional<field::Ball>& ball = data_of(shape).ball) {
        for (const ChunkPos position : positions) {
            ChunkFiller filler(buffer, position, brush, may_change, tally);
            const field::BallMasks masks(*ball, position);
            for (std::uint64_t left = masks.sections(); left != 0; left &= left - 1) {
                const int s = std::countr_zero(left);
                if (!filler.is_filled(s, ball->material)) filler.fill(s, masks.mask(s), ball->material);
            }
            filler.finish();
        }
        return tally;
    }
    const field::Field code = material_code(shape);
    field::Raster raster = make_raster(code, buffer.source());
    for (const ChunkPos position : positions) {
        ChunkFiller filler(buffer, position, brush, may_change, tally);
        raster.for_each_mask(position, [&](int section, std::uint16_t value, const VoxelMask& mask) {
            filler.fill(section, mask, static_cast<MaterialId>(value - 1));
        });
        filler.finish();
    }
    return tally;
}

}  // namespace karst
