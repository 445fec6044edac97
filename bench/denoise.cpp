// Karst's own denoiser against Open Image Denoise: the error that each leaves of the same samples.
#include "denoise.h"

#include <fmt/core.h>

#include <cmath>

#include "denoise_scenes.h"
#include "light_lab.h"
#include "render/denoise/denoise.h"
#include "render/denoise/oidn.h"
#include "render/path/trace_film.h"

namespace karst::bench {
namespace {

constexpr ImageSize denoised_size{240, 135};
constexpr int denoised_samples = 16;
constexpr int samples_of_reference = 256;

/// Two unbiased pictures that differ only in their seeds.
struct References {
    Image first, second;
    float exposure;

    /// The RMS error on a screen. A squared difference from a reference includes the reference's own noise.
    /// The difference between the two measures that, and it is taken out.
    [[nodiscard]] double error_of(const Image& picture) const {
        const auto squared = [&](const Image& a, const Image& b) {
            return std::pow(difference(a, b, exposure).rms, 2);
        };
        return std::sqrt((squared(picture, first) + squared(picture, second) - squared(first, second)) / 2);
    }

    void require_light_of(const Image& picture, const char* name) const {
        const double brighter =
            2 * mean_luminance(picture) / (mean_luminance(first) + mean_luminance(second)) - 1;
        require(std::abs(brighter) < 0.02,
                fmt::format("{} is {:+.1f}% brighter than the unbiased picture", name, 100 * brighter));
    }
};

Image unfiltered(const Film& film) {
    Image picture(denoised_size.width, denoised_size.height);
    for (std::size_t i = 0; i < picture.pixels().size(); ++i) picture.pixels()[i] = film[i].color(false);
    return picture;
}

Row race_denoisers(const std::function<DenoiseScene()>& load) {
    if (!has_oidn()) throw Skipped("this build has no Open Image Denoise");
    const DenoiseScene scene = load();
    const auto jobs = make_thread_pool();
    const auto reference = [&](std::uint32_t seed) {
        return must(path_trace(
            scene.voxels, scene.materials, scene.lighting, scene.camera,
            {.size = denoised_size, .samples = samples_of_reference, .seed = seed, .jobs = jobs.get()}));
    };
    const References references{reference(1), reference(2), scene.exposure};

    const PathOptions options{
        .size = denoised_size, .samples = denoised_samples, .denoise = true, .jobs = jobs.get()};
    const Film film = must(trace_film(scene.voxels, scene.materials, scene.lighting, scene.camera, options));
    const CameraRays camera(scene.camera, denoised_size);
    const Image ours = filter_film(film, options, camera);
    references.require_light_of(ours, "the picture of Karst's filter");
    references.require_light_of(denoise_finished(film, options, camera),
                                "the picture that Karst makes with Open Image Denoise");
    Image theirs = unfiltered(film);
    require(run_oidn(theirs, film, options), "Open Image Denoise failed");

    const double our_error = references.error_of(ours);
    const double their_error = references.error_of(theirs);
    return {our_error, "RMS", "Open Image Denoise", their_error, their_error / our_error};
}

}  // namespace

void add_denoising(Benchmarks& all) {
    const auto add_model = [&](const char* name, const std::string& file, Staging staging) {
        all.emplace_back(name, [=] {
            return race_denoisers([&] { return staged_model(shared_file("corpus/vox/" + file), staging); });
        });
    };
    add_model("denoise/street", "kluchek_street_scene.vox", {.zoom = 2});
    add_model("denoise/miniature", "kluchek_treehouse.vox", {.zoom = 2, .aperture = 0.4});
    all.emplace_back("denoise/room", [] { return race_denoisers(bounce_lit_room); });
    add_model("denoise/study-night", "bevy_study.vox", {.night = true, .zoom = 2});
    add_model("denoise/street-night", "kluchek_street_scene.vox",
              {.night = true, .lanterns = true, .zoom = 1.5});
}

}  // namespace karst::bench
