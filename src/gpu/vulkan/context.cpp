// Opens the chosen device with the features and extensions that Karst and the host need.
#include "gpu/vulkan/context.h"

namespace karst::gpu {
namespace {

Owned<VkDevice> open_device(const PhysicalDevice& chosen, const GpuOptions& options) {
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                        .queueFamilyIndex = chosen.queue_family.value_or(0),
                                        .queueCount = 1,
                                        .pQueuePriorities = &priority};
    // Every device with Vulkan 1.3 has these. Karst's shaders are built for 1.2, and need only the second. A
    // host's that are built for 1.3 need the first for `discard`, and the last for their group size.
    const VkPhysicalDeviceVulkan13Features features{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
        .shaderDemoteToHelperInvocation = VK_TRUE,
        .dynamicRendering = VK_TRUE,
        .maintenance4 = VK_TRUE};
    std::vector<const char*> extensions = pointers_to(options.device_extensions);
    // Vulkan demands that the first be enabled wherever it is offered.
    for (const char* const name : {"VK_KHR_portability_subset", VK_EXT_MEMORY_BUDGET_EXTENSION_NAME}) {
        if (has_extension(chosen.extensions, name)) extensions.push_back(name);
    }
    const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  .pNext = &features,
                                  .queueCreateInfoCount = 1,
                                  .pQueueCreateInfos = &queue,
                                  .enabledExtensionCount = static_cast<std::uint32_t>(extensions.size()),
                                  .ppEnabledExtensionNames = extensions.data()};
    VkDevice opened = VK_NULL_HANDLE;
    check(vkCreateDevice(chosen.device, &info, nullptr, &opened), "open the device");
    return {opened, [](VkDevice made) { vkDestroyDevice(made, nullptr); }};
}

}  // namespace

Context::Context(std::shared_ptr<const Instance> instance, VkSurfaceKHR surface)
    : instance_(std::move(instance)),
      chosen_(choose_device(*instance_, surface)),
      device_(open_device(chosen_, instance_->options())) {
    vkGetDeviceQueue(device(), queue_family(), 0, &queue_);
}

Context::Context(std::shared_ptr<const Instance> instance, PhysicalDevice chosen, VkDevice borrowed,
                 VkQueue queue)
    : instance_(std::move(instance)),
      chosen_(std::move(chosen)),
      device_(borrowed, [](VkDevice) {}),
      queue_(queue) {}

}  // namespace karst::gpu
