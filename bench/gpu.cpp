// The speed of the real-time renderer.
#include <fmt/core.h>

#include <algorithm>
#include <glm/trigonometric.hpp>

#include "benchmarks.h"
#include "gpu/spirv/dda.comp.h"
#include "gpu/vulkan/pass_runner.h"
#include "karst/voxel/edit_view.h"
#include "light_lab.h"

namespace karst::bench {
namespace {

constexpr int pixels = 1024;

const gpu::Pass dda_pass{"dda", gpu::dda_comp};

class DenseGrid {
public:
    DenseGrid(const Terrain& terrain, const Camera& camera) {
        const std::vector<std::uint8_t> bytes(terrain.ids.begin(), terrain.ids.end());
        const Camera::Axes axes = camera.axes();
        const double slope = std::tan(glm::radians(camera.fov_deg) / 2);
        const std::array<glm::vec4, 4> view{
            {{camera.eye, 0}, {axes.right * slope, 0}, {axes.up * slope, 0}, {axes.forward, 0}}};
        commands_.begin();
        upload(0, gpu::Buffer::Kind::bytes, std::as_bytes(std::span(bytes)));
        upload(1, gpu::Buffer::Kind::uniform, std::as_bytes(std::span(view)));
        commands_.clear(hits_);
        commands_.submit();
        runner_.bind(2, hits_);
    }

    double milliseconds() {
        commands_.begin();
        runner_.begin(commands_);
        runner_.run(dda_pass, glm::ivec2(pixels));
        runner_.flush();
        commands_.submit();
        commands_.wait();
        require(!commands_.laps().empty(), "the device has no clock");
        return commands_.laps()[0].milliseconds;
    }

    /// As `DebugView::normals` shows them.
    glm::dvec3 mean_normal_color() {
        const auto copied =
            gpu::make_buffer(context_, sizeof(glm::vec4) * pixels * pixels, gpu::Buffer::Kind::staging);
        commands_.begin();
        commands_.copy(hits_, copied);
        commands_.submit();
        commands_.wait();
        glm::dvec3 sum(0);
        for (const glm::vec4& hit : copied->mapped<glm::vec4>()) {
            if (hit.w > 0) sum += glm::pow(0.5 + 0.5 * glm::dvec3(hit), glm::dvec3(2.2));
        }
        return sum / (1.0 * pixels * pixels);
    }

private:
    void upload(int slot, gpu::Buffer::Kind kind, std::span<const std::byte> bytes) {
        const auto buffer = gpu::make_buffer(context_, bytes.size(), kind);
        commands_.upload(buffer, 0, bytes);
        runner_.bind(slot, buffer);
    }

    gpu::Context context_{GpuOptions()};
    gpu::SharedTexture hits_ = std::make_shared<gpu::Texture>(
        context_, gpu::Texture::Shape{VK_FORMAT_R32G32B32A32_SFLOAT, glm::ivec2(pixels)});
    gpu::PassRunner runner_;
    gpu::Commands commands_{context_};
};

void require_same_surfaces(Renderer& renderer, const Shot& shot, DenseGrid& grid) {
    RenderSettings settings = renderer.settings();
    settings.view = DebugView::normals;
    must(renderer.configure(settings));
    glm::dvec3 sum(0);
    const Image normals = radiance_after(renderer, shot, 1);
    for (const glm::vec4& pixel : normals.pixels()) sum += glm::dvec3(pixel);
    const glm::dvec3 ours = sum / (1.0 * pixels * pixels);
    const glm::dvec3 theirs = grid.mean_normal_color();
    require(glm::distance(ours, theirs) < 0.002,
            fmt::format("the shaders see different surfaces: their normals' mean colours are "
                        "{:.4f},{:.4f},{:.4f} and {:.4f},{:.4f},{:.4f}",
                        ours.r, ours.g, ours.b, theirs.r, theirs.g, theirs.b));
}

/// Time on the device for the passes whose names start with `prefix`, taking turns with the baseline.
Row against_dense_grid(const Terrain& terrain, std::string_view prefix) {
    constexpr int rounds = 11;
    Shot shot{{}, must(Snapshot::build(terrain.volume)), {terrain.eye, terrain.target, 60}};
    shot.scene.materials = terrain.materials();
    DenseGrid grid(terrain, shot.camera);
    Renderer renderer =
        must(Renderer::create(must(GpuDevice::open()), {.size = {pixels, pixels}, .exact_times = true}));
    static_cast<void>(radiance_after(renderer, shot, 10));
    grid.milliseconds();
    std::vector<double> ours(rounds);
    std::vector<double> theirs(rounds);
    for (int round = 0; round < rounds; ++round) {
        static_cast<void>(radiance_after(renderer, shot, 1));
        for (const PassTime& pass : renderer.stats().passes)
            ours[round] += pass.name.starts_with(prefix) ? pass.milliseconds : 0;
        theirs[round] = grid.milliseconds();
    }
    require_same_surfaces(renderer, shot, grid);
    return time_row(in_ms, Timing::of(ours).times(1e-3), "a dense-grid DDA shader",
                    Timing::of(theirs).times(1e-3));
}

/// A square of spinning, bobbing balls over a floor.
class Crowd {
public:
    Crowd(const GpuDevice& device, int across)
        : across_(across), renderer_(must(Renderer::create(device, {.size = {640, 360}}))) {
        const MaterialId stone = must(shot_.scene.materials.add({.name = "stone"}));
        Volume floor;
        EditView view = floor.edit(Box::world());
        view.fill({{-32, -4, -32}, {288, 0, 288}}, stone);
        floor.commit(view);
        floor_ = must(Snapshot::build(floor));
        Volume ball;
        for_each_voxel(Box::cube({-8, -8, -8}, 16), [&](VoxelPos p) {
            if (glm::length(glm::vec3(p.vec()) + 0.5f) < 8) ball.set(p, stone);
        });
        const ModelId model = models_.add(std::move(ball));
        for (int i = 0; i < across * across; ++i) instances_.push_back(must(models_.place({model})));
    }

    /// With all the host's work, and the wait for the picture.
    void draw() {
        const double spacing = 256.0 / across_;
        time_ += 1;
        for (int i = 0; i < std::ssize(instances_); ++i) {
            const int row = i / across_;
            const glm::dvec3 place(i % across_ + 0.5, 0.6 + 0.2 * std::sin(0.1 * time_ + i), row + 0.5);
            must(models_.move(instances_[i], {place * spacing, rotation_from_degrees(0, 2 * time_ + i, 0),
                                              glm::dvec3(spacing / 25.6)}));
        }
        shot_.voxels = must(floor_.with_models(models_, 0, shot_.voxels));
        require(mean_luminance(radiance_after(renderer_, shot_, 1)) > 0.1, "the crowd is dark");
    }

private:
    int across_;
    double time_ = 0;
    Renderer renderer_;
    Shot shot_{{}, {}, {{128, 130, 290}, {128, 0, 150}, 50}};
    Snapshot floor_;
    Models models_;
    std::vector<InstanceId> instances_;
};

}  // namespace

Row gpu_primary(const Input& input) {
    return against_dense_grid(input.terrain, "surfaces");
}

Row gpu_frame(const Input& input) {
    return against_dense_grid(input.terrain, "");
}

Row gpu_models() {
    const GpuDevice device = must(GpuDevice::open());
    Crowd many(device, 100);
    Crowd few(device, 10);
    const auto times = race({[&] { many.draw(); }, [&] { few.draw(); }});
    return time_row(in_ms, times[0], "100 models in place of 10,000", times[1]);
}

}  // namespace karst::bench
