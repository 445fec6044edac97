#pragma once

#include <cassert>
#include <cstddef>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>
#include <span>
#include <vector>

namespace karst {

/// Rows of float RGBA pixels, the top row first. Colours are linear and premultiplied by alpha.
/// It owns them. Any number of threads may read it while none writes.
class Image {
public:
    Image() = default;
    /// Neither side may be negative.
    Image(int width, int height, glm::vec4 fill = glm::vec4(0))
        : width_(width), height_(height), pixels_(static_cast<std::size_t>(width) * height, fill) {}

    [[nodiscard]] int width() const { return width_; }
    [[nodiscard]] int height() const { return height_; }
    [[nodiscard]] std::span<glm::vec4> pixels() { return pixels_; }
    [[nodiscard]] std::span<const glm::vec4> pixels() const { return pixels_; }
    /// The pixel must be in the picture.
    [[nodiscard]] glm::vec4& at(int x, int y) { return pixels_[index(x, y)]; }
    [[nodiscard]] const glm::vec4& at(int x, int y) const { return pixels_[index(x, y)]; }

private:
    [[nodiscard]] std::size_t index(int x, int y) const {
        assert(x >= 0 && x < width_ && y >= 0 && y < height_);
        return static_cast<std::size_t>(y) * width_ + x;
    }

    int width_ = 0, height_ = 0;
    std::vector<glm::vec4> pixels_;
};

}  // namespace karst
