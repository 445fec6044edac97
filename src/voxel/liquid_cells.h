// The encoding of `Chunk::liquid` and `Chunk::fill`.
//
// | A voxel with             | Its id       | `liquid`     | `fill`           |
// | No liquid                | Any other    | 0            | 0                |
// | Only a liquid            | The liquid's | 0            | The amount, or 0 |
// | A liquid and a plant     | The plant's  | The liquid's | The amount, or 0 |
//
// A fill of 0 means full, so generated lakes and old saves store nothing. The three values belong together: a
// change to one of them is a change to all.
#pragma once

#include <algorithm>

#include "karst/voxel/liquid.h"
#include "karst/voxel/material.h"

namespace karst {

/// The bits of a fill that hold the amount. A full voxel of an endless liquid has `Liquid::full` in them if
/// the liquid has flowed there, and 0 if the voxel is a source.
inline constexpr std::uint16_t fill_amount_bits = 0x1FF;
/// Set where more of the liquid is directly above, as in a waterfall. Such a voxel is drawn full.
inline constexpr std::uint16_t fill_covered = 0x200;

/// For a voxel that holds a liquid.
[[nodiscard]] constexpr int amount_of(std::uint16_t fill) {
    const int amount = fill & fill_amount_bits;
    return amount == 0 ? Liquid::full : std::min(amount, Liquid::full);
}

/// How high that liquid is drawn, from 1 to `Liquid::full`.
[[nodiscard]] constexpr int drawn_height_of(std::uint16_t fill) {
    return (fill & fill_covered) != 0 ? Liquid::full : amount_of(fill);
}

/// An id that the table lacks is solid.
[[nodiscard]] inline bool is_liquid(MaterialId id, const MaterialTable& materials) {
    return id < materials.size() && materials[id].state == MatterState::liquid;
}

/// Whether a liquid can be in a voxel of this material: all but solid cubes have room.
[[nodiscard]] inline bool has_room_for_liquid(MaterialId id, const MaterialTable& materials) {
    return id < materials.size() &&
           (materials[id].state != MatterState::solid || materials[id].shape != BlockShape::cube);
}

/// Fails unless that is an amount of a liquid, and a voxel of material `id` has room for it.
[[nodiscard]] Result<> check_liquid(MaterialId id, Liquid liquid, const MaterialTable& materials);

/// The three values of one voxel.
struct LiquidCell {
    MaterialId id = air, liquid = air;
    std::uint16_t fill = 0;

    /// A voxel of material `id`, with `liquid` in place of any that it had. It must have room.
    [[nodiscard]] static LiquidCell of(MaterialId id, Liquid liquid, const MaterialTable& materials) {
        const bool is_shared = id != air && !is_liquid(id, materials);
        if (!liquid) return {is_shared ? id : air};
        const auto fill = static_cast<std::uint16_t>(liquid.amount % Liquid::full);
        return is_shared ? LiquidCell{id, liquid.material, fill} : LiquidCell{liquid.material, air, fill};
    }

    [[nodiscard]] Liquid held(const MaterialTable& materials) const {
        const MaterialId material = is_liquid(id, materials) ? id : liquid;
        return is_liquid(material, materials) ? Liquid{material, amount_of(fill)} : Liquid();
    }

    friend bool operator==(const LiquidCell&, const LiquidCell&) = default;
};

/// Those values for each voxel of a section, unpacked.
struct LiquidCells {
    Section::Values ids, liquid, fill;

    LiquidCells(const Section& of_ids, const Section& of_liquid, const Section& of_fill) {
        of_ids.unpack(ids);
        of_liquid.unpack(liquid);
        of_fill.unpack(fill);
    }
    LiquidCells(const Chunk& chunk, int s)
        : LiquidCells(chunk.ids.section(s), chunk.liquid.section(s), chunk.fill.section(s)) {}

    [[nodiscard]] LiquidCell get(int index) const { return {ids[index], liquid[index], fill[index]}; }
    void set(int index, LiquidCell cell) {
        ids[index] = cell.id;
        liquid[index] = cell.liquid;
        fill[index] = cell.fill;
    }
    friend bool operator==(const LiquidCells&, const LiquidCells&) = default;
};

[[nodiscard]] inline LiquidCell liquid_cell(const Chunk& chunk, LocalPos p) {
    return {chunk.ids.get(p), chunk.liquid.get(p), chunk.fill.get(p)};
}

inline void set_liquid_cell(Chunk& chunk, LocalPos p, LiquidCell cell) {
    chunk.ids.set(p, cell.id);
    chunk.liquid.set(p, cell.liquid);
    chunk.fill.set(p, cell.fill);
}

/// Whether some voxel of section `s` is partly full of a liquid, or shares one.
[[nodiscard]] inline bool has_liquid_levels(const Chunk& chunk, int s) {
    return !chunk.liquid.section(s).is(0) || !chunk.fill.section(s).is(0);
}

}  // namespace karst
