// Stages files of the corpus as a user would render them, and builds a room that is lit only by bounces.
#include "denoise_scenes.h"

#include <algorithm>
#include <string>

#include "karst/formats/voxel_file.h"
#include "karst/render/best_view.h"
#include "karst/voxel/edit_view.h"

namespace karst::bench {
namespace {

void put_box(Volume& volume, const Box& box, MaterialId id) {
    EditView view = volume.edit(box);
    view.fill(box, id);
    volume.commit(view);
}

Lighting staged_light(bool night, const Orbit& view) {
    if (night) return {{.irradiance = glm::vec3(0)}, UniformSky{{0.01f, 0.014f, 0.03f}}};
    Sun sun = Sun::daylight(Orbit{view.yaw_deg - 62, 46}.direction());
    sun.radius_deg = 6;
    return {sun};
}

}  // namespace

DenoiseScene staged_model(const std::filesystem::path& file, const Staging& staging) {
    ModelSet content = must(read_voxel_file(file)).content;
    Volume volume = must(content.flatten());
    const Orbit orbit = best_orbit(must(Snapshot::build(volume)));
    const Box bounds = volume.bounds();
    const int width = std::max(bounds.max.x - bounds.min.x, bounds.max.z - bounds.min.z);
    Camera camera = frame_volume({}, volume, {.orbit = orbit});
    camera.fov_deg /= staging.zoom;
    camera.aperture = staging.aperture * width;
    if (staging.lanterns) {
        const MaterialId lamp = must(content.materials.add({.name = "lantern", .emission = {150, 100, 50}}));
        for (const int x : {bounds.min.x, bounds.max.x}) {
            for (const int z : {bounds.min.z, bounds.max.z})
                put_box(volume, Box::cube({x, bounds.min.y + width / 3, z}, 1 + width / 40), lamp);
        }
    }
    const Box floor{{bounds.min.x - width, bounds.min.y - 1, bounds.min.z - width},
                    {bounds.max.x + width, bounds.min.y, bounds.max.z + width}};
    put_box(volume, floor, must(content.materials.add({.name = "studio floor", .color = glm::vec3(0.4f)})));
    return {must(Snapshot::build(volume)), content.materials, staged_light(staging.night, orbit), camera,
            staging.night ? 2.0f : 0.0f};
}

DenoiseScene bounce_lit_room() {
    Volume volume;
    MaterialTable materials;
    const auto add = [&](const Box& box, Material material) {
        material.name = std::to_string(materials.size());
        put_box(volume, box, must(materials.add(material)));
    };
    add({{-1, -1, -1}, {41, 25, 41}}, {.color = glm::vec3(0.7f)});
    put_box(volume, {{0, 0, 0}, {40, 24, 40}}, air);
    add({{-1, 0, 0}, {0, 24, 40}}, {.color = {0.6f, 0.15f, 0.1f}});
    for (int x = 0; x < 40; x += 4) add({{x, -1, 0}, {x + 2, 0, 40}}, {.color = {0.45f, 0.28f, 0.12f}});
    // A table, and steps along the far wall.
    const Material wood{.color = {0.3f, 0.16f, 0.07f}};
    add({{8, 6, 10}, {20, 7, 18}}, wood);
    for (const int x : {8, 19}) {
        for (const int z : {10, 17}) add({{x, 0, z}, {x + 1, 6, z + 1}}, wood);
    }
    add({{12, 7, 13}, {15, 10, 16}}, {.color = {0.9f, 0.7f, 0.3f}, .metallic = 1, .roughness = 0.3f});
    for (int step = 0; step < 8; ++step)
        add({{24 + 2 * step, 0, 0}, {40, step + 1, 6}}, {.color = {0.2f, 0.35f, 0.55f}});
    // The lamp lies in a tray.
    add({{22, 14, 20}, {34, 16, 32}}, {.color = glm::vec3(0.7f)});
    add({{23, 15, 21}, {33, 16, 31}}, {.emission = {13, 11, 8.5f}});
    return {must(Snapshot::build(volume)),
            materials,
            {},
            {.eye = {34, 11, 38}, .target = {14, 6, 4}, .fov_deg = 45},
            1};
}

}  // namespace karst::bench
