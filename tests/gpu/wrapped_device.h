// Makes the real driver pass for others, and counts what is asked of it. Its functions stand in front of the
// loader's.
#pragma once

#include <vulkan/vulkan.h>

#include <map>
#include <mutex>
#include <set>

namespace karst::test {

struct WrappedDevice {
    VkDeviceSize refuses_beyond = ~VkDeviceSize{0};  ///< In all. It does not say so beforehand.
    VkDeviceSize heap_bytes = 0;    ///< If above 0, what it reports. It refuses nothing for that.
    VkDeviceSize budget_bytes = 0;  ///< Likewise, through VK_EXT_memory_budget.
    bool lost = false;
    bool has_clock = true;
    bool is_hardware = false;
    bool is_portability_driver = false;
    /// A discrete GPU is listed first, which cannot present to any surface.
    bool has_headless_twin = false;

    std::map<VkDeviceMemory, VkDeviceSize> allocated;
    VkDeviceSize peak_bytes = 0;
    int submissions = 0, timestamps = 0, dispatches = 0, full_barriers = 0, compute_barriers = 0;
    int dispatches_behind_semaphores = 0;
    std::set<VkCommandBuffer> with_dispatches;
    std::size_t cache_bytes_given = 0;
    int pipelines_destroyed = 0;

    [[nodiscard]] VkDeviceSize allocated_bytes() const;
};

/// Tests put it back as it was.
WrappedDevice& wrapped();

/// No compute pipeline is compiled while this is held.
std::mutex& compiler_lock();

}  // namespace karst::test
