#include "save/sample_world.h"

#include <fmt/format.h>

#include "support/chunk_hash.h"
#include "support/worlds.h"
#include "voxel/graph/grid_transform.h"

namespace karst::test {
namespace {

Volume statue(MaterialId id) {
    Volume volume;
    fill(volume, {{-2, 0, -1}, {2, 9, 1}}, id);
    return volume;
}

/// It uses every operation.
field::Shape landscape() {
    using namespace field;
    const Field height =
        9 * noise2({.size = 50, .octaves = 2}) + 3 * noise2({.size = 20, .cellular = true}) + sin(x() / 7);
    const Shape ground =
        heightfield(height).displace(noise3({.size = 9}) * noise3({.size = 30, .cellular = true}));
    return union_of({plane(-3).as(water),
                     subtract(ground.paint(clay, {.depth = 2}), box(3, 90, 3).tile(40, 0, 0)),
                     scatter(sphere(3).as(gold), {.ground = heightfield(height), .spacing = 40}),
                     stamp(statue(gold)).translate(9, 9, 9)});
}

std::string describe(const MaterialTable& materials) {
    std::string text;
    for (std::size_t id = 0; id < materials.size(); ++id) {
        const Material& m = materials[static_cast<MaterialId>(id)];
        text += fmt::format("{} {} {} {} {} {} {} {} {} {} {}", m.texture_span, m.variation,
                            m.foliage.flowers, m.name, m.color.g, m.emission.b, m.ior,
                            static_cast<int>(m.state), m.textures[3], m.boxes.size(), m.tag);
    }
    return text;
}

}  // namespace

World make_sample_world() {
    Scene scene = scene_of(landscape(), true);
    scene.seed = 5;
    scene.camera = Camera{.eye = {30, 40, 50}, .fov_deg = 45};
    scene.textures["bricks"] = std::make_shared<Image>(2, 3, glm::vec4(0.25f));
    scene.lighting = {{{1, 2, 3}, {4, 5, 6}},
                      EnvironmentSky{std::make_shared<Image>(4, 2, glm::vec4(2)), 3},
                      {900, 1, 2, 3}};
    World world = World::create(scene).value();
    const MaterialId lamp = world
                                .add_material({.name = "l\xC3\xA4mp",
                                               .emission = {1, 2, 3},
                                               .textures = {"", "", "", "bricks"},
                                               .texture_span = 3,
                                               .variation = 0.25f,
                                               .foliage = {0.5f, 0.125f},
                                               .shape = BlockShape::boxes,
                                               .boxes = {{}},
                                               .tag = 1ULL << 63})
                                .value();
    Edit edit = world.edit();
    EXPECT_TRUE(edit.add(block({{20, 0, 20}, {23, 100, 23}}, lamp)) && edit.carve(ball({-30, 0, 30}, 9)));
    edit.set_data("player", std::string("a\0b", 3));
    EXPECT_TRUE(edit.set_data_at({-1, 2, -3}, "chest"));
    EXPECT_TRUE(world.commit(edit));

    Models& models = world.models();
    const GridTransform turned{{2, 1, 0}, {true, false, false}, {1, -2, 3}};
    const ModelId walker =
        models
            .add({scene.materials,
                  {statue(1), statue(2)},
                  {{.name = "legs", .poses = {{0, {}}, {1, turned.pose()}}, .models = {{0, 0}, {1, 1}}}}})
            .value();
    const InstanceId cart =
        models.place({.model = models.add(statue(lamp)), .pose = {{1, 20, 3}, {0, 0, 0, 1}, {2, 2, -2}}})
            .value();
    EXPECT_TRUE(models.place({.model = walker,
                              .pose = {{0, 9, 0}},
                              .parent = cart,
                              .frame = 1,
                              .name = "rider",
                              .materials = std::make_shared<MaterialTable>(world.scene().materials)}));
    return world;
}

std::uint64_t hash_of_sample(World& world, int levels) {
    const Scene& scene = world.scene();
    const auto& sky = std::get<EnvironmentSky>(scene.lighting.sky);
    std::string text = fmt::format("{} {} {} {} {} {} {} {}", describe(scene.materials),
                                   scene.camera.value_or(Camera()).eye.z, scene.lighting.sun.irradiance.y,
                                   scene.lighting.fog.distance + scene.lighting.fog.falloff, sky.strength,
                                   sky.radiance->at(3, 1).r, scene.textures.at("bricks")->at(1, 2).a,
                                   world.data("player").value());
    const auto data = world.data_in(Box::cube({-9, -9, -9}, 18)).value();
    for (const auto& [p, bytes] : data) text += fmt::format("{} {} {} {}", p.x, p.y, p.z, bytes);
    for (const auto& [id, instance] : scene.models.instances())
        text += fmt::format("{} {}", id.number, instance.name);
    const std::vector<PlacedVolume> volumes = scene.models.at_frame(0).value();
    for (const PlacedVolume& placed : volumes) {
        text += fmt::format("{} {} {} {}", hash_of(placed.volume->chunk({})), placed.origin.y,
                            static_cast<int>(placed.axes[0].z),
                            placed.materials ? describe(*placed.materials) : "");
    }
    EXPECT_TRUE(world.add_loader({.view_distance = 100, .chunks_across = 2}));
    world.wait();
    for (int level = 0; level < levels; ++level) {
        for_each_voxel(Box::cube({-1, -1, -1}, 2), [&](VoxelPos p) {
            text += fmt::to_string(hash_of(*world.chunk({ChunkPos::from(p.vec()), level})));
        });
    }
    std::uint64_t hash = 0;
    for (const char c : text) hash = hash * 0x100000001B3 + static_cast<unsigned char>(c);
    return hash;
}

}  // namespace karst::test
