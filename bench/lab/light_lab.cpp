#include "light_lab.h"

#include <glm/gtc/color_space.hpp>

#include "karst/render/display.h"
#include "karst/render/path_tracer.h"
#include "karst/script/scene_script.h"
#include "karst/world/world.h"
#include "paths.h"
#include "render/shading/prelude.h"

namespace karst::bench {

Shot shot_of(Scene scene) {
    World world = must(World::create(scene));
    const Volume volume =
        must(world.volume(must(world.bounds()).value_or(Box::cube({-256, -256, -256}, 512))));
    const Snapshot voxels = must(must(Snapshot::build(volume)).with_models(scene.models));
    const Camera camera = scene.camera.value_or(Camera());
    return {std::move(scene), voxels, camera};
}

Shot load_shot(const std::string& name) {
    return shot_of(must(read_scene(source_folder() / "bench/lab/scenes" / (name + ".lua"))));
}

RenderSettings lab_settings(RenderMethod method) {
    return {.size = {160, 90},
            .method = method,
            .foliage = false,
            .bloom = 0,
            .darken_stops = 0,
            .brighten_stops = 0};
}

Image truth_of(const Shot& shot, int samples, ImageSize size) {
    const auto jobs = make_thread_pool();
    return must(path_trace(shot.voxels, shot.scene.materials, shot.scene.lighting, shot.camera,
                           {.size = size,
                            .samples = samples,
                            .jobs = jobs.get(),
                            .textures = shot.scene.textures,
                            .foliage = false}));
}

Image radiance_after(Renderer& renderer, const Shot& shot, int frames, glm::dvec3 step) {
    for (int left = frames - 1; left >= 0; --left) {
        Frame frame = shot.frame();
        frame.camera.eye -= step * static_cast<double>(left);
        must(renderer.draw(frame));
    }
    return must(renderer.radiance());
}

glm::dvec3 walking_step(const Camera& camera) {
    const glm::dvec3 right = camera.axes().right;
    return 0.15 * glm::cross(glm::dvec3(0, 1, 0), right) + 0.2 * right;
}

double mean_luminance(const Image& radiance) {
    double sum = 0;
    for (const glm::vec4& pixel : radiance.pixels()) sum += shading::luminance(pixel);
    return sum / static_cast<double>(radiance.pixels().size());
}

Difference difference(const Image& a, const Image& b, float exposure) {
    const Image shown_a = tone_map(a, exposure);
    const Image shown_b = tone_map(b, exposure);
    Difference sum{};
    for (std::size_t i = 0; i < a.pixels().size(); ++i) {
        const glm::vec3 apart = glm::abs(glm::convertLinearToSRGB(glm::vec3(shown_a.pixels()[i])) -
                                         glm::convertLinearToSRGB(glm::vec3(shown_b.pixels()[i])));
        sum = {sum.mean + apart.r + apart.g + apart.b, sum.rms + glm::dot(apart, apart)};
    }
    const double values = 3.0 * static_cast<double>(a.pixels().size());
    return {sum.mean / values, std::sqrt(sum.rms / values)};
}

}  // namespace karst::bench
