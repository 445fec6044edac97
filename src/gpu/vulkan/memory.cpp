// Allocates memory, and asks the driver for its budgets where it has them.
#include "gpu/vulkan/memory.h"

namespace karst::gpu {

Memory::Memory(const PhysicalDevice& chosen, VkDevice device)
    : physical_(chosen.device),
      device_(device),
      has_budgets_(has_extension(chosen.extensions, VK_EXT_MEMORY_BUDGET_EXTENSION_NAME)) {
    vkGetPhysicalDeviceMemoryProperties(physical_, &kinds_);
    main_heap_ =
        kinds_.memoryTypes[find_type(~0u, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT).value_or(0)].heapIndex;
}

std::optional<std::uint32_t> Memory::find_type(std::uint32_t allowed, VkMemoryPropertyFlags wanted) const {
    for (std::uint32_t type = 0; type < kinds_.memoryTypeCount; ++type) {
        if ((allowed >> type & 1) != 0 && (kinds_.memoryTypes[type].propertyFlags & wanted) == wanted)
            return type;
    }
    return std::nullopt;
}

/// A fifth of a heap is left for the desktop, the driver and the host.
VkDeviceSize Memory::budget_of(std::uint32_t heap) const {
    const VkDeviceSize share = kinds_.memoryHeaps[heap].size / 5 * 4;
    if (!has_budgets_) return share;
    VkPhysicalDeviceMemoryBudgetPropertiesEXT budgets{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT};
    VkPhysicalDeviceMemoryProperties2 chain{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2,
                                            .pNext = &budgets};
    vkGetPhysicalDeviceMemoryProperties2(physical_, &chain);
    // The driver counts the whole process, which has the host's own memory too.
    const VkDeviceSize of_others =
        budgets.heapUsage[heap] - std::min(budgets.heapUsage[heap], used_.at(heap));
    return std::min(share, budgets.heapBudget[heap] - std::min(budgets.heapBudget[heap], of_others));
}

Owned<VkDeviceMemory> Memory::allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags needed,
                                       VkMemoryPropertyFlags liked) {
    std::optional<std::uint32_t> type = find_type(needs.memoryTypeBits, needed | liked);
    if (!type) type = find_type(needs.memoryTypeBits, needed);
    if (!type) throw Exception(ErrorCode::device, "the Vulkan device has no suitable kind of memory");
    const std::uint32_t heap = kinds_.memoryTypes[*type].heapIndex;
    if (used_.at(heap) + needs.size > budget_of(heap))
        check(VK_ERROR_OUT_OF_DEVICE_MEMORY, "allocate memory");
    const VkMemoryAllocateInfo info{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                    .allocationSize = needs.size,
                                    .memoryTypeIndex = *type};
    VkDeviceMemory memory = VK_NULL_HANDLE;
    check(vkAllocateMemory(device_, &info, nullptr, &memory), "allocate memory");
    used_.at(heap) += needs.size;
    return {memory, [this, heap, size = needs.size](VkDeviceMemory made) {
                vkFreeMemory(device_, made, nullptr);
                used_.at(heap) -= size;
            }};
}

}  // namespace karst::gpu
