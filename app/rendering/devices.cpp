// Renders and traces rays on a Vulkan device, and falls back to the CPU where the options allow it. A build
// without Vulkan has stubs that fail.
#include "rendering/devices.h"

#include <fmt/core.h>

#include <algorithm>
#include <glm/common.hpp>
#include <utility>

#include "terminal.h"

#if KARST_HAS_GPU
#include "karst/gpu/renderer.h"
#include "karst/gpu/tracer.h"
#endif

namespace karst::app {

#if KARST_HAS_GPU
struct OpenGpu {
    GpuDevice device;
    Renderer renderer;
    bool has_warned = false;  ///< Of lack of memory.
};
#endif

namespace {

/// Whether the user asked for a GPU, so that the CPU may not stand in.
bool demands_gpu(const RenderOptions& options) {
    return options.device == Device::gpu || (options.in_real_time() && !options.pass);
}

bool grows_foliage(const MaterialTable& materials) {
    for (std::size_t id = 0; id < materials.size(); ++id) {
        if (materials[static_cast<MaterialId>(id)].foliage != Foliage()) return true;
    }
    return false;
}

#if KARST_HAS_GPU
bool has_hardware_gpu() {
    const Result<std::vector<GpuInfo>> gpus = list_gpus();
    return gpus && std::ranges::any_of(*gpus, [](const GpuInfo& gpu) {
               return gpu.kind != GpuKind::software && gpu.problem.empty();
           });
}

Result<GpuDevice> open_device(const RenderOptions& options) {
    return GpuDevice::open({.allow_software = demands_gpu(options), .index = options.gpu});
}

Result<TraceRays> gpu_tracer(const RenderOptions& options, const Snapshot& snapshot) {
    return open_device(options)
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
                            .foliage = options.path.foliage,
                            .transparent = options.path.transparent || options.background,
                            .exact_times = real_time.timings,
                            .seed = options.input.seed,
                            .upload_bytes = 256 << 20};
    if (options.mesher() != Mesher::none) settings.method = RenderMethod::meshes;
    if (real_time.quality) settings.quality = static_cast<Quality>(*real_time.quality);
    if (!real_time.auto_exposure) settings.darken_stops = settings.brighten_stops = 0;
    return settings;
}

/// What the picture lacks because the device is short of memory. It is empty if nothing is.
std::string shortfall_of(const OpenGpu& gpu) {
    const RenderStats stats = gpu.renderer.stats();
    const RenderSettings& asked = gpu.renderer.settings();
    const glm::ivec2 size(glm::ceil(glm::vec2(asked.size.width, asked.size.height) * asked.scale));
    const auto [width, height] = stats.traced_size;
    std::string lacks;
    // The path tracer always works at the size of the picture.
    if (asked.method != RenderMethod::path && (width < size.x || height < size.y))
        lacks = fmt::format("{} has too little memory for {}x{}, so the picture is upscaled from {}x{}",
                            gpu.device.name(), size.x, size.y, width, height);
    if (stats.dropped_chunks > 0)
        lacks += fmt::format("{}{} chunks did not fit on {}, so they are shown coarser",
                             lacks.empty() ? "" : "; ", stats.dropped_chunks, gpu.device.name());
    return lacks;
}

void print_timings(const RenderStats& stats, const GpuDevice& device) {
    fmt::print("{}x{} on {}\n", stats.traced_size.width, stats.traced_size.height, device.name());
    if (stats.triangles > 0) fmt::print("{} triangles in view\n", stats.triangles);
    if (stats.passes.empty()) {
        fmt::print("It has no clock; 'karst gpu' times whole frames\n");
        return;
    }
    double total = 0;
    for (const PassTime& pass : stats.passes) {
        fmt::print("{:<12} {:9.3f} ms\n", pass.name, pass.milliseconds);
        total += pass.milliseconds;
    }
    fmt::print("{:<12} {:9.3f} ms\n", "frame", total);
}

Result<Image> draw_on_gpu(const RenderOptions& options, const FrameInput& shown, bool for_screen,
                          std::shared_ptr<OpenGpu>& gpu) {
    if (!gpu) {
        const Result<GpuDevice> device = open_device(options);
        if (!device) return tl::unexpected(device.error());
        Result<Renderer> made = Renderer::create(*device, settings_for(options));
        if (!made) return tl::unexpected(made.error());
        gpu = std::make_shared<OpenGpu>(OpenGpu{*device, std::move(*made)});
    }
    Renderer& renderer = gpu->renderer;
    const int frames = options.in_real_time() ? options.real_time.frames.value_or(32) : options.path.samples;
    {
        ProgressLine progress("Rendering");
        // No time passes, so that foliage, ripples and clouds stand still.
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
            if (!demands_gpu(options) && renderer.stats().dropped_chunks > 0)
                return tl::unexpected(Error{"the voxels do not fit in its memory", ErrorCode::out_of_memory});
            progress.show(static_cast<float>(renderer.stats().frames) / static_cast<float>(frames));
        }
    }
    Result<Image> picture = for_screen ? renderer.picture() : renderer.radiance();
    if (!picture) return picture;
    if (const std::string lacks = shortfall_of(*gpu); !lacks.empty() && !std::exchange(gpu->has_warned, true))
        warn(lacks);
    if (options.real_time.timings) print_timings(renderer.stats(), gpu->device);
    return picture;
}
#else
constexpr const char* no_vulkan = "this karst was built without Vulkan; the CPU path tracer still works";

