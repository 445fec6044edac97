#include "world/store/edit_mask.h"

#include "voxel/overlay.h"

namespace karst {
namespace {

/// `chosen` where the mask is set, and `other` elsewhere.
Channel selected(const Channel& mask, const Channel& chosen, const Channel& other) {
    Channel::Sections result = other.sections();
    Section::Values values;
    for (int s = 0; s < 64; ++s) {
        if (mask.section(s).is(0) || chosen.section(s).shares(result[s])) continue;
        result[s].unpack(values);
        mask.section(s).for_each_nonzero([&](int i, std::uint16_t) { values[i] = chosen.section(s).get(i); });
        result[s] = Section(values);
    }
    return Channel(std::move(result));
}

}  // namespace

Chunk implied_mask(const Chunk& chunk, const Chunk& generated) {
    return {changed_cells(generated.ids, chunk.ids), changed_cells(generated.nearness, chunk.nearness)};
}

Chunk mask_after(const Chunk& mask, const ChunkEdit& edit, const Chunk* generated) {
    const Chunk changed = implied_mask(edit.after, edit.before);
    const Chunk marks = edit.is_inverse && generated != nullptr ? implied_mask(edit.after, *generated)
                                                                : Chunk{Channel(1), Channel(1)};
    return {selected(changed.ids, marks.ids, mask.ids),
            selected(changed.nearness, marks.nearness, mask.nearness)};
}

Chunk rebased(const Chunk& chunk, const Chunk& mask, const Chunk& generated) {
    const Channel ids = selected(mask.ids, chunk.ids, generated.ids);
    // A distance belongs to the surface that it was measured from. So an edited voxel keeps its own, and any
    // other keeps an edited one only if the new ground has left its material as it was.
    const Channel near_edits = selected(mask.nearness, chunk.nearness, generated.nearness);
    const Channel nearness = selected(changed_cells(chunk.ids, ids), generated.nearness, near_edits);
    return {ids, selected(mask.ids, chunk.nearness, nearness)};
}

}  // namespace karst
