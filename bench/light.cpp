// The real-time light against its limits. A ratio above 1 is within the limit.
#include <map>

#include "benchmarks.h"
#include "light_trials.h"

namespace karst::bench {
namespace {

constexpr int truth_samples = 3072, frames = 32, settling_frames = 8;

Row at_most(double value, const char* unit, double limit) {
    return {value, unit, "the limit", limit, std::min(limit / value, 1000.0)};
}

Renderer lab_renderer(RenderMethod method = RenderMethod::traced) {
    return must(Renderer::create(must(GpuDevice::open()), lab_settings(method)));
}

struct Subject {
    Shot shot;
    Image truth;

    [[nodiscard]] Row mean_error(const Image& radiance, double limit) const {
        return at_most(100 * std::abs(mean_luminance(radiance) / mean_luminance(truth) - 1), "%", limit);
    }
    [[nodiscard]] Row rms_error(const Image& radiance, double limit) const {
        return at_most(difference(radiance, truth, shot.scene.exposure).rms, "RMS", limit);
    }
};

const Subject& subject_of(const std::string& name) {
    static std::map<std::string, Subject> known;
    if (!known.contains(name)) {
        const Shot shot = load_shot(name);
        known.emplace(name, Subject{shot, truth_of(shot, truth_samples)});
    }
    return known.at(name);
}

Row compare(const std::string& measure, const std::string& scene) {
    Renderer renderer = lab_renderer(measure == "reference" ? RenderMethod::path : RenderMethod::traced);
    if (measure == "flicker") {
        const Shot shot = load_shot(scene);
        const Image first = radiance_after(renderer, shot, frames);
        return at_most(255 * difference(first, radiance_after(renderer, shot, 1), shot.scene.exposure).mean,
                       "of 255", 0.5);
    }
    const Subject& subject = subject_of(scene);
    const Shot& shot = subject.shot;
    if (measure == "reference") return subject.mean_error(radiance_after(renderer, shot, 128), 2);
    if (measure == "mean") return subject.mean_error(radiance_after(renderer, shot, frames), 10);
    if (measure == "settled")
        return subject.rms_error(radiance_after(renderer, shot, settling_frames), 0.035);
    if (measure == "still") return subject.rms_error(radiance_after(renderer, shot, frames), 0.04);
    return subject.rms_error(radiance_after(renderer, shot, frames, walking_step(shot.camera)), 0.06);
}

Row leak(Enclosure enclosure) {
    Renderer renderer = lab_renderer();
    return at_most(
        100 * worst_leak(renderer, enclosure, std::array{10.0, 15.0, 20.0, 30.0, 45.0, 60.0, 75.0, 90.0}),
        "%", 0.1);
}

Row roof(bool opens) {
    Renderer renderer = lab_renderer();
    return at_most(100 * std::abs(1 - roof_response(renderer, opens)), "% missing", 10);
}

Row uncovered() {
    Renderer renderer = lab_renderer();
    return at_most(100 * uncovered_error(renderer), "%", 10);
}

}  // namespace

Benchmarks light_benchmarks() {
    Benchmarks all{{"light/sealed/room", [] { return leak(Enclosure::room); }},
                   {"light/sealed/cavern", [] { return leak(Enclosure::cavern); }},
                   {"light/roof/opened", [] { return roof(true); }},
                   {"light/roof/closed", [] { return roof(false); }},
                   {"light/uncovered", uncovered}};
    for (const char* const measure : {"mean", "settled", "still", "walking", "flicker", "reference"}) {
        for (const char* const scene : light_scenes)
            all.emplace_back(std::string("light/") + measure + "/" + scene,
                             [=] { return compare(measure, scene); });
    }
    return all;
}

}  // namespace karst::bench
