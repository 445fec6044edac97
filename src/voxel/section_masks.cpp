#include "voxel/section_masks.h"

#include <algorithm>
#include <bit>

#include "voxel/packed_fields.h"

namespace karst {
namespace {

// Going through a palette for each brick pays only while it is short.
constexpr std::size_t short_palette = 16;

template <class Visit>
void for_each_index(const VoxelMask& mask, Visit visit) {
    for (int brick = 0; brick < 64; ++brick)
        for_each_bit(mask[brick], [&](int bit) { visit(brick * 64 + bit); });
}

/// A section's parts before they are allocated. It has a short palette.
struct Parts {
    std::array<std::uint8_t, 64> slots;
    std::array<std::uint64_t, std::size_t{64} * 4> words;
    std::size_t brick_count = 0;
};

/// Word `i` of a brick, repacked from `From` bits a voxel to `To`.
template <unsigned From, unsigned To>
std::uint64_t widened(const std::uint64_t* brick, unsigned i) {
    if constexpr (From == To) {
        return brick[i];
    } else {
        const std::uint64_t source = brick[i * From / To] >> i * (64 * From / To) % 64;
        std::uint64_t word = 0;
        for (unsigned bit = 0; bit < From; ++bit)
            word |= filled_fields<To>(nonzero_fields<From>(source & runs(1, From) << bit)) & runs(1, To)
                                                                                                 << bit;
        return word;
    }
}

template <unsigned From, unsigned To>
void assign_bricks(const PackedSection& old, const VoxelMask& mask, unsigned index, Parts& parts) {
    for (int b = 0; b < 64; ++b) {
        const unsigned slot = mask[b] == all_bits ? uniform_slot + index : old.slots[b];
        parts.slots[b] = static_cast<std::uint8_t>(slot);
        if (slot >= uniform_slot && (mask[b] == 0 || slot == uniform_slot + index)) continue;
        std::uint64_t* const brick = &parts.words[parts.brick_count * To];
        std::uint64_t unlike = 0;
        for (unsigned i = 0; i < To; ++i) {
            const std::uint64_t before = slot >= uniform_slot
                                             ? runs(1, To) * (slot - uniform_slot)
                                             : widened<From, To>(&old.bricks[std::size_t{slot} * From], i);
            const std::uint64_t fields = filled_fields<To>(mask[b] >> i * (64 / To));
            brick[i] = (before & ~fields) | (runs(1, To) * index & fields);
            unlike |= brick[i] ^ runs(1, To) * index;
        }
        parts.slots[b] = static_cast<std::uint8_t>(unlike == 0 ? uniform_slot + index : parts.brick_count++);
    }
}

}  // namespace

VoxelMask mask_of(const Section& section, std::uint16_t value) {
    VoxelMask mask{};
    if (section.is(value)) mask.fill(all_bits);
    if (section.uniform()) return mask;
    const PackedSection packed = packed_of(section);
    const std::size_t index = std::ranges::find(packed.palette, value) - packed.palette.begin();
    if (index == packed.palette.size()) return mask;
    with_width(packed.width_log2, [&]<unsigned Width>() {
        for (int b = 0; b < 64; ++b) {
            const std::size_t slot = packed.slots[b];
            if (slot == uniform_slot + index) mask[b] = all_bits;
            if (slot < uniform_slot) mask[b] = ~voxels_unlike<Width>(&packed.bricks[slot * Width], index);
        }
    });
    return mask;
}

void count_under(const Section& section, const VoxelMask& mask,
                 const std::function<void(std::uint16_t, int)>& visit) {
    std::array<int, short_palette> counts{};
    if (section.uniform()) {
        for (const std::uint64_t bits : mask) counts[0] += count_bits(bits);
        if (counts[0] > 0) visit(section.get(0), counts[0]);
        return;
    }
    const PackedSection packed = packed_of(section);
    if (packed.palette.size() > short_palette) {
        for_each_index(mask, [&](int i) { visit(packed.get(i), 1); });
        return;
    }
    with_width(packed.width_log2, [&]<unsigned Width>() {
        for (int b = 0; b < 64; ++b) {
            if (mask[b] == 0) continue;
            const std::size_t slot = packed.slots[b];
            if (slot >= uniform_slot) counts[slot - uniform_slot] += count_bits(mask[b]);
            std::uint64_t left = slot >= uniform_slot ? 0 : mask[b];
            for (std::size_t index = 0; left != 0; ++index) {
                const std::uint64_t others = voxels_unlike<Width>(&packed.bricks[slot * Width], index);
                counts[index] += count_bits(left & ~others);
                left &= others;
            }
        }
    });
    for (std::size_t index = 0; index < packed.palette.size(); ++index) {
        if (counts[index] > 0) visit(packed.palette[index], counts[index]);
    }
}

Section Section::with(std::span<const std::uint64_t, 64> where, std::uint16_t value) const {
    if (is(value)) return *this;
    VoxelMask mask;
    std::ranges::copy(where, mask.begin());
    std::array<std::uint16_t, short_palette> palette{get(0)};
    std::array<std::uint8_t, 64> plain_slots;
    plain_slots.fill(uniform_slot);
    const PackedSection old =
        uniform() ? PackedSection{plain_slots, {}, std::span(palette).first(1), 0} : packed_of(*this);
    const auto index = static_cast<unsigned>(std::ranges::find(old.palette, value) - old.palette.begin());
    const std::size_t palette_size = std::max<std::size_t>(old.palette.size(), index + 1);
    if (palette_size > short_palette) {
        Values values;
        unpack(values);
        for_each_index(mask, [&](int i) { values[i] = value; });
        return Section(values);
    }
    if (!uniform()) std::ranges::copy(old.palette, palette.begin());
    palette[index] = value;

    Parts parts;
    with_width(old.width_log2, [&]<unsigned Width>() {
        if constexpr (Width <= 2) {
            if (palette_size > 1u << Width) return assign_bricks<Width, 2 * Width>(old, mask, index, parts);
        }
        if constexpr (Width <= 4) assign_bricks<Width, Width>(old, mask, index, parts);
    });
    if (parts.brick_count == 0 && std::ranges::count(parts.slots, parts.slots[0]) == 64)
        return Section(palette[parts.slots[0] - uniform_slot]);
    Section result;
    const auto words = result.allocate(parts.slots, std::span(palette).first(palette_size),
                                       static_cast<int>(parts.brick_count));
    std::copy_n(parts.words.begin(), words.size(), words.begin());
    return result;
}

}  // namespace karst
