#include "tracers.h"

#if KARST_HAS_GPU
#include <cstdlib>

#include "karst/gpu/tracer.h"
#endif

namespace karst::app {
namespace {

#if KARST_HAS_GPU
Result<TraceRays> gpu_tracer(const Snapshot& snapshot, bool allow_software) {
    // Mesa's device-selection layer looks for a desktop, and complains on standard error if there is none.
    if (std::getenv("XDG_RUNTIME_DIR") == nullptr) setenv("NODEVICE_SELECT", "1", 0);
    const Result<GpuDevice> device = GpuDevice::open({.allow_software = allow_software});
    if (!device) return tl::unexpected(device.error());
    Result<GpuTracer> tracer = GpuTracer::create(*device, snapshot);
    if (!tracer) return tl::unexpected(tracer.error());
    return std::bind_front(&GpuTracer::trace, std::move(*tracer));
}
#else
Result<TraceRays> gpu_tracer(const Snapshot& /*snapshot*/, bool /*allow_software*/) {
    return tl::unexpected(Error{"this karst was built without Vulkan"});
}
#endif

}  // namespace

TraceRays make_tracer(Device device, const Snapshot& snapshot, JobSystem* jobs) {
    if (device != Device::cpu) {
        Result<TraceRays> tracer = gpu_tracer(snapshot, device == Device::gpu);
        if (tracer || device == Device::gpu) return must(std::move(tracer), "--device gpu: ");
    }
    return [=](std::span<const Ray> rays, std::span<Hit> hits) {
        snapshot.trace(rays, hits, jobs);
        return Result<>();
    };
}

}  // namespace karst::app
