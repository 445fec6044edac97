// Creates Vulkan images, each with its own allocation and one view, and the few samplers that the renderer
// uses.
#include "gpu/vulkan/texture.h"

#include <algorithm>

namespace karst::gpu {

Texture::Texture(const Context& context, const Shape& shape) : shape_(shape) {
    const glm::uvec2 size(shape.size);
    image_ =
        create(context.device(), vkCreateImage, vkDestroyImage,
               {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                .imageType = VK_IMAGE_TYPE_2D,
                .format = shape.format,
                .extent = {size.x, size.y, 1},
                .mipLevels = whole().levelCount,
                .arrayLayers = whole().layerCount,
                .samples = VK_SAMPLE_COUNT_1_BIT,
                .usage = shape.usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT},
               "make an image");
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(context.device(), handle(), &needs);
    memory_ = context.allocate(needs, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    check(vkBindImageMemory(context.device(), handle(), memory_.get(), 0), "bind memory");
    view_ = create(context.device(), vkCreateImageView, vkDestroyImageView,
                   {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                    .image = handle(),
                    .viewType = shape.layers > 0 ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D,
                    .format = shape.format,
                    .subresourceRange = whole()},
                   "view an image");
}

VkImageSubresourceRange Texture::whole() const {
    const VkImageAspectFlags aspect = is_depth() ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
    return {aspect, 0, static_cast<std::uint32_t>(shape_.levels), 0,
            static_cast<std::uint32_t>(std::max(shape_.layers, 1))};
}

Owned<VkSampler> make_sampler(const Context& context, Sampling sampling) {
    const auto edge = [](bool repeats) {
        return repeats ? VK_SAMPLER_ADDRESS_MODE_REPEAT : VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
    };
    const bool tiles = sampling == Sampling::tiles;
    const VkFilter filter = sampling == Sampling::texels ? VK_FILTER_NEAREST : VK_FILTER_LINEAR;
    return create(context.device(), vkCreateSampler, vkDestroySampler,
                  {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                   .magFilter = tiles ? VK_FILTER_NEAREST : filter,
                   .minFilter = filter,
                   .mipmapMode = tiles ? VK_SAMPLER_MIPMAP_MODE_LINEAR : VK_SAMPLER_MIPMAP_MODE_NEAREST,
                   .addressModeU = edge(sampling > Sampling::screen),
                   .addressModeV = edge(tiles),
                   .maxLod = tiles ? VK_LOD_CLAMP_NONE : 0},
                  "make a sampler");
}

}  // namespace karst::gpu
