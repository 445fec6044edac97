// The picture is halved again and again. The levels are then enlarged and blended, which gives a sharp core
// and a wide, faint skirt.
#include "render/glare.h"

#include <algorithm>
#include <array>

#include "render/shading/tone.h"

namespace karst {
namespace {

using Taps = std::array<float, 4>;

Taps linear_taps(float t) {
    return {0, 1 - t, t, 0};
}

/// Two linear taps, 0.9 of a pixel to either side, for a point half way between two pixels.
Taps halving_taps(float /*t*/) {
    return {0.2f, 0.3f, 0.3f, 0.2f};
}

/// A cubic B-spline, which shows no creases however far it enlarges.
Taps spline_taps(float t) {
    const auto outer = [](float x) { return x * x * x / 6; };
    const auto inner = [](float x) { return 2.0f / 3 + x * x * (x / 2 - 1); };
    return {outer(1 - t), inner(t), inner(1 - t), outer(t)};
}

/// Weighs the 4x4 pixels around a point, which is from 0 to 1. The picture's edges go on for ever.
template <Taps (*Weights)(float)>
glm::vec4 filtered(const Image& picture, glm::vec2 point) {
    const glm::ivec2 size(picture.width(), picture.height());
    const glm::vec2 place = point * glm::vec2(size) - 0.5f;
    const glm::ivec2 corner(glm::floor(place));
    const Taps across = Weights(place.x - static_cast<float>(corner.x));
    const Taps down = Weights(place.y - static_cast<float>(corner.y));
    const std::span<const glm::vec4> pixels = picture.pixels();
    glm::vec4 sum(0);
    for (int row = 0; row < 4; ++row) {
        if (down[row] == 0) continue;
        const std::size_t first =
            static_cast<std::size_t>(std::clamp(corner.y + row - 1, 0, size.y - 1)) * size.x;
        for (int column = 0; column < 4; ++column)
            sum += pixels[first + std::clamp(corner.x + column - 1, 0, size.x - 1)] *
                   (across[column] * down[row]);
    }
    return sum;
}

template <class Visit>
void for_each_point(Image& picture, Visit visit) {
    const glm::vec2 size(picture.width(), picture.height());
    auto pixel = picture.pixels().begin();
    for (int y = 0; y < picture.height(); ++y) {
        for (int x = 0; x < picture.width(); ++x) visit(*pixel++, (glm::vec2(x, y) + 0.5f) / size);
    }
}

Image halved(const Image& picture) {
    Image half((picture.width() + 1) / 2, (picture.height() + 1) / 2);
    for_each_point(
        half, [&](glm::vec4& pixel, glm::vec2 point) { pixel = filtered<halving_taps>(picture, point); });
    return half;
}

}  // namespace

Glare::Glare(const Image& radiance) : half_size_(halved(radiance)) {
    // One infinite pixel must not spoil all those that its glare reaches.
    constexpr float brightest = 6e4f;  // As in the GPU's half floats.
    for (glm::vec4& pixel : half_size_.pixels())
        pixel = glm::clamp(glm::mix(pixel, glm::vec4(0), glm::isnan(pixel)), 0.0f, brightest);
    std::vector<Image> smaller;
    for (int level = 1; level < shading::glare_levels_for(radiance.height()); ++level)
        smaller.push_back(halved(level == 1 ? half_size_ : smaller.back()));
    if (smaller.empty()) return;
    for_each_point(half_size_, [&](glm::vec4& pixel, glm::vec2 point) {
        glm::vec4 wider = filtered<spline_taps>(smaller.back(), point);
        for (auto level = smaller.rbegin() + 1; level != smaller.rend(); ++level)
            wider = glm::mix(filtered<spline_taps>(*level, point), wider, shading::glare_spread);
        pixel = glm::mix(pixel, wider, shading::glare_spread);
    });
}

glm::vec4 Glare::at(glm::vec2 point) const {
    return filtered<linear_taps>(half_size_, point);
}

}  // namespace karst
