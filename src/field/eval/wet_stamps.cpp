#include "field/eval/wet_stamps.h"

#include "voxel/liquid_rewrite.h"
#include "voxel/section_masks.h"

namespace karst::field {

MaterialId WetStamps::code_for(LiquidCell cell) {
    const std::tuple key(cell.id, cell.liquid, cell.fill);
    if (const auto known = codes_.find(key); known != codes_.end()) return known->second;
    const std::ptrdiff_t code = first_code - std::ssize(cells_);
    if (code < static_cast<std::ptrdiff_t>(first_free_)) return cell.id;
    cells_.push_back(cell);
    return codes_[key] = static_cast<MaterialId>(code);
}

const Stamp* WetStamps::coded(const Stamp& stamp) {
    const auto [entry, is_new] = stamps_.try_emplace(&stamp);
    std::optional<Stamp>& copy = entry->second;
    if (is_new && stamp.is_wet) {
        copy.emplace(rewritten_levels(stamp.volume, [&](LiquidCell cell) {
            return LiquidCell{cell.id == air ? air : code_for(cell)};
        }));
    }
    return copy ? &*copy : &stamp;
}

Chunk WetStamps::decoded(const Chunk& chunk) const {
    if (empty()) return chunk;
    std::optional<ChunkSections> sections;
    for (int s = 0; s < 64; ++s) {
        if (!any_value(chunk.ids.section(s), [&](MaterialId id) { return is_code(id); })) continue;
        if (!sections) sections.emplace(chunk);
        ChunkSection section = sections->get(s);
        LiquidCells cells = section.matter();
        for (int i = 0; i < Section::voxel_count; ++i) cells.set(i, cell_of(cells.ids[i]));
        section.set_matter(cells);
        sections->set(s, std::move(section));
    }
    return sections ? sections->finish() : chunk;
}

}  // namespace karst::field
