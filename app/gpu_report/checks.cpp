// The CPU is the reference for rays and for light. Meshes are lit in another way, so only their surfaces are
// compared, with those of the traced method. The limits on light are those of docs/realtime.md.
#include "gpu_report/checks.h"

#include <cmath>
#include <glm/geometric.hpp>
#include <glm/gtc/color_space.hpp>

#include "gpu_report/test_scene.h"
#include "karst/gpu/tracer.h"
#include "karst/mesh/meshes.h"
#include "karst/render/display.h"
#include "karst/render/path_tracer.h"

namespace karst::app {
namespace {

constexpr ImageSize checked_size{96, 54};
constexpr int cpu_samples = 512, gpu_samples = 128, traced_frames = 32;

RenderSettings settings_to_check(RenderMethod method, DebugView view = DebugView::none) {
    return {.size = checked_size,
            .method = method,
            .view = view,
            .foliage = false,
            .bloom = 0,
            .darken_stops = 0,
            .brighten_stops = 0};
}

Image radiance_with(Renderer& renderer, const RenderSettings& settings, const Frame& frame, int frames) {
    must(renderer.configure(settings));
    renderer.cut();
    for (int i = 0; i < frames; ++i) must(renderer.draw(frame));
    return must(renderer.radiance());
}

/// The camera's rays, and their mirror images from just above what they hit.
std::vector<Ray> rays_to_check(const TestScene& test) {
    constexpr glm::ivec2 size(256, 144);
    std::vector<Ray> rays;
    for (int y = 0; y < size.y; ++y) {
        for (int x = 0; x < size.x; ++x) {
            const Ray ray = test.camera.ray_through({x + 0.5, y + 0.5}, size);
            rays.push_back(ray);
            const Hit hit = test.voxels.trace(ray);
            if (!hit) continue;
            const glm::dvec3 way(ray.direction);
            const glm::dvec3 normal(test.voxels.normal(hit));
            rays.push_back(
                {ray.origin + way * double{hit.distance} + 0.01 * normal, glm::reflect(way, normal)});
        }
    }
    return rays;
}

bool is_same_hit(const Hit& a, const Hit& b) {
    if (!a || !b) return !a && !b;
    return a.voxel == b.voxel && a.material == b.material && a.face == b.face && a.part == b.part &&
           a.model == b.model && std::abs(a.distance - b.distance) < 1e-3f;
}

double share_of_wrong_rays(const GpuDevice& device, const TestScene& test) {
    const std::vector<Ray> rays = rays_to_check(test);
    std::vector<Hit> hits(rays.size());
    must(must(GpuTracer::create(device, test.voxels)).trace(rays, hits));
    double wrong = 0;
    for (std::size_t i = 0; i < rays.size(); ++i)
        wrong += is_same_hit(hits[i], test.voxels.trace(rays[i])) ? 0 : 1;
    return wrong / static_cast<double>(rays.size());
}

double total_luminance(const Image& radiance) {
    constexpr glm::vec3 rec709(0.2126f, 0.7152f, 0.0722f);
    double sum = 0;
    for (const glm::vec4& pixel : radiance.pixels()) sum += glm::dot(glm::vec3(pixel), rec709);
    return sum;
}

/// Over the channels of the two pictures as a screen shows them.
double rms_between(const Image& a, const Image& b) {
    const Image shown_a = tone_map(a);
    const Image shown_b = tone_map(b);
    double sum = 0;
    for (std::size_t i = 0; i < a.pixels().size(); ++i) {
        const glm::vec3 apart = glm::convertLinearToSRGB(glm::vec3(shown_a.pixels()[i])) -
                                glm::convertLinearToSRGB(glm::vec3(shown_b.pixels()[i]));
        sum += glm::dot(apart, apart);
    }
    return std::sqrt(sum / (3.0 * static_cast<double>(a.pixels().size())));
}

double share_of_unlike_pixels(const Image& a, const Image& b) {
    double unlike = 0;
    for (std::size_t i = 0; i < a.pixels().size(); ++i) {
        // Two pictures in which nothing was drawn do not agree.
        const bool alike = a.pixels()[i].a > 0 && glm::distance(a.pixels()[i], b.pixels()[i]) < 0.03f;
        unlike += alike ? 0 : 1;
    }
    return unlike / static_cast<double>(a.pixels().size());
}

void check_light(Renderer& renderer, const TestScene& test, std::vector<GpuCheck>& checks) {
    const std::unique_ptr<JobSystem> jobs = make_thread_pool();
    const Image truth = must(path_trace(test.voxels, test.scene.materials, test.scene.lighting, test.camera,
                                        {.size = checked_size, .samples = cpu_samples, .jobs = jobs.get()}));
    const auto compare = [&](const std::string& name, RenderMethod method, int frames, double mean_limit) {
        const Image drawn = radiance_with(renderer, settings_to_check(method), test.frame(), frames);
        checks.push_back({name + "-mean", std::abs(total_luminance(drawn) / total_luminance(truth) - 1),
                          mean_limit, "mean luminance against the CPU's"});
        checks.push_back({name + "-rms", rms_between(drawn, truth), 0.04, "RMS against the CPU's picture"});
    };
    compare("traced", RenderMethod::traced, traced_frames, 0.1);
    compare("path", RenderMethod::path, gpu_samples, 0.02);
}

/// The two methods see through glass and into mirrors differently, so the scene has neither. Quads overlap by
/// a fiftieth of a pixel, so a few pixels on edges rightly differ.
void check_meshes(Renderer& renderer, std::vector<GpuCheck>& checks) {
    const TestScene test(true);
    const Meshes meshes = Meshes::build(test.terrain, test.scene.materials);
    Frame frame = test.frame();
    frame.meshes = &meshes;
    for (const auto& [name, view] :
         {std::pair("mesh-normals", DebugView::normals), std::pair("mesh-albedo", DebugView::albedo)}) {
        const Image traced = radiance_with(renderer, settings_to_check(RenderMethod::traced, view), frame, 1);
        const Image meshed = radiance_with(renderer, settings_to_check(RenderMethod::meshes, view), frame, 1);
        checks.push_back(
            {name, share_of_unlike_pixels(meshed, traced), 0.02, "pixels unlike the traced ones"});
    }
}

}  // namespace

void check_against_cpu(const GpuDevice& device, std::vector<GpuCheck>& checks) {
    const TestScene test;
    // A ray that grazes an edge may be given to either voxel.
    checks.push_back({"rays", share_of_wrong_rays(device, test), 0.0005, "hits unlike the CPU's"});
    Renderer renderer = must(Renderer::create(device, settings_to_check(RenderMethod::traced)));
    check_light(renderer, test, checks);
    check_meshes(renderer, checks);
}

}  // namespace karst::app
