// Light and meshes that follow a world, against those made from nothing.
#include "karst/world/world.h"
#include "mesh/naive.h"
#include "mesh/remesher.h"
#include "support/closed_mesh.h"

namespace karst::test {
namespace {

constexpr UpdateBudget one_step{.time = std::chrono::microseconds(0)};

void expect_same(const Meshes& a, const Meshes& b) {
    ASSERT_EQ(a.chunks().size(), b.chunks().size());
    for (std::size_t i = 0; i < a.chunks().size(); ++i) {
        const ChunkMesh& ours = *a.chunks()[i];
        const ChunkMesh& theirs = *b.chunks()[i];
        ASSERT_TRUE(ours.key == theirs.key);
        EXPECT_TRUE(ours.blocks.quads == theirs.blocks.quads &&
                    ours.smooth.vertices == theirs.smooth.vertices)
            << ours.key.position << " at level " << ours.key.level;
    }
}

Meshes run_round(Remesher& remesher) {
    std::vector<ChunkJob> jobs = remesher.plan();
    for (ChunkJob& job : jobs) remesher.run(job);
    return remesher.finish(jobs);
}

TEST(Remeshing, LightAfterEditsInAShuffledOrderOfLoadingIsThatOfAFullFlood) {
    constexpr Box region{{-24, -30, -24}, {24, 90, 24}};
    const MaterialTable materials = block_materials();
    Random random(5);
    Volume volume;
    fill(volume, {{-24, -30, -24}, {24, 0, 24}}, stone);
    fill(volume, {{-24, 80, -24}, {24, 81, 24}}, stone);
    scatter_boxes(volume, region, 60, 20, random);
    std::vector<ChunkPos> awaited;
    for_each_voxel({{-1, -1, -1}, {1, 2, 1}},
                   [&](VoxelPos p) { awaited.push_back(ChunkPos::from(p.vec())); });
    std::vector<ChunkPos> loaded;
    Remesher remesher({}, BlockTypes(materials), 0);
    Meshes meshes;
    for (int step = 0; step < 40; ++step) {
        if (step % 2 == 0 && !awaited.empty()) {
            std::swap(awaited[random.integer(0, static_cast<int>(awaited.size()))], awaited.back());
            loaded.push_back(awaited.back());
            awaited.pop_back();
        }
        scatter_boxes(volume, region, 1, 12, random);
        const VoxelPos hole = random.voxel({{-24, 80, -24}, {24, 81, 24}});
        if (step % 3 == 0) volume.set(hole, air);
        for (const ChunkPos position : loaded) remesher.put({position}, volume.chunk(position));
        meshes = run_round(remesher);
    }
    const NaiveLight truth(volume, {region.min - glm::ivec3(16), region.max + glm::ivec3(16)});
    int wrong = 0;
    for_each_voxel(region, [&](VoxelPos p) {
        wrong += !occludes(volume.get(p)) && meshes.light(p) != truth.at(p) ? 1 : 0;
    });
    EXPECT_EQ(wrong, 0);
    expect_same(meshes, Meshes::build(volume, materials));
}

class Streaming : public testing::Test {
protected:
    static field::Shape slab_of(const Box& box, MaterialId id = stone) {
        const glm::dvec3 size(box.size());
        return field::box(size.x, size.y, size.z)
            .translate(box.min.x + size.x / 2, box.min.y + size.y / 2, box.min.z + size.z / 2)
            .as(id);
    }

    /// A long, low bank with a rough top, which crosses all the levels.
    static field::Shape bank() {
        return intersect(slab_of({{-520, -20, -9}, {520, 30, 9}}),
                         field::heightfield(8 * field::noise2({.size = 23})))
            .as(stone);
    }

    static World world_of(field::Shape shape, bool smooth = false) {
        Scene scene;
        scene.shape = std::move(shape);
        scene.materials = block_materials();
        scene.smooth = smooth;
        return World::create(scene, {.trees = false}).value();
    }

