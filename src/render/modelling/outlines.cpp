// Distance-to-edge anti-aliasing. Of two neighbouring pixels, the nearer knows how far its face reaches
// towards the other. That says which of them the edge cuts, and how much of the other's colour it takes.
#include "render/modelling/outlines.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <optional>
#include <utility>

#include "render/modelling/lane_math.h"

namespace karst::modelling {
namespace {

constexpr int no_edge = Outline::no_edge;

/// `share` is out of 256. Red and blue go through one multiplication.
void blend(glm::u8vec4& pixel, glm::u8vec4 other, int share) {
    const auto mixed = [&](std::uint32_t mask) {
        const std::uint32_t sum = (word_of(pixel) & mask) * (256 - share) + (word_of(other) & mask) * share;
        return (sum + (0x808080 & mask)) >> 8 & mask;
    };
    set_bytes(pixel, static_cast<int>(mixed(0xFF00FF) | mixed(0xFF00) | 0xFF000000));
}

/// Where the edge between two pixels is, in 256ths of the way from the first to the second. `back` is the
/// index in `Outline::reach` that leads the other way.
std::optional<int> edge_between(const Outline& a, const Outline& b, int back, bool is_step) {
    const auto from = [&](bool first) {
        const int reach = std::min<int>(first ? a.reach[back + 1] : b.reach[back], Outline::pixel);
        return (first ? reach : Outline::pixel - reach) * 256 / Outline::pixel;
    };
    const bool first_is_nearer = a.depth < b.depth;
    if ((first_is_nearer ? a.reach[back + 1] : b.reach[back]) != no_edge) return from(first_is_nearer);
    // Where faces meet, either knows the edge. That of a face far behind is not the one between them.
    const bool meet = !is_step && std::abs(a.depth - b.depth) < 0.02f * std::min(a.depth, b.depth);
    if (meet && (first_is_nearer ? b.reach[back] : a.reach[back + 1]) < Outline::pixel)
        return from(!first_is_nearer);
    return std::nullopt;
}

void smooth_pairs(OutlinedRow first, OutlinedRow second, int back) {
    assert(first.pixels.size() == second.pixels.size());
    for (std::size_t i = 0; i < first.pixels.size(); ++i) {
        const Outline& a = first.outlines[i];
        const Outline& b = second.outlines[i];
        const bool is_step = a.facing == b.facing && std::abs(a.plane - b.plane) > 0.25f;
        if (a.facing == b.facing && a.paint == b.paint && !is_step) continue;
        const std::optional<int> edge = edge_between(a, b, back, is_step);
        if (!edge) continue;
        blend(first.pixels[i], second.colors[i], std::max(128 - *edge, 0));
        blend(second.pixels[i], first.colors[i], std::max(*edge - 128, 0));
        if (!is_step) continue;
        const int crease = std::min(a.crease, b.crease);
        blend(first.pixels[i], glm::u8vec4(0), crease * (256 - *edge) >> 8);
        blend(second.pixels[i], glm::u8vec4(0), crease * *edge >> 8);
    }
}

}  // namespace

void Outline::cover_with(const Outline& front) {
    const Outline behind = std::exchange(*this, front);
    paint = static_cast<std::uint16_t>(paint * 3 + behind.paint + behind.facing);
    for (int i = 0; i < 4; ++i) {
        if (reach[i] == no_edge) reach[i] = behind.reach[i];
    }
}

void smooth_along(OutlinedRow row) {
    const auto part = [&, count = row.pixels.size() - 1](std::size_t first) {
        return OutlinedRow{row.colors.subspan(first, count), row.outlines.subspan(first, count),
                           row.pixels.subspan(first, count)};
    };
    smooth_pairs(part(0), part(1), 0);
}

void smooth_between(OutlinedRow upper, OutlinedRow lower) {
    smooth_pairs(upper, lower, 2);
}

}  // namespace karst::modelling
