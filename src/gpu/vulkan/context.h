#pragma once

#include <string>

#include "gpu/vulkan/instance.h"

namespace karst::gpu {

/// An open device and its one queue.
class Context {
public:
    explicit Context(GpuOptions options);
    Context(VkInstance instance, const Instance::Choice& chosen, VkDevice borrowed, VkQueue queue)
        : instance_(instance),
          chosen_(chosen),
          name_(chosen.properties.deviceName),
          device_(borrowed, [](VkDevice) {}),
          queue_(queue) {}

    [[nodiscard]] VkInstance instance() const { return instance_.handle(); }
    [[nodiscard]] VkDevice device() const { return device_.get(); }
    [[nodiscard]] VkQueue queue() const { return queue_; }
    [[nodiscard]] const Instance::Choice& chosen() const { return chosen_; }
    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] const VkPhysicalDeviceLimits& limits() const { return chosen_.properties.limits; }

    /// Memory that has the `needed` properties and, if it can, the `liked` ones.
    [[nodiscard]] Owned<VkDeviceMemory> allocate(const VkMemoryRequirements& needs,
                                                 VkMemoryPropertyFlags needed,
                                                 VkMemoryPropertyFlags liked) const;

private:
    Instance instance_;
    Instance::Choice chosen_;
    std::string name_;
    Owned<VkDevice> device_;
    VkQueue queue_ = VK_NULL_HANDLE;
};

}  // namespace karst::gpu
