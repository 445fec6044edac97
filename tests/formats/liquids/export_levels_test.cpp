// The levels of liquids in exported meshes, in a .vox, and in a flattened asset.
#include "formats/export_fixture.h"
#include "karst/voxel/summary.h"
#include "support/voxel_files.h"
#include "support/wet_volumes.h"

namespace karst::test {
namespace {

class ExportLevels : public Export {
protected:
    MaterialId water = add({.name = "water", .opacity = Opacity::translucent, .state = MatterState::liquid});
    MaterialId lava = add({.name = "lava", .state = MatterState::liquid});
    MaterialId fern = add({.name = "fern", .state = MatterState::passable, .shape = BlockShape::cross});
    MaterialId slab = add({.name = "slab", .shape = BlockShape::boxes, .boxes = {{{0, 0, 0}, {1, 0.5, 1}}}});
    MaterialId post =
        add({.name = "post", .shape = BlockShape::boxes, .boxes = {{{0.25, 0, 0}, {0.5, 1, 0.5}}}});

    LiquidCell random_cell(Random& random) const {
        const MaterialId id =
            std::array{air, air, red, water, water, lava, fern, slab, post}[random.integer(0, 9)];
        if (id == water || id == lava) return {id, air, random_fill(random)};
        return id > lava && random.integer(0, 3) > 0 ? LiquidCell{id, water, random_fill(random)}
                                                     : LiquidCell{id};
    }

    [[nodiscard]] double matter_in(LiquidCell cell) const {
        const double level =
            cell.id == water || cell.id == lava || cell.liquid != air ? height_of(cell) / 256.0 : 0;
        if (cell.id == slab) return std::max(level, 0.5);
        if (cell.id == post) return 0.125 + 0.875 * level;
        return cell.id == red ? 1 : level;
    }

    [[nodiscard]] ModelSet placed(const std::vector<std::pair<Volume, Pose>>& parts) const {
        ModelSet set;
        set.materials = content.materials;
        for (const auto& [volume, pose] : parts) {
            set.nodes.push_back(
                {.pose = pose, .models = {{0, static_cast<std::uint32_t>(set.models.size())}}});
            set.models.push_back(volume);
        }
        return set;
    }
};

TEST_F(ExportLevels, AWatertightMeshEnclosesTheAmounts) {
    options.watertight = true;
    for (unsigned seed = 0; seed < 4; ++seed) {
        SCOPED_TRACE(seed);
        Random random(seed);
        voxels = {};
        fill_cells(voxels, {{-20, -1, -7}, {19, 0, 9}}, {water, air, 99});
        write_cells(voxels, Box::cube({-4, -4, -4}, 8), [&](VoxelPos) { return random_cell(random); });
        content.region = seed % 2 == 0 ? Box::world() : Box{{-9, -3, -9}, {3, 2, 9}};
        double expected = 0;
        voxels.cropped(content.region).for_each_solid([&](VoxelPos p, MaterialId) {
            expected += matter_in(cell_in(voxels, p));
        });
        const ReadMesh mesh = exported(all_formats[seed]);
        EXPECT_EQ(mesh.faulty_edges(), 0);
        EXPECT_NEAR(mesh.volume(), expected, 0.02);
    }
}

TEST_F(ExportLevels, EveryFormatAndMesherHasTheLevel) {
    fill_cells(voxels, {{-20, 0, -20}, {20, 1, 20}}, {water, air, 80});
    for (const char* const name : all_formats) {
        const ReadMesh mesh = exported(name);
        EXPECT_DOUBLE_EQ(mesh.high().y, 80.0 / 256) << name;
        EXPECT_NEAR(mesh.volume(), 1600 * 80.0 / 256, 1e-6) << name;
    }
    EXPECT_LE(exported("a.glb").triangles.size(), 4 * 12);
    options.mesher = Mesher::smooth;
    EXPECT_DOUBLE_EQ(exported("a.glb").high().y, 80.0 / 256);
}

TEST_F(ExportLevels, AVoxKeepsWhatIsAtLeastHalfFull) {
    const std::array<LiquidCell, 5> row{
        {{water, air, 128}, {water, air, 127}, {water, air, fill_covered | 3}, {fern, water, 5}, {water}}};
    write_cells(voxels, {{0, 0, 0}, {5, 1, 1}}, [&](VoxelPos p) { return row[p.x]; });
    const auto warnings = write_vox(folder / "a.vox", ModelSet::of(voxels, content.materials)).value();
    EXPECT_TRUE(warnings.at(0).starts_with("a .vox has no levels"));
    const Volume back = good(read_voxel_file(folder / "a.vox")).content.flatten().value();
    for (int x = 0; x < 5; ++x) EXPECT_EQ(back.get({x, 0, 0}), x == 1 ? air : row[x].id) << x;
}

TEST_F(ExportLevels, AnInvisibleBlockLeavesItsWaterBehind) {
    const Material unseen{.color = glm::vec3(1), .opacity = Opacity::translucent, .ior = 1};
    Material light = unseen;
    light.name = "light";
    light.state = MatterState::passable;
    Material ether = unseen;
    ether.name = "ether";
    ether.state = MatterState::liquid;
    fill_cells(voxels, Box::cube({}, 1), {add(light), water, 30});
    const MaterialId gone = add(ether);
    fill_cells(voxels, Box::cube({100, 0, 0}, 1), {fern, gone, 30});
    fill_cells(voxels, Box::cube({101, 0, 0}, 1), {gone, air, 30});
    const Volume seen = without_invisible(voxels, content.materials);
    EXPECT_EQ(cell_in(seen, {}), (LiquidCell{water, air, 30}));
    EXPECT_EQ(cell_in(seen, {100, 0, 0}), LiquidCell{fern});
    EXPECT_EQ(cell_in(seen, {101, 0, 0}), LiquidCell());
    EXPECT_EQ(summarize(voxels, content.materials, Box::cube({}, 9)).shared_by_liquid,
              (std::map<MaterialId, std::uint64_t>{{water, 1}}));
}

TEST_F(ExportLevels, FlatteningKeepsLiquidsAndTheLaterModelWins) {
    constexpr Box own = Box::cube({-6, -6, -6}, 12);
    Random random(1);
    Volume turned;
    Volume dry;
    write_cells(voxels, own, [&](VoxelPos) { return random_cell(random); });
    write_cells(turned, own, [&](VoxelPos) { return random_cell(random); });
    fill_cells(dry, {{0, 0, 0}, {16, 16, 16}}, {red});
    const Volume flat =
        placed({{voxels, {}}, {turned, {{3, 1, 0}, rotation_from_degrees(0, 180, 0)}}, {dry, {}}})
            .flatten()
            .value();
    for_each_voxel(grown(own, 4), [&](VoxelPos p) {
        LiquidCell expected = cell_in(dry, p);
        if (expected.id == air) expected = cell_in(turned, {2 - p.x, p.y - 1, -1 - p.z});
        if (expected.id == air) expected = cell_in(voxels, p);
        ASSERT_EQ(cell_in(flat, p), expected) << p;
    });
}

TEST_F(ExportLevels, AScaledModelKeepsItsSurfaceWhereItIs) {
    fill_cells(voxels, Box::cube({}, 1), {water, air, 160});
    const Volume flat = placed({{voxels, {.scale = glm::dvec3(4)}}}).flatten().value();
    for (int y = 0; y < 4; ++y)
        EXPECT_EQ(flat.liquid({1, y, 1}, content.materials).amount, (std::array{256, 256, 128, 0}[y])) << y;
}

}  // namespace
}  // namespace karst::test
