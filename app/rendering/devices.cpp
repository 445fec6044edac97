// Renders and traces rays on a Vulkan device, and falls back to the CPU where the options allow it. A build
// without Vulkan has stubs that fail.
#include "rendering/devices.h"

#if KARST_HAS_GPU
#include <fmt/core.h>

#include "karst/gpu/renderer.h"
#include "karst/gpu/tracer.h"
#include "terminal.h"
#endif

namespace karst::app {

#if KARST_HAS_GPU
struct OpenGpu {
    GpuDevice device;
    Renderer renderer;
};
#endif

namespace {

#if KARST_HAS_GPU
Result<GpuDevice> open_device(bool allow_software) {
    return GpuDevice::open({.allow_software = allow_software});
}

Result<TraceRays> gpu_tracer(const Snapshot& snapshot, bool allow_software) {
    return open_device(allow_software)
        .and_then([&](const GpuDevice& device) { return GpuTracer::create(device, snapshot); })
        .map([](GpuTracer tracer) -> TraceRays {
            return std::bind_front(&GpuTracer::trace, std::move(tracer));
        });
}

RenderSettings settings_for(const RenderOptions& options) {
    const RealTimeOptions& real_time = options.real_time;
    RenderSettings settings{.size = options.path.size,
                            .method = options.in_real_time() ? RenderMethod::traced : RenderMethod::path,
                            .scale = real_time.scale.value_or(1),
                            .view = static_cast<DebugView>(real_time.view.value_or(0)),
                            .foliage = !real_time.no_foliage,
                            .transparent = options.path.transparent || options.background,
                            .exact_times = real_time.timings,
                            .seed = options.input.seed,
                            .upload_bytes = 256 << 20};
    if (options.mesher() != Mesher::none) settings.method = RenderMethod::meshes;
    if (real_time.quality) settings.quality = static_cast<Quality>(*real_time.quality);
    settings.bloom = options.in_real_time() ? real_time.bloom.value_or(settings.bloom) : 0;
    if (!real_time.auto_exposure) settings.darken_stops = settings.brighten_stops = 0;
    return settings;
}

void report(const RenderStats& stats, const GpuDevice& device, bool timings) {
    if (stats.dropped_chunks > 0)
        warn(fmt::format("{} chunks did not fit on {}, so some detail is missing", stats.dropped_chunks,
                         device.name()));
    if (!timings) return;
    fmt::print("{}x{} on {}\n", stats.traced_size.width, stats.traced_size.height, device.name());
    if (stats.triangles > 0) fmt::print("{} triangles in view\n", stats.triangles);
    double total = 0;
    for (const PassTime& pass : stats.passes) {
        fmt::print("{:<12} {:9.3f} ms\n", pass.name, pass.milliseconds);
        total += pass.milliseconds;
    }
    fmt::print("{:<12} {:9.3f} ms\n", "frame", total);
}

Result<Image> draw_on_gpu(const RenderOptions& options, const FrameInput& shown, bool for_screen,
                          bool allow_software, std::shared_ptr<OpenGpu>& gpu) {
    if (!gpu) {
        const Result<GpuDevice> device = open_device(allow_software);
        if (!device) return tl::unexpected(device.error());
        Result<Renderer> made = Renderer::create(*device, settings_for(options));
        if (!made) return tl::unexpected(made.error());
        gpu = std::make_shared<OpenGpu>(OpenGpu{*device, std::move(*made)});
    }
    Renderer& renderer = gpu->renderer;
    const int frames = options.in_real_time() ? options.real_time.frames.value_or(32) : options.path.samples;
    {
        ProgressLine progress("Rendering");
        // No time passes, so that foliage stands still.
        const Frame frame{.voxels = shown.voxels,
                          .scene = shown.scene,
                          .camera = shown.camera,
                          .seconds = 0,
                          .meshes = &shown.meshes};
        for (bool first = true;
             first || renderer.stats().frames < frames || renderer.stats().awaited_chunks > 0;
             first = false) {
            if (first || renderer.stats().awaited_chunks > 0) renderer.cut();
            if (const Result<> drawn = renderer.draw(frame); !drawn) return tl::unexpected(drawn.error());
            progress.show(static_cast<float>(renderer.stats().frames) / static_cast<float>(frames));
        }
    }
    Result<Image> picture = for_screen ? renderer.picture() : renderer.radiance();
    if (picture) report(renderer.stats(), gpu->device, options.real_time.timings);
    return picture;
}
#else
constexpr const char* no_vulkan = "this karst was built without Vulkan; the CPU path tracer still works";

Result<TraceRays> gpu_tracer(const Snapshot& /*snapshot*/, bool /*allow_software*/) {
    return tl::unexpected(Error{no_vulkan});
}

Result<Image> draw_on_gpu(const RenderOptions& /*options*/, const FrameInput& /*shown*/, bool /*for_screen*/,
                          bool /*allow_software*/, std::shared_ptr<OpenGpu>& /*gpu*/) {
    return tl::unexpected(Error{no_vulkan});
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

std::optional<Image> gpu_picture(const RenderOptions& options, const FrameInput& shown, bool for_screen,
                                 std::shared_ptr<OpenGpu>& gpu) {
    if (options.in_real_time() || options.device == Device::gpu) {
        Result<Image> picture = draw_on_gpu(options, shown, for_screen, true, gpu);
        if (!picture) picture.error().message += " (--renderer path --device cpu)";
        return must(std::move(picture), options.in_real_time() ? "--renderer: " : "--device gpu: ");
    }
    // Only the CPU has the ground and the denoiser.
    if (options.device == Device::cpu || options.path.ground || options.denoise.value_or(for_screen))
        return std::nullopt;
    Result<Image> picture = draw_on_gpu(options, shown, for_screen, false, gpu);
    return picture ? std::optional(std::move(*picture)) : std::nullopt;
}

}  // namespace karst::app
