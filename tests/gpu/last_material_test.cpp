#include "gpu/gpu_test.h"

namespace karst::test {
namespace {

using GpuLastMaterial = GpuTest;

TEST_F(GpuLastMaterial, LooksLikeAnyOther) {
    Renderer renderer = make_renderer();
    const auto brightness = [&](MaterialId id) {
        Studio studio = yard();
        while (studio.materials.size() <= id)
            must(studio.materials.add({.name = std::to_string(studio.materials.size())}));
        fill(studio.volume, {{-60, 0, -60}, {60, 1, 60}}, id);
        renderer.cut();
        return mean_luminance(radiance_after(renderer, shot_of(studio), 4));
    };
    EXPECT_NEAR(brightness(not_loaded) / brightness(1), 1, 0.05);
}

}  // namespace
}  // namespace karst::test
