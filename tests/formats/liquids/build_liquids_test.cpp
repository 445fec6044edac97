// The water and lava of Minecraft and Luanti builds, read and written.
#include "formats/builds/samples.h"
#include "karst/formats/schematic_file.h"
#include "support/scratch_folder.h"
#include "support/voxel_files.h"
#include "support/wet_volumes.h"

namespace karst::test {
namespace {

using Words = std::vector<std::string>;

/// For each of the first voxels along an axis, as "block+liquid amount", with a "!" if it is drawn full.
Words liquids_along(const ModelSet& set, int count, int axis = 0) {
    const Volume volume = set.flatten().value();
    Words words;
    for (glm::ivec3 p(0); p[axis] < count; ++p[axis]) {
        const LiquidCell cell = cell_in(volume, VoxelPos::from(p));
        const std::string& name = set.materials[cell.id].name;
        std::string& word = words.emplace_back(name.substr(0, name.find('[')));
        if (cell.liquid != air) word += "+" + set.materials[cell.liquid].name;
        if (const Liquid liquid = cell.held(set.materials)) word += fmt::format(" {}", liquid.amount);
        if ((cell.fill & fill_covered) != 0) word += "!";
    }
    return words;
}

VoxelFile row_of(const Words& states, const ReadOptions& options = {}) {
    return good(decode(sponge_schematic(2, {static_cast<int>(states.size()), 1, 1}, states), options));
}

/// The states in a written file of one row, which has fewer than 128, read from its bytes.
Words written_row(const Volume& voxels, const MaterialTable& materials, Words* warnings = nullptr) {
    const ScratchFolder folder;
    const Words said = write_schematic(folder / "a.schem", voxels, materials).value();
    if (warnings != nullptr) *warnings = said;
    std::string nbt(1 << 16, '\0');
    gzFile file = gzopen((folder / "a.schem").c_str(), "rb");
    nbt.resize(gzread(file, nbt.data(), 1 << 16));
    gzclose(file);
    std::map<char, std::string> palette;
    for (std::size_t at = nbt.find("minecraft:"); at != std::string::npos;
         at = nbt.find("minecraft:", at + 1)) {
        const auto length = static_cast<std::size_t>(static_cast<unsigned char>(nbt[at - 1]));
        palette[nbt[at + length + 3]] = nbt.substr(at + 10, length - 10);
    }
    Words states;
    for (std::size_t at = nbt.find("BlockData") + 13; at + 1 < nbt.size(); ++at)
        states.push_back(palette.at(nbt[at]));
    return states;
}

TEST(BuildLiquids, BlocksStandInWater) {
    const VoxelFile file = row_of({"kelp[age=3]", "tall_seagrass[half=upper]", "bubble_column[drag=true]",
                                   "oak_fence[waterlogged=true]", "oak_fence[waterlogged=false]", "oak_fence",
                                   "tube_coral", "oak_leaves[waterlogged=true]"});
    EXPECT_EQ(liquids_along(file.content, 8),
              (Words{"kelp+water 256", "tall_seagrass+water 256", "bubble_column+water 256",
                     "oak_fence+water 256", "oak_fence", "oak_fence", "tube_coral+water 256", "oak_leaves"}));
    EXPECT_EQ(file.block_types, 6);

    const ScratchFolder folder;
    folder.write("dry.txt", "water air\n");
    EXPECT_EQ(liquids_along(row_of({"kelp", "water"}, {.blocks = folder / "dry.txt"}).content, 2),
              (Words{"kelp", "air"}));
}

TEST(BuildLiquids, AllLevelsAreOneMaterial) {
    const VoxelFile file =
        row_of({"water[level=0]", "water[level=1]", "water[level=7]", "water[level=8]", "stone",
                "lava[level=4]", "lava", "water[level=x]", "water_cauldron[level=2]"});
    EXPECT_EQ(liquids_along(file.content, 9),
              (Words{"water 256", "water 224", "water 32", "water 255!", "stone", "lava 128", "lava 256",
                     "water 256", "water_cauldron"}));
    EXPECT_EQ(file.content.materials.size(), 5);
    EXPECT_GT(file.content.materials[file.content.materials.find("lava").value_or(air)].viscosity, 1);
    EXPECT_EQ(liquids_along(good(decode(legacy_schematic({1, 3, 1}, {8, 9, 10}, {2, 6, 2}))).content, 3, 1),
              (Words{"water 192!", "water 64", "lava 192"}));
}

TEST(BuildLiquids, EachRegionOfALitematicKeepsItsWater) {
    const VoxelFile file =
        good(decode(litematic({{"a", litematic_region({0, 0, 0}, {1, 1, 1}, {"water[level=3]"})},
                               {"b", litematic_region({1, 0, 0}, {1, 1, 1}, {"seagrass"})}})));
    EXPECT_EQ(liquids_along(file.content, 2), (Words{"water 160", "seagrass+water 256"}));
}

TEST(BuildLiquids, BedrocksSecondLayerFillsItsBlocks) {
    using bedrock::block;
    const bedrock::Structure made{
        {5, 1, 1},
        {block("water"), block("flowing_water", {{"liquid_depth", bedrock::int32(2)}}), block("oak_slab"),
         block("tube_coral"), block("frame"), block("stone")},
        {{2, 2, 3, 4, 5}, {0, 1, -1, 0, 0}}};
    const VoxelFile file = good(decode(made.file()));
    EXPECT_EQ(liquids_along(file.content, 5),
              (Words{"oak_slab+water 256", "oak_slab+water 192", "tube_coral", "water 256", "stone"}));
    EXPECT_EQ(file.left_out, (Words{"item frames (1)", "blocks of the second layer that have no room (1)"}));
}

TEST(BuildLiquids, LuantisFlowingNodesAreTheirSourceAtALevel) {
    const VoxelFile file = good(decode(mts(4, {4, 1, 1},
                                           {{"default:water_flowing", 6},
                                            {"default:water_source"},
                                            {"default:lava_flowing", 1},
                                            {"default:coral_pink"}})));
    EXPECT_EQ(liquids_along(file.content, 4),
              (Words{"default:water_source 192", "default:water_source 256", "default:lava_source 32",
                     "default:coral_pink+default:water_source 256"}));
}

TEST(BuildLiquids, EveryLevelAndWetBlockIsWrittenAsItWasRead) {
    Words states{"kelp[age=3]",
                 "oak_fence[waterlogged=true]",
                 "oak_fence[waterlogged=false]",
                 "bubble_column[drag=true]",
                 "oak_leaves[waterlogged=true]",
                 "sea_pickle[pickles=2,waterlogged=true]"};
    for (int level = 0; level < 32; ++level)
        states.push_back(fmt::format("{}[level={}]", level < 16 ? "water" : "lava", level % 16));
    const ModelSet set = row_of(states).content;
    Words warnings;
    EXPECT_EQ(written_row(set.models[0], set.materials, &warnings), states);
    EXPECT_EQ(warnings, Words());
}

TEST(BuildLiquids, TheVoxelsDecideWhatIsWaterlogged) {
    ModelSet set =
        row_of({"oak_slab[type=top]", "oak_fence[waterlogged=true]", "poppy", "ladder", "ladder", "stone"})
            .content;
    Volume& voxels = set.models[0];
    const Volume ids_alone = [&] {
        Volume copy;
        copy.set_chunk({}, {voxels.chunk({}).ids});
        return copy;
    }();
    EXPECT_EQ(written_row(ids_alone, set.materials)[1], "oak_fence[waterlogged=false]");
    // As a stamp names its materials, and as an older save does.
    for (const bool is_stamp : {true, false}) {
        MaterialTable renamed;
        for (std::size_t id = 1; id < set.materials.size(); ++id) {
            Material material = set.materials[static_cast<MaterialId>(id)];
            if (is_stamp) material.name = "a.schem/" + material.name;
            if (material.name == "water") material.name = "water[level=0]";
            ASSERT_TRUE(renamed.add(material));
        }
        EXPECT_EQ(written_row(ids_alone, renamed)[1], "oak_fence[waterlogged=true]") << is_stamp;
    }

    const MaterialId sea = set.materials.add({.name = "sea", .state = MatterState::liquid}).value();
    const MaterialId magma =
        set.materials.add({.name = "magma", .emission = {3, 1, 0}, .state = MatterState::liquid}).value();
    const std::array<Liquid, 8> liquids{
        {{sea, 200}, {}, {sea, 256}, {sea, 20}, {magma, 256}, {}, {sea, 1}, {magma, 130}}};
    EditView view = voxels.edit(Box::world());
    for (int x = 0; x < 8; ++x) ASSERT_TRUE(view.set_liquid({x, 0, 0}, liquids[x], set.materials));
    voxels.commit(view);
    Words warnings;
    EXPECT_EQ(written_row(voxels, set.materials, &warnings),
              (Words{"oak_slab[type=top,waterlogged=true]", "oak_fence[waterlogged=false]", "poppy", "ladder",
                     "ladder", "stone", "water[level=7]", "lava[level=4]"}));
    EXPECT_EQ(warnings, Words{"blocks that cannot hold their liquid in Minecraft are dry: 2"});
}

}  // namespace
}  // namespace karst::test
