// A smooth model in the path tracer, against the same voxels as terrain.
#include "render/smooth_boulder.h"

namespace karst::test {
namespace {

TEST(SmoothModelLight, IsThatOfTheSameVoxelsAsTerrain) {
    for (const double scale : {1.0, 0.25}) {
        SmoothBoulder boulder;
        SmoothStudio& studio = boulder.studio;
        studio.options.size = {32, 24};
        const auto picture_of = [&](const Snapshot& voxels) {
            return must(path_trace(voxels, studio.materials, studio.lighting, studio.camera, studio.options));
        };
        const Image terrain = picture_of(boulder.as_terrain());
        const Image model = picture_of(boulder.as_model(50, scale));
        double error = 0;
        double total = 0;
        for (std::size_t i = 0; i < model.pixels().size(); ++i) {
            error += glm::distance(model.pixels()[i], terrain.pixels()[i]);
            total += glm::length(glm::vec3(terrain.pixels()[i]));
        }
        EXPECT_LT(error / total, 0.03) << scale;
    }
}

}  // namespace
}  // namespace karst::test
