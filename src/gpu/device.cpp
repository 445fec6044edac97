// `GpuDevice`, the public handle of a Vulkan device, which Karst either opens or borrows from the host.
#include "karst/gpu/device.h"

#include "gpu/vulkan/context.h"
#include "karst/gpu/vulkan.h"

namespace karst {

Result<std::vector<GpuInfo>> list_gpus() {
    return guarded([] { return gpu::list_devices(gpu::Instance({})); });
}

Result<GpuDevice> GpuDevice::open(GpuOptions options) {
    return guarded(
        [&]() -> Result<GpuDevice> { return GpuDevice(std::make_shared<gpu::Context>(std::move(options))); });
}

const GpuInfo& GpuDevice::info() const {
    return context_->chosen().info;
}

bool GpuDevice::is_software() const {
    return info().kind == GpuKind::software;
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
    return {context.instance(), context.chosen().device, context.device(), context.queue_family(),
            context.queue()};
}

Result<GpuDevice> borrow_device(const VulkanHandles& handles, const GpuOptions& options) {
    if (handles.instance == VK_NULL_HANDLE || handles.physical_device == VK_NULL_HANDLE ||
        handles.device == VK_NULL_HANDLE || handles.queue == VK_NULL_HANDLE)
        return fail("a handle of the borrowed device is null");
    return guarded([&]() -> Result<GpuDevice> {
        gpu::PhysicalDevice chosen =
            gpu::describe(handles.instance, handles.physical_device,
                          [&](std::uint32_t family) { return family == handles.queue_family; });
        if (!chosen.is_usable())
            return fail(ErrorCode::device,
                        "the borrowed device needs Vulkan 1.3, and a queue for both graphics and compute");
        return VulkanAccess::device_of(
            std::make_shared<gpu::Context>(std::make_shared<gpu::Instance>(handles.instance, options),
                                           std::move(chosen), handles.device, handles.queue));
    });
}

Result<WindowDevice> open_for_window(GpuOptions options,
                                     const std::function<VkSurfaceKHR(VkInstance)>& make_surface) {
    return guarded([&]() -> Result<WindowDevice> {
        options.device_extensions.emplace_back(VK_KHR_SWAPCHAIN_EXTENSION_NAME);
        const auto instance = std::make_shared<gpu::Instance>(std::move(options));
        VkSurfaceKHR surface = make_surface(instance->handle());
        if (surface == VK_NULL_HANDLE) return fail(ErrorCode::device, "Vulkan cannot draw in the window");
        const auto context = guarded([&] { return std::make_shared<gpu::Context>(instance, surface); });
        if (context) return WindowDevice{VulkanAccess::device_of(*context), surface};
        vkDestroySurfaceKHR(instance->handle(), surface, nullptr);
        return pass_on(context);
    });
}

}  // namespace karst
