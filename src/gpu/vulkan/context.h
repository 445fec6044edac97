// The Vulkan instance and device, which Karst either creates or borrows from the host.
#pragma once

#include <optional>
#include <string>

#include "gpu/vulkan/calls.h"
#include "karst/gpu/device.h"

namespace karst::gpu {

/// The connection to Vulkan, with validation if the options ask for it.
class Instance {
public:
    explicit Instance(GpuOptions options);
    explicit Instance(VkInstance borrowed) : instance_(borrowed, [](VkInstance) {}) {}
    Instance(const Instance&) = delete;  // The validation layer holds the address of `options_`.
    Instance& operator=(const Instance&) = delete;

    [[nodiscard]] VkInstance handle() const { return instance_.get(); }
    [[nodiscard]] const GpuOptions& options() const { return options_; }

    struct Choice {
        VkPhysicalDevice device;
        std::uint32_t queue_family;
        VkPhysicalDeviceProperties properties;
        std::uint32_t timestamp_bits;  ///< 0 if the queue has no clock.
    };
    [[nodiscard]] Choice best_device() const;
    /// Describes a device, unless it lacks Vulkan 1.3 or that family of queues lacks graphics or compute.
    [[nodiscard]] static std::optional<Choice> usable(VkPhysicalDevice device, std::uint32_t queue_family);

private:
    GpuOptions options_;
    Owned<VkInstance> instance_;
    Owned<VkDebugUtilsMessengerEXT> messenger_;
};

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
