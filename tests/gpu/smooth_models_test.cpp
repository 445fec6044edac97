// A smooth model on the GPU, against the same voxels as terrain.
#include "gpu/gpu_test.h"
#include "karst/mesh/meshes.h"
#include "render/smooth_boulder.h"

namespace karst::test {
namespace {

class GpuSmoothModels : public GpuTest {
protected:
    static Image draw(Renderer& renderer, const SmoothStudio& studio, const Snapshot& voxels,
                      const Meshes& meshes, int frames) {
        Shot shot{{}, voxels, studio.camera};
        shot.scene.smooth = true;
        shot.scene.materials = studio.materials;
        shot.scene.lighting = studio.lighting;
        shot.scene.textures = studio.options.textures;
        Frame frame = shot.frame();
        frame.meshes = &meshes;
        renderer.cut();
        for (int i = 0; i < frames; ++i) must(renderer.draw(frame));
        return must(renderer.radiance());
    }

    /// The model goes first, so that its shaders serve the terrain too.
    static double unlikeness(Renderer& renderer, double scale, int frames, bool glows = true) {
        SmoothBoulder still;
        SmoothBoulder moved;
        for (SmoothBoulder* const each : {&still, &moved}) {
            if (!glows) must(each->studio.materials.replace(SmoothBoulder::lamp, {.name = "unlit"}));
        }
        const Snapshot placed = moved.as_model(50, scale);
        const Image model = draw(renderer, moved.studio, placed, {}, frames);
        const Meshes meshes = Meshes::build(still.volume, still.studio.materials, {Mesher::smooth});
        return difference(model, draw(renderer, still.studio, still.as_terrain(), meshes, frames), 0).rms;
    }
};

TEST_F(GpuSmoothModels, LookLikeTerrainToRays) {
    Renderer renderer = make_renderer(small(RenderMethod::path));
    for (const double scale : {1.0, 0.25}) EXPECT_LT(unlikeness(renderer, scale, 64), 0.02) << scale;
}

// Flood light does not reach into models, so nothing glows here.
TEST_F(GpuSmoothModels, LookLikeTerrainAsMeshes) {
    Renderer renderer = make_renderer(small(RenderMethod::meshes));
    EXPECT_LT(unlikeness(renderer, 1, 4, false), 0.02);
}

}  // namespace
}  // namespace karst::test
