#include "gpu/wrapped_device.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

#define REAL(call) reinterpret_cast<PFN_##call>(dlsym(RTLD_NEXT, #call))

namespace karst::test {

VkDeviceSize WrappedDevice::allocated_bytes() const {
    VkDeviceSize total = 0;
    for (const auto& [handle, size] : allocated) total += size;
    return total;
}

WrappedDevice& wrapped() {
    static WrappedDevice device;
    return device;
}

std::mutex& compiler_lock() {
    static std::mutex lock;
    return lock;
}

}  // namespace karst::test

namespace {

using karst::test::wrapped;

constexpr std::string_view portability_subset = "VK_KHR_portability_subset";

bool enumerates_portability = false;
VkPhysicalDevice first_real_device = VK_NULL_HANDLE;

VkPhysicalDevice headless_twin() {
    return reinterpret_cast<VkPhysicalDevice>(&first_real_device);
}

VkPhysicalDevice unwrapped(VkPhysicalDevice device) {
    return device == headless_twin() ? first_real_device : device;
}

std::vector<std::string_view> feigned_extensions() {
    std::vector<std::string_view> names;
    if (wrapped().is_portability_driver) names.push_back(portability_subset);
    if (wrapped().budget_bytes > 0) names.emplace_back(VK_EXT_MEMORY_BUDGET_EXTENSION_NAME);
    return names;
}

bool lists(const char* const* names, std::uint32_t count, std::string_view name) {
    return std::ranges::count(std::span(names, count), name) > 0;
}

template <class Item>
VkResult hand_out(const std::vector<Item>& items, std::uint32_t* count, Item* out) {
    *count = static_cast<std::uint32_t>(items.size());
    if (out != nullptr) std::ranges::copy(items, out);
    return VK_SUCCESS;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
VkResult vkCreateInstance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* callbacks,
                          VkInstance* instance) {
    enumerates_portability = (info->flags & VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR) != 0 &&
                             lists(info->ppEnabledExtensionNames, info->enabledExtensionCount,
                                   VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME);
    return REAL(vkCreateInstance)(info, callbacks, instance);
}

VkResult vkEnumeratePhysicalDevices(VkInstance instance, std::uint32_t* count, VkPhysicalDevice* devices) {
    if (!wrapped().has_headless_twin && !wrapped().is_portability_driver)
        return REAL(vkEnumeratePhysicalDevices)(instance, count, devices);
    std::uint32_t one = 1;
    REAL(vkEnumeratePhysicalDevices)(instance, &one, &first_real_device);
    std::vector<VkPhysicalDevice> listed;
    if (wrapped().has_headless_twin) listed.push_back(headless_twin());
    if (!wrapped().is_portability_driver || enumerates_portability) listed.push_back(first_real_device);
    return hand_out(listed, count, devices);
}

void vkGetPhysicalDeviceProperties(VkPhysicalDevice device, VkPhysicalDeviceProperties* properties) {
    REAL(vkGetPhysicalDeviceProperties)(unwrapped(device), properties);
    if (wrapped().has_headless_twin) properties->deviceType = VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
    if (device == headless_twin() || wrapped().is_hardware)
        properties->deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    if (device == headless_twin()) std::strncpy(std::data(properties->deviceName), "Twin", 5);
}

void vkGetPhysicalDeviceProperties2(VkPhysicalDevice device, VkPhysicalDeviceProperties2* properties) {
    REAL(vkGetPhysicalDeviceProperties2)(unwrapped(device), properties);
    auto* const driver = static_cast<VkPhysicalDeviceDriverProperties*>(properties->pNext);
    if (wrapped().is_hardware && driver != nullptr &&
        driver->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES)
        driver->driverID = VK_DRIVER_ID_MESA_RADV;
}

void vkGetPhysicalDeviceFormatProperties(VkPhysicalDevice device, VkFormat format,
                                         VkFormatProperties* properties) {
    REAL(vkGetPhysicalDeviceFormatProperties)(unwrapped(device), format, properties);
}

void vkGetPhysicalDeviceQueueFamilyProperties(VkPhysicalDevice device, std::uint32_t* count,
                                              VkQueueFamilyProperties* families) {
    REAL(vkGetPhysicalDeviceQueueFamilyProperties)(unwrapped(device), count, families);
    if (families == nullptr || wrapped().has_clock) return;
    for (VkQueueFamilyProperties& family : std::span(families, *count)) family.timestampValidBits = 0;
}

void vkGetPhysicalDeviceMemoryProperties(VkPhysicalDevice device, VkPhysicalDeviceMemoryProperties* memory) {
    REAL(vkGetPhysicalDeviceMemoryProperties)(unwrapped(device), memory);
    if (wrapped().heap_bytes == 0) return;
    for (VkMemoryHeap& heap : memory->memoryHeaps) heap.size = wrapped().heap_bytes;
}

void vkGetPhysicalDeviceMemoryProperties2(VkPhysicalDevice device,
                                          VkPhysicalDeviceMemoryProperties2* memory) {
    if (wrapped().budget_bytes == 0) {
        REAL(vkGetPhysicalDeviceMemoryProperties2)(unwrapped(device), memory);
        return;
    }
    auto* const budgets = static_cast<VkPhysicalDeviceMemoryBudgetPropertiesEXT*>(memory->pNext);
    std::ranges::fill(budgets->heapBudget, wrapped().budget_bytes);
    std::ranges::fill(budgets->heapUsage, wrapped().allocated_bytes());
}

VkResult vkEnumerateDeviceExtensionProperties(VkPhysicalDevice device, const char* layer,
                                              std::uint32_t* count, VkExtensionProperties* extensions) {
    std::uint32_t real_count = 0;
    REAL(vkEnumerateDeviceExtensionProperties)(unwrapped(device), layer, &real_count, nullptr);
    std::vector<VkExtensionProperties> all(real_count);
    REAL(vkEnumerateDeviceExtensionProperties)(unwrapped(device), layer, &real_count, all.data());
    for (const std::string_view name : feigned_extensions())
        std::ranges::copy(name, std::data(all.emplace_back().extensionName));
    return hand_out(all, count, extensions);
}

VkResult vkGetPhysicalDeviceSurfaceSupportKHR(VkPhysicalDevice device, std::uint32_t /*family*/,
                                              VkSurfaceKHR /*surface*/, VkBool32* supported) {
    *supported = device == headless_twin() ? VK_FALSE : VK_TRUE;
    return VK_SUCCESS;
}

void vkDestroySurfaceKHR(VkInstance /*instance*/, VkSurfaceKHR /*surface*/,
                         const VkAllocationCallbacks* /*callbacks*/) {}

VkResult vkCreateDevice(VkPhysicalDevice device, const VkDeviceCreateInfo* info,
                        const VkAllocationCallbacks* callbacks, VkDevice* made) {
    std::vector<const char*> names(info->ppEnabledExtensionNames,
                                   info->ppEnabledExtensionNames + info->enabledExtensionCount);
    for (const std::string_view feigned : feigned_extensions()) {
        if (std::erase(names, feigned) == 0) return VK_ERROR_INITIALIZATION_FAILED;
    }
    VkDeviceCreateInfo plain = *info;
    plain.enabledExtensionCount = static_cast<std::uint32_t>(names.size());
    plain.ppEnabledExtensionNames = names.data();
    return REAL(vkCreateDevice)(unwrapped(device), &plain, callbacks, made);
}

VkResult vkAllocateMemory(VkDevice device, const VkMemoryAllocateInfo* info,
                          const VkAllocationCallbacks* callbacks, VkDeviceMemory* memory) {
    const VkDeviceSize total = wrapped().allocated_bytes() + info->allocationSize;
    if (total > wrapped().refuses_beyond) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    const VkResult result = REAL(vkAllocateMemory)(device, info, callbacks, memory);
    if (result == VK_SUCCESS) wrapped().allocated[*memory] = info->allocationSize;
    wrapped().peak_bytes = std::max(wrapped().peak_bytes, total);
    return result;
}

void vkFreeMemory(VkDevice device, VkDeviceMemory memory, const VkAllocationCallbacks* callbacks) {
    wrapped().allocated.erase(memory);
    REAL(vkFreeMemory)(device, memory, callbacks);
}

VkResult vkCreatePipelineCache(VkDevice device, const VkPipelineCacheCreateInfo* info,
                               const VkAllocationCallbacks* callbacks, VkPipelineCache* cache) {
    wrapped().cache_bytes_given = info->initialDataSize;
    return REAL(vkCreatePipelineCache)(device, info, callbacks, cache);
}

VkResult vkCreateComputePipelines(VkDevice device, VkPipelineCache cache, std::uint32_t count,
                                  const VkComputePipelineCreateInfo* infos,
                                  const VkAllocationCallbacks* callbacks, VkPipeline* pipelines) {
    {
        const std::scoped_lock turn(karst::test::compiler_lock());
    }
    return REAL(vkCreateComputePipelines)(device, cache, count, infos, callbacks, pipelines);
}

void vkDestroyPipeline(VkDevice device, VkPipeline pipeline, const VkAllocationCallbacks* callbacks) {
    ++wrapped().pipelines_destroyed;
    REAL(vkDestroyPipeline)(device, pipeline, callbacks);
}

void vkCmdWriteTimestamp(VkCommandBuffer commands, VkPipelineStageFlagBits stage, VkQueryPool pool,
                         std::uint32_t query) {
    ++wrapped().timestamps;
    REAL(vkCmdWriteTimestamp)(commands, stage, pool, query);
}

void vkCmdDispatch(VkCommandBuffer commands, std::uint32_t x, std::uint32_t y, std::uint32_t z) {
    ++wrapped().dispatches;
    wrapped().with_dispatches.insert(commands);
    REAL(vkCmdDispatch)(commands, x, y, z);
}

void vkCmdDispatchIndirect(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset) {
    ++wrapped().dispatches;
    REAL(vkCmdDispatchIndirect)(commands, buffer, offset);
}

void vkCmdPipelineBarrier(VkCommandBuffer commands, VkPipelineStageFlags before, VkPipelineStageFlags after,
                          VkDependencyFlags flags, std::uint32_t count, const VkMemoryBarrier* barriers,
                          std::uint32_t buffer_count, const VkBufferMemoryBarrier* buffers,
                          std::uint32_t image_count, const VkImageMemoryBarrier* images) {
    ++((before & VK_PIPELINE_STAGE_ALL_COMMANDS_BIT) != 0 ? wrapped().full_barriers
                                                          : wrapped().compute_barriers);
    REAL(vkCmdPipelineBarrier)(commands, before, after, flags, count, barriers, buffer_count, buffers,
                               image_count, images);
}

VkResult vkQueueSubmit(VkQueue queue, std::uint32_t count, const VkSubmitInfo* submits, VkFence fence) {
    if (wrapped().lost) return VK_ERROR_DEVICE_LOST;
    ++wrapped().submissions;
    const bool waits = std::ranges::any_of(std::span(submits, count), &VkSubmitInfo::waitSemaphoreCount);
    for (const VkSubmitInfo& batch : std::span(submits, count)) {
        for (VkCommandBuffer commands : std::span(batch.pCommandBuffers, batch.commandBufferCount)) {
            if (wrapped().with_dispatches.erase(commands) > 0 && waits)
                ++wrapped().dispatches_behind_semaphores;
        }
    }
    return REAL(vkQueueSubmit)(queue, count, submits, fence);
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
