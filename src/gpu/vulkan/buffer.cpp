// Creates a Vulkan buffer with its own allocation. Its kind decides its usage flags, whether the host can map
// it, and the format in which shaders read it.
#include "gpu/vulkan/buffer.h"

namespace karst::gpu {
namespace {

using Kind = Buffer::Kind;

VkBufferUsageFlags usage_of(Kind kind) {
    switch (kind) {
        case Kind::staging: return 0;
        case Kind::uniform: return VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT;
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
      size_(size),
      kind_(kind) {
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(context.device(), handle(), &needs);
    constexpr VkMemoryPropertyFlags mappable =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    memory_ = kind == Kind::staging ? context.allocate(needs, mappable, VK_MEMORY_PROPERTY_HOST_CACHED_BIT)
                                    : context.allocate(needs, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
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

VkDescriptorType Buffer::descriptor_type() const {
    if (kind_ >= Kind::bytes) return VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
    return kind_ == Kind::uniform ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
}

}  // namespace karst::gpu
