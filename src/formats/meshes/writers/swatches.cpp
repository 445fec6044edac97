// A palette is a square whose side is a power of two, which every engine can load without scaling it.
#include "formats/meshes/writers/swatches.h"

#include <bit>
#include <cmath>

namespace karst::meshes {
namespace {

/// Pixels. Engines compress textures in blocks of this size, which would mix smaller swatches.
constexpr int swatch_side = 4;

}  // namespace

Swatches::Swatches(const std::vector<Surface>& surfaces)
    : surfaces_(surfaces),
      across_(std::bit_ceil(static_cast<std::uint32_t>(std::ceil(std::sqrt(surfaces.size()))))) {}

glm::vec2 Swatches::middle_of(std::uint32_t surface) const {
    return (glm::vec2(surface % across_, surface / across_) + 0.5f) / static_cast<float>(across_);
}

BytePicture Swatches::palette(const Property& property) const {
    const auto across = static_cast<int>(across_);
    Image image(across * swatch_side, across * swatch_side, {0, 0, 0, 1});
    for (int i = 0; i < std::ssize(surfaces_); ++i) {
        const glm::vec4 value(property(surfaces_[i]), 1);
        for (int y = 0; y < swatch_side; ++y)
            std::fill_n(&image.at(i % across * swatch_side, i / across * swatch_side + y), swatch_side,
                        value);
    }
    return to_bytes(image);
}

}  // namespace karst::meshes
