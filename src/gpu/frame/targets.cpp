// Allocates the images that passes work on, with the format and size of each slot. Most images that the
// present method does not use shrink to one pixel, so that their slots can still be bound. Those that hold
// history come in pairs, which swap each frame.
#include "gpu/frame/targets.h"

#include <algorithm>
#include <bit>
#include <glm/common.hpp>

#include "gpu/shaders/frame_data.h"
#include "gpu/shaders/slots.h"

namespace karst::gpu {
namespace {

constexpr VkFormat halves = VK_FORMAT_R16G16B16A16_SFLOAT, floats = VK_FORMAT_R32G32B32A32_SFLOAT,
                   four_words = VK_FORMAT_R32G32B32A32_UINT;
constexpr VkImageUsageFlags stored = VK_IMAGE_USAGE_STORAGE_BIT,
                            sampled = stored | VK_IMAGE_USAGE_SAMPLED_BIT,
                            drawn = stored | VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
constexpr std::size_t most_bloom_levels = 6;

/// About an entry for each pixel, within limits.
int cache_shift_for(glm::ivec2 size) {
    return std::clamp(static_cast<int>(std::bit_width(static_cast<unsigned>(size.x * size.y))) / 2, 9, 11);
}

}  // namespace

void Targets::lay_out(Commands& commands, const Layout& layout) {
    layout_ = layout;
    cache_shift_ = cache_shift_for(layout.size);
    const auto fit = [&](SharedTexture& image, VkFormat format, glm::ivec2 size,
                         VkImageUsageFlags usage = stored) {
        if (image && image->shape().size == size) return;
        image = std::make_shared<const Texture>(commands.context(), Texture::Shape{format, size, usage});
        commands.clear(image);
    };
    const auto add = [&](std::initializer_list<int> slots, VkFormat format, glm::ivec2 size,
                         VkImageUsageFlags usage = stored) {
        for (const int slot : slots) fit(images_[slot], format, size, usage);
    };
    const glm::ivec2 size = layout.size;
    const bool meshes = layout.cascade_side > 0;
    add({positions_slot, old_positions_slot, view_directions_slot}, four_words, size);
    add({albedo_slot, emission_slot, moments_slot, old_moments_slot, color_slot}, halves, size);
    // The accumulated light needs 32-bit floats: in 16 bits, a new frame's share of a long average would
    // round away.
    const glm::ivec2 traced = meshes ? glm::ivec2(1) : size;
    add({motion_slot}, floats, size);
    add({light_slot, old_light_slot}, floats, traced);
    add({occlusion_slot}, VK_FORMAT_R32_SFLOAT, size);
    add({fog_light_slot, old_fog_light_slot}, halves, (traced + 1) / 2, sampled);
    for (SharedTexture& image : sunlight) fit(image, halves, traced);
    for (SharedTexture& image : blurred) fit(image, halves, traced);
    add({probes_slot}, floats, glm::ivec2(probes_across));

    const glm::ivec2 rays = layout.mirrors ? size + glm::ivec2(0, light_size().y) : light_size();
    add({hit_positions_slot, hit_weights_slot}, four_words, meshes ? traced : rays);
    add({hit_light_slot}, halves, rays);
    const glm::ivec2 entries(meshes ? 1 : 1 << cache_shift_);
    add({cache_tags_slot}, four_words, entries);
    add({cache_light_slot, fresh_light_slot, fresh_sun_slot}, halves, entries);
    add({claims_slot, queue_slot}, VK_FORMAT_R32_UINT, entries);

    const glm::ivec2 meadow = layout.foliage ? size : glm::ivec2(1);
    add({blades_slot}, floats, meadow, drawn);
    add({blade_colors_slot}, halves, meadow, drawn);
    add({blade_depth_slot}, VK_FORMAT_D32_SFLOAT, meadow, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT);

    const glm::ivec2 painted = meshes ? size : glm::ivec2(1);
    constexpr VkImageUsageFlags depths = VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
    add({solid_attributes_slot, solid_distances_slot, layer_attributes_slot, layer_distances_slot},
        four_words, painted, drawn);
    add({mesh_depth_slot}, VK_FORMAT_D32_SFLOAT, painted, depths);
    add({through_slot}, halves, painted);
    add({medium_slot}, floats, painted, sampled);
    add({shadows_slot}, VK_FORMAT_D32_SFLOAT,
        glm::ivec2(cascades_across, cascade_count / cascades_across) * std::max(layout.cascade_side, 1),
        depths | VK_IMAGE_USAGE_SAMPLED_BIT);

    add({picture_slot, old_picture_slot}, floats, layout.output_size, sampled);
    add({ages_slot, old_ages_slot}, VK_FORMAT_R32_SFLOAT, layout.output_size);
    add({display_slot}, halves, layout.output_size);
    std::size_t levels = 0;
    bloom.resize(most_bloom_levels);
    for (glm::ivec2 level = layout.output_size; levels == 0 || (level.y > 8 && levels < most_bloom_levels);
         ++levels) {
        level = (level + 1) / 2;
        fit(bloom[levels], halves, level, sampled);
    }
    bloom.resize(levels);
}

void Targets::swap_history() {
    for (const auto& [now, old] : {std::pair(positions_slot, old_positions_slot),
                                   {light_slot, old_light_slot},
                                   {moments_slot, old_moments_slot},
                                   {fog_light_slot, old_fog_light_slot},
                                   {picture_slot, old_picture_slot},
                                   {ages_slot, old_ages_slot}})
        images_[now].swap(images_[old]);
}

void Targets::bind(PassRunner& runner, VkSampler sampler) const {
    for (const auto& [slot, image] : images_)
        runner.bind(slot, image, slot == old_picture_slot ? sampler : VK_NULL_HANDLE);
}

}  // namespace karst::gpu
