// Writing Sponge schematics.
#include "block_names.h"
#include "karst/formats/schematic_file.h"
#include "samples.h"
#include "support/scratch_folder.h"

namespace karst::test {
namespace {

struct WrittenSchematic {
    std::string nbt;
    BlockNames warnings;

    [[nodiscard]] bool has_int(const std::string& name, int value) const {
        return nbt.find('\3' + Nbt::text(name).payload + big_endian(value, 4)) != std::string::npos;
    }
};

WrittenSchematic written_schematic(const Volume& voxels, const MaterialTable& materials,
                                   const Textures& textures = {}) {
    const ScratchFolder folder;
    WrittenSchematic written{std::string(1 << 20, '\0'),
                             write_schematic(folder / "a.schem", voxels, materials, textures).value()};
    EXPECT_TRUE(folder.read("a.schem").starts_with("\x1F\x8B"));
    gzFile file = gzopen((folder / "a.schem").c_str(), "rb");
    written.nbt.resize(gzread(file, written.nbt.data(), 1 << 20));
    gzclose(file);
    return written;
}

WrittenSchematic rewritten(const std::string& bytes) {
    const ModelSet set = good(decode(bytes)).content;
    return written_schematic(set.flatten().value(), set.materials, set.textures);
}

std::string block_for(const Material& material, const Textures& textures = {}) {
    MaterialTable materials;
    Volume voxels;
    voxels.set({-5, 7, 100}, materials.add(material).value());
    return block_names(written_schematic(voxels, materials, textures).nbt).at(0);
}

TEST(SchematicWriter, BlocksKeepTheirStatesAndPlaces) {
    // Over 128 states need two bytes, and over 16 layers two reads.
    BlockNames blocks{"stone", "water",       "lava", "barrier", "oak_stairs[facing=east,half=top]",
                      "air",   "mod:a/b[c=d]"};
    while (blocks.size() < std::size_t{3} * 19 * 5)
        blocks.push_back(
            fmt::format("redstone_wire[power={},west={}]", blocks.size() % 16, blocks.size() / 16));
    const std::string source = sponge_schematic(3, {3, 19, 5}, blocks);
    const WrittenSchematic written = rewritten(source);
    EXPECT_EQ(names_of(good(decode(written.nbt)).content), names_of(good(decode(source)).content));
    EXPECT_TRUE(written.nbt.starts_with('\n' + Nbt::text("Schematic").payload));
    EXPECT_TRUE(written.has_int("Version", 2));
    EXPECT_TRUE(written.has_int("minecraft:air", 0));
    EXPECT_TRUE(written.has_int("PaletteMax", 3 * 19 * 5));
    EXPECT_EQ(written.warnings,
              BlockNames{"unknown blocks keep their names, and are lost in a game that lacks them: mod:a/b"});
}

TEST(SchematicWriter, TheVersionFitsTheNames) {
    for (const auto& [name, version] : std::map<std::string, int>{{"stone", 2586},
                                                                  {"cherry_log", 3465},
                                                                  {"crafter", 3955},
                                                                  {"copper_chain", 4671},
                                                                  {"chain", 2586}})
        EXPECT_TRUE(rewritten(sponge_schematic(2, {1, 1, 1}, {name})).has_int("DataVersion", version))
            << name;
    EXPECT_TRUE(rewritten(sponge_schematic(2, {1, 1, 1}, {"iron_chain"})).has_int("minecraft:chain", 1));
    EXPECT_TRUE(rewritten(sponge_schematic(2, {2, 1, 1}, {"iron_chain", "copper_chain"}))
                    .has_int("minecraft:iron_chain", 1));
}

TEST(SchematicWriter, ANameAloneMakesNoBlock) {
    const glm::vec3 blue = to_linear({0x30, 0x34, 0x98});
    for (const char* const name : {"stone", "lava", "wall", "red_paint", "Material[1]", "my:thing"})
        EXPECT_TRUE(block_for({.name = name, .color = blue}).starts_with("blue_")) << name;
    EXPECT_TRUE(
        block_for({.name = "wall", .color = blue, .textures = {"art/block-wall.png"}}).starts_with("blue_"));
    EXPECT_EQ(block_for({.name = "minecraft:sponge", .color = blue}), "sponge");
    Material stamped = good(decode(sponge_schematic(2, {1, 1, 1}, {"sand"}))).content.materials[1];
    stamped.name = "builds/hut.schem/sand";
    stamped.color = blue;
    EXPECT_EQ(block_for(stamped), "sand");
}

TEST(SchematicWriter, NodesAndUnknownIdsBecomeRealBlocks) {
    const WrittenSchematic nodes = rewritten(
        mts(4, {4, 1, 1},
            {{"default:torch", 2}, {"stairs:slab_cobble", 12}, {"default:water_source"}, {"mod:a"}}));
    const BlockNames names = block_names(nodes.nbt);
    EXPECT_EQ(BlockNames(names.begin(), names.begin() + 3),
              (BlockNames{"wall_torch[facing=west]", "cobblestone_slab[type=bottom]", "water"}));
    EXPECT_EQ(good(decode(nodes.nbt)).warnings, BlockNames());
    EXPECT_EQ(good(decode(rewritten(legacy_schematic({1, 1, 1}, {253}, {0})).nbt)).warnings, BlockNames());
}

TEST(SchematicWriter, PlainMaterialsTakeTheNearestStableCube) {
    const glm::vec3 red = to_linear({0xA8, 0x24, 0x20});
    EXPECT_TRUE(block_for({.name = "a", .color = red}).starts_with("red_"));
    EXPECT_EQ(block_for({.name = "a", .color = to_linear({0xDC, 0xD0, 0xA0})}), "smooth_sandstone");
    EXPECT_EQ(block_for({.name = "a", .color = red, .opacity = Opacity::translucent}), "red_stained_glass");
    EXPECT_EQ(block_for({.name = "a", .color = glm::vec3(0), .emission = {8, 10, 10}}), "sea_lantern");
    const auto picture = std::make_shared<Image>(1, 1);
    picture->at(0, 0) = {red, 1};
    Material textured{.name = "a", .color = glm::vec3(1)};
    textured.textures.fill("red");
    EXPECT_TRUE(block_for(textured, {{"red", picture}}).starts_with("red_"));
}

TEST(SchematicWriter, WritesWholeOrNotAtAll) {
    const ScratchFolder folder;
    MaterialTable materials;
    const MaterialId id = materials.add({.name = "a"}).value();
    const auto write = [&](VoxelPos far, bool replace) {
        Volume voxels;
        voxels.set({}, id);
        voxels.set(far, id);
        return write_schematic(folder / "a.schem", voxels, materials, {}, {.replace = replace});
    };
    EXPECT_TRUE(fails_with(write({65535, 0, 0}, false), "65535 blocks a side"));
    EXPECT_TRUE(fails_with(write({9999, 9999, 9999}, false), "10000x10000x10000 is more than"));
    EXPECT_EQ(folder.file_count(), 0);
    EXPECT_TRUE(write({65534, 0, 0}, false).has_value());
    EXPECT_FALSE(write({}, false).has_value());
    EXPECT_TRUE(names_of(good(decode(folder.read("a.schem"))).content).contains({65534, 0, 0}));
    EXPECT_EQ(write({0, 400, 0}, true).value(),
              BlockNames{"it is 401 blocks high, and Minecraft's world only 384"});
    EXPECT_EQ(written_schematic({}, materials).warnings, BlockNames{"there are no voxels"});
}

}  // namespace
}  // namespace karst::test
