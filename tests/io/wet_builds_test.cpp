// A build keeps its water on every way through Karst.
#include "karst/io/export.h"
#include "karst/io/restyle.h"
#include "support/file_builders.h"
#include "support/scratch_folder.h"
#include "support/worlds.h"

namespace karst::test {
namespace {

class WetBuild : public testing::Test {
protected:
    void SetUp() override {
        folder.write("a.schem", sponge_schematic(2, {3, 1, 1},
                                                 {"oak_fence[waterlogged=true]", "lava[level=2]", "stone"}));
    }

    void convert(const std::string& from, const std::string& to, const io::ExportOptions& options = {}) {
        io::Input input = must(io::open(folder / from));
        must(io::write(folder / to, input, options));
    }

    void expect_liquids_in(const std::string& name) {
        io::Input input = must(io::open(folder / name));
        const Volume volume = must(input.volume());
        const MaterialTable materials = input.scene().materials;
        EXPECT_EQ(volume.liquid({0, 0, 0}, materials), (Liquid{materials.find("water").value_or(air), 256}))
            << name;
        EXPECT_EQ(volume.liquid({1, 0, 0}, materials), (Liquid{materials.find("lava").value_or(air), 192}))
            << name;
    }

    ScratchFolder folder;
};

TEST_F(WetBuild, KeepsItsLiquidsInASaveARegionAndAModel) {
    convert("a.schem", "a.karst");
    expect_liquids_in("a.karst");
    convert("a.karst", "part.karst", {.region = Box::cube({}, 2)});
    expect_liquids_in("part.karst");
    for (const std::string source : {"a.schem", "a.karst"}) {
        // The terrain's material takes an id that the model has too.
        folder.write("placed.lua",
                     "return scene{ shape = box(2, 2, 2):translate(6, 1, 1):as(material{ name = 'rock' }), "
                     "models = { { model = model('" +
                         source + "'), position = { 0, 0, 0 } } } }");
        convert("placed.lua", "placed.schem", {.replace = true});
        expect_liquids_in("placed.schem");
    }
}

TEST_F(WetBuild, WaterThatOnlySharesVoxelsCanBeRestyled) {
    io::Input input = must(io::open(folder / "a.schem"));
    Scene scene = input.scene();
    const std::vector terrain{must(input.volume())};
    const io::MaterialChange change{"water", {[](Material& material) { material.ior = 2; }}};
    EXPECT_TRUE(must(io::restyle(scene, terrain, {.changes = {change}})).empty());
}

}  // namespace
}  // namespace karst::test
