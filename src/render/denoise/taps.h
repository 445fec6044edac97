// Cuts a filter's work into strips of a row, and lists the taps of a strip that lie inside the picture.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "karst/core/jobs.h"
#include "karst/render/image_size.h"

namespace karst {

struct Strip {
    /// Its sums and the rows that they read fit in the first-level cache.
    static constexpr int capacity = 256;
    int x, y, count;
};

/// A float for each pixel of a strip.
using StripColumn = std::array<float, Strip::capacity>;

template <class Visit>
void for_all_strips(ImageSize size, JobSystem* jobs, Visit visit) {
    parallel_for(jobs, size.height, [&](std::size_t y) {
        for (int x = 0; x < size.width; x += Strip::capacity)
            visit(Strip{x, static_cast<int>(y), std::min(Strip::capacity, size.width - x)});
    });
}

/// The same neighbour of each pixel in a strip.
struct Tap {
    int dx, dy;
    float weight;
};

/// Those pixels of a strip whose tap is inside the picture.
struct TapRange {
    int begin, end;

    TapRange(const Tap& tap, Strip strip, ImageSize size)
        : begin(std::max(-tap.dx - strip.x, 0)), end(std::min(size.width - tap.dx - strip.x, strip.count)) {
        if (strip.y + tap.dy < 0 || strip.y + tap.dy >= size.height) end = begin;
    }

    [[nodiscard]] bool empty() const { return begin >= end; }
};

/// 5x5 taps but for the centre, whose weight would be 1.
using Taps = std::array<Tap, 24>;

[[nodiscard]] inline Taps bell_taps(float bell, int step) {
    Taps taps{};
    std::size_t count = 0;
    for (int y = -2; y <= 2; ++y) {
        for (int x = -2; x <= 2; ++x) {
            if (x != 0 || y != 0)
                taps[count++] = {x * step, y * step, std::exp(-bell * static_cast<float>(x * x + y * y))};
        }
    }
    return taps;
}

}  // namespace karst
