#pragma once

#include "light_lab.h"
#include "render/studio.h"
#include "support/drivers.h"
#include "validation.h"

namespace karst::test {

using bench::difference, bench::lab_settings, bench::mean_luminance, bench::radiance_after, bench::Shot,
    bench::truth_of;

/// Any message from the validation layer, which also checks synchronisation, fails the test.
class GpuTest : public testing::Test {
protected:
    void SetUp() override {
        auto opened = GpuDevice::open(validated_options());
        if (opened) {
            devices_.push_back(*opened);
            return;
        }
        ASSERT_TRUE(may_skip_for_want_of(Driver::vulkan)) << opened.error().message;
        GTEST_SKIP() << opened.error().message;
    }

    [[nodiscard]] Renderer make_renderer(const std::optional<RenderSettings>& settings = {}) const {
        return must(Renderer::create(devices_.at(0), settings.value_or(small())));
    }

    [[nodiscard]] const GpuDevice& device() const { return devices_.at(0); }

    static RenderSettings small(RenderMethod method = RenderMethod::traced,
                                DebugView view = DebugView::none) {
        RenderSettings settings = lab_settings(method);
        settings.size = {64, 36};
        settings.view = view;
        return settings;
    }

private:
    std::vector<GpuDevice> devices_;
};

inline Shot shot_of(const Studio& studio) {
    Shot shot{{}, must(must(Snapshot::build(studio.volume)).with_models(studio.models)), studio.camera};
    shot.scene.materials = studio.materials;
    shot.scene.lighting = studio.lighting;
    shot.scene.textures = studio.options.textures;
    return shot;
}

/// A grey floor whose top is at y = 0, in daylight.
inline Studio yard() {
    Studio studio;
    studio.lighting = {};
    studio.add({{-60, -2, -60}, {60, 0, 60}}, {});
    studio.camera = {{14, 12, 26}, {0, 2, 0}, 45};
    return studio;
}

inline Volume cube_of(int side, MaterialId id) {
    Volume volume;
    fill(volume, Box::cube({-side / 2, -side / 2, -side / 2}, side), id);
    return volume;
}

}  // namespace karst::test
