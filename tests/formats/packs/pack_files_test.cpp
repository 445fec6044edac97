// How packs are found and stacked, and what becomes of bad ones.
#include <zlib.h>

#include "formats/file_tree.h"
#include "packed_blocks.h"

namespace karst::test {
namespace {

namespace fs = std::filesystem;

Result<VoxelFile> stone_build(const ReadOptions& options) {
    return decode(sponge_schematic(2, {1, 1, 1}, {"stone"}), options);
}

Texel stone_texel(const std::vector<fs::path>& packs) {
    const ModelSet set = good(stone_build({.resource_packs = packs})).content;
    const std::span<const glm::u8vec4> pixels = set.textures.at(set.materials[1].textures[0])->srgb8();
    return pixels.empty() ? table_texel : Texel(pixels[0]);
}

PackBuilder red_stone() {
    return PackBuilder::game().cube("stone", "red");
}

TEST(PackFiles, FoldersZipsAndWrappedPacksReadAlikeAndTheLastWins) {
    const ScratchFolder folder;
    red_stone().write_zip(folder / "game.jar");
    red_stone().write_zip(folder / "wrapped.zip", "My Pack v1.2/");
    red_stone().write_folder(folder / "outer/inner");
    PackBuilder().texture("red", plain_png(blue_texel)).write_zip(folder / "blue.zip");
    for (const char* const name : {"game.jar", "wrapped.zip", "outer", "outer/inner/"}) {
        EXPECT_EQ(stone_texel({folder / name}), red_texel) << name;
        EXPECT_EQ(stone_texel({folder / name, folder / "blue.zip"}), blue_texel) << name;
        EXPECT_EQ(stone_texel({folder / "blue.zip", folder / name}), red_texel) << name;
    }
    std::vector<fs::path> told;
    const std::vector<fs::path> packs{folder / "game.jar", folder / "outer"};
    EXPECT_TRUE(stone_build(
        {.resource_packs = packs, .on_read = [&](const fs::path& path) { told.push_back(path); }}));
    EXPECT_EQ(told, packs);
}

TEST(PackFiles, OverlaysFollowTheJarsVersion) {
    PackBuilder pack;
    pack.file("pack.mcmeta",
              R"({"pack":{"pack_format":15},"overlays":{"entries":[{"directory":"old","formats":[16,20]},
        {"directory":"new","min_format":[70,1],"max_format":99}]}})");
    pack.file("old/assets/minecraft/textures/block/red.png", plain_png(blue_texel));
    pack.file("new/assets/minecraft/textures/block/red.png", plain_png({1, 1, 1, 255}));
    const auto texel = [&](const std::string& version) {
        return PackedBlocks({red_stone().file("version.json", version), pack}).texel("stone");
    };
    EXPECT_EQ(texel(R"({"pack_version":{"resource":15}})"), red_texel);
    EXPECT_EQ(texel(R"({"pack_version":{"resource":20}})"), blue_texel);
    EXPECT_EQ(texel(R"({"pack_version":{"resource_major":75}})"), Texel(1, 1, 1, 255));
    EXPECT_EQ(texel("{}"), Texel(1, 1, 1, 255));

    PackedBlocks damaged(red_stone().file("pack.mcmeta", "{"));
    EXPECT_EQ(damaged.texel("stone"), red_texel);
    EXPECT_TRUE(says(damaged.warnings(), "is read without overlays: pack.mcmeta: it is not valid JSON"));
}

TEST(PackFiles, WithoutAJarAnOverlayForOlderVersionsIsLeftOut) {
    for (const std::string own :
         {R"("min_format":15,"max_format":75)", R"("pack_format":15,"supported_formats":[15,75])"}) {
        PackBuilder pack = red_stone();
        pack.file("pack.mcmeta",
                  R"({"overlays":{"entries":[{"directory":"old","formats":[15,33]}]},"pack":{)" + own + "}}");
        pack.file("old/assets/minecraft/textures/block/red.png", plain_png(blue_texel));
        EXPECT_EQ(PackedBlocks(pack).texel("stone"), red_texel);
    }
}

