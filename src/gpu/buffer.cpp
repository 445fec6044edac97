#include "gpu/buffer.h"

#include <algorithm>

namespace karst::gpu {

Buffer::Buffer(const Context& context, VkDeviceSize size, Place place, VkBufferUsageFlags usage)
    : buffer_(create(context.device(), vkCreateBuffer, vkDestroyBuffer,
                     {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                      .size = size,
                      .usage = usage | VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT},
                     "make a buffer")),
      size_(size) {
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(context.device(), handle(), &needs);
    const std::uint32_t type =
        place == Place::device
            ? context.memory_type(needs.memoryTypeBits, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT)
            : context.memory_type(needs.memoryTypeBits,
                                  VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
                                  VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
    memory_ = create(context.device(), vkAllocateMemory, vkFreeMemory,
                     {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                      .allocationSize = needs.size,
                      .memoryTypeIndex = type},
                     "allocate memory");
    check(vkBindBufferMemory(context.device(), handle(), memory_.get(), 0), "bind memory");
    if (place == Place::host)
        check(vkMapMemory(context.device(), memory_.get(), 0, VK_WHOLE_SIZE, 0, &mapped_), "map memory");
}

void copy(VkCommandBuffer commands, const Buffer& from, const Buffer& to, VkDeviceSize size,
          VkDeviceSize to_offset) {
    const VkBufferCopy region{0, to_offset, size};
    vkCmdCopyBuffer(commands, from.handle(), to.handle(), 1, &region);
}

Buffer upload(Context& context, std::span<const std::byte> bytes, VkBufferUsageFlags usage) {
    const std::size_t piece_size = std::min(bytes.size(), std::size_t{16} << 20);
    Buffer buffer(context, bytes.size(), Buffer::Place::device, usage);
    const Buffer staging(context, piece_size, Buffer::Place::host);
    for (std::size_t offset = 0; offset < bytes.size(); offset += piece_size) {
        const auto piece = bytes.subspan(offset, std::min(piece_size, bytes.size() - offset));
        std::ranges::copy(piece, staging.mapped<std::byte>().begin());
        context.run([&](VkCommandBuffer commands) { copy(commands, staging, buffer, piece.size(), offset); });
    }
    return buffer;
}

}  // namespace karst::gpu
