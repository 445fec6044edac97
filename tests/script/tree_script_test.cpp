// Trees and lists of variants in scripts, and in the saves of their worlds.
#include "karst/field/generator.h"
#include "karst/field/tree.h"
#include "karst/field/variants.h"
#include "karst/script/scene_script.h"
#include "karst/world/world.h"
#include "support/chunk_hash.h"
#include "support/helpers.h"
#include "support/scratch_folder.h"

namespace karst::test {
namespace {

constexpr const char* grove_script = R"(
    local bark, dark, light = material{ name = "bark" }, material{ name = "dark" }, material{ name = "light" }
    return scene{ shape = scatter({
        tree{ height = 24, width = 16, fullness = 0.2, bark = bark, leaves = { dark, "light" }, seed = 7 },
        tree{ form = "conifer", leaves = dark }, tree{ form = "bush", height = 9, leaves = false } },
        { spacing = 20 }) })";

TEST(TreeScript, GrowsWhatCppDoes) {
    using namespace field;
    const Shape grove =
        scatter({tree({.height = 24, .width = 16, .fullness = 0.2, .bark = 2, .leaves = {3, 4}, .seed = 7}),
                 tree({.form = TreeForm::conifer, .leaves = {3}}),
                 tree({.form = TreeForm::bush, .height = 9, .leaves = {}})},
                {.spacing = 20});
    const Chunk expected = must(Generator::create(grove, {}))({{}, 1});
    EXPECT_FALSE(expected.ids.uniform());
    EXPECT_EQ(hash_of(must(Generator::create(must(run_scene(grove_script, "s")).shape, {}))({{}, 1})),
              hash_of(expected));
}

TEST(TreeScript, AGroveIsSavedWithBothLevelsOfItsTrees) {
    const ScratchFolder folder;
    const Scene scene = must(run_scene(grove_script, "s"));
    must(must(World::create(scene)).save_as(folder / "grove.karst"));
    const World reopened = must(World::open(folder / "grove.karst"));
    const Generator before = must(Generator::create(scene.shape, scene.materials));
    const Generator after = must(Generator::create(reopened.scene().shape, scene.materials));
    for (const int level : {0, 2}) {
        EXPECT_FALSE(after({{}, level}).ids.uniform());
        EXPECT_EQ(hash_of(after({{}, level})), hash_of(before({{}, level})));
    }
}

TEST(TreeScript, MistakesAreNamed) {
    for (const auto& [text, words] :
         {std::pair("tree{ form = 'palm' }", "one of 'broadleaf', 'conifer', 'bush'"),
          {"tree{ heigth = 9 }", "did you mean 'height'"},
          {"tree{ height = 1e9 }", "must be from 3 to 256"},
          {"tree{ leaves = { 3 } }", "item 1 of tree.leaves must be a material"},
          {"scatter({ sphere(1), 2 }, {})", "item 2 of scatter must be a shape"},
          {"scatter({}, {})", "the number of variants is 0"}}) {
        EXPECT_TRUE(fails_with(run_scene(text, "s"), words)) << text;
    }
}

}  // namespace
}  // namespace karst::test
