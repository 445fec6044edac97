// For hosts that use Vulkan themselves, and link it, to show the renderer's pictures and to draw in them.
// These count as uses of the `GpuDevice`, so one thread at a time may call them.
#pragma once

#include <vulkan/vulkan.h>

#include <functional>
#include <glm/mat4x4.hpp>
#include <glm/vec2.hpp>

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
/// `dynamicRendering` enabled. Fails on a null handle, an older device or an unfit queue.
/// Of the options, only `cache_folder` counts.
[[nodiscard]] Result<GpuDevice> borrow_device(const VulkanHandles& handles, const GpuOptions& options = {});

struct WindowDevice {
    GpuDevice device;
    VkSurfaceKHR surface = VK_NULL_HANDLE;  ///< The host destroys it, before the device goes.
};

/// Opens the most capable device that can present to a window, with the extension for swapchains.
/// `make_surface` is called once, with an instance that has `options.instance_extensions`, and returns null
/// if it fails.
[[nodiscard]] Result<WindowDevice> open_for_window(
    GpuOptions options, const std::function<VkSurfaceKHR(VkInstance)>& make_surface);

struct VulkanImage {
    VkImage image = VK_NULL_HANDLE;
    VkImageView view = VK_NULL_HANDLE;
};

/// A frame with its voxels lit, before anti-aliasing, upscaling and tone mapping, for a host to draw in. The
/// images are in the general layout, and must be left so. Each can be an attachment, sampled or copied. They
/// may be others in the next frame. Karst puts barriers before and after the host's commands.
struct VulkanCanvas {
    static constexpr VkFormat color_format = VK_FORMAT_R16G16B16A16_SFLOAT;
    static constexpr VkFormat motion_format = VK_FORMAT_R16G16B16A16_SFLOAT;
    static constexpr VkFormat depth_format = VK_FORMAT_D32_SFLOAT;

    VkCommandBuffer commands = VK_NULL_HANDLE;  ///< Recording, outside any render pass.
    VkExtent2D extent{};                        ///< Of the first three images: `RenderStats::traced_size`.
    VulkanImage color;                          ///< Linear radiance, with premultiplied alpha.
    /// In x and y, from each pixel to where its surface was in the last frame, in widths and heights of the
    /// picture. Write it for solid things, with an alpha of 1, and they are anti-aliased. Leave it alone for
    /// what is blended.
    VulkanImage motion;
    /// Of the nearest voxel that cannot be seen through. Greater is nearer, so test with "greater"; the sky
    /// has 0.
    VulkanImage depth;
    /// One texel of four 32-bit floats. The first is the factor by which the last frame's radiance was
    /// exposed.
    VulkanImage exposure;

    /// The eye. The matrices take positions less this, which keeps floats exact anywhere in the world.
    glm::dvec3 origin{0};
    /// To Vulkan's clip space, in this frame and in the last. Motion is half of the second's x and y less the
    /// first's, once each is divided by its w.
    glm::mat4 view_projection{1}, last_view_projection{1};
    glm::vec2 jitter{0};  ///< Add it, times w, to the x and y of each vertex that is drawn.
};

/// A colour image that can be the destination of a blit, such as one of a swapchain.
struct VulkanTarget {
    VkImage image = VK_NULL_HANDLE;  ///< With `overlay` it may be null, and the picture is then only kept.
    VkExtent2D extent{};             ///< The picture is stretched to it.
    bool encodes_srgb = false;       ///< Whether its format is sRGB. Any other is given sRGB values.
    VkSemaphore ready = VK_NULL_HANDLE;  ///< Only the copy into the image waits for it. It may be null.
    VkImageLayout final_layout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL;
    /// Records the host's own drawing, after the particles that are cubes and before the puffs. It may call
    /// `light_at`, and nothing else of the renderer. It is not called by the path tracer, nor in a frame that
    /// does without its shaders.
    std::function<void(const VulkanCanvas&)> overlay{};
};

/// As `Renderer::draw`, and fills the target too. Later work on the queue sees that, with no further barrier.
[[nodiscard]] Result<> draw_to(Renderer& renderer, const Frame& frame, const VulkanTarget& target);

}  // namespace karst
