// Device memory, within a budget for each heap.
#pragma once

#include <array>

#include "gpu/vulkan/physical_device.h"

namespace karst::gpu {

/// A driver need not refuse memory that it does not have: it may page, or fail much later. So this counts
/// what it has handed out, and refuses by itself. It must outlive all that it allocates.
class Memory {
public:
    Memory(const PhysicalDevice& chosen, VkDevice device);

    /// Memory that has the `needed` properties and, if it can, the `liked` ones. It throws `out_of_memory`
    /// beyond the budget.
    [[nodiscard]] Owned<VkDeviceMemory> allocate(const VkMemoryRequirements& needs,
                                                 VkMemoryPropertyFlags needed, VkMemoryPropertyFlags liked);

    /// How much of the device's own memory Karst may hold in all. It changes as other programs come and go.
    [[nodiscard]] VkDeviceSize budget() const;
    [[nodiscard]] VkDeviceSize used() const;

private:
    [[nodiscard]] VkDeviceSize budget_of(std::uint32_t heap) const;
    [[nodiscard]] std::optional<std::uint32_t> find_type(std::uint32_t allowed,
                                                         VkMemoryPropertyFlags wanted) const;
    [[nodiscard]] bool has_room(std::uint32_t type, VkDeviceSize size) const;

    VkPhysicalDevice physical_;
    VkDevice device_;
    bool has_budgets_;
    VkPhysicalDeviceMemoryProperties kinds_{};
    std::vector<std::uint32_t> own_heaps_;  // Those that are as fast as the device's own memory.
    std::array<VkDeviceSize, VK_MAX_MEMORY_HEAPS> used_{};
};

}  // namespace karst::gpu
