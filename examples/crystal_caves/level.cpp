#include "level.h"

#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

namespace level {
namespace {

using namespace karst::field;

Shape at(glm::dvec3 point, const Shape& shape) {
    return shape.translate(point);
}

Shape tunnel(glm::dvec3 from, glm::dvec3 to) {
    constexpr double radius = 10;
    const glm::dvec3 way = glm::normalize(to - from);
    const Shape tube = capsule(radius, glm::distance(from, to) + 2 * radius);
    return at(0.5 * (from + to),
              tube.rotate(glm::degrees(std::acos(way.y)), glm::degrees(std::atan2(way.x, way.z)), 0))
        .translate(0, radius - 1, 0);
}

Shape dome(glm::dvec3 floor, double radius) {
    return subtract(at(floor, sphere(radius).scale(1, 0.75, 1)).displace(4 * noise3({.size = 18, .seed = 1})),
                    plane(floor.y));
}

Shape caves() {
    const Shape tunnels = union_of({tunnel(mouth, bend), tunnel(bend, foot), tunnel(foot, hall),
                                    tunnel(hall, shore), tunnel(hall, vault)});
    return union_of({subtract(tunnels.displace(1.5 * noise3({.size = 12, .seed = 2})), plane(hall.y)),
                     dome(hall, 46), dome(island, 42), dome(vault, 18)});
}

}  // namespace

karst::Scene scene() {
    karst::Scene scene;
    scene.voxel_size = 0.25;
    const auto plain = [&](const char* name, glm::vec3 color, float grass = 0) {
        return must(scene.materials.add(
            {.name = name, .color = color, .variation = 0.15f, .foliage = {grass, 0.05f * grass}}));
    };
    const karst::MaterialId rock = plain("rock", {0.3f, 0.27f, 0.24f});
    const karst::MaterialId band = plain("sandstone", {0.45f, 0.34f, 0.22f});
    const karst::MaterialId grass = plain("grass", {0.16f, 0.33f, 0.06f}, 0.6f);
    const karst::MaterialId gravel = plain("gravel", {0.2f, 0.11f, 0.05f});
    const karst::MaterialId wood = plain("wood", {0.13f, 0.07f, 0.03f});
    const karst::MaterialId leaves = plain("leaves", {0.04f, 0.15f, 0.05f});
    const karst::MaterialId canvas = plain("canvas", {0.8f, 0.25f, 0.05f});
    const karst::MaterialId glow = must(scene.materials.add({.name = "glow cap", .emission = {3, 6, 5}}));
    const karst::MaterialId water = must(scene.materials.add({.name = "water",
                                                              .color = {0.2f, 0.6f, 0.65f},
                                                              .opacity = karst::Opacity::translucent,
                                                              .ior = 1.33f,
                                                              .tint_depth = 12,
                                                              .state = karst::MatterState::liquid}));

    const Field from_camp = sqrt(x() * x() + (z() - camp.z) * (z() - camp.z));
    const Shape ground =
        heightfield(smoothstep(30, 90, from_camp) * (10 + 14 * noise2({.size = 120, .octaves = 4})) +
                    30 * smoothstep(0, -50, z()));
    const Shape land = ground.as(rock)
                           .paint(band, {.where = sin(0.5 * y() + 3 * noise2({.size = 50})) - 0.4})
                           .paint(grass, {.depth = 2});
    const Shape pine = union_of({cylinder(1.3, 20).as(wood), cone(8, 26).translate(0, 19, 0).as(leaves)});
    const Shape pines = scatter(
        pine,
        {.ground = ground, .spacing = 30, .chance = 0.7 * smoothstep(70, 90, from_camp), .min_scale = 0.7});
    const Shape tent =
        at(camp + glm::dvec3(16, 0, 0), box(12, 12, 14).rotate(0, 0, 45).shell(1.5).as(canvas));
    const Shape pool = intersect(
        subtract(at(island, sphere(32).scale(1, 0.45, 1)), at(island, cylinder(7, 40))), plane(island.y));
    const Shape caps = scatter(sphere(1).as(glow), {.ground = plane(hall.y), .spacing = 22});

    scene.shape = union_of({tent, pines, subtract(land, union_of({caves(), pool})),
                            intersect(pool, plane(island.y - 1)).as(water),
                            intersect(caps, subtract(caves(), at(island, cylinder(34, 10)))),
                            at(rockfall, box(30, 44, 8)).as(gravel),
                            at(pillar, cylinder(2, 2 * pillar_height)).as(band)});
    scene.lighting.sun = karst::Sun::daylight({-0.7f, 0.5f, 0.6f});
    scene.lighting.fog = {.distance = 1500, .start = 100, .falloff = 300};
    return scene;
}

}  // namespace level
