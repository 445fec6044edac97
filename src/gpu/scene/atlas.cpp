// Uploads the materials' textures as one array texture. All are resampled to the same square size, which is
// halved until they fit a share of the device's budget, and their mipmaps are made on the host.
#include "gpu/scene/atlas.h"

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

int side_for(std::span<const Atlas::Picture> layers, std::size_t most_pixels) {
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
bool exceeds_one(const Atlas::Picture& layer) {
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

int Atlas::number_of(Picture picture) {
    if (picture.image == nullptr) return 0;
    const auto [known, is_new] = numbers_.try_emplace(picture, pictures_.size() + 1);
    if (is_new) pictures_.push_back(picture);
    used_.resize(pictures_.size());
    used_[known->second - 1] = true;
    return known->second;
}

bool Atlas::take_all_used() {
    const bool all = std::ranges::find(used_, false) == used_.end();
    used_.assign(used_.size(), false);
    return all;
}

/// A texture that has to grow gets room for as many pictures again, since a world that streams adds more.
void Atlas::make_room(Commands& commands) {
    // A material's record has 16 bits for each number.
    constexpr std::size_t most_pictures = 65535;
    const Context& context = commands.context();
    const std::size_t count = pictures_.size();
    if (count > most_pictures)
        throw_error(ErrorCode::too_large, "the materials use {} textures, and a GPU takes {}", count,
                    most_pictures);
    const bool as_halves =
        as_halves_ || std::ranges::any_of(std::span(pictures_).subspan(uploaded_), exceeds_one);
    const std::size_t most_pixels = most_atlas_pixels(context, as_halves);
    const int side = side_for(pictures_, most_pixels);
    if (texture_ && as_halves == as_halves_ && side == side_ &&
        count <= static_cast<std::size_t>(texture_->shape().layers) << 2 * shift_)
        return;

    const std::size_t most_layers = context.limits().maxImageArrayLayers;
    int shift = 0;
    while (count > most_layers << 2 * shift) ++shift;
    const std::size_t room =
        std::max({std::min(texture_ ? 2 * count : count, most_pixels / side / side), count, std::size_t{1}});
    const auto layers = static_cast<int>(std::min(((room - 1) >> 2 * shift) + 1, most_layers));
    const auto levels = static_cast<int>(std::bit_width(static_cast<unsigned>(side)));
    const VkFormat format = as_halves ? VK_FORMAT_R16G16B16A16_SFLOAT : VK_FORMAT_R8G8B8A8_SRGB;
    texture_ = std::make_shared<Texture>(context, Texture::Shape{format, glm::ivec2(side << shift),
                                                                 VK_IMAGE_USAGE_SAMPLED_BIT, layers, levels});
    uploaded_ = 0;
    side_ = side;
    shift_ = shift;
    as_halves_ = as_halves;
    commands.clear(texture_);
}

bool Atlas::upload(Commands& commands) {
    if (texture_ && uploaded_ == pictures_.size()) return false;
    make_room(commands);
    std::vector<std::uint8_t> bytes;
    std::vector<VkBufferImageCopy> regions;
    for (std::size_t index = uploaded_; index < pictures_.size(); ++index) {
        const auto [image, cut_out] = pictures_[index];
        const auto place = static_cast<std::uint32_t>(index);
        const glm::ivec2 tile = glm::ivec2(place, place >> shift_) & ((1 << shift_) - 1);
        const glm::vec4 mean = resized(*image, {1, 1}).at(0, 0);
        Image shrunk;
        for (std::uint32_t level = 0; side_ >> level > 0; ++level) {
            const int side = side_ >> level;
            const auto extent = static_cast<std::uint32_t>(side);
            regions.push_back({.bufferOffset = bytes.size(),
                               .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, level, place >> 2 * shift_, 1},
                               .imageOffset = {tile.x * side, tile.y * side, 0},
                               .imageExtent = {extent, extent, 1}});
            shrunk = resized(level == 0 ? *image : shrunk, glm::ivec2(side));
            for (const glm::vec4& pixel : shrunk.pixels()) {
                append_atlas_pixel(tint_of(cut_out && pixel.a <= 0 ? mean : pixel, cut_out),
                                   std::clamp(pixel.a, 0.0f, 1.0f), as_halves_, bytes);
            }
        }
    }
    if (!regions.empty()) commands.upload(texture_, std::move(regions), std::as_bytes(std::span(bytes)));
    uploaded_ = pictures_.size();
    return true;
}

}  // namespace karst::gpu
