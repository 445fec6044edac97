// The longest frame after a world gets its first lamp and its first model, which need new shaders. It draws
// with the calls and the settings of the sandbox, but for its panels and its window, and with no shader
// cached.
#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <optional>
#include <thread>

#include "benchmarks.h"
#include "demo.h"
#include "karst/gpu/pacer.h"

namespace karst::bench {
namespace {

constexpr const char* unlit_hills = R"(
    local grass = material{ name = "grass", color = "#62923a" }
    return scene{ shape = heightfield(14 * noise2{ size = 90, octaves = 3 }):as(grass),
                  camera = { eye = {0, 45, 60}, target = {0, 10, 0}, fov = 55 } })";

/// Sets a variable of the environment for as long as it lives.
class ScopedVariable {
public:
    ScopedVariable(const char* name, const char* value) : name_(name) {
        if (const char* const old = std::getenv(name)) old_ = old;
        setenv(name, value, 1);
    }
    ScopedVariable(const ScopedVariable&) = delete;
    ScopedVariable& operator=(const ScopedVariable&) = delete;
    ~ScopedVariable() {
        if (old_) {
            setenv(name_, old_->c_str(), 1);
        } else {
            unsetenv(name_);
        }
    }

private:
    const char* name_;
    std::optional<std::string> old_;
};

class ColdSandbox {
public:
    ColdSandbox()
        : device_(must(GpuDevice::open({.cache_folder = ""}))),
          hills_({.view_distance = 1024, .chunks_across = 8}, must(run_scene(unlit_hills, "hills"))),
          renderer_(must(Renderer::create(
              device_, FramePacer(device_.info().kind).fit({.shader_wait = ShaderWait::never})))) {}

    /// Makes the change in the first frame, and draws until it has shown for a while. Returns each frame's
    /// time.
    std::vector<double> frames_after(const std::function<void(World&)>& change) {
        constexpr int frames_to_settle = 30;
        std::vector<double> frames{frame_seconds(change)};
        for (int settled = 0; settled < frames_to_settle;) {
            frames.push_back(frame_seconds([](World& /*world*/) {}));
            const RenderStats now = renderer_.stats();
            const bool busy = now.awaited_shaders > 0 || now.awaited_chunks > 0;
            settled = busy ? 0 : settled + 1;
        }
        return frames;
    }

    [[nodiscard]] int lamps() const { return renderer_.stats().lamps; }
    /// The albedo in the middle of the picture.
    [[nodiscard]] glm::vec3 color_ahead() {
        RenderSettings settings = renderer_.settings();
        settings.view = DebugView::albedo;
        must(renderer_.configure(settings));
        frame_seconds([](World& /*world*/) {});
        const Image albedo = must(renderer_.radiance());
        return albedo.at(albedo.width() / 2, albedo.height() / 2);
    }

private:
    /// As under vsync at 60 Hz, a frame that is quicker than a refresh waits for it.
    double frame_seconds(const std::function<void(World&)>& change) {
        return seconds_for([&] {
            const auto refresh = std::chrono::steady_clock::now() + std::chrono::microseconds(16'667);
            change(hills_.world);
            hills_.world.update();
            must(renderer_.draw({hills_.snapshot(), hills_.world.scene(), hills_.camera}));
            std::this_thread::sleep_until(refresh);
        });
    }

    ScopedVariable no_mesa_cache_{"MESA_SHADER_CACHE_DISABLE", "true"};
    ScopedVariable no_nvidia_cache_{"__GL_SHADER_DISK_CACHE", "0"};
    GpuDevice device_;
    LoadedDemo hills_;
    Renderer renderer_;
};

void add_first_lamp(World& world) {
    const MaterialId lamp = must(world.add_material({.name = "lamp", .emission = {40, 25, 10}}));
    Edit edit = world.edit();
    must(edit.set({12, 20, 10}, lamp));
    must(world.commit(edit));
}

void add_first_model(World& world) {
    const MaterialId red = must(world.add_material({.name = "red", .color = {0.8f, 0.05f, 0.05f}}));
    Volume crate;
    for_each_voxel(Box::cube({-3, -3, -3}, 6), [&](VoxelPos p) { crate.set(p, red); });
    Edit edit = world.edit();
    must(edit.models().place(
        {edit.models().add(std::move(crate)), {{0, 24, 24}, rotation_from_degrees(0, 30, 0)}}));
    must(world.commit(edit));
}

}  // namespace

Row sandbox_first_lamp() {
    ColdSandbox sandbox;
    const auto nothing = [](World& /*world*/) {};
    static_cast<void>(sandbox.frames_after(nothing));
    const Timing usual = Timing::of(sandbox.frames_after(nothing));
    require(sandbox.lamps() == 0, "the hills have a lamp from the start");
    const double after_lamp = std::ranges::max(sandbox.frames_after(add_first_lamp));
    require(sandbox.lamps() > 0, "the lamp does not show");
    const double after_model = std::ranges::max(sandbox.frames_after(add_first_model));
    const glm::vec3 ahead = sandbox.color_ahead();
    require(ahead.r > 4 * ahead.g, "the model does not show");
    return time_row(in_ms, {std::max(after_lamp, after_model)}, "the median frame before", usual);
}

}  // namespace karst::bench
