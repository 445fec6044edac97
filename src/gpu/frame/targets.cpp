// The format and size of each image. Most of those that the present method does not use shrink to one pixel,
// so that their slots can still be bound. Those that hold history come in pairs, which swap each frame.
// Several slots share an image, where a frame is done with the one before it needs the other.
#include "gpu/frame/targets.h"

#include <algorithm>
#include <bit>
#include <glm/common.hpp>

#include "gpu/frame/passes.h"
#include "gpu/frame/settings.h"
#include "gpu/shaders/frame_data.h"
#include "gpu/shaders/slots.h"
#include "render/shading/tone.h"

namespace karst::gpu {
namespace {

using Layout = Targets::Layout;

constexpr VkFormat halves = VK_FORMAT_R16G16B16A16_SFLOAT, floats = VK_FORMAT_R32G32B32A32_SFLOAT,
                   four_words = VK_FORMAT_R32G32B32A32_UINT;
constexpr VkImageUsageFlags stored = VK_IMAGE_USAGE_STORAGE_BIT,
                            sampled = stored | VK_IMAGE_USAGE_SAMPLED_BIT,
                            drawn = sampled | VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
                            depths = VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT | VK_IMAGE_USAGE_SAMPLED_BIT;

std::size_t area_of(glm::ivec2 size) {
    return static_cast<std::size_t>(size.x) * size.y;
}

/// The slots that are given another image. `blades_slot` is one too, in the traced method.
constexpr std::array<std::pair<int, int>, 9> shared_images{{{occlusion_slot, ages_slot},
                                                            {blade_colors_slot, Targets::blur_a},
                                                            {lamp_light_slot, Targets::blur_b},
                                                            {sunlight_slot, Targets::sun_a},
                                                            {color_slot, Targets::sun_b},
                                                            {overlay_motion_slot, albedo_slot},
                                                            {voxel_color_slot, emission_slot},
                                                            {ray_origins_slot, hit_positions_slot},
                                                            {ray_directions_slot, hit_weights_slot}}};

std::map<int, Texture::Shape> shapes_of(const Layout& layout) {
    std::map<int, Texture::Shape> shapes;
    const auto add = [&](std::initializer_list<int> names, VkFormat format, glm::ivec2 size,
                         VkImageUsageFlags usage = stored) {
        for (const int name : names) shapes.emplace(name, Texture::Shape{format, size, usage});
    };
    const auto only_if = [](bool used, glm::ivec2 size) { return used ? size : glm::ivec2(1); };
    const auto has = [&](int features) { return (layout.features & features) != 0; };
    const glm::ivec2 size = layout.size;
    const bool meshes = layout.cascade_side > 0;
    const glm::ivec2 traced = only_if(!meshes, size);
    add({positions_slot, old_positions_slot, view_directions_slot}, four_words, size);
    add({albedo_slot, emission_slot, Targets::blur_a, Targets::sun_b}, halves, size, drawn);
    add({moments_slot, old_moments_slot}, halves, size);
    add({motion_slot}, floats, size, sampled);
    add({depth_slot}, VK_FORMAT_D32_SFLOAT, only_if(meshes || has(foliage_feature | overlay_feature), size),
        depths);

    // The accumulated light needs 32-bit floats: in 16 bits, a new frame's share of a long average would
    // round away.
    add({light_slot, old_light_slot}, floats, traced, drawn);
    add({lamp_mean_slot, old_lamp_mean_slot}, four_words,
        only_if(has(lamps_feature | panorama_feature), traced));
    add({lamp_cover_slot, old_lamp_cover_slot}, VK_FORMAT_R32_SFLOAT, only_if(has(lamps_feature), traced));
    add({Targets::blur_b, Targets::sun_a}, halves, traced);
    add({fog_light_slot, old_fog_light_slot}, halves,
        only_if(has(fog_feature) && !meshes, layout.fog_texels()));
    const glm::ivec2 rays = has(glass_feature | metal_feature) ? size + glm::ivec2(0, layout.light_size().y)
                                                               : layout.light_size();
    add({hit_positions_slot, hit_weights_slot}, four_words, only_if(!meshes, rays));
    add({hit_light_slot}, halves, only_if(!meshes, rays));
    const glm::ivec2 entries = only_if(!meshes && !layout.paths, glm::ivec2(1 << layout.cache_shift()));
    add({cache_tags_slot}, four_words, entries);
    add({cache_light_slot}, halves, entries);
    add({claims_slot}, VK_FORMAT_R32_UINT, entries);
    add({fresh_light_slot, fresh_sun_slot}, halves, gathered_size(area_of(entries)));
    add({Targets::probe_light, Targets::probe_sun}, halves,
        gathered_size(area_of(glm::ivec2(probes_across))));

    const glm::ivec2 painted = only_if(meshes, size);
    add({solid_attributes_slot, solid_distances_slot, layer_attributes_slot, layer_distances_slot},
        four_words, painted, drawn);
    add({blades_slot}, floats, only_if(has(foliage_feature), painted), drawn);
    add({through_slot}, halves, painted);
    add({medium_slot}, floats, painted, sampled);
    add({ambient_slot}, floats, glm::ivec2(1));
    add({shadows_slot}, VK_FORMAT_D32_SFLOAT,
        glm::ivec2(cascades_across, cascade_count / cascades_across) * std::max(layout.cascade_side, 1),
        depths);

    add({picture_slot, old_picture_slot}, floats, layout.output_size, sampled);
    add({ages_slot, old_ages_slot}, VK_FORMAT_R32_SFLOAT, layout.output_size);
    add({display_slot}, halves, layout.output_size);
    for (int level = 0; level < bloom_levels; ++level)
        add({bloom_slot + level}, halves, (layout.output_size - 1) / (2 << level) + 1, sampled);
    return shapes;
}

/// In the order of `Targets::Queue`. Each has a head of four words, and a word for each texel.
std::array<std::size_t, Targets::queue_count> queue_bytes_of(const Layout& layout) {
    const bool traced = layout.cascade_side == 0 && !layout.paths;
    const auto bytes = [&](bool used, glm::ivec2 size) {
        return sizeof(glm::uvec4) + sizeof(uint) * (traced && used ? area_of(size) : 1);
    };
    const auto has = [&](int features) { return (layout.features & features) != 0; };
    const Passes& p = passes();
    return {bytes(has(p.surfaces.queues_for), layout.size),
            bytes(has(p.outlines.queues_for), layout.size),
            bytes(has(p.sun.queues_for), layout.size),
            bytes(has(p.bounce.queues_for), layout.light_size()),
            bytes(has(p.lamps.queues_for), layout.light_size()),
            bytes(has(p.fog.queues_for) && has(fog_feature), layout.fog_texels()),
            bytes(true, glm::ivec2(1 << layout.cache_shift()))};
}

}  // namespace

glm::ivec2 gathered_size(std::size_t paths) {
    return {gathered_across, std::bit_ceil((paths + gathered_across - 1) / gathered_across)};
}

Layout Layout::of(const RenderSettings& settings, int features) {
    const Preset& preset = preset_of(settings.quality);
    const glm::ivec2 output(settings.size.width, settings.size.height);
    return {output,
            settings.method == RenderMethod::path ? glm::ivec2(1)
                                                  : glm::ivec2(glm::ceil(glm::vec2(output) * settings.scale)),
            preset.light_step,
            features,
            settings.method == RenderMethod::meshes ? preset.cascade_side : 0,
            settings.method == RenderMethod::path};
}

glm::ivec2 Layout::fog_texels() const {
    return (size + 1) / 2 * glm::ivec2(1, fog_sources);
}

/// About an entry for each pixel, within limits.
int Layout::cache_shift() const {
    return std::clamp(static_cast<int>(std::bit_width(area_of(size))) / 2, 9, 11);
}

int Layout::bloom_count() const {
    static_assert(bloom_levels == shading::glare_levels);
    return shading::glare_levels_for(output_size.y);
}

std::size_t Layout::bytes() const {
    std::size_t sum = 0;
    for (const auto& [name, shape] : shapes_of(*this)) {
        const std::size_t wide = shape.format == floats || shape.format == four_words ? 16 : 4;
        sum += area_of(shape.size) * (shape.format == halves ? 8 : wide);
    }
    for (const std::size_t queue : queue_bytes_of(*this)) sum += queue;
    return sum;
}

void Targets::lay_out(Commands& commands, const Layout& layout) {
    layout_ = layout;
    for (const auto& [name, shape] : shapes_of(layout)) {
        SharedTexture& image = images_[name];
        if (image && image->shape().size == shape.size) continue;
        image = std::make_shared<const Texture>(commands.context(), shape);
        commands.clear(image);
    }
    const auto sizes = queue_bytes_of(layout);
    for (std::size_t i = 0; i < queue_count; ++i) {
        if (!queues_.at(i) || queues_.at(i)->size() != sizes.at(i))
            queues_.at(i) = make_buffer(commands.context(), sizes.at(i), Buffer::Kind::storage);
    }
}

void Targets::begin_frame(Commands& commands) {
    for (const auto& [now, old] : {std::pair(positions_slot, old_positions_slot),
                                   {light_slot, old_light_slot},
                                   {lamp_mean_slot, old_lamp_mean_slot},
                                   {lamp_cover_slot, old_lamp_cover_slot},
                                   {moments_slot, old_moments_slot},
                                   {fog_light_slot, old_fog_light_slot},
                                   {picture_slot, old_picture_slot},
                                   {ages_slot, old_ages_slot}})
        images_[now].swap(images_[old]);
    for (const SharedBuffer& queue : queues_) commands.upload_value(queue, glm::uvec4(0, 1, 1, 0));
}

void Targets::bind(PassRunner& runner, VkSampler sampler) const {
    for (const auto& [name, image] : images_)
        runner.bind(name, image, name == old_picture_slot ? sampler : VK_NULL_HANDLE);
    for (const auto& [slot, name] : shared_images) runner.bind(slot, images_.at(name));
    if (layout_.cascade_side == 0) runner.bind(blades_slot, images_.at(light_slot));
}

}  // namespace karst::gpu
