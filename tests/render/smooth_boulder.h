// One smooth boulder, as terrain and as a model that is turned, for pictures that must be the same.
#pragma once

#include <utility>

#include "render/smooth_studio.h"

namespace karst::test {

/// It has two textured materials, a glowing lump and a glass one, and stands in the sun.
struct SmoothBoulder {
    static constexpr MaterialId lamp = 1;

    SmoothBoulder() {
        studio.add({.emission = {6, 5, 2}});
        const auto stripes = std::make_shared<Image>(2, 1, glm::vec4(1));
        stripes->at(0, 0) = {0.1f, 0.1f, 0.1f, 1};
        studio.options.textures["stripes"] = stripes;
        const MaterialId rock = studio.add({.color = {0.8f, 0.3f, 0.2f},
                                            .textures = {"stripes", "stripes", "", "", "stripes", "stripes"},
                                            .texture_span = 8});
        const field::Shape bumpy =
            field::sphere(9).displace(0.8 * field::sin(0.6 * field::x() + 0.4 * field::y()));
        const field::Shape shape =
            field::union_of({bumpy.as(rock).paint(studio.add({.color = {0.2f, 0.6f, 0.1f}}), {.above = 4}),
                             field::sphere(2.2).translate(-11, 2, 7).as(lamp),
                             field::sphere(3.5).translate(9, -3, 9).as(studio.add(clear_glass()))});
        volume = must(must(Generator::create(shape, studio.materials, {.smooth = true}))
                          .volume(Box::cube({-20, -20, -20}, 40)));
        studio.lighting = {{.irradiance = glm::vec3(1.5f)}, UniformSky{glm::vec3(0.3f)}};
        studio.camera = {{2, 10, 36}, {0, 0, 0}, 40};
    }

    [[nodiscard]] Snapshot as_terrain() const {
        return must(Snapshot::build_smooth(volume, studio.materials));
    }

    /// The model has its own materials, and those of the terrain become others. The camera and the sun go
    /// with it, so that the picture stays as it was. `turn_deg` is about the vertical.
    [[nodiscard]] Snapshot as_model(double turn_deg, double scale) {
        Models models;
        ModelSet set = ModelSet::of(volume, std::exchange(studio.materials, {}));
        studio.add({.color = {0, 0, 1}});
        must(models.place(
            {.model = must(models.add(std::move(set))),
             .pose = {{40.3, 7.6, -20.1}, rotation_from_degrees(0, turn_deg, 0), glm::dvec3(scale)}}));
        const Snapshot voxels = must(must(Snapshot::build_smooth({}, studio.materials)).with_models(models));
        const PlacedVolume& placed = voxels.model(1);
        studio.camera.eye = placed.axes * studio.camera.eye + placed.origin;
        studio.camera.target = placed.origin;
        studio.lighting.sun.direction =
            glm::normalize(placed.axes * glm::dvec3(studio.lighting.sun.direction));
        return voxels;
    }

    SmoothStudio studio;
    Volume volume;
};

}  // namespace karst::test
