// Models that have textures of their own, all under one name.
#pragma once

#include "karst/voxel/models.h"
#include "support/helpers.h"

namespace karst::test {

inline std::shared_ptr<const Image> one_pixel(glm::vec4 pixel) {
    return std::make_shared<Image>(1, 1, pixel);
}

/// A white cube from the origin to (4, 4, 4), whose faces have the texture "wall" of this one pixel.
inline ModelSet textured_cube(glm::vec4 pixel, Opacity opacity = Opacity::opaque) {
    Material wall{.name = "wall", .color = glm::vec3(1), .opacity = opacity};
    wall.textures.fill("wall");
    ModelSet cube = ModelSet::of({});
    fill(cube.models[0], Box::cube({}, 4), must(cube.materials.add(wall)));
    cube.textures["wall"] = one_pixel(pixel);
    return cube;
}

/// A red cube that ends at x = 0, and a blue one that starts there. With `shared`, both instances have one
/// table in place of their models' own.
inline Models red_and_blue_cubes(bool shared = false) {
    Models models;
    const auto table = shared ? std::make_shared<MaterialTable>(textured_cube({}).materials) : nullptr;
    must(models.place(
        {.model = must(models.add(textured_cube({1, 0, 0, 1}))), .pose = {{-4, 0, 0}}, .materials = table}));
    must(models.place({.model = must(models.add(textured_cube({0, 0, 1, 1}))), .materials = table}));
    return models;
}

}  // namespace karst::test
