// The Vulkan swapchain of the sandbox's window.
#pragma once

#include <array>
#include <functional>

#include "karst/gpu/vulkan.h"
#include "sandbox/window/picture_buffer.h"

namespace karst::app::sandbox {

/// Throws unless Vulkan has succeeded.
void check(VkResult result, const char* action);

/// The images of a window. The device must outlive it.
class Swapchain {
public:
    /// It takes over the surface, to which the queue must be able to present.
    Swapchain(const VulkanHandles& vulkan, VkSurfaceKHR surface);
    Swapchain(const Swapchain&) = delete;
    Swapchain& operator=(const Swapchain&) = delete;
    ~Swapchain();

    /// Nothing if the window cannot be drawn just now. Otherwise call `draw_to` with it, or `show`, and then
    /// `present`.
    [[nodiscard]] std::optional<VulkanTarget> acquire(VkExtent2D size, bool vsync);
    /// Fills the acquired image with a picture that holds 8-bit sRGB. One of another size is stretched.
    /// The picture must not change while it is shared, since one that is shown again is not read again.
    void show(const std::shared_ptr<const Image>& picture);
    /// `draw` records commands inside `render_pass`, over the picture.
    void present(const std::function<void(VkCommandBuffer)>& draw);

    [[nodiscard]] VkRenderPass render_pass() const { return pass_; }

private:
    struct SwapImage {
        VkImage image;
        VkImageView view;
        VkFramebuffer framebuffer;
        VkSemaphore drawn;
    };
    struct FrameInFlight {
        VkCommandBuffer commands;
        VkSemaphore acquired;
        VkFence done;
        std::unique_ptr<PictureBuffer> picture;  // Null until it is first needed.
    };

    void choose_format();
    void make_pass();
    void make_frames();
    [[nodiscard]] VkPresentModeKHR present_mode() const;
    [[nodiscard]] VkSurfaceCapabilitiesKHR surface_capabilities() const;
    void follow_suboptimal();
    void rebuild();
    void add_image(VkImage image);
    void destroy_images();
    void release();

    VulkanHandles vulkan_;
    VkSurfaceKHR surface_;
    VkSurfaceFormatKHR format_{};
    VkRenderPass pass_ = VK_NULL_HANDLE;
    VkCommandPool pool_ = VK_NULL_HANDLE;
    VkSwapchainKHR chain_ = VK_NULL_HANDLE;
    VkExtent2D asked_{}, extent_{};
    VkSurfaceTransformFlagBitsKHR transform_ = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR;
    bool vsync_ = true, outdated_ = true, suboptimal_ = false;
    bool shows_picture_ = false;  // Whether `show` was called for the acquired image.
    int frames_until_trusted_ = 0;
    std::vector<SwapImage> images_;
    std::array<FrameInFlight, 2> frames_{};
    std::uint32_t image_index_ = 0, frame_index_ = 0;
};

}  // namespace karst::app::sandbox
