#include "world/store/edit_mask.h"

#include "voxel/overlay.h"

namespace karst {
namespace {

constexpr int max_count = 255;

/// `combine(a, b)` where the mask is set, and `a` elsewhere.
template <class Combine>
Channel combined(const Channel& mask, const Channel& a, const Channel& b, const Combine& combine) {
    Channel::Sections result = a.sections();
    Section::Values values;
    for (int s = 0; s < 64; ++s) {
        if (mask.section(s).is(0)) continue;
        result[s].unpack(values);
        mask.section(s).for_each_nonzero([&](int i, std::uint16_t) {
            values[i] = static_cast<std::uint16_t>(combine(values[i], b.section(s).get(i)));
        });
        result[s] = Section(values);
    }
    return Channel(std::move(result));
}

/// `chosen` where the mask is set, and `other` elsewhere.
Channel selected(const Channel& mask, const Channel& chosen, const Channel& other) {
    return combined(mask, other, chosen, [](int, int value) { return value; });
}

}  // namespace

Chunk implied_mask(const Chunk& chunk, const Chunk& generated) {
    return {changed_matter(generated, chunk), changed_cells(generated.nearness, chunk.nearness)};
}

Chunk mask_after(const Chunk& mask, const ChunkEdit& edit, const Chunk* generated) {
    const Chunk changed = implied_mask(edit.after, edit.before);
    if (!edit.is_inverse || generated == nullptr) {
        const auto one_more = [](int count, int) { return std::min(count + 1, max_count); };
        return {combined(changed.ids, mask.ids, {}, one_more),
                selected(changed.nearness, Channel(1), mask.nearness)};
    }
    const Chunk differs = implied_mask(edit.after, *generated);
    const auto one_fewer = [](int count, int is_different) { return std::max(count - 1, is_different); };
    return {combined(changed.ids, mask.ids, differs.ids, one_fewer),
            selected(changed.nearness, differs.nearness, mask.nearness)};
}

Chunk rebased(const Chunk& chunk, const Chunk& mask, const Chunk& generated, const Chunk* old) {
    const Channel ids = selected(mask.ids, chunk.ids, generated.ids);
    // An edited distance holds where the ground is as it was. Elsewhere the nearer of the two surfaces
    // counts, unless the new ground has changed the voxel itself.
    Channel nearness = combined(mask.nearness, generated.nearness, chunk.nearness,
                                [](int a, int b) { return std::max(a, b); });
    if (old != nullptr) {
        const Channel as_edited = selected(mask.nearness, chunk.nearness, generated.nearness);
        nearness = selected(changed_cells(old->nearness, generated.nearness), nearness, as_edited);
    }
    nearness = selected(changed_cells(chunk.ids, ids), generated.nearness, nearness);
    return {ids, selected(mask.ids, chunk.nearness, nearness),
            selected(mask.ids, chunk.liquid, generated.liquid),
            selected(mask.ids, chunk.fill, generated.fill)};
}

}  // namespace karst
