#include "karst/gpu/device.h"

#include "gpu/context.h"

namespace karst {

Result<GpuDevice> GpuDevice::open(GpuOptions options) {
    return gpu::guarded(
        [&]() -> Result<GpuDevice> { return GpuDevice(std::make_shared<gpu::Context>(std::move(options))); });
}

bool GpuDevice::is_software() const {
    return context_->chosen().properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
}

const std::string& GpuDevice::name() const {
    return context_->name();
}

}  // namespace karst
