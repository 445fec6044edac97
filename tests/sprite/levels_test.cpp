// Sprites of liquids that have levels, against those of solid boxes with the same shape.
#include "sprite/sprites.h"
#include "support/wet_volumes.h"

namespace karst::test {
namespace {

constexpr MaterialId bank = 1, syrup = 2, clear_water = 3, post = 4;

LookTable wet_looks(LookKind kind = LookKind::cube) {
    LookTable looks;
    EXPECT_TRUE(looks.set(bank, {kind, {1, 0, 0, 1}}));
    EXPECT_TRUE(looks.set(syrup, {kind, {0, 1, 0, 1}}));
    EXPECT_TRUE(looks.set(clear_water, {kind, {0, 0, 0.5f, 0.5f}}));
    EXPECT_TRUE(looks.set(post, {.kind = kind, .boxes = {{{0.25f, 0, 0.25f}, {0.75f, 1, 0.75f}}}}));
    return looks;
}

TEST(SpriteLevels, ALiquidIsABoxUpToItsLevel) {
    for (unsigned seed = 0; seed < 6; ++seed) {
        Random random(seed);
        LookTable looks = wet_looks();
        Volume wet;
        Volume boxes;
        write_cells(wet, Box::cube({-3, -3, -3}, 6), [&](VoxelPos p) {
            const MaterialId id = std::array{air, bank, syrup, syrup}[random.integer(0, 4)];
            const LiquidCell cell{id, air, id == syrup ? random_fill(random) : std::uint16_t{0}};
            const auto own = static_cast<MaterialId>(10 + height_of(cell));
            EXPECT_TRUE(
                looks.set(own, {.color = {0, 1, 0, 1},
                                .boxes = {{{0, 0, 0}, {1, static_cast<float>(height_of(cell)) / 256, 1}}}}));
            boxes.set(p, id == syrup ? own : id);
            return cell;
        });
        const SpriteView view = SpriteView::orthographic(random.direction(), 8);
        const Image drawn = picture_of({model_of(wet, looks)}, view, {});
        EXPECT_GT(count_drawn(drawn), 1500);
        EXPECT_LT(count_unlike(drawn, picture_of({model_of(boxes, looks)}, view, {})), 5) << seed;
    }
}

TEST(SpriteLevels, ASlopeOfClearWaterIsOneLayerAndTintsWhatStandsInIt) {
    Volume volume;
    write_cells(volume, {{-4, 0, -4}, {4, 1, 4}}, [](VoxelPos p) {
        return LiquidCell{clear_water, air, static_cast<std::uint16_t>(140 - 10 * (p.x + p.z))};
    });
    const SpriteView view = SpriteView::isometric(45, 5);
    const Image bare = picture_of({model_of(volume, wet_looks())}, view);
    EXPECT_GT(count_drawn(bare), 1500);
    EXPECT_EQ(std::ranges::count(bare.pixels(), glm::vec4(0, 0, 0.5f, 0.5f)), count_drawn(bare));

    fill_cells(volume, Box::cube({}, 1), {post, clear_water, 140});
    const Image planted = picture_of({model_of(volume, wet_looks())}, view);
    EXPECT_GT(std::ranges::count(planted.pixels(), glm::vec4(0.5f, 0.5f, 1, 1)), 10);
    for (std::size_t i = 0; i < bare.pixels().size(); ++i)
        ASSERT_GE(planted.pixels()[i].b, bare.pixels()[i].b);
}

TEST(SpriteLevels, ARectangleLosesItsTop) {
    Volume volume;
    fill_cells(volume, Box::cube({}, 1), {syrup, air, 64});
    const SpriteView side = SpriteView::orthographic({0, 0, -1}, 16);
    const PixelBox box =
        measure_sprites(std::vector{model_of(volume, wet_looks(LookKind::rect))}, side).value();
    EXPECT_EQ(box.min, glm::ivec2(0, -4));
    EXPECT_EQ(box.max, glm::ivec2(16, 0));
}

TEST(SpriteLevels, AFrozenLiquidFillsItsOwnVoxelsAndNoOthers) {
    Volume wet;
    Volume dry;
    for (const auto& [p, cell] : {std::pair(VoxelPos{0, 0, 0}, LiquidCell{syrup, air, 64}),
                                  std::pair(VoxelPos{2, 0, 0}, LiquidCell{post, syrup, 0})}) {
        fill_cells(wet, Box::cube(p, 1), cell);
        dry.set(p, cell.id);
    }
    const SpriteView view = SpriteView::isometric(45, 12);
    Models models;
    must(models.place({.model = models.add(wet)}));
    SpriteStage stage;
    for (const MatterState state : {MatterState::liquid, MatterState::solid, MatterState::liquid}) {
        LookTable looks = wet_looks();
        must(looks.set(syrup, VoxelLook::of({.color = {0, 1, 0}, .state = state}, LookKind::cube)));
        stage.set_looks({}, std::make_shared<LookTable>(looks));
        const int unlike = count_unlike(picture_of(must(stage.at_frame(models)), view),
                                        picture_of({model_of(dry, looks)}, view));
        EXPECT_EQ(unlike == 0, state == MatterState::solid) << unlike;
    }
}

}  // namespace
}  // namespace karst::test
