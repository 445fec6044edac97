// Allocates memory, and asks the driver for its budgets where it has them.
#include "gpu/vulkan/memory.h"

namespace karst::gpu {

Memory::Memory(const PhysicalDevice& chosen, VkDevice device)
    : physical_(chosen.device),
      device_(device),
      has_budgets_(has_extension(chosen.extensions, VK_EXT_MEMORY_BUDGET_EXTENSION_NAME)) {
    vkGetPhysicalDeviceMemoryProperties(physical_, &kinds_);
    own_heaps_ = {
        kinds_.memoryTypes[find_type(~0u, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT).value_or(0)].heapIndex};
    // An integrated GPU may call a small part of the machine's memory its own, and reads the rest as fast.
    const std::uint32_t shared =
        kinds_.memoryTypes[find_type(~0u, VK_MEMORY_PROPERTY_HOST_CACHED_BIT).value_or(0)].heapIndex;
    if (chosen.info.kind == GpuKind::integrated && shared != own_heaps_[0]) own_heaps_.push_back(shared);
}

VkDeviceSize Memory::budget() const {
    VkDeviceSize sum = 0;
    for (const std::uint32_t heap : own_heaps_) sum += budget_of(heap);
    return sum;
}

VkDeviceSize Memory::used() const {
    VkDeviceSize sum = 0;
    for (const std::uint32_t heap : own_heaps_) sum += used_.at(heap);
    return sum;
}

bool Memory::has_room(std::uint32_t type, VkDeviceSize size) const {
    const std::uint32_t heap = kinds_.memoryTypes[type].heapIndex;
    return used_.at(heap) + size <= budget_of(heap);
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
    if (own_heaps_.size() > 1 && !has_room(*type, needs.size))
        type = find_type(needs.memoryTypeBits, needed | VK_MEMORY_PROPERTY_HOST_CACHED_BIT).value_or(*type);
    if (!has_room(*type, needs.size)) check(VK_ERROR_OUT_OF_DEVICE_MEMORY, "allocate memory");
    const std::uint32_t heap = kinds_.memoryTypes[*type].heapIndex;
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
