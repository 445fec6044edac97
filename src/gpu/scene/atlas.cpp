// Uploads the materials' textures as one array texture. All are resampled to the same square size, which is
// halved until they fit a share of the device's budget, and their mipmaps are made on the host.
#include "gpu/scene/material_store.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <glm/common.hpp>
#include <glm/gtc/packing.hpp>

#include "karst/core/color.h"
#include "render/optics.h"

namespace karst::gpu {
namespace {

constexpr std::size_t largest_side = 1024;

/// A sixteenth of the budget, with the mipmaps. On a large device, the host's time to resample is the limit.
std::size_t most_atlas_pixels(const Context& context, bool as_halves) {
    const std::size_t pixels = context.memory().budget() / 16 / (as_halves ? 8 : 4) / 4 * 3;
    return std::min<std::size_t>(pixels, 1 << 25);
}

int side_for(std::span<const AtlasLayer> layers, std::size_t most_pixels) {
    std::size_t side = 1;
    for (const auto& [picture, cut_out] : layers) {
        for (const std::size_t length : {picture->width(), picture->height()}) {
            // Other lengths need more, for their pixels to come out about equally wide.
            side = std::max(side, std::has_single_bit(length) ? length : 4 * std::bit_ceil(length));
        }
    }
    while (side > largest_side || (side > 1 && side * side * layers.size() > most_pixels)) side /= 2;
    return static_cast<int>(side);
}

/// A picture multiplies its material's colour, and goes above 1 to paint a brighter one.
bool exceeds_one(const AtlasLayer& layer) {
    const auto& [picture, cut_out] = layer;
    return picture->srgb8().empty() && std::ranges::any_of(picture->pixels(), [](const glm::vec4& pixel) {
               return std::max({pixel.r, pixel.g, pixel.b}) > 1.01f;
           });
}

void append_atlas_pixel(glm::vec3 tint, float alpha, bool as_halves, std::vector<std::uint8_t>& bytes) {
    if (as_halves) {
        const auto halves = std::bit_cast<std::array<std::uint8_t, 8>>(
            glm::packHalf4x16(glm::vec4(glm::clamp(tint, 0.0f, 1e4f), alpha)));
        bytes.insert(bytes.end(), halves.begin(), halves.end());
        return;
    }
    const Srgb8 color = to_srgb8(tint);
    bytes.insert(bytes.end(),
                 {color.r, color.g, color.b, static_cast<std::uint8_t>(std::lround(alpha * 255))});
}

}  // namespace

Image resized(const Image& picture, glm::ivec2 size) {
    const glm::dvec2 scale = glm::dvec2(picture.width(), picture.height()) / glm::dvec2(size);
    const glm::dvec2 reach = glm::max(scale, 1.0) / 2.0;
    Image result(size.x, size.y);
    for (int i = 0; i < size.x * size.y; ++i) {
        const glm::dvec2 middle = (glm::dvec2(i % size.x, i / size.x) + 0.5) * scale;
        const glm::ivec2 first(middle - reach + 0.5);
        const glm::ivec2 end =
            glm::clamp(glm::ivec2(middle + reach + 0.5), first + 1, {picture.width(), picture.height()});
        glm::vec4 sum(0);
        for (int y = first.y; y < end.y; ++y) {
            for (int x = first.x; x < end.x; ++x) sum += picture.at(x, y);
        }
        result.pixels()[i] = sum / static_cast<float>((end.x - first.x) * (end.y - first.y));
    }
    return result;
}

SharedTexture make_atlas(Commands& commands, std::span<const AtlasLayer> layers) {
    const Context& context = commands.context();
    if (layers.size() > context.limits().maxImageArrayLayers) {
        throw_error(ErrorCode::too_large, "the materials use {} textures, and {} can hold {}", layers.size(),
                    context.name(), context.limits().maxImageArrayLayers);
    }
    const bool as_halves = std::ranges::any_of(layers, exceeds_one);
    const int side = side_for(layers, most_atlas_pixels(context, as_halves));
    const auto levels = static_cast<int>(std::bit_width(static_cast<unsigned>(side)));
    const VkFormat format = as_halves ? VK_FORMAT_R16G16B16A16_SFLOAT : VK_FORMAT_R8G8B8A8_SRGB;
    auto atlas = std::make_shared<Texture>(
        context, Texture::Shape{format, glm::ivec2(side), VK_IMAGE_USAGE_SAMPLED_BIT,
                                std::max(static_cast<int>(layers.size()), 1), levels});
    commands.clear(atlas);
    std::vector<std::vector<std::uint8_t>> bytes(levels);
    for (const auto& [picture, cut_out] : layers) {
        const glm::vec4 mean = resized(*picture, {1, 1}).at(0, 0);
        Image shrunk;
        for (int level = 0; level < levels; ++level) {
            shrunk = resized(level == 0 ? *picture : shrunk, glm::ivec2(side >> level));
            for (const glm::vec4& pixel : shrunk.pixels()) {
                append_atlas_pixel(tint_of(cut_out && pixel.a <= 0 ? mean : pixel, cut_out),
                                   std::clamp(pixel.a, 0.0f, 1.0f), as_halves, bytes[level]);
            }
        }
    }
    for (int level = 0; level < levels && !layers.empty(); ++level)
        commands.upload(atlas, level, std::as_bytes(std::span(bytes[level])));
    return atlas;
}

}  // namespace karst::gpu
