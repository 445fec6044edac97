// Creates Vulkan buffers and images, each with its own allocation, and the few samplers that the renderer
// uses. A buffer's kind decides its usage flags, whether the host can map it, and the format in which shaders
// read it.
#include "gpu/vulkan/resources.h"

#include <algorithm>

namespace karst::gpu {
namespace {

using Kind = Buffer::Kind;

VkBufferUsageFlags usage_of(Kind kind) {
    switch (kind) {
        case Kind::staging: return 0;
        case Kind::uniform: return VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT;
        case Kind::storage: return VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT;
        case Kind::meshes: return VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT;
        default: return VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT;
    }
}

VkFormat texel_format(Kind kind) {
    if (kind == Kind::bytes) return VK_FORMAT_R8_SINT;
    return kind == Kind::words ? VK_FORMAT_R32_SINT : VK_FORMAT_R32G32B32A32_SINT;
}

}  // namespace

Buffer::Buffer(const Context& context, VkDeviceSize size, Kind kind)
    : buffer_(create(
          context.device(), vkCreateBuffer, vkDestroyBuffer,
          {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
           .size = size,
           .usage = usage_of(kind) | VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT},
          "make a buffer")),
      size_(size) {
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(context.device(), handle(), &needs);
    constexpr VkMemoryPropertyFlags mappable =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    memory_ = kind == Kind::staging
                  ? context.memory().allocate(needs, mappable, VK_MEMORY_PROPERTY_HOST_CACHED_BIT)
                  : context.memory().allocate(needs, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    check(vkBindBufferMemory(context.device(), handle(), memory_.get(), 0), "bind memory");
    if (kind == Kind::staging)
        check(vkMapMemory(context.device(), memory_.get(), 0, VK_WHOLE_SIZE, 0, &mapped_), "map memory");
    if (kind < Kind::bytes) return;
    texels_ = create(context.device(), vkCreateBufferView, vkDestroyBufferView,
                     {.sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                      .buffer = handle(),
                      .format = texel_format(kind),
                      .range = VK_WHOLE_SIZE},
                     "view a buffer");
}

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
    memory_ = context.memory().allocate(needs, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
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
                   .addressModeV = edge(sampling > Sampling::panorama),
                   .maxLod = tiles ? VK_LOD_CLAMP_NONE : 0},
                  "make a sampler");
}

}  // namespace karst::gpu
