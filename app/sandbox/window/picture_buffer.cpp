// The buffer has the size and the byte order of the window, so the device only copies it. A blit could
// convert and stretch too, but a software device is several times slower at that.
#include "sandbox/window/picture_buffer.h"

#include <bit>
#include <cstring>
#include <stdexcept>

#include "sandbox/window/swapchain.h"

namespace karst::app::sandbox {
namespace {

std::uint32_t mappable_memory_type(VkPhysicalDevice device, std::uint32_t allowed) {
    constexpr VkMemoryPropertyFlags wanted =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(device, &memory);
    for (std::uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
        if ((allowed >> type & 1) != 0 && (memory.memoryTypes[type].propertyFlags & wanted) == wanted)
            return type;
    }
    throw std::runtime_error("the GPU has no memory that a picture can be written to");
}

void swap_red_and_blue(std::span<std::uint32_t> row) {
    static_assert(std::endian::native == std::endian::little);
    for (std::uint32_t& pixel : row)
        pixel = (pixel & 0xFF00FF00) | (pixel & 0xFF) << 16 | (pixel >> 16 & 0xFF);
}

}  // namespace

PictureBuffer::PictureBuffer(const VulkanHandles& vulkan, VkExtent2D extent, VkFormat format)
    : device_(vulkan.device), extent_(extent), blue_first_(format == VK_FORMAT_B8G8R8A8_UNORM) {
    try {
        allocate(vulkan.physical_device);
    } catch (...) {
        release();
        throw;
    }
}

PictureBuffer::~PictureBuffer() {
    release();
}

void PictureBuffer::allocate(VkPhysicalDevice physical_device) {
    const VkBufferCreateInfo buffer{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                    .size = VkDeviceSize{4} * extent_.width * extent_.height,
                                    .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT};
    check(vkCreateBuffer(device_, &buffer, nullptr, &buffer_), "make a buffer for the picture");
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device_, buffer_, &needs);
    const VkMemoryAllocateInfo memory{
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .allocationSize = needs.size,
        .memoryTypeIndex = mappable_memory_type(physical_device, needs.memoryTypeBits)};
    check(vkAllocateMemory(device_, &memory, nullptr, &memory_), "get memory for the picture");
    check(vkBindBufferMemory(device_, buffer_, memory_, 0), "bind memory for the picture");
    check(vkMapMemory(device_, memory_, 0, VK_WHOLE_SIZE, 0, &mapped_), "map memory for the picture");
}

void PictureBuffer::release() {
    vkDestroyBuffer(device_, buffer_, nullptr);
    vkFreeMemory(device_, memory_, nullptr);
}

void PictureBuffer::fill(const std::shared_ptr<const Image>& picture) {
    if (!picture || picture->srgb8().empty())
        throw std::invalid_argument("the window can show only a picture of 8-bit sRGB");
    if (held_.lock() == picture) return;
    const std::span<const glm::u8vec4> pixels = picture->srgb8();
    const auto width = static_cast<std::size_t>(picture->width());
    const auto height = static_cast<std::size_t>(picture->height());
    // Mapped memory may be very slow to read, so each row is made ready beside it.
    std::vector<std::uint32_t> row(extent_.width);
    for (std::size_t y = 0; y < extent_.height; ++y) {
        const glm::u8vec4* const from = &pixels[y * height / extent_.height * width];
        if (width == row.size()) {
            std::memcpy(row.data(), from, 4 * width);
        } else {
            for (std::size_t x = 0; x < row.size(); ++x)
                std::memcpy(&row[x], from + x * width / row.size(), 4);
        }
        if (blue_first_) swap_red_and_blue(row);
        std::memcpy(static_cast<std::uint32_t*>(mapped_) + y * row.size(), row.data(), 4 * row.size());
    }
    held_ = picture;
}

void PictureBuffer::copy_to(VkCommandBuffer commands, VkImage image) const {
    VkImageMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                 .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                 .oldLayout = VK_IMAGE_LAYOUT_UNDEFINED,
                                 .newLayout = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL,
                                 .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                 .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                 .image = image,
                                 .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    const auto record_barrier = [&](VkPipelineStageFlags before) {
        vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, before, 0, 0, nullptr, 0, nullptr, 1,
                             &barrier);
    };
    record_barrier(VK_PIPELINE_STAGE_TRANSFER_BIT);
    const VkBufferImageCopy all{.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                .imageExtent = {extent_.width, extent_.height, 1}};
    vkCmdCopyBufferToImage(commands, buffer_, image, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, 1, &all);
    barrier.srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT;
    barrier.dstAccessMask = VK_ACCESS_COLOR_ATTACHMENT_READ_BIT | VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT;
    barrier.oldLayout = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
    barrier.newLayout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL;
    record_barrier(VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT);
}

}  // namespace karst::app::sandbox
