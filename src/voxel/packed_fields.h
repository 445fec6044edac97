// Words that hold fields of `Width` bits, and masks that hold one bit for each field.
#pragma once

#include <cstdint>

#include <bit>
#include "karst/voxel/section.h"

namespace karst {

using detail::PackedSection;

inline constexpr std::uint64_t all_bits = ~std::uint64_t{0};
inline constexpr unsigned uniform_slot = PackedSection::uniform_slot;

/// `run` ones at the bottom of every `period` bits.
constexpr std::uint64_t runs(unsigned run, unsigned period) {
    const std::uint64_t ones = (std::uint64_t{1} << run) - 1;
    return period == 64 ? ones : all_bits / ((std::uint64_t{1} << period) - 1) * ones;
}

/// `std::popcount` is a call on processors that may lack the instruction.
constexpr int count_bits(std::uint64_t bits) {
    bits -= bits >> 1 & runs(1, 2);
    bits = (bits & runs(2, 4)) + (bits >> 2 & runs(2, 4));
    return static_cast<int>(((bits + (bits >> 4)) & runs(4, 8)) * runs(1, 8) >> 56);
}

/// Calls `visit(int place)` for each set bit, from the lowest.
template <class Visit>
void for_each_bit(std::uint64_t bits, Visit visit) {
    for (; bits != 0; bits &= bits - 1) visit(std::countr_zero(bits));
}

/// Swaps the bits of `a` under `mask << Shift` with those of `b` under `mask`.
template <int Shift, class Word>
void swap_bits(Word& a, Word& b, Word mask) {
    const auto differ = static_cast<Word>((a >> Shift ^ b) & mask);
    a ^= static_cast<Word>(differ << Shift);
    b ^= differ;
}

/// One bit for each field of `word`, set if the field is not zero.
template <unsigned Width, unsigned Run = 1>
constexpr std::uint64_t nonzero_fields(std::uint64_t word) {
    if constexpr (Width == 1 || Run * Width == 64) {
        return word;
    } else {
        if constexpr (Run == 1) {
            for (unsigned shift = Width / 2; shift > 0; shift /= 2) word |= word >> shift;
            word &= runs(1, Width);
        }
        // Each round closes the gap between pairs of neighbouring runs.
        constexpr std::uint64_t kept = runs(2 * Run, 2 * Run * Width);
        return nonzero_fields<Width, 2 * Run>((word | word >> Run * (Width - 1)) & kept);
    }
}

/// The reverse: all ones in each field whose bit is set among the low bits of `mask`.
template <unsigned Width, unsigned Run = 64 / Width>
constexpr std::uint64_t filled_fields(std::uint64_t mask) {
    if constexpr (Width == 1) {
        return mask;
    } else if constexpr (Run == 1) {
        return (mask & runs(1, Width)) * runs(Width, 64);
    } else {
        constexpr std::uint64_t kept = runs(Run, Run * Width);
        return filled_fields<Width, Run / 2>((mask & kept) | (mask & kept) << Run / 2 * (Width - 1));
    }
}

/// A bit for each voxel of a brick whose palette index is not `index`.
template <unsigned Width>
std::uint64_t voxels_unlike(const std::uint64_t* brick, std::uint64_t index) {
    std::uint64_t mask = 0;
    for (unsigned i = 0; i < Width; ++i)
        mask |= nonzero_fields<Width>(brick[i] ^ runs(1, Width) * index) << i * (64 / Width);
    return mask;
}

/// Calls `visit.template operator()<Width>()`.
template <class Visit>
auto with_width(unsigned width_log2, Visit visit) {
    switch (width_log2) {
        case 0: return visit.template operator()<1>();
        case 1: return visit.template operator()<2>();
        case 2: return visit.template operator()<4>();
        case 3: return visit.template operator()<8>();
        default: return visit.template operator()<16>();
    }
}

}  // namespace karst