    static void set(World& world, VoxelPos p, MaterialId id) {
        Edit edit = world.edit();
        ASSERT_TRUE(edit.set(p, id) && world.commit(edit));
    }
};

TEST_F(Streaming, AnEditRemeshesOnlyTheSectionsThatItAffects) {
    World world = world_of(slab_of(Box::cube({-40, -40, -40}, 80)));
    const LoaderId loader = world.add_loader({{0, 0, 0}, 60, 6, Mesher::blocks}).value();
    world.wait();
    const auto sections_for = [&](VoxelPos p, MaterialId id) {
        const std::uint64_t before = world.stats().sections_meshed;
        set(world, p, id);
        world.wait();
        return world.stats().sections_meshed - before;
    };
    EXPECT_EQ(sections_for({8, 8, 8}, air), 1);
    EXPECT_EQ(sections_for({0, 8, 8}, air), 2);
    EXPECT_EQ(sections_for({0, 0, 0}, air), 8);
    const Meshes before = world.meshes(loader).value();
    EXPECT_EQ(sections_for({8, 8, 8}, torch), 1);
    const Meshes after = world.meshes(loader).value();
    EXPECT_EQ(after.light({8, 8, 8})[LightLevels::blue], 15);
    int replaced = 0;
    for (std::size_t i = 0; i < after.chunks().size(); ++i)
        replaced += after.chunks()[i] != before.chunks()[i] ? 1 : 0;
    EXPECT_EQ(replaced, 1);
}

TEST_F(Streaming, ARisingLiquidIsRemeshedWhereItIsAndUndone) {
    World world = world_of(slab_of({{-40, -4, -40}, {40, 8, 40}}));
    const LoaderId loader = world.add_loader({{0, 0, 0}, 60, 6, Mesher::blocks}).value();
    const auto pour = [&](int amount) {
        Edit edit = world.edit();
        EXPECT_TRUE(edit.set_liquid({8, 8, 8}, {water, amount}) && world.commit(edit));
        world.wait();
        return world.meshes(loader).value();
    };
    const Meshes low = pour(10);
    const std::uint64_t meshed = world.stats().sections_meshed;
    const Meshes high = pour(200);
    EXPECT_EQ(world.stats().sections_meshed, meshed + 1);
    expect_same(high, Meshes::build(world.volume(Box::world()).value(), block_materials()));
    ASSERT_TRUE(world.undo());
    world.wait();
    expect_same(world.meshes(loader).value(), low);
}

TEST_F(Streaming, TheBudgetSpreadsAnEditOverUpdatesAndItShowsAllAtOnce) {
    World world = world_of(slab_of(Box::cube({-40, -40, -40}, 80)));
    const LoaderId loader = world.add_loader({{0, 0, 0}, 60, 6, Mesher::blocks}).value();
    world.wait();
    const Meshes before = world.meshes(loader).value();
    set(world, {0, 0, 0}, air);
    int updates = 0;
    for (world.update({.sections = 0}); world.stats().meshing; ++updates) {
        expect_same(world.meshes(loader).value(), before);
        world.update({.time = std::chrono::hours(1), .sections = 1});
    }
    EXPECT_EQ(updates, 8);
    expect_same(world.meshes(loader).value(),
                Meshes::build(world.volume(Box::world()).value(), block_materials()));
}

TEST_F(Streaming, ANewColourRemeshesNothingAndANewGlowRelights) {
    World world =
        world_of(field::union_of({slab_of({{-30, -4, -30}, {30, 0, 30}}), slab_of(Box::cube({}, 1), brick)}));
    const LoaderId loader = world.add_loader({{0, 0, 0}, 60, 6, Mesher::blocks}).value();
    world.wait();
    const std::uint64_t meshed = world.stats().sections_meshed;
    ASSERT_TRUE(world.set_material(brick, {.name = "brick", .color = {1, 0, 0}}));
    world.wait();
    EXPECT_EQ(world.stats().sections_meshed, meshed);
    ASSERT_TRUE(world.set_material(brick, {.name = "brick", .emission = {8, 0, 0}}));
    world.wait();
    EXPECT_EQ(world.meshes(loader)->light({-3, 0, 1})[LightLevels::red], 11);
}

TEST_F(Streaming, ARoofBeyondTheFinestLevelKeepsTheSkyOut) {
    World world = world_of(slab_of({{-96, 384, -96}, {32, 416, 32}}));
    const LoaderId loader = world.add_loader({{0, 0, 0}, 500, 6, Mesher::blocks}).value();
    world.wait();
    ASSERT_EQ(world.chunk(ChunkKey::holding({0, 400, 0}, 0)), nullptr);
    const Meshes meshes = world.meshes(loader).value();
    EXPECT_EQ(meshes.light({-20, 0, -20}), LightLevels());
    EXPECT_EQ(meshes.light({28, 0, 0})[LightLevels::sky], 11);
    EXPECT_EQ(meshes.light({32, 0, 0}), open_sky);
}

TEST_F(Streaming, SmoothMeshesAreClosedAfterEveryUpdate) {
    World world = world_of(bank(), true);
    Loader view{{0, 0, 0}, 420, 6, Mesher::smooth};
    const LoaderId loader = world.add_loader(view).value();
    Meshes last;
    int checked = 0;
    std::set<int> levels;
    for (const double x : {0, 150, -200}) {
        view.position.x = x;
        ASSERT_TRUE(world.set_loader(loader, view));
        Edit edit = world.edit();
        ASSERT_TRUE(edit.carve(field::sphere(9).translate(x + 128, 0, 0)) && world.commit(edit));
        while (world.stats().awaited > 0 || world.stats().meshing) {
            world.update(one_step);
            const Meshes now = world.meshes(loader).value();
            if (std::ranges::equal(std::exchange(last, now).chunks(), now.chunks())) continue;
            SmoothMeshes meshes;
            for (const auto& mesh : now.chunks()) {
                meshes[mesh->key] = mesh->smooth;
                levels.insert(mesh->key.level);
            }
            ASSERT_TRUE(closed_and_manifold(meshes)) << "on the way to " << x;
            ++checked;
        }
    }
    EXPECT_GT(checked, 5);
    EXPECT_EQ(levels.size(), 3);
}

TEST_F(Streaming, BlocksAfterAFlightAreThoseOfAFreshStart) {
    const auto meshes_after = [](std::initializer_list<double> stops) {
        World world = world_of(field::union_of({bank(), slab_of({{-520, 150, -6}, {520, 158, 20}})}));
        const LoaderId loader = world.add_loader({}).value();
        for (const double x : stops) {
            EXPECT_TRUE(world.set_loader(loader, {{x, 0, 0}, 420, 6, Mesher::blocks}));
            for (int i = 0; i < 1500; ++i) world.update(one_step);
        }
        world.wait();
        return world.meshes(loader).value();
    };
    const Meshes meshes = meshes_after({-200, 300, 70});
    EXPECT_GT(meshes.chunks().size(), 20);
    expect_same(meshes, meshes_after({70}));
}

TEST_F(Streaming, BadRequestsAreRefused) {
    World world = world_of(bank());
    EXPECT_TRUE(fails_with(world.add_loader({{0, 0, 0}, 60, 4, Mesher::blocks}), "at least 6"));
    EXPECT_TRUE(fails_with(world.meshes(world.add_loader({{0, 0, 0}, 60, 4}).value()), "no mesher"));
    EXPECT_TRUE(fails_with(world.meshes({}), "no loader"));
}

}  // namespace
}  // namespace karst::test
