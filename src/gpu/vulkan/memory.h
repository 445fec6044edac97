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
    [[nodiscard]] VkDeviceSize budget() const { return budget_of(main_heap_); }
    [[nodiscard]] VkDeviceSize used() const { return used_.at(main_heap_); }

private:
    [[nodiscard]] VkDeviceSize budget_of(std::uint32_t heap) const;
    [[nodiscard]] std::optional<std::uint32_t> find_type(std::uint32_t allowed,
                                                         VkMemoryPropertyFlags wanted) const;

    VkPhysicalDevice physical_;
    VkDevice device_;
    bool has_budgets_;
    VkPhysicalDeviceMemoryProperties kinds_{};
    std::uint32_t main_heap_ = 0;
    std::array<VkDeviceSize, VK_MAX_MEMORY_HEAPS> used_{};
};

}  // namespace karst::gpu