TEST(PackFiles, BlockStatesThatWouldGrowFarBeyondTheirSizeAreRefused) {
    const auto warnings_for = [](const std::string& states) {
        PackedBlocks blocks(red_stone().file("assets/minecraft/blockstates/stone.json", states));
        std::ignore = blocks["stone"];
        return blocks.warnings();
    };
    EXPECT_TRUE(says(
        warnings_for(R"({"variants":{"a=)" + std::string(300'000, '|') + R"(":{"model":"block/stone"}}})"),
        "terms and values"));
    std::string parts = "{}";
    for (int i = 0; i < 4096; ++i) parts += ",{}";
    EXPECT_TRUE(says(warnings_for(R"({"multipart":[)" + parts + "]}"), "more than 4096 parts"));
}

TEST(PackFiles, WhatIsNoPackIsAnError) {
    const ScratchFolder folder;
    folder.write("notes.txt", "Some text that is no zip at all.");
    PackBuilder().file("data/a.json", "{}").write_zip(folder / "other.zip");
    PackBuilder().file("assets/minecraft/textures/blocks/stone.png", "").write_zip(folder / "old.jar");
    red_stone().write_folder(folder / "all/a");
    red_stone().write_folder(folder / "all/b");
    const std::map<std::string, std::string> errors{{"missing.zip", "missing.zip: No such file"},
                                                    {"notes.txt", "notes.txt: it cannot be read as a zip"},
                                                    {"other.zip", "other.zip: it is not a resource pack"},
                                                    {"old.jar", "before 1.13"},
                                                    {"all", "several packs, so name one of them: a, b"}};
    for (const auto& [name, words] : errors)
        EXPECT_TRUE(fails_with(stone_build({.resource_packs = {folder / name}}), words));
}

TEST(PackFiles, TextReadsTheSameHoweverItWasSaved) {
    const std::string model =
        "\r\n\t\"parent\": \"block/cube_all\",\r\n\t\"textures\": {\"all\": \"block/blue\"}\r\n}\r\n";
    for (const char* const start : {"{", "\xEF\xBB\xBF{", "{\"credit\": \"Ren\xE9\","})
        EXPECT_EQ(PackedBlocks(red_stone().model("stone", start + model)).texel("stone"), blue_texel);
}

