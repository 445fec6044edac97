#pragma once

#include <atomic>
#include <cassert>
#include <cstddef>
#include <glm/ext/vector_uint4_sized.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

namespace karst {

/// Rows of RGBA pixels, the top row first. Colours are linear and premultiplied by alpha.
/// It owns them. Any number of threads may read it while none writes.
///
/// A pixel is stored as four floats, or as four bytes in a picture that came from 8-bit sRGB. The const `at`
/// reads either. `pixels` and the other `at` hand out floats, so they first convert an 8-bit picture for
/// good, which makes it five times as large.
class Image {
public:
    Image() = default;
    /// Neither side may be negative.
    Image(int width, int height, glm::vec4 fill = glm::vec4(0))
        : width_(width), height_(height), floats_(static_cast<std::size_t>(width) * height, fill) {}
    /// Keeps 8-bit sRGB pixels with straight alpha as they are. There must be `width * height` of them.
    [[nodiscard]] static Image from_srgb8(int width, int height, std::vector<glm::u8vec4> pixels);

    Image(const Image& other);
    Image(Image&& other) noexcept;
    Image& operator=(Image other) noexcept;
    ~Image() = default;

    [[nodiscard]] int width() const { return width_; }
    [[nodiscard]] int height() const { return height_; }
    [[nodiscard]] bool empty() const { return width_ == 0 || height_ == 0; }

    [[nodiscard]] std::span<glm::vec4> pixels() { return floats(); }
    [[nodiscard]] std::span<const glm::vec4> pixels() const { return floats(); }
    /// The pixel must be in the picture.
    [[nodiscard]] glm::vec4& at(int x, int y) { return floats()[index(x, y)]; }
    [[nodiscard]] glm::vec4 at(int x, int y) const {
        return is_srgb8() ? decode(index(x, y)) : floats_[index(x, y)];
    }

    /// The pixels as `from_srgb8` took them. Empty for a picture that holds floats.
    [[nodiscard]] std::span<const glm::u8vec4> srgb8() const {
        return is_srgb8() ? std::span(srgb8_->bytes) : std::span<const glm::u8vec4>();
    }

    /// Heap bytes.
    [[nodiscard]] std::size_t memory_bytes() const;

private:
    /// The bytes outlive their conversion to floats, since other threads may still be reading them.
    struct Srgb8Pixels {
        std::vector<glm::u8vec4> bytes;
        std::mutex converting;
        std::atomic<bool> converted = false;
    };

    [[nodiscard]] std::size_t index(int x, int y) const {
        assert(x >= 0 && x < width_ && y >= 0 && y < height_);
        return static_cast<std::size_t>(y) * width_ + x;
    }
    [[nodiscard]] bool is_srgb8() const {
        return srgb8_ && !srgb8_->converted.load(std::memory_order_acquire);
    }
    [[nodiscard]] std::span<glm::vec4> floats() const {
        if (is_srgb8()) convert();
        return floats_;
    }
    [[nodiscard]] glm::vec4 decode(std::size_t pixel) const;
    void convert() const;

    int width_ = 0, height_ = 0;
    mutable std::vector<glm::vec4> floats_;  // Empty while `is_srgb8`.
    std::unique_ptr<Srgb8Pixels> srgb8_;     // Null in a picture that began as floats.
};

}  // namespace karst
