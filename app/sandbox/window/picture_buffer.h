// Takes a picture that was made on the CPU to an image of the window.
#pragma once

#include <memory>

#include "karst/gpu/vulkan.h"

namespace karst::app::sandbox {

/// Mapped memory for the pixels of one image. The device must outlive it, and must have finished reading it
/// before it is filled or destroyed.
class PictureBuffer {
public:
    /// `format` has four bytes to a pixel, in the order RGBA or BGRA.
    PictureBuffer(const VulkanHandles& vulkan, VkExtent2D extent, VkFormat format);
    PictureBuffer(const PictureBuffer&) = delete;
    PictureBuffer& operator=(const PictureBuffer&) = delete;
    ~PictureBuffer();

    [[nodiscard]] VkExtent2D extent() const { return extent_; }

    /// Stretches a picture of 8-bit sRGB over it, unless it holds that one already.
    void fill(const std::shared_ptr<const Image>& picture);
    /// Leaves `image` ready to be a colour attachment. The commands must wait for it at the transfer stage.
    void copy_to(VkCommandBuffer commands, VkImage image) const;

private:
    void allocate(VkPhysicalDevice physical_device);
    void release();

    VkDevice device_;
    VkExtent2D extent_;
    bool blue_first_;
    VkBuffer buffer_ = VK_NULL_HANDLE;
    VkDeviceMemory memory_ = VK_NULL_HANDLE;
    void* mapped_ = nullptr;
    std::weak_ptr<const Image> held_;
};

}  // namespace karst::app::sandbox
