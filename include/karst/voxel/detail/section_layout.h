// Not part of the API. It is here so that `Section::get` can be inlined.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

namespace karst::detail {

/// The stored form, for code that works on whole bricks.
struct PackedSection {
    /// A slot below this is a brick's number in `bricks`; from it up, a uniform brick's palette index.
    /// Equal bricks may have the same number.
    static constexpr unsigned uniform_slot = 128;

    std::span<const std::uint8_t, 64> slots;
    std::span<const std::uint64_t> bricks;   ///< 64 palette indices each, from the low bits up.
    std::span<const std::uint16_t> palette;  ///< Distinct values; some may be unused.
    unsigned width_log2;                     ///< An index has 1, 2, 4, 8 or 16 bits.

    [[nodiscard]] std::uint16_t get(int index) const {
        const unsigned slot = slots[index >> 6];
        if (slot >= uniform_slot) return palette[slot - uniform_slot];
        const unsigned bit = (slot << 6 | (index & 63)) << width_log2;
        return palette[bricks[bit / 64] >> bit % 64 & ((1u << (1u << width_log2)) - 1)];
    }
};

/// Starts the allocation. The bricks follow it, and then the palette, padded to 8 bytes.
struct alignas(std::uint64_t) SectionHeader {
    /// In place of a width: the allocation is a `Section::Scatter`.
    static constexpr std::uint8_t scattered_mark = 0xFF;

    std::atomic<std::uint32_t> references;
    std::uint16_t palette_size;
    std::uint8_t width_log2, brick_count;
    std::array<std::uint8_t, 64> slots;

    [[nodiscard]] PackedSection view() const {
        const auto* const bricks = reinterpret_cast<const std::uint64_t*>(this + 1);
        const std::size_t words = std::size_t{brick_count} << width_log2;
        const auto* const palette = reinterpret_cast<const std::uint16_t*>(bricks + words);
        return {slots, {bricks, words}, {palette, palette_size}, width_log2};
    }
};

}  // namespace karst::detail
