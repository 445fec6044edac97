// Rays on users' scenes, against Embree on the block mesher's faces: files of the corpus, the built-in
// scenes, a crowd of models, and rays inside glass and water.
#include <algorithm>
#include <filesystem>
#include <random>

#include "benchmarks.h"
#include "embree_race.h"
#include "karst/formats/voxel_file.h"
#include "karst/scene/camera.h"
#include "karst/script/scene_script.h"
#include "karst/world/world.h"
#include "paths.h"
#include "ray_sets.h"

namespace karst::bench {
namespace {

constexpr int real_pixels = 512;
constexpr std::size_t real_ray_count = std::size_t{real_pixels} * real_pixels;
constexpr std::size_t real_differences_per_million = 100;

struct RealScene {
    Volume volume;
    MaterialTable materials;
};

RealScene corpus_scene(const std::string& name) {
    const ModelSet content = read_voxel_file(shared_file("corpus/" + name)).value().content;
    return {content.flatten().value(), content.materials};
}

RealScene part_of_built_in(const std::string& name, const Box& region) {
    const std::vector<BuiltInScene> scenes = built_in_scenes();
    const Scene scene = run_scene(std::ranges::find(scenes, name, &BuiltInScene::name)->text, name).value();
    const auto jobs = make_thread_pool(2);
    return {World::create(scene, {.jobs = jobs.get()}).value().volume(region).value(), scene.materials};
}

/// The lake and the woods around it.
RealScene demo_valley() {
    return part_of_built_in("demo", {{-512, -64, -1024}, {512, 288, 0}});
}

RealScene village_and_fields() {
    return part_of_built_in("village", {{-128, -16, -128}, {128, 64, 128}});
}

/// Makes all materials opaque, or all but glass and water. Embree would need a callback for cut-outs.
MaterialTable made_opaque(MaterialTable materials, bool keep_media = false) {
    for (std::size_t i = 1; i < materials.size(); ++i) {
        const auto id = static_cast<MaterialId>(i);
        Material material = materials[id];
        if (keep_media && material.opacity == Opacity::translucent) continue;
        material.opacity = Opacity::opaque;
        require(materials.replace(id, material).has_value(), "a material cannot be made opaque");
    }
    return materials;
}

/// Origins are rounded to Embree's floats on both sides. Embree knows no inside, so a ray that starts
/// within a neighbouring box or model is replaced by the one before it.
Row race_real_rays(const Snapshot& voxels, EmbreeScene& embree, std::vector<Ray> rays) {
    for (std::size_t i = 0; i < rays.size(); ++i) {
        rays[i].origin = glm::vec3(rays[i].origin);
        if (i > 0 && voxels.trace(rays[i]).distance == 0) rays[i] = rays[i - 1];
    }
    return race_embree(
        embree, {singly, packets_of_8, packets_of_16}, rays,
        [&](std::span<Hit> hits) { voxels.trace(rays, hits); }, real_differences_per_million);
}

std::vector<Ray> framed_bounces(const Snapshot& voxels, const Volume& framed) {
    const Camera camera = frame_volume({.fov_deg = 60}, framed, {.aspect = 1});
    return bounce_rays(camera.eye, camera.target, voxels, real_pixels);
}

Row real_bounces(const RealScene& scene, bool avx2_only) {
    const MaterialTable materials = made_opaque(scene.materials);
    const Snapshot voxels = Snapshot::build(scene.volume).value().with_shapes(materials);
    EmbreeScene embree(meshed_quads(scene.volume, materials), avx2_only);
    embree.build_for_rays();
    return race_real_rays(voxels, embree, framed_bounces(voxels, scene.volume));
}

Row real_media(const RealScene& scene, bool avx2_only) {
    const MaterialTable materials = made_opaque(scene.materials, true);
    const Snapshot voxels = Snapshot::build(scene.volume).value().with_shapes(materials);
    EmbreeScene embree(meshed_quads(scene.volume, materials), avx2_only);
    embree.build_for_rays();
    return race_real_rays(voxels, embree, rays_in_media(scene.volume, materials, real_ray_count));
}

/// The instances are turned every way, and lie at random in a cube, on average their own length apart.
Row real_models(const RealScene& model, bool avx2_only) {
    constexpr int count = 2000;
    const auto size = model.volume.bounds().size();
    const double side = std::cbrt(count) * static_cast<double>(std::max({size.x, size.y, size.z}));
    std::mt19937 random(1);
    const auto any = [&](double range) {
        const auto uniform = [&] { return static_cast<double>(random()) / 0x1p32 - 0.5; };
        return glm::dvec3{uniform(), uniform(), uniform()} * range;
    };
    Models models;
    const ModelId id = models.add(model.volume);
    Volume positions;
    for (int i = 0; i < count; ++i) {
        const glm::dvec3 position = any(side);
        const glm::dvec3 angles = any(360);
        (void)models.place({id, {position, rotation_from_degrees(angles.x, angles.y, angles.z)}}).value();
        positions.set(VoxelPos::from(position), 1);
    }
    const Snapshot voxels = Snapshot().with_models(models).value();
    EmbreeScene embree(meshed_quads(model.volume, made_opaque(model.materials)), avx2_only);
    embree.build_for_rays();
    embree.place(models.at_frame(0).value());
    return race_real_rays(voxels, embree, framed_bounces(voxels, positions));
}

}  // namespace

void add_real_rays(Benchmarks& all, bool avx2_only) {
    const auto add = [&](const char* name, Row (*run)(const RealScene&, bool),
                         const std::function<RealScene()>& load) {
        all.emplace_back(name, [=] { return run(load(), avx2_only); });
    };
    const auto file = [](const char* name) { return [=] { return corpus_scene(name); }; };
    add("real/street", real_bounces, file("vox/kluchek_street_scene.vox"));
    add("real/demo", real_bounces, demo_valley);
    add("real/study", real_bounces, file("vox/bevy_study.vox"));
    add("real/village", real_bounces, village_and_fields);
    add("real/house", real_bounces, file("minecraft/prismarine_smallhouse1.schem"));
    add("real/models", real_models, file("vox/iolite_knight.vox"));
    add("real/glass/study", real_media, file("vox/bevy_study.vox"));
    add("real/glass/lake", real_media, demo_valley);
}

}  // namespace karst::bench
