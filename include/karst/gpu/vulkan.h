// For hosts that use Vulkan themselves, and link it, to show the renderer's pictures.
// These count as uses of the `GpuDevice`, so one thread at a time may call them.
#pragma once

#include <vulkan/vulkan.h>

#include "karst/gpu/renderer.h"

namespace karst {

struct VulkanHandles {
    VkInstance instance = VK_NULL_HANDLE;
    VkPhysicalDevice physical_device = VK_NULL_HANDLE;
    VkDevice device = VK_NULL_HANDLE;
    std::uint32_t queue_family = 0;  ///< One for both graphics and compute.
    VkQueue queue = VK_NULL_HANDLE;  ///< Karst submits to it only during its calls.
};

/// They last as long as the device, or anything made with it.
[[nodiscard]] VulkanHandles handles_of(const GpuDevice& device);

/// The host's own device, which must outlive all that is made with the result. It needs Vulkan 1.3, with
/// `dynamicRendering` and `maintenance4` enabled. Fails on a null handle, an older device or an unfit queue.
[[nodiscard]] Result<GpuDevice> borrow_device(const VulkanHandles& handles);

/// A colour image that can be the destination of a blit, such as one of a swapchain.
struct VulkanTarget {
    VkImage image = VK_NULL_HANDLE;
    VkExtent2D extent{};                 ///< The picture is stretched to it.
    bool encodes_srgb = false;           ///< Whether its format is sRGB. Any other is given sRGB values.
    VkSemaphore ready = VK_NULL_HANDLE;  ///< Waited for, unless it is null.
    VkImageLayout final_layout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL;
};

/// As `Renderer::draw`, and fills the target too. Later work on the queue sees that, with no further barrier.
[[nodiscard]] Result<> draw_to(Renderer& renderer, const Frame& frame, const VulkanTarget& target);

}  // namespace karst
