// A library that the tests preload into the karst program, to make the installed Vulkan driver seem another.
// Words in KARST_MOCK choose how. It appends a line to "mock.log" for each device, swapchain and
// presentation.
#include <dlfcn.h>
#include <vulkan/vulkan.h>

#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string_view>
#include <thread>

namespace {

int swapchains = 0, submissions = 0, images = 0;

bool mocks(std::string_view word) {
    const char* const words = std::getenv("KARST_MOCK");
    return words != nullptr && std::string_view(words).find(word) != std::string_view::npos;
}

void log_call(const char* what) {
    std::ofstream("mock.log", std::ios::app) << what << '\n';
}

template <class Function>
Function* real(Function* /*own*/, const char* name) {
    return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

// Vulkan's header names these functions and their parameters.
// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
void vkGetPhysicalDeviceProperties(VkPhysicalDevice device, VkPhysicalDeviceProperties* properties) {
    real(vkGetPhysicalDeviceProperties, __func__)(device, properties);
    if (mocks("hardware")) properties->deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    if (mocks("software")) properties->deviceType = VK_PHYSICAL_DEVICE_TYPE_CPU;
    if (mocks("old")) properties->apiVersion = VK_API_VERSION_1_2;
}

void vkGetPhysicalDeviceQueueFamilyProperties(VkPhysicalDevice device, uint32_t* count,
                                              VkQueueFamilyProperties* families) {
    real(vkGetPhysicalDeviceQueueFamilyProperties, __func__)(device, count, families);
    if (families == nullptr || !mocks("no-clock")) return;
    for (uint32_t i = 0; i < *count; ++i) families[i].timestampValidBits = 0;
}

void vkGetPhysicalDeviceMemoryProperties(VkPhysicalDevice device, VkPhysicalDeviceMemoryProperties* memory) {
    real(vkGetPhysicalDeviceMemoryProperties, __func__)(device, memory);
    if (!mocks("small-heap")) return;
    for (VkMemoryHeap& heap : memory->memoryHeaps) heap.size = VkDeviceSize{96} << 20;
}

VkResult vkCreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo* info,
                        const VkAllocationCallbacks* allocator, VkDevice* device) {
    log_call("device");
    return real(vkCreateDevice, __func__)(physical, info, allocator, device);
}

VkResult vkQueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo* batches, VkFence fence) {
    if (mocks("lost") && ++submissions > 1) return VK_ERROR_DEVICE_LOST;
    return real(vkQueueSubmit, __func__)(queue, count, batches, fence);
}

VkResult vkCreateImage(VkDevice device, const VkImageCreateInfo* info, const VkAllocationCallbacks* allocator,
                       VkImage* image) {
    ++images;
    return real(vkCreateImage, __func__)(device, info, allocator, image);
}

void vkDestroyImage(VkDevice device, VkImage image, const VkAllocationCallbacks* allocator) {
    if (image != VK_NULL_HANDLE) --images;
    real(vkDestroyImage, __func__)(device, image, allocator);
}

/// An idle device skips a renderer's passes, which also saves compiling them. It still traces batches of
/// rays, which need no image.
void vkCmdDispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z) {
    if (!mocks("idle") || images == 0) real(vkCmdDispatch, __func__)(commands, x, y, z);
}

void vkCmdDispatchIndirect(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset) {
    if (!mocks("idle")) real(vkCmdDispatchIndirect, __func__)(commands, buffer, offset);
}

/// The compiler takes as long as there is a file named "compiling".
VkResult vkCreateComputePipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                  const VkComputePipelineCreateInfo* infos,
                                  const VkAllocationCallbacks* allocator, VkPipeline* pipelines) {
    while (std::filesystem::exists("compiling")) std::this_thread::sleep_for(std::chrono::milliseconds(20));
    return real(vkCreateComputePipelines, __func__)(device, cache, count, infos, allocator, pipelines);
}

VkResult vkCreateSwapchainKHR(VkDevice device, const VkSwapchainCreateInfoKHR* info,
                              const VkAllocationCallbacks* allocator, VkSwapchainKHR* swapchain) {
    log_call("swapchain");
    ++swapchains;
    return real(vkCreateSwapchainKHR, __func__)(device, info, allocator, swapchain);
}

VkResult vkAcquireNextImageKHR(VkDevice device, VkSwapchainKHR swapchain, uint64_t timeout,
                               VkSemaphore semaphore, VkFence fence, uint32_t* index) {
    const VkResult result =
        real(vkAcquireNextImageKHR, __func__)(device, swapchain, timeout, semaphore, fence, index);
    return result == VK_SUCCESS && mocks("first-suboptimal") && swapchains == 1 ? VK_SUBOPTIMAL_KHR : result;
}

VkResult vkQueuePresentKHR(VkQueue queue, const VkPresentInfoKHR* info) {
    log_call("present");
    const VkResult result = real(vkQueuePresentKHR, __func__)(queue, info);
    return result == VK_SUCCESS && mocks("ever-suboptimal") ? VK_SUBOPTIMAL_KHR : result;
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
