// A picture of floats with each channel apart, so that loops along a row run in SIMD lanes.
#pragma once

#include <cstddef>
#include <glm/vec3.hpp>
#include <vector>

#include "karst/core/jobs.h"
#include "karst/render/image_size.h"
#include "render/columns.h"

namespace karst {

/// One row of all channels, from some pixel on. `Float` is const if it may only be read.
template <class Float>
struct PlaneRow {
    Float* first;
    std::ptrdiff_t stride;

    Float& operator()(int channel, int x) const { return first[channel * stride + x]; }
    /// Three channels, from `channel` on.
    [[nodiscard]] glm::vec3 triple(int channel, int x) const {
        return {(*this)(channel, x), (*this)(channel + 1, x), (*this)(channel + 2, x)};
    }
    void set_triple(int channel, int x, glm::vec3 value) const {
        (*this)(channel, x) = value.x;
        (*this)(channel + 1, x) = value.y;
        (*this)(channel + 2, x) = value.z;
    }
};

class Planes {
public:
    /// A row may be taken from this far left of the picture, though only its pixels inside may be used.
    static constexpr int margin = 64;

    /// The stride is an odd number of cache lines, which keeps the channels in different sets of the cache.
    Planes(ImageSize size, int channels)
        : size_(size),
          channels_(channels),
          stride_(in_whole_vectors(size.width) | widest_vector),
          floats_(margin + stride_ * channels * size.height) {}

    [[nodiscard]] ImageSize size() const { return size_; }
    [[nodiscard]] int channels() const { return channels_; }

    [[nodiscard]] PlaneRow<float> row(int y, int x = 0) { return {floats_.data() + offset(x, y), stride_}; }
    [[nodiscard]] PlaneRow<const float> row(int y, int x = 0) const {
        return {floats_.data() + offset(x, y), stride_};
    }

private:
    [[nodiscard]] std::ptrdiff_t offset(int x, int y) const { return margin + stride_ * channels_ * y + x; }

    ImageSize size_;
    int channels_;
    std::ptrdiff_t stride_;
    std::vector<float> floats_;
};

/// Calls `visit(x, y, index)` for each pixel, on all threads.
template <class Visit>
void for_all_pixels(ImageSize size, JobSystem* jobs, Visit visit) {
    parallel_for(jobs, size.height, [&](std::size_t row) {
        for (int x = 0; x < size.width; ++x) visit(x, static_cast<int>(row), row * size.width + x);
    });
}

}  // namespace karst
