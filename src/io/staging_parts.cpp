// The pieces of the default look that `stage_picture` shares with hosts that stage pictures themselves.
#include <algorithm>
#include <cassert>
#include <glm/common.hpp>

#include "io/naming.h"
#include "karst/io/staging.h"
#include "karst/voxel/edit_view.h"
#include "karst/voxel/summary.h"

namespace karst::io {
namespace {

constexpr std::int64_t largest_whole_side = 2048;

LightSetup with_authored(LightSetup setup, const Authored& authored) {
    setup.lighting.sun = authored.sun.value_or(setup.lighting.sun);
    if (authored.sky) setup.lighting.sky = UniformSky{*authored.sky};
    setup.floor_color = authored.floor.value_or(setup.floor_color);
    setup.exposure += authored.exposure.value_or(0);
    setup.finish.vignette = authored.vignette.value_or(setup.finish.vignette);
    setup.finish.bloom = authored.bloom.value_or(setup.finish.bloom);
    if (authored.aces) setup.finish.curve = *authored.aces ? ToneCurve::aces : ToneCurve::filmic;
    return setup;
}

void mark_point(EditView& view, glm::dvec3 point) {
    view.set(VoxelPos::from(glm::clamp(glm::floor(point), -1.0 * world_limit, world_limit - 1.0)), 1);
}

Volume merged_frames(std::span<const Volume> terrain, const Scene& scene, std::span<const int> frames) {
    Volume volume = terrain[0];
    EditView view = volume.edit(Box::world());
    for (const Volume& later : terrain.subspan(1))
        later.for_each_solid([&](VoxelPos p, MaterialId id) { view.set(p, id); });
    std::map<const Volume*, Box> bounds;
    for (const int frame : frames) {
        for (const PlacedVolume& model : must(scene.models.at_frame(frame))) {
            const MaterialTable& materials = model.materials ? *model.materials : scene.materials;
            if (!bounds.contains(model.volume.get()))
                bounds[model.volume.get()] = without_invisible(*model.volume, materials).bounds();
            const Box& box = bounds[model.volume.get()];
            for_each_voxel(Box::cube({}, 2), [&](VoxelPos side) {
                const glm::dvec3 corner =
                    glm::dvec3(box.min.vec()) + glm::dvec3(side.vec()) * glm::dvec3(box.size());
                mark_point(view, model.axes * corner + model.origin);
            });
        }
    }
    volume.commit(view);
    return volume;
}

}  // namespace

LightSetup light_of_file(const Authored& authored, Orbit view, float headroom) {
    const bool is_lit = authored.sun || authored.sky || authored.floor || authored.exposure;
    return with_authored(light_setup(LightPreset::studio, view, is_lit ? 1 : headroom), authored);
}

LightSetup minecraft_daylight(Orbit view) {
    LightSetup setup = light_setup(LightPreset::day, view);
    setup.exposure = 0.4f;
    // From above, hills look like hollows unless the light comes from the top left. A higher sun keeps each
    // step of a slope from shading all of the next.
    if (view.pitch_deg > 89.9) setup.lighting.sun = Sun::daylight(Orbit{view.yaw_deg - 125, 56}.direction());
    return setup;
}

void stage_cut_out(Scene& scene) {
    scene.camera.reset();
    scene.lighting.fog = {};
    scene.lighting.clouds.cover = 0;
}

bool is_wide(const Box& box) {
    return std::max({box.size().x, box.size().y, box.size().z}) > largest_whole_side;
}

Result<bool> is_small(World& world) {
    return world.bounds().map([&](const std::optional<Box>& bounds) {
        // With nothing generated it costs what its voxels do, however far apart they are.
        return bounds && (world.scene().shape.bounds().value_or(Box::world()).empty() || !is_wide(*bounds));
    });
}

Volume corners_of(const Box& box) {
    Volume corners;
    for_each_voxel(Box::cube({}, 2), [&](VoxelPos side) {
        corners.set(VoxelPos::from(glm::mix(box.min.vec(), box.max.vec() - 1, glm::bvec3(side.vec()))), 1);
    });
    return corners;
}

Result<Volume> union_of_frames(std::span<const Volume> terrain, const Scene& scene,
                               std::span<const int> frames) {
    assert(!terrain.empty());
    return guarded([&] { return merged_frames(terrain, scene, frames); });
}

Volume swept_around(const Volume& volume, glm::dvec3 pivot) {
    std::map<int, double> radius_by_height;
    volume.for_each_solid([&](VoxelPos p, MaterialId) {
        double& radius = radius_by_height[p.y];
        radius = std::max(radius, std::hypot(p.x + 0.5 - pivot.x, p.z + 0.5 - pivot.z));
    });
    Volume rings;
    EditView view = rings.edit(Box::world());
    for (const auto& [y, radius] : radius_by_height) {
        for (int degrees = 0; degrees < 360; degrees += 10)
            mark_point(view, glm::dvec3(pivot.x, y, pivot.z) + Orbit{1.0 * degrees, 0}.direction() * radius);
    }
    rings.commit(view);
    return rings;
}

}  // namespace karst::io
