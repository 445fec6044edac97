// Distance-to-edge anti-aliasing. Of two neighbouring pixels, the nearer knows how far its face reaches
// towards the other. That says which of them the edge cuts, and how much of the other's colour it takes.
#include "render/modelling/outlines.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <cstring>

namespace karst::modelling {
namespace {

constexpr int whole = Outline::whole;

std::uint32_t packed(const glm::u8vec4& pixel) {
    std::uint32_t word = 0;
    std::memcpy(&word, &pixel, sizeof word);
    return word;
}

/// `share` is out of 256.
void blend(glm::u8vec4& pixel, glm::u8vec4 other, int share) {
    for (int c = 0; c < 3; ++c)
        pixel[c] = static_cast<std::uint8_t>(pixel[c] + (((other[c] - pixel[c]) * share + 128) >> 8));
}

/// `back` is the index in `Outline::reach` that leads from the second pixel to the first.
inline void smooth_pair(glm::u8vec4& first, glm::u8vec4& second, const Outline& a, const Outline& b,
                        int back) {
    const int from_first = a.reach[back + 1];
    const int from_second = b.reach[back];
    if ((from_first & from_second) == whole) return;
    const bool is_step = a.facing == b.facing && std::abs(a.plane - b.plane) > 0.25f;
    if (!is_step && packed(first) == packed(second)) return;
    const bool first_is_nearer = a.depth < b.depth;
    const bool first_knows = first_is_nearer ? from_first != whole : from_second == whole;
    // Where faces meet, either knows the edge. An edge of a face that is far behind is not the one between
    // them.
    if (first_knows != first_is_nearer && (is_step || std::abs(a.depth - b.depth) > 0.02f * a.depth)) return;
    const int edge = first_knows ? from_first : whole - from_second;
    if (edge < 128) {
        blend(first, second, 128 - edge);
    } else {
        blend(second, first, edge - 127);
    }
    if (!is_step) return;
    const int crease = std::min(a.crease, b.crease);
    blend(first, glm::u8vec4(0), crease * (whole - edge) >> 8);
    blend(second, glm::u8vec4(0), crease * edge >> 8);
}

}  // namespace

void Outline::cover_with(const Outline& front) {
    const std::array<std::uint8_t, 4> behind = reach;
    *this = front;
    for (int i = 0; i < 4; ++i) {
        if (reach[i] == whole) reach[i] = behind[i];
    }
}

void smooth_along(OutlinedRow row) {
    assert(row.pixels.size() == row.outlines.size());
    for (std::size_t x = 1; x < row.pixels.size(); ++x)
        smooth_pair(row.pixels[x - 1], row.pixels[x], row.outlines[x - 1], row.outlines[x], 0);
}

void smooth_between(OutlinedRow upper, OutlinedRow lower) {
    assert(upper.pixels.size() == lower.pixels.size());
    for (std::size_t x = 0; x < upper.pixels.size(); ++x)
        smooth_pair(upper.pixels[x], lower.pixels[x], upper.outlines[x], lower.outlines[x], 2);
}

}  // namespace karst::modelling
