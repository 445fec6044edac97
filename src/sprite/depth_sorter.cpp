// Sorts voxels from far to near, for the painter's algorithm. The bits of each depth become an integer with
// the same order, which a radix sort handles in linear time.
#include "karst/sprite/depth_sorter.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <vector>

namespace karst {
namespace {

/// An integer that rises as the depth falls. Adding 0 turns -0 into +0, so that both sort alike.
std::uint32_t nearness_of(float depth) {
    const auto bits = std::bit_cast<std::uint32_t>(depth + 0.0f);
    return bits >> 31 != 0 ? bits : bits ^ 0x7FFFFFFF;
}

/// A radix sort from the lowest digit up, which keeps ties in order.
void sort_far_to_near(std::span<DepthKey> keys) {
    constexpr int digit_bits = 11;
    std::vector<DepthKey> spare(keys.size());
    std::span<DepthKey> from = keys;
    std::span<DepthKey> to = spare;
    for (int shift = 0; shift < 32; shift += digit_bits) {
        const auto digit = [&](const DepthKey& key) {
            return nearness_of(key.depth) >> shift & ((1u << digit_bits) - 1);
        };
        std::array<std::size_t, (1 << digit_bits) + 1> starts{};
        for (const DepthKey& key : from) ++starts[digit(key) + 1];
        std::partial_sum(starts.begin(), starts.end(), starts.begin());
        for (const DepthKey& key : from) to[starts[digit(key)]++] = key;
        std::swap(from, to);
    }
    // Three passes leave them in the spare.
    std::ranges::copy(spare, keys.begin());
}

}  // namespace

DepthSorter DepthSorter::linear() {
    return {sort_far_to_near};
}

DepthSorter DepthSorter::buffer() {
    return {sort_far_to_near, true};
}

}  // namespace karst
