// Keeps two frames in flight, and rebuilds the swapchain when the window's size or vsync changes, or when
// Vulkan calls it out of date or suboptimal. The renderer fills each image first, so the render pass here
// loads it and draws only the panels. That pass needs no semaphore: the renderer's copy has waited for the
// image, and ends with a barrier, on the same queue. A picture from the CPU is instead copied by the same
// commands as draw the panels, which then wait for the image themselves.
#include "sandbox/window/swapchain.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <stdexcept>
#include <utility>

namespace karst::app::sandbox {
namespace {

constexpr std::uint64_t forever = std::numeric_limits<std::uint64_t>::max();
/// A hidden window may never give an image back.
constexpr std::uint64_t acquire_timeout_ns = 250'000'000;

/// A swapchain that turns suboptimal sooner than this after it was made is taken to be the best there is.
constexpr int optimal_frames_to_trust = 60;

/// Most displays dictate the extent. The others take the one that is asked for, within limits.
VkExtent2D extent_for(const VkSurfaceCapabilitiesKHR& surface, VkExtent2D asked) {
    if (surface.currentExtent.width != std::numeric_limits<std::uint32_t>::max())
        return surface.currentExtent;
    return {std::clamp(asked.width, surface.minImageExtent.width, surface.maxImageExtent.width),
            std::clamp(asked.height, surface.minImageExtent.height, surface.maxImageExtent.height)};
}

bool same_extent(VkExtent2D a, VkExtent2D b) {
    return a.width == b.width && a.height == b.height;
}

template <class Item, class List, class... Owners>
std::vector<Item> list_of(List list, Owners... owners) {
    std::uint32_t count = 0;
    check(list(owners..., &count, nullptr), "describe the window");
    std::vector<Item> items(count);
    check(list(owners..., &count, items.data()), "describe the window");
    return items;
}

VkSemaphore make_semaphore(VkDevice device) {
    const VkSemaphoreCreateInfo info{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    VkSemaphore semaphore = VK_NULL_HANDLE;
    check(vkCreateSemaphore(device, &info, nullptr, &semaphore), "make a semaphore");
    return semaphore;
}

}  // namespace

void check(VkResult result, const char* action) {
    if (result >= VK_SUCCESS) return;
    const std::string cause = result == VK_ERROR_DEVICE_LOST
                                  ? "the GPU stopped responding"
                                  : fmt::format("error {}", static_cast<int>(result));
    throw std::runtime_error(fmt::format("Vulkan could not {}: {}", action, cause));
}

Swapchain::Swapchain(const VulkanHandles& vulkan, VkSurfaceKHR surface) : vulkan_(vulkan), surface_(surface) {
    try {
        choose_format();
        make_pass();
        make_frames();
    } catch (...) {
        release();
        throw;
    }
}

Swapchain::~Swapchain() {
    release();
}

void Swapchain::release() {
    destroy_images();
    for (FrameInFlight& frame : frames_) {
        frame.picture.reset();
        vkDestroySemaphore(vulkan_.device, frame.acquired, nullptr);
        vkDestroyFence(vulkan_.device, frame.done, nullptr);
    }
    vkDestroySwapchainKHR(vulkan_.device, chain_, nullptr);
    vkDestroyCommandPool(vulkan_.device, pool_, nullptr);
    vkDestroyRenderPass(vulkan_.device, pass_, nullptr);
    vkDestroySurfaceKHR(vulkan_.instance, surface_, nullptr);
}

/// Not an sRGB format, since the panels' colours are sRGB already.
void Swapchain::choose_format() {
    const auto formats =
        list_of<VkSurfaceFormatKHR>(vkGetPhysicalDeviceSurfaceFormatsKHR, vulkan_.physical_device, surface_);
    const auto plain = std::ranges::find_if(formats, [](VkSurfaceFormatKHR f) {
        return f.format == VK_FORMAT_B8G8R8A8_UNORM || f.format == VK_FORMAT_R8G8B8A8_UNORM;
    });
    if (plain == formats.end()) throw std::runtime_error("the display has no 8-bit colour format");
    format_ = *plain;
}

void Swapchain::make_pass() {
    const VkAttachmentDescription color{.format = format_.format,
                                        .samples = VK_SAMPLE_COUNT_1_BIT,
                                        .loadOp = VK_ATTACHMENT_LOAD_OP_LOAD,
                                        .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
                                        .stencilStoreOp = VK_ATTACHMENT_STORE_OP_DONT_CARE,
                                        .initialLayout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL,
                                        .finalLayout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR};
    const VkAttachmentReference use{0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL};
    const VkSubpassDescription subpass{.colorAttachmentCount = 1, .pColorAttachments = &use};
    const VkRenderPassCreateInfo info{.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                      .attachmentCount = 1,
                                      .pAttachments = &color,
                                      .subpassCount = 1,
                                      .pSubpasses = &subpass};
    check(vkCreateRenderPass(vulkan_.device, &info, nullptr, &pass_), "make a render pass");
}

void Swapchain::make_frames() {
    const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                       .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                       .queueFamilyIndex = vulkan_.queue_family};
    check(vkCreateCommandPool(vulkan_.device, &pool, nullptr, &pool_), "make a command pool");
    const VkCommandBufferAllocateInfo buffer{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                             .commandPool = pool_,
                                             .commandBufferCount = 1};
    const VkFenceCreateInfo fence{.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO,
                                  .flags = VK_FENCE_CREATE_SIGNALED_BIT};
    for (FrameInFlight& frame : frames_) {
        check(vkAllocateCommandBuffers(vulkan_.device, &buffer, &frame.commands), "make a command buffer");
        check(vkCreateFence(vulkan_.device, &fence, nullptr, &frame.done), "make a fence");
        frame.acquired = make_semaphore(vulkan_.device);
    }
}

VkPresentModeKHR Swapchain::present_mode() const {
    const auto modes = list_of<VkPresentModeKHR>(vkGetPhysicalDeviceSurfacePresentModesKHR,
                                                 vulkan_.physical_device, surface_);
    for (const VkPresentModeKHR mode : {VK_PRESENT_MODE_IMMEDIATE_KHR, VK_PRESENT_MODE_MAILBOX_KHR}) {
        if (!vsync_ && std::ranges::count(modes, mode) > 0) return mode;
    }
    return VK_PRESENT_MODE_FIFO_KHR;
}

void Swapchain::destroy_images() {
    vkDeviceWaitIdle(vulkan_.device);
    for (const SwapImage& target : std::exchange(images_, {})) {
        vkDestroyFramebuffer(vulkan_.device, target.framebuffer, nullptr);
        vkDestroyImageView(vulkan_.device, target.view, nullptr);
        vkDestroySemaphore(vulkan_.device, target.drawn, nullptr);
    }
}

void Swapchain::add_image(VkImage image) {
    SwapImage& target = images_.emplace_back(SwapImage{image});
    const VkImageViewCreateInfo view{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                     .image = image,
                                     .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                     .format = format_.format,
                                     .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    check(vkCreateImageView(vulkan_.device, &view, nullptr, &target.view), "view the window");
    const VkFramebufferCreateInfo framebuffer{.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                              .renderPass = pass_,
                                              .attachmentCount = 1,
                                              .pAttachments = &target.view,
                                              .width = extent_.width,
                                              .height = extent_.height,
                                              .layers = 1};
    check(vkCreateFramebuffer(vulkan_.device, &framebuffer, nullptr, &target.framebuffer),
          "make a framebuffer");
    target.drawn = make_semaphore(vulkan_.device);
}

VkSurfaceCapabilitiesKHR Swapchain::surface_capabilities() const {
    VkSurfaceCapabilitiesKHR capabilities;
    check(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(vulkan_.physical_device, surface_, &capabilities),
          "describe the window");
    return capabilities;
}

/// Some displays call every swapchain suboptimal, so a second one is tried only if something has changed.
void Swapchain::follow_suboptimal() {
    if (!std::exchange(suboptimal_, false)) return;
    const VkSurfaceCapabilitiesKHR now = surface_capabilities();
    const bool changed = !same_extent(extent_for(now, asked_), extent_) || now.currentTransform != transform_;
    outdated_ = outdated_ || changed || frames_until_trusted_ == 0;
    frames_until_trusted_ = optimal_frames_to_trust;
}

void Swapchain::rebuild() {
    destroy_images();
    const VkSurfaceCapabilitiesKHR capabilities = surface_capabilities();
    extent_ = extent_for(capabilities, asked_);
    transform_ = capabilities.currentTransform;
    if (extent_.width == 0 || extent_.height == 0) return;
    const std::uint32_t most_images =
        capabilities.maxImageCount > 0 ? capabilities.maxImageCount : capabilities.minImageCount + 1;
    const VkCompositeAlphaFlagsKHR alphas = capabilities.supportedCompositeAlpha;
    const VkSwapchainCreateInfoKHR info{
        .sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
        .surface = surface_,
        .minImageCount = std::clamp(3u, capabilities.minImageCount, most_images),
        .imageFormat = format_.format,
        .imageColorSpace = format_.colorSpace,
        .imageExtent = extent_,
        .imageArrayLayers = 1,
        .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
        .preTransform = transform_,
        .compositeAlpha =
            static_cast<VkCompositeAlphaFlagBitsKHR>(alphas & ~(alphas - 1)),  // Opaque, if it can be.
        .presentMode = present_mode(),
        .clipped = VK_TRUE,
        .oldSwapchain = chain_};
    VkSwapchainKHR made = VK_NULL_HANDLE;
    const VkResult result = vkCreateSwapchainKHR(vulkan_.device, &info, nullptr, &made);
    vkDestroySwapchainKHR(vulkan_.device, std::exchange(chain_, made), nullptr);
    if (result == VK_ERROR_OUT_OF_DATE_KHR) return;
    check(result, "make a swapchain");
    for (VkImage image : list_of<VkImage>(vkGetSwapchainImagesKHR, vulkan_.device, chain_)) add_image(image);
    outdated_ = false;
}

std::optional<VulkanTarget> Swapchain::acquire(VkExtent2D size, bool vsync) {
    outdated_ = outdated_ || !same_extent(size, asked_) || vsync != vsync_;
    asked_ = size;
    vsync_ = vsync;
    follow_suboptimal();
    if (outdated_) rebuild();
    if (outdated_) return std::nullopt;
    const FrameInFlight& frame = frames_[frame_index_];
    check(vkWaitForFences(vulkan_.device, 1, &frame.done, VK_TRUE, forever), "finish a frame");
    const VkResult result = vkAcquireNextImageKHR(vulkan_.device, chain_, acquire_timeout_ns, frame.acquired,
                                                  VK_NULL_HANDLE, &image_index_);
    outdated_ = result == VK_ERROR_OUT_OF_DATE_KHR;
    if (outdated_ || result == VK_TIMEOUT || result == VK_NOT_READY) return std::nullopt;
    check(result, "get an image of the window");
    suboptimal_ = result == VK_SUBOPTIMAL_KHR;  // The image is good, and must still be presented.
    return VulkanTarget{.image = images_[image_index_].image, .extent = extent_, .ready = frame.acquired};
}

void Swapchain::show(const std::shared_ptr<const Image>& picture) {
    // `acquire` has waited for the last commands that read this frame's buffer.
    std::unique_ptr<PictureBuffer>& buffer = frames_[frame_index_].picture;
    if (!buffer || !same_extent(buffer->extent(), extent_))
        buffer = std::make_unique<PictureBuffer>(vulkan_, extent_, format_.format);
    buffer->fill(picture);
    shows_picture_ = true;
}

void Swapchain::present(const std::function<void(VkCommandBuffer)>& draw) {
    const FrameInFlight& frame = frames_[std::exchange(frame_index_, 1 - frame_index_)];
    const SwapImage& target = images_[image_index_];
    const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                         .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    check(vkBeginCommandBuffer(frame.commands, &begin), "record commands");
    const bool copies = std::exchange(shows_picture_, false);
    if (copies) frame.picture->copy_to(frame.commands, target.image);
    const VkRenderPassBeginInfo pass{.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                     .renderPass = pass_,
                                     .framebuffer = target.framebuffer,
                                     .renderArea = {{}, extent_}};
    vkCmdBeginRenderPass(frame.commands, &pass, VK_SUBPASS_CONTENTS_INLINE);
    draw(frame.commands);
    vkCmdEndRenderPass(frame.commands);
    check(vkEndCommandBuffer(frame.commands), "record commands");
    check(vkResetFences(vulkan_.device, 1, &frame.done), "reset a fence");
    const VkPipelineStageFlags copying = VK_PIPELINE_STAGE_TRANSFER_BIT;
    const VkSubmitInfo submit{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                              .waitSemaphoreCount = copies ? 1U : 0U,
                              .pWaitSemaphores = &frame.acquired,
                              .pWaitDstStageMask = &copying,
                              .commandBufferCount = 1,
                              .pCommandBuffers = &frame.commands,
                              .signalSemaphoreCount = 1,
                              .pSignalSemaphores = &target.drawn};
    check(vkQueueSubmit(vulkan_.queue, 1, &submit, frame.done), "submit work");
    const VkPresentInfoKHR show{.sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                                .waitSemaphoreCount = 1,
                                .pWaitSemaphores = &target.drawn,
                                .swapchainCount = 1,
                                .pSwapchains = &chain_,
                                .pImageIndices = &image_index_};
    const VkResult result = vkQueuePresentKHR(vulkan_.queue, &show);
    outdated_ = result == VK_ERROR_OUT_OF_DATE_KHR;
    if (!outdated_) check(result, "show a frame");
    suboptimal_ = suboptimal_ || result == VK_SUBOPTIMAL_KHR;
    if (!suboptimal_ && frames_until_trusted_ > 0) --frames_until_trusted_;
}

}  // namespace karst::app::sandbox
