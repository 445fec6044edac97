// Keeps what the driver has compiled from one run to the next.
#pragma once

#include <mutex>

#include "gpu/vulkan/physical_device.h"

namespace karst::gpu {

/// A `VkPipelineCache` with a file for each kind of device. Any thread may use it. A file that is missing,
/// damaged or cannot be written costs time and nothing else, so it is no error.
class PipelineCache {
public:
    PipelineCache(const PhysicalDevice& chosen, VkDevice device, const GpuOptions& options);

    [[nodiscard]] VkPipelineCache handle() const { return cache_.get(); }
    /// Writes the file, unless it has those contents already.
    void save();

private:
    VkDevice device_;
    std::filesystem::path path_;  // Empty if there is none.
    Owned<VkPipelineCache> cache_;
    std::mutex saving_;
    std::uint64_t saved_checksum_ = 0;
};

}  // namespace karst::gpu
