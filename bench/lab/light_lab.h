// Measures the GPU's pictures against the CPU path tracer's. The tests use it too. Failures throw.
#pragma once

#include <array>
#include <stdexcept>

#include "karst/core/jobs.h"
#include "karst/gpu/renderer.h"

namespace karst::bench {

/// The names of the files in "bench/lab/scenes".
inline constexpr std::array light_scenes{"outdoors", "cave-mouth", "lamp-cave", "window", "red-wall"};

struct Shot {
    Scene scene;
    Snapshot voxels;
    Camera camera;

    [[nodiscard]] Frame frame() const { return {voxels, scene, camera}; }
};

/// The whole of a scene that has an end.
[[nodiscard]] Shot shot_of(Scene scene);
[[nodiscard]] Shot load_shot(const std::string& name);

/// 160x90, with a fixed exposure, no bloom and no foliage.
[[nodiscard]] RenderSettings lab_settings(RenderMethod method = RenderMethod::traced);

/// Radiance from the CPU path tracer, unbiased.
[[nodiscard]] Image truth_of(const Shot& shot, int samples, ImageSize size = lab_settings().size);
/// Radiance after more frames. In each the eye moves by `step`, so as to arrive where the shot has it.
[[nodiscard]] Image radiance_after(Renderer& renderer, const Shot& shot, int frames,
                                   glm::dvec3 step = glm::dvec3(0));
/// A quarter of a voxel, forwards and sideways: a run, at 60 frames a second and four voxels a metre.
[[nodiscard]] glm::dvec3 walking_step(const Camera& camera);

[[nodiscard]] double mean_luminance(const Image& radiance);

/// Between two pictures of radiance as a screen shows them: tone mapped, in sRGB, from 0 to 1.
struct Difference {
    double mean, rms;
};
[[nodiscard]] Difference difference(const Image& a, const Image& b, float exposure);

}  // namespace karst::bench
