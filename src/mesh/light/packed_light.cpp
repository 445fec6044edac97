// Packs planes of light. A plane is 64 words of four rows each. Most words are empty or full, and only the
// others are stored.
#include "mesh/light/packed_light.h"

#include <algorithm>
#include <span>

#include "mesh/light/light_planes.h"

namespace karst {
namespace {

/// The words that begin a packed plane. Those that are neither empty nor full follow.
enum PlaneHeader : std::uint8_t {
    plane_bits,   ///< The bits of `LightLevels` that its cells have.
    plane_full,   ///< A bit for each of its words that is full.
    plane_mixed,  ///< A bit for each that is stored.
    plane_header_size
};

/// Appends a plane to `words`. If it has every cell, its `bits` go into `fill` instead.
void pack_plane(const Rows& plane, unsigned bits, std::vector<std::uint64_t>& words, std::uint16_t& fill) {
    std::array<std::uint64_t, plane_header_size + 64> packed;
    std::uint64_t full = 0;
    std::uint64_t mixed = 0;
    std::size_t size = plane_header_size;
    for (int i = 0; i < 64; ++i) {
        const std::uint64_t word = four_rows(plane, 4 * i);
        const std::uint64_t is_mixed = word + 1 > 1 ? 1 : 0;
        packed[size] = word;
        size += is_mixed;
        // Each bit enters at the top, and has reached its place when the loop ends.
        mixed = mixed >> 1 | is_mixed << 63;
        full = full >> 1 | (word & std::uint64_t{1} << 63);
    }
    full &= ~mixed;
    if (full == all_bits) {
        fill |= static_cast<std::uint16_t>(bits);
    } else if ((full | mixed) != 0) {
        packed[plane_bits] = bits;
        packed[plane_full] = full;
        packed[plane_mixed] = mixed;
        words.insert(words.end(), packed.data(), packed.data() + size);
    }
}

/// Appends the planes of a section to `words`, and returns the bits that all of its cells have.
std::uint16_t pack_section_light(const LightPlanes& light, int section, std::vector<std::uint64_t>& words) {
    std::uint16_t fill = 0;
    for (int channel = 0; channel < light_channels; ++channel) {
        if (!light.channels[channel]) continue;
        const SectionLevels& levels =
            (*light.channels[channel])[NearSections::index_of(child_offset(section))];
        const int shift = level_bits * channel;
        if (!levels.planes) {
            fill |= static_cast<std::uint16_t>(levels.level << shift);
        } else if (levels.even) {
            // Only the open sky makes a section both even and lit, so its four planes are the same.
            pack_plane(levels.cells()[0], unsigned{levels.level} << shift, words, fill);
        } else {
            for (int bit = 0; bit < level_bits; ++bit)
                pack_plane(levels.cells()[bit], 1u << (shift + bit), words, fill);
        }
    }
    return fill;
}

}  // namespace

struct PackedLight::Mixed {
    std::array<std::uint16_t, 64> fills{};   ///< By section, the bits that all of its cells have.
    std::array<std::uint32_t, 65> starts{};  ///< Where each section's planes begin, and the last one's end.
    std::vector<std::uint64_t> words;

    [[nodiscard]] std::span<const std::uint64_t> planes_of(int section) const {
        return std::span(words).subspan(starts[section], starts[section + 1] - starts[section]);
    }
};

PackedLight PackedLight::with(SectionMask sections, SectionMask open, const ChunkLight* light) const {
    Mixed made;
    for (int i = 0; i < 64; ++i) {
        if ((sections >> i & 1) == 0) {
            made.fills[i] = mixed_ ? mixed_->fills[i] : fill_.bits;
            if (mixed_)
                made.words.insert(made.words.end(), mixed_->planes_of(i).begin(), mixed_->planes_of(i).end());
        } else if ((open >> i & 1) != 0) {
            made.fills[i] =
                light != nullptr ? pack_section_light(LightPlanes::of(*light), i, made.words) : open_sky.bits;
        }
        made.starts[i + 1] = static_cast<std::uint32_t>(made.words.size());
    }
    PackedLight result;
    if (made.words.empty() && std::ranges::count(made.fills, made.fills[0]) == 64) {
        result.fill_ = {made.fills[0]};
    } else {
        made.words.shrink_to_fit();
        result.mixed_ = std::make_shared<const Mixed>(std::move(made));
    }
    return result;
}

LightLevels PackedLight::get(LocalPos p) const {
    if (!mixed_) return fill_;
    const int section = child_index(p.x, p.y, p.z, 4);
    const int row = (p.y & 15) + section_side * (p.z & 15);
    const std::uint64_t word_bit = std::uint64_t{1} << row / 4;
    std::uint64_t bits = mixed_->fills[section];
    for (auto plane = mixed_->planes_of(section); !plane.empty();) {
        const std::uint64_t mixed = plane[plane_mixed];
        const auto stored = plane.subspan(plane_header_size);
        std::uint64_t word = (plane[plane_full] & word_bit) != 0 ? all_bits : 0;
        if ((mixed & word_bit) != 0) word = stored[count_bits(mixed & (word_bit - 1))];
        if ((word >> (row % 4 * section_side + (p.x & 15)) & 1) != 0) bits |= plane[plane_bits];
        plane = stored.subspan(count_bits(mixed));
    }
    return {static_cast<std::uint16_t>(bits)};
}

}  // namespace karst
