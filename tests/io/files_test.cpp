// Every kind of input, to every kind of output.
#include "karst/io/export.h"
#include "karst/io/restyle.h"
#include "support/file_builders.h"
#include "support/mesh_reader.h"
#include "support/scratch_folder.h"
#include "support/vox_builder.h"
#include "support/voxel_files.h"
#include "support/worlds.h"

namespace karst::test {
namespace {

int solid_voxels(const Volume& volume) {
    int count = 0;
    volume.for_each_solid([&](VoxelPos, MaterialId) { ++count; });
    return count;
}

class AnyFile : public testing::Test {
protected:
    int voxels_in(const std::string& name) {
        return solid_voxels(must(must(io::open(folder / name)).volume()));
    }

    ScratchFolder folder;
};

TEST_F(AnyFile, EveryInputBecomesEveryOutput) {
    // Each holds two voxels.
    folder.write("a.vox", VoxBuilder().model({2, 1, 1}, {{0, 0, 0, 1}, {1, 0, 0, 2}}).bytes());
    folder.write("a.schem", sponge_schematic(2, {2, 1, 1}, {"stone", "oak_planks"}));
    folder.write("a.png", png(2, 1, 8, {255, 0, 0, 0, 0, 255}));
    folder.write("a.LUA", "return scene{ shape = box(2, 1, 1):translate(0, 0.5, 0.5) }");
    must(must(World::create(scene_of(block({{0, 0, 0}, {2, 1, 1}})))).save_as(folder / "backup"));
    using enum io::InputKind;
    for (const auto& [name, kind] :
         {std::pair("a.vox", file), {"a.schem", file}, {"a.png", file}, {"a.LUA", scene}, {"backup", save}}) {
        SCOPED_TRACE(name);
        io::Input input = must(io::open(folder / name));
        EXPECT_EQ(input.kind, kind);
        for (const char* const output : {"out.karst", "out.vox"}) {
            must(io::write(folder / output, input, {.replace = true}));
            EXPECT_EQ(voxels_in(output), 2) << output;
        }
        for (const char* const output : {"out.glb", "out.obj", "out.ply", "out.stl"}) {
            must(io::write(folder / output, input, {.replace = true}));
            EXPECT_NEAR(read_mesh(folder / output).volume(), 2, 1e-9) << output;
        }
    }
}

TEST_F(AnyFile, ABuiltInSceneOpensByItsName) {
    const io::Input input = must(io::open("room", {.seed = 7, .smooth = true}));
    EXPECT_EQ(input.kind, io::InputKind::scene);
    EXPECT_EQ(input.scene().seed, 7);
    EXPECT_TRUE(input.scene().smooth);
    EXPECT_EQ(io::kind_of("no-such-scene"), io::InputKind::file);
}

TEST_F(AnyFile, ARegionOfASceneCostsNothingUntilItIsEdited) {
    folder.write("flat.lua", "return scene{ shape = plane(0) }");
    io::Input input = must(io::open(folder / "flat.lua"));
    ASSERT_TRUE(ok(io::write(folder / "vast.karst", input,
                             {.region = Box::cube({-500'000, -500'000, -500'000}, 1'000'000)})));

    if (input.world) add(*input.world, block(Box::cube({0, 1, 0}, 1)));
    must(io::write(folder / "part.karst", input, {.region = Box{{0, -1, 0}, {2, 5, 2}}}));
    EXPECT_EQ(voxels_in("part.karst"), 4 + 1);
}

TEST_F(AnyFile, ARegionOfAWorldKeepsTheJointsOfItsBodies) {
    folder.write("flat.lua", "return scene{ shape = plane(0) }");
    io::Input input = must(io::open(folder / "flat.lua"));
    if (!input.world) FAIL() << "a scene opens as a world";
    World& world = *input.world;
    Edit edit = world.edit();
    Volume cube;
    cube.set({}, 1);
    const ModelId model = edit.models().add(cube);
    for (const double x : {2, 50}) {
        const InstanceId id = must(edit.models().place({.model = model, .pose = {{x, 1, 2}}}));
        edit.set_body(id, Body());
        must(edit.add_joint(JointKind::hinge, {.body = id, .anchor = {x, -0.5, 2}}));
    }
    must(world.commit(edit));
    must(io::write(folder / "part.karst", input, {.region = Box::cube({-8, -8, -8}, 16)}));
    EXPECT_EQ(must(World::open(folder / "part.karst")).joints().size(), 1U);
}

TEST_F(AnyFile, TheFilesThatAnInputReadsAreNotReplaced) {
    folder.write("part.vox", VoxBuilder().model({1, 1, 1}, {{0, 0, 0, 1}}).bytes());
    folder.write("s.lua", "return scene{ shape = stamp('part.vox') }");
    OutputRule rule(OutputRule::Replace::anything);
    for (const std::filesystem::path& file : io::files_read_by(folder / "s.lua")) rule.add_input(file);
    io::Input input = must(io::open(folder / "s.lua"));
    EXPECT_TRUE(fails_with(io::write(folder / "part.vox", input, {.rule = &rule}), "an input too"));
    folder.write("other.vox", "old");
    must(io::write(folder / "other.vox", input, {.rule = &rule}));
    EXPECT_EQ(voxels_in("other.vox"), 1);
}

TEST(Restyle, SwapsTwoColoursOrChangesNothing) {
    Scene scene;
    const MaterialId first = must(scene.materials.add({.name = "a", .color = {1, 0, 0}}));
    const MaterialId second = must(scene.materials.add({.name = "b", .color = {0, 0, 1}}));
    const auto change = [](const char* target, glm::vec3 color) {
        return io::MaterialChange{target, {[=](Material& m) { io::recolor(m, color); }}};
    };
    EXPECT_FALSE(io::restyle(scene, {}, {.changes = {change("a", {0, 1, 0}), change("c", {0, 1, 0})}}));
    must(io::restyle(scene, {}, {.changes = {change("#ff0000", {0, 0, 1}), change("#0000ff", {1, 0, 0})}}));
    EXPECT_EQ(scene.materials[first].color, glm::vec3(0, 0, 1));
    EXPECT_EQ(scene.materials[second].color, glm::vec3(1, 0, 0));
}

}  // namespace
}  // namespace karst::test
