// Gives a filtered picture back the light that the filter took from it.
#pragma once

#include <functional>
#include <glm/vec3.hpp>
#include <vector>

#include "karst/core/jobs.h"
#include "karst/render/image_size.h"

namespace karst {

/// Values at the corners of square cells, which cover a finer grid such as a picture's pixels.
template <class T>
struct CornerGrid {
    int cell;        ///< Its side, in points of the finer grid.
    ImageSize size;  ///< In corners.
    std::vector<T> corners;

    CornerGrid(ImageSize fine, int side)
        : cell(side),
          size{(fine.width - 1) / side + 2, (fine.height - 1) / side + 2},
          corners(static_cast<std::size_t>(size.width) * size.height, T{}) {}

    T& at(int x, int y) { return corners[static_cast<std::size_t>(y) * size.width + x]; }
    [[nodiscard]] const T& at(int x, int y) const {
        return corners[static_cast<std::size_t>(y) * size.width + x];
    }
};

/// A smooth field of factors, by which a filtered picture has the same sum in each channel as the unbiased
/// one. Being factors, they keep edges and textures as they are, and black black.
class LightBalance {
public:
    struct Pixel {
        glm::vec3 unbiased{0}, filtered{0};
    };

    /// Calls `pixel(x, y)` once for each, on any thread.
    LightBalance(ImageSize size, const std::function<Pixel(int, int)>& pixel, JobSystem* jobs);

    [[nodiscard]] glm::vec3 factor(int x, int y) const;

private:
    CornerGrid<glm::vec3> factors_;
};

}  // namespace karst
