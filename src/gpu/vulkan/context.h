// An open Vulkan device, with the memory and the pipelines that all its users share.
#pragma once

#include <memory>

#include "gpu/vulkan/memory.h"
#include "gpu/vulkan/physical_device.h"
#include "gpu/vulkan/pipelines.h"

namespace karst::gpu {

/// A device and its one queue.
class Context {
public:
    explicit Context(GpuOptions options)
        : Context(std::make_shared<Instance>(std::move(options)), VK_NULL_HANDLE) {}
    /// Unless the surface is null, the queue can present to it.
    Context(std::shared_ptr<const Instance> instance, VkSurfaceKHR surface);
    Context(std::shared_ptr<const Instance> instance, PhysicalDevice chosen, VkDevice borrowed,
            VkQueue queue);

    [[nodiscard]] VkInstance instance() const { return instance_->handle(); }
    [[nodiscard]] VkDevice device() const { return device_.get(); }
    [[nodiscard]] VkQueue queue() const { return queue_; }
    [[nodiscard]] std::uint32_t queue_family() const { return chosen_.queue_family.value_or(0); }
    [[nodiscard]] const PhysicalDevice& chosen() const { return chosen_; }
    [[nodiscard]] const std::string& name() const { return chosen_.info.name; }
    [[nodiscard]] const VkPhysicalDeviceLimits& limits() const { return chosen_.properties.limits; }

    [[nodiscard]] Memory& memory() const { return memory_; }
    [[nodiscard]] Pipelines& pipelines() const { return pipelines_; }

private:
    std::shared_ptr<const Instance> instance_;
    PhysicalDevice chosen_;
    Owned<VkDevice> device_;
    VkQueue queue_ = VK_NULL_HANDLE;
    mutable Memory memory_{chosen_, device()};
    mutable Pipelines pipelines_{chosen_, device(), instance_->options()};
};

}  // namespace karst::gpu
