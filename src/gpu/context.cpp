#include "gpu/context.h"

namespace karst::gpu {

Context::Context(GpuOptions options)
    : instance_(std::move(options)), chosen_(instance_.best_device()), name_(chosen_.properties.deviceName) {
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                        .queueFamilyIndex = chosen_.queue_family,
                                        .queueCount = 1,
                                        .pQueuePriorities = &priority};
    // Shaders built for Vulkan 1.3 state their group size in a way that needs this feature.
    const VkPhysicalDeviceVulkan13Features features{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, .maintenance4 = VK_TRUE};
    const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  .pNext = &features,
                                  .queueCreateInfoCount = 1,
                                  .pQueueCreateInfos = &queue};
    VkDevice opened = VK_NULL_HANDLE;
    check(vkCreateDevice(chosen_.device, &info, nullptr, &opened), "open the device");
    device_ = {opened, [](VkDevice made) { vkDestroyDevice(made, nullptr); }};
    vkGetDeviceQueue(opened, chosen_.queue_family, 0, &queue_);

    pool_ = create(
        opened, vkCreateCommandPool, vkDestroyCommandPool,
        {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = chosen_.queue_family},
        "make a command pool");
    const VkCommandBufferAllocateInfo buffer{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                             .commandPool = pool_.get(),
                                             .commandBufferCount = 1};
    check(vkAllocateCommandBuffers(opened, &buffer, &commands_), "make a command buffer");
}

std::uint32_t Context::memory_type(std::uint32_t allowed, VkMemoryPropertyFlags needed,
                                   VkMemoryPropertyFlags liked) const {
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(chosen_.device, &memory);
    for (const VkMemoryPropertyFlags wanted : {needed | liked, needed}) {
        for (std::uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
            if ((allowed >> type & 1) != 0 && (memory.memoryTypes[type].propertyFlags & wanted) == wanted)
                return type;
        }
    }
    throw Failure("the Vulkan device has no suitable kind of memory");
}

void Context::run(const std::function<void(VkCommandBuffer)>& record) {
    check(vkResetCommandPool(device(), pool_.get(), 0), "reset commands");
    const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                         .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    check(vkBeginCommandBuffer(commands_, &begin), "record commands");
    record(commands_);
    full_barrier(commands_);
    check(vkEndCommandBuffer(commands_), "record commands");
    const VkSubmitInfo submit{
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands_};
    check(vkQueueSubmit(queue_, 1, &submit, VK_NULL_HANDLE), "submit work");
    check(vkQueueWaitIdle(queue_), "finish work");
}

void full_barrier(VkCommandBuffer commands) {
    const VkMemoryBarrier barrier{
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0,
                         nullptr, 0, nullptr);
}

}  // namespace karst::gpu
