#pragma once

#include <string>

#include "gpu/instance.h"

namespace karst::gpu {

/// An open device and its one queue.
class Context {
public:
    explicit Context(GpuOptions options);

    [[nodiscard]] VkDevice device() const { return device_.get(); }
    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] const VkPhysicalDeviceLimits& limits() const { return chosen_.properties.limits; }

    /// One of the `allowed` memory types that has the `needed` properties and, if it can, the `liked` ones.
    [[nodiscard]] std::uint32_t memory_type(std::uint32_t allowed, VkMemoryPropertyFlags needed,
                                            VkMemoryPropertyFlags liked) const;

    /// Records commands, runs them and waits. The host and later commands see all that they wrote.
    void run(const std::function<void(VkCommandBuffer)>& record);

private:
    Instance instance_;
    Instance::Choice chosen_;
    std::string name_;
    Owned<VkDevice> device_;
    VkQueue queue_ = VK_NULL_HANDLE;
    Owned<VkCommandPool> pool_;
    VkCommandBuffer commands_ = VK_NULL_HANDLE;
};

/// Makes all earlier writes visible to all later commands, and to the host.
void full_barrier(VkCommandBuffer commands);

}  // namespace karst::gpu