TEST(PackFiles, ABadFileCostsOnlyItsBlockAndGivesOneWarning) {
    std::string many = box_element("0,0,0", "1,1,1");
    for (int i = 0; i < 200; ++i) many += ',' + box_element("0,0,0", "1,1,1");
    std::string nested = R"({"a":"b"})";
    for (int i = 0; i < 30; ++i) nested = fmt::format(R"({{"OR":[{}]}})", nested);
    // A header that claims 8192x8192 pixels, and enough bytes to hold them.
    std::string huge = png(8192, 1, 8, std::vector<int>(8192));
    huge.replace(20, 4, big_endian(8192, 4));
    huge.replace(29, 4, big_endian(crc32(0, reinterpret_cast<const Bytef*>(&huge[12]), 17), 4));
    huge.resize(100000);
    const std::vector<std::pair<PackBuilder, std::string>> cases{
        {red_stone().model("stone", R"({"parent":)"), "models/block/stone.json: it is not valid JSON"},
        {red_stone().model("stone", R"({"parent":7})"), "of the wrong type"},
        {red_stone().model("stone", R"({"parent":"block/stone"})"), "form a circle"},
        {red_stone().model("stone", R"({"parent":"block/cube_all","textures":{"all":"#b","b":"#all"}})"),
         "back to itself"},
        {red_stone().model("stone", R"({"parent":"block/cube_all"})"), "no texture for '#all'"},
        {red_stone().model("stone", std::string(100000, '[')), "nested more than"},
        {red_stone().model("stone", std::string(5 << 20, ' ')), "more than 4 MiB"},
        {red_stone().shape("stone", "red", many), "more than 1024 faces"},
        {red_stone().shape("stone", "red", box_element("0,0,0", "1e30,1,1")), "out of range"},
        {red_stone().shape("stone", "red", box_element("0,0,0", "900,1,1")), "more than 16 blocks"},
        {red_stone().cube("stone", "red", R"(,"y":45)"), "no multiple of 90"},
        {red_stone().states("stone", R"({"multipart":[{"apply":{"model":"a"},"when":)" + nested + "}]}"),
         "16 deep"},
        {red_stone().cube("stone", "absent"), "textures/block/absent.png: no pack has it"},
        {red_stone().cube("stone", "../block/red"), "is not a name"},
        {red_stone().texture("red", plain_png(red_texel).substr(0, 50)), "damaged or cut short"},
        {red_stone().texture("red", huge), "more than 33554432 pixels"},
        {red_stone().file("assets/minecraft/textures/block/red.png.mcmeta", R"({"animation":{"width":0}})"),
         "do not fit"}};
    for (auto [pack, cause] : cases) {
        PackedBlocks blocks(pack.cube("dirt", "blue"));
        EXPECT_EQ(blocks.texel("dirt"), blue_texel);
        EXPECT_EQ(blocks.warnings(), "");  // Nothing of the bad block has been read.
        EXPECT_EQ(blocks["stone"], table_material("stone")) << cause;
        EXPECT_EQ(blocks.texel("stone[a=b]"), table_texel);
        const std::string warnings = blocks.warnings();
        EXPECT_TRUE(says(warnings, "keep Karst's look: stone (the first: "));
        EXPECT_TRUE(says(warnings, cause));
        EXPECT_EQ(std::ranges::count(warnings, '\n'), 1);
    }
}

TEST(PackFiles, TheHostsRefusalOfMemoryEndsTheReading) {
    const ScratchFolder folder;
    red_stone()
        .texture("red", drawn_png(512, 512, [](int, int) { return red_texel; }))
        .write_zip(folder / "a.zip");
    const auto on_allocate = [](std::uint64_t bytes) {
        return bytes < 1 << 20 ? Result<>() : tl::unexpected(Error{"too much", ErrorCode::too_large});
    };
    EXPECT_TRUE(fails_with(stone_build({.resource_packs = {folder / "a.zip"}, .on_allocate = on_allocate}),
                           "too much"));
}

TEST(PackFiles, ALinkIsFollowedOnlyWithinThePack) {
    const ScratchFolder folder;
    red_stone().write_folder(folder / "pack");
    folder.write("pack.png", plain_png(blue_texel));
    const fs::path red = folder / "pack/assets/minecraft/textures/block/red.png";
    remove(red);
    create_symlink(folder / "pack.png", red);
    EXPECT_EQ(stone_texel({folder / "pack"}), table_texel);
    remove(red);
    fs::create_symlink("blue.png", red);
    EXPECT_EQ(stone_texel({folder / "pack"}), blue_texel);
}

TEST(FileTrees, AFolderAndAZipListAndReadAlike) {
    const ScratchFolder folder;
    PackBuilder files;
    files.file("a/b/c.txt", "hello").file("a/b.txt", "").file("a/d.txt", "!").file("../outside.txt", "no");
    files.write_folder(folder / "tree");
    files.write_zip(folder / "tree.zip");
    for (const char* const name : {"tree", "tree.zip"}) {
        const FileTree tree(folder / name, FileTree::Links::inside);
        EXPECT_EQ(tree.list(""), std::vector<std::string>{"a"});
        EXPECT_EQ(tree.list("a"), (std::vector<std::string>{"b", "b.txt", "d.txt"}));
        EXPECT_EQ(tree.read("a/b/c.txt", 99).size(), 5);
        EXPECT_EQ(tree.read("a/b/c.txt", 2), (std::vector<std::uint8_t>{'h', 'e'}));
        EXPECT_TRUE(tree.read("a/b.txt", 99).empty());
        EXPECT_TRUE(tree.list("..").empty());
        for (const std::string& absent :
             std::vector<std::string>{"a", "../outside.txt", "a/../a/d.txt", folder / "outside.txt"})
            EXPECT_FALSE(tree.status(absent)) << absent;
        EXPECT_THROW(std::ignore = tree.read("../outside.txt", 99), Exception);
    }
}

}  // namespace
}  // namespace karst::test
