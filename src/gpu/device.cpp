// `GpuDevice`, the public handle of a Vulkan device, which Karst either opens or borrows from the host.
#include "karst/gpu/device.h"

#include "gpu/vulkan/context.h"
#include "karst/gpu/vulkan.h"

namespace karst {

Result<GpuDevice> GpuDevice::open(GpuOptions options) {
    return guarded(
        [&]() -> Result<GpuDevice> { return GpuDevice(std::make_shared<gpu::Context>(std::move(options))); });
}

bool GpuDevice::is_software() const {
    return context_->chosen().properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
}

const std::string& GpuDevice::name() const {
    return context_->name();
}

struct VulkanAccess {
    static const gpu::Context& context_of(const GpuDevice& device) { return *device.context_; }
    static GpuDevice device_of(std::shared_ptr<gpu::Context> context) {
        return GpuDevice(std::move(context));
    }
};

VulkanHandles handles_of(const GpuDevice& device) {
    const gpu::Context& context = VulkanAccess::context_of(device);
    return {context.instance(), context.chosen().device, context.device(), context.chosen().queue_family,
            context.queue()};
}

Result<GpuDevice> borrow_device(const VulkanHandles& handles) {
    if (handles.instance == VK_NULL_HANDLE || handles.physical_device == VK_NULL_HANDLE ||
        handles.device == VK_NULL_HANDLE || handles.queue == VK_NULL_HANDLE)
        return fail("a handle of the borrowed device is null");
    const auto chosen = gpu::Instance::usable(handles.physical_device, handles.queue_family);
    if (!chosen)
        return fail(ErrorCode::device,
                    "the borrowed device needs Vulkan 1.3, and a queue for both graphics and compute");
    return VulkanAccess::device_of(
        std::make_shared<gpu::Context>(handles.instance, *chosen, handles.device, handles.queue));
}

}  // namespace karst
