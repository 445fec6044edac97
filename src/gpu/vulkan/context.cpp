#include "gpu/vulkan/context.h"

namespace karst::gpu {

Context::Context(GpuOptions options)
    : instance_(std::move(options)), chosen_(instance_.best_device()), name_(chosen_.properties.deviceName) {
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                        .queueFamilyIndex = chosen_.queue_family,
                                        .queueCount = 1,
                                        .pQueuePriorities = &priority};
    // Shaders built for Vulkan 1.3 state their group size in a way that needs maintenance4.
    const VkPhysicalDeviceVulkan13Features features{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
        .dynamicRendering = VK_TRUE,
        .maintenance4 = VK_TRUE};
    const std::vector<const char*> extensions = pointers_to(instance_.options().device_extensions);
    const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  .pNext = &features,
                                  .queueCreateInfoCount = 1,
                                  .pQueueCreateInfos = &queue,
                                  .enabledExtensionCount = static_cast<std::uint32_t>(extensions.size()),
                                  .ppEnabledExtensionNames = extensions.data()};
    VkDevice opened = VK_NULL_HANDLE;
    check(vkCreateDevice(chosen_.device, &info, nullptr, &opened), "open the device");
    device_ = {opened, [](VkDevice made) { vkDestroyDevice(made, nullptr); }};
    vkGetDeviceQueue(opened, chosen_.queue_family, 0, &queue_);
}

Owned<VkDeviceMemory> Context::allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags needed,
                                        VkMemoryPropertyFlags liked) const {
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(chosen_.device, &memory);
    for (const VkMemoryPropertyFlags wanted : {needed | liked, needed}) {
        for (std::uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
            if ((needs.memoryTypeBits >> type & 1) == 0 ||
                (memory.memoryTypes[type].propertyFlags & wanted) != wanted)
                continue;
            return create(device(), vkAllocateMemory, vkFreeMemory,
                          {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                           .allocationSize = needs.size,
                           .memoryTypeIndex = type},
                          "allocate memory");
        }
    }
    throw Exception(ErrorCode::device, "the Vulkan device has no suitable kind of memory");
}

}  // namespace karst::gpu
