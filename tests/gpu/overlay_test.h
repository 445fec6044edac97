// The fixture of the tests that draw over the voxels. Each runs for both real-time methods.
#pragma once

#include "gpu/gpu_test.h"
#include "karst/gpu/vulkan.h"
#include "karst/mesh/meshes.h"

namespace karst::test {

/// A scene for either method.
struct Stage {
    explicit Stage(const Studio& studio)
        : shot(shot_of(studio)), meshes(Meshes::build(studio.volume, studio.materials)) {}

    [[nodiscard]] Frame frame(std::span<const Particle> particles = {}) const {
        return {.voxels = shot.voxels,
                .scene = shot.scene,
                .camera = shot.camera,
                .meshes = &meshes,
                .particles = particles};
    }

    Shot shot;
    Meshes meshes;
};

class OverlayTest : public GpuTest, public testing::WithParamInterface<RenderMethod> {
protected:
    static bool meshed() { return GetParam() == RenderMethod::meshes; }

    static RenderSettings overlay_settings(float scale = 1) {
        RenderSettings settings = small(GetParam());
        settings.scale = scale;
        // The mesh method's shadow maps are slow to draw on a processor.
        if (meshed()) settings.quality = Quality::low;
        return settings;
    }

    static Image drawn(Renderer& renderer, const Frame& frame, int frames) {
        for (int i = 0; i < frames; ++i) must(renderer.draw(frame));
        return must(renderer.radiance());
    }

    static glm::vec3 centre_of(const Image& image) { return image.at(image.width() / 2, image.height() / 2); }
};

inline auto both_methods() {
    return testing::Values(RenderMethod::traced, RenderMethod::meshes);
}

inline std::string method_name(const testing::TestParamInfo<RenderMethod>& info) {
    return info.param == RenderMethod::meshes ? "Meshes" : "Traced";
}

/// Each channel to within a share of the brightest that is expected.
inline testing::AssertionResult is_about(glm::vec3 found, glm::vec3 expected, float share) {
    const float slack = share * std::max({expected.r, expected.g, expected.b});
    if (glm::all(glm::lessThanEqual(glm::abs(found - expected), glm::vec3(slack))))
        return testing::AssertionSuccess();
    return testing::AssertionFailure() << found.r << ' ' << found.g << ' ' << found.b << " is not about "
                                       << expected.r << ' ' << expected.g << ' ' << expected.b;
}

}  // namespace karst::test
