#include "karst/voxel/chunk.h"

#include <algorithm>

#include "core/fail.h"
#include "voxel/liquid_cells.h"

namespace karst {

Channel::Channel(Sections sections) {
    const std::uint16_t first = sections[0].get(0);
    if (std::ranges::all_of(sections, [&](const Section& section) { return section.is(first); })) {
        fill_ = Section(first);
    } else {
        sections_ = std::make_shared<const Sections>(std::move(sections));
    }
}

Channel::Sections Channel::sections() const {
    if (!uniform()) return *sections_;
    Sections filled;
    filled.fill(fill_);
    return filled;
}

void Channel::set(LocalPos p, std::uint16_t value) {
    if (get(p) == value) return;
    Sections changed = sections();
    Section& part = changed[child_index(p.x, p.y, p.z, 4)];
    part = part.with(Section::index_of(p.x, p.y, p.z), value);
    *this = Channel(std::move(changed));
}

std::size_t Channel::memory_bytes() const {
    if (uniform()) return 0;
    std::size_t bytes = sizeof(Sections);
    for (const Section& part : *sections_) bytes += part.memory_bytes();
    return bytes;
}

Result<> check_liquid(MaterialId id, Liquid liquid, const MaterialTable& materials) {
    if (liquid.amount < 0 || liquid.amount > Liquid::full)
        return fail("an amount of liquid must be from 0 to {}, not {}", Liquid::full, liquid.amount);
    if (!liquid) return {};
    if (liquid.material >= materials.size()) return fail("there is no material with id {}", liquid.material);
    if (!is_liquid(liquid.material, materials))
        return fail("material '{}' is not a liquid", materials[liquid.material].name);
    if (!has_room_for_liquid(id, materials)) return fail("a solid cube has no room for a liquid");
    return {};
}

Liquid liquid_in(const Chunk& chunk, LocalPos p, const MaterialTable& materials) {
    return liquid_cell(chunk, p).held(materials);
}

}  // namespace karst
