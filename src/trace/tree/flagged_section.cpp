// Gives flagged voxels ids that their section does not use, so that the packing of sections serves for them.
#include "trace/tree/flagged_section.h"

#include <algorithm>
#include <cassert>

#include "trace/tree/builders.h"
#include "voxel/liquid_cells.h"
#include "voxel/section_masks.h"

namespace karst {

static_assert(full_height == Liquid::full);

LiquidLevel liquid_level_of(MaterialId id, MaterialId shared, std::uint16_t fill) {
    const int height = drawn_height_of(fill);
    if (id == air || (shared == air && height == full_height)) return {};
    return {shared != air ? shared : id, height};
}

FlaggedSection::FlaggedSection(const Chunk& chunk, int s) {
    chunk.ids.section(s).unpack(ids_);
    is_material_[air] = true;
    for_each_value(chunk.ids.section(s), [&](MaterialId id) { is_material_[id] = true; });
    if (!has_liquid_levels(chunk, s)) return;
    Section::Values shared;
    Section::Values fills;
    chunk.liquid.section(s).unpack(shared);
    chunk.fill.section(s).unpack(fills);
    for (int i = 0; i < Section::voxel_count; ++i) {
        if ((shared[i] | fills[i]) == 0) continue;
        if (const LiquidLevel level = liquid_level_of(ids_[i], shared[i], fills[i])) flag(i, ids_[i], level);
    }
}

MaterialId FlaggedSection::take_id_for(Flagged flagged) {
    while (is_material_[flagged_.size()]) flagged_.emplace_back();
    flagged_.push_back(flagged);
    return static_cast<MaterialId>(flagged_.size() - 1);
}

MaterialId FlaggedSection::id_for(Flagged wanted) {
    if (last_id_ == air || flagged_[last_id_] != wanted) {
        const auto [known, is_new] = spare_ids_.try_emplace(std::int64_t{wanted.entry} << 32 | wanted.liquid);
        if (is_new) known->second = take_id_for(wanted);
        last_id_ = known->second;
    }
    return last_id_;
}

void FlaggedSection::flag(int index, std::int32_t entry, LiquidLevel level) {
    const Flagged wanted{entry | (level ? wet_flag : 0), level.liquid | level.height << liquid_height_shift};
    assert(wanted.entry > awaited_material);
    ids_[index] = id_for(wanted);
    is_wet_ = is_wet_ || level;
}

void FlaggedSection::find_sheets() {
    constexpr int brick_layer = brick_side * brick_side;
    for (int y = 0; y < section_side; ++y) {
        const auto layer_in = [&](int brick) {
            return std::span(ids_).subspan(Section::index_of(0, y, 0) + 64 * brick, brick_layer);
        };
        std::array<MaterialId, 16> alone{};  // The id of each brick's layer, if that is a sheet.
        for (int brick = 0; brick < 16; ++brick) {
            const MaterialId id = layer_in(brick)[0];
            if (is_material_[id] || std::ranges::count(layer_in(brick), id) < brick_layer) continue;
            if (flagged_[id].entry == (wet_flag | (flagged_[id].liquid & material_bits))) alone[brick] = id;
        }
        const int sheet = std::ranges::count(alone, alone[0]) == 16 ? 4 : 2;
        for (int brick = 0; brick < 16; ++brick) {
            if (alone[brick] == air) continue;
            const auto [entry, liquid] = flagged_[alone[brick]];
            std::ranges::fill(layer_in(brick), id_for({entry, liquid | sheet << liquid_sheet_shift}));
        }
    }
}

void FlaggedSection::append_to(std::vector<std::int32_t>& words) {
    assert(has_flags());
    if (is_wet_) find_sheets();
    // A brick with one id throughout would get no leaf.
    for (int first = 0; first < Section::voxel_count; first += 64) {
        MaterialId& id = ids_[first];
        if (!is_material_[id] && std::count(&id, &id + 64, id) == 64) id = take_id_for(flagged_[id]);
    }

    const std::size_t node = words.size();
    append_section(words, Section(ids_));
    for (std::size_t i = node + words[node + section_palette], end = words.size(); i < end; ++i) {
        const Flagged own = is_material_[words[i]] ? Flagged{words[i]} : flagged_[words[i]];
        words[i] = own.entry;
        if (is_wet_) words.push_back(own.liquid);
    }
}

bool append_wet_section(std::vector<std::int32_t>& words, const Chunk& chunk, int s) {
    if (!has_liquid_levels(chunk, s)) return false;
    FlaggedSection section(chunk, s);
    if (section.has_flags()) section.append_to(words);
    return section.has_flags();
}

}  // namespace karst
