// An `Image` that is made from 8-bit sRGB stays in that form, at a quarter of the size, until its floats are
// first needed. That conversion takes a lock, since it can happen in a const call.
#include "karst/core/image.h"

#include <algorithm>
#include <utility>

#include "core/srgb8_pixel.h"

namespace karst {

Image Image::from_srgb8(int width, int height, std::vector<glm::u8vec4> pixels) {
    assert(width >= 0 && height >= 0 && pixels.size() == static_cast<std::size_t>(width) * height);
    Image image;
    image.width_ = width;
    image.height_ = height;
    image.srgb8_ = std::make_unique<Srgb8Pixels>();
    image.srgb8_->bytes = std::move(pixels);
    return image;
}

Image::Image(const Image& other) : width_(other.width_), height_(other.height_) {
    if (other.is_srgb8()) {
        srgb8_ = std::make_unique<Srgb8Pixels>();
        srgb8_->bytes = other.srgb8_->bytes;
    } else {
        floats_ = other.floats_;
    }
}

Image::Image(Image&& other) noexcept
    : width_(std::exchange(other.width_, 0)),
      height_(std::exchange(other.height_, 0)),
      floats_(std::move(other.floats_)),
      srgb8_(std::move(other.srgb8_)) {}

Image& Image::operator=(Image other) noexcept {
    width_ = other.width_;
    height_ = other.height_;
    floats_ = std::move(other.floats_);
    srgb8_ = std::move(other.srgb8_);
    return *this;
}

std::size_t Image::memory_bytes() const {
    return (srgb8_ ? srgb8_->bytes.size() * sizeof(glm::u8vec4) : 0) +
           (is_srgb8() ? 0 : floats_.size() * sizeof(glm::vec4));
}

glm::vec4 Image::decode(std::size_t pixel) const {
    return pixel_from_srgb8(srgb8_->bytes[pixel]);
}

void Image::convert() const {
    const std::scoped_lock lock(srgb8_->converting);
    if (!is_srgb8()) return;
    floats_.resize(srgb8_->bytes.size());
    std::ranges::transform(srgb8_->bytes, floats_.begin(), pixel_from_srgb8);
    srgb8_->converted.store(true, std::memory_order_release);
}

}  // namespace karst