bool has_hardware_gpu() {
    return false;
}

Result<TraceRays> gpu_tracer(const RenderOptions& /*options*/, const Snapshot& /*snapshot*/) {
    return tl::unexpected(Error{no_vulkan});
}

Result<Image> draw_on_gpu(const RenderOptions& /*options*/, const FrameInput& /*shown*/, bool /*for_screen*/,
                          std::shared_ptr<OpenGpu>& /*gpu*/) {
    return tl::unexpected(Error{no_vulkan});
}
#endif

}  // namespace

bool Devices::tries_gpu() {
    if (demands_gpu(options_)) return true;
    if (options_.device == Device::cpu) return false;
    if (!has_working_gpu_.has_value()) has_working_gpu_ = has_hardware_gpu();
    return has_working_gpu_ == true;
}

void Devices::give_up(const Error& error) {
    if (demands_gpu(options_)) {
        const char* const option = options_.in_real_time() && !options_.pass ? "--renderer" : "--device gpu";
        const char* const advice = error.code == ErrorCode::not_found ? " ('karst gpu' lists them)"
                                                                      : " (--renderer path --device cpu)";
        throw Exception(error.code,
                        fmt::format("{}: {}{}", options_.gpu ? "--gpu" : option, error.message, advice));
    }
    warn("the GPU failed, so the CPU takes over: " + error.message);
    has_working_gpu_ = false;
    gpu_.reset();
}

TraceRays Devices::tracer(const Snapshot& snapshot, JobSystem* jobs) {
    TraceRays on_gpu;
    if (tries_gpu()) {
        const Result<TraceRays> made = gpu_tracer(options_, snapshot);
        if (!made) give_up(made.error());
        on_gpu = made.value_or(nullptr);
    }
    return [this, on_gpu, snapshot, jobs](std::span<const Ray> rays, std::span<Hit> hits) {
        if (on_gpu && tries_gpu()) {
            Result<> traced = on_gpu(rays, hits);
            if (traced) return traced;
            give_up(traced.error());
        }
        snapshot.trace(rays, hits, jobs);
        return Result<>();
    };
}

bool Devices::draws(const Scene& scene, bool for_screen) {
    // Only the CPU's path tracer has the ground, the denoiser and grass.
    const bool needs_cpu = options_.path.ground || options_.denoise.value_or(for_screen) ||
                           (options_.path.foliage && grows_foliage(scene.materials));
    return (!needs_cpu || demands_gpu(options_)) && tries_gpu();
}

std::optional<Image> Devices::picture(const FrameInput& shown, bool for_screen) {
    if (!draws(shown.scene, for_screen)) return std::nullopt;
    Result<Image> drawn = draw_on_gpu(options_, shown, for_screen, gpu_);
    if (drawn) return std::move(*drawn);
    give_up(drawn.error());
    return std::nullopt;
}

}  // namespace karst::app
