// Voxels that do not fit on the device lose detail, and nothing else.
#include <algorithm>
#include <cmath>

#include "gpu/gpu_test.h"
#include "karst/mesh/meshes.h"
#include "support/worlds.h"

namespace karst::test {
namespace {

enum class Shown : std::uint8_t { terrain, model, meshes, meshed_model };

constexpr std::size_t least_budget = 256 << 10;
constexpr MaterialId turf = 1, pole = 2, glazing = 3, first_ore = 4;
constexpr int ores = 12;

/// Green hills over a red ore that packs badly, with thin poles. Their corner is at odd numbers of chunks.
Studio hills() {
    Studio studio;
    studio.lighting = {};
    must(studio.materials.add({.name = "turf", .color = {0, 0.8f, 0}}));
    must(studio.materials.add({.name = "pole", .color = {0, 0, 0.8f}}));
    Material glass = clear_glass();
    glass.name = "pane";
    must(studio.materials.add(glass));
    for (int i = 0; i < ores; ++i)
        must(studio.materials.add({.name = std::to_string(i), .color = {0.8f, 0, 0}}));
    static const Volume volume = [] {
        const Box box{{-192, -64, -448}, {192, 24, 64}};
        Volume made;
        Random random(5);
        EditView view = made.edit(box);
        for (int z = box.min.z; z < box.max.z; ++z) {
            for (int x = box.min.x; x < box.max.x; ++x) {
                const int top = static_cast<int>(9 * std::sin(x / 9.0) + 9 * std::sin(z / 7.0)) - 30;
                for (int y = top - 8; y < top; ++y)
                    view.set({x, y, z}, y < top - 2
                                            ? static_cast<MaterialId>(first_ore + random.integer(0, ores))
                                            : turf);
            }
        }
        made.commit(view);
        for (int x = -170; x < 192; x += 57) fill(made, {{x, -40, -400}, {x + 1, 120, -399}}, pole);
        return made;
    }();
    studio.volume = volume;
    studio.camera = {{10, 90, 60}, {0, -20, -200}, 60};
    return studio;
}

class GpuDetail : public GpuTest, public testing::WithParamInterface<Shown> {
protected:
    static bool meshed() { return GetParam() == Shown::meshes || GetParam() == Shown::meshed_model; }

    void show(Studio studio) {
        if (GetParam() == Shown::model || GetParam() == Shown::meshed_model) {
            must(studio.models.place({studio.models.add(std::exchange(studio.volume, {})),
                                      {{3, 0, -2}, rotation_from_degrees(0, 3, 0)}}));
        }
        shot = shot_of(studio);
        if (meshed()) meshes = Meshes::build(studio.volume, studio.materials, {.light = lit});
        settings.method = meshed() ? RenderMethod::meshes : RenderMethod::traced;
        settings.quality = Quality::medium;
        settings.size = {128, 72};
        settings.upload_bytes = 1 << 30;
    }

    /// One frame, with no history.
    Image glance(Renderer& renderer) const {
        Frame frame = shot.frame();
        frame.meshes = &meshes;
        renderer.cut();
        must(renderer.draw(frame));
        return must(renderer.radiance());
    }

    Image settled(Renderer& renderer, std::size_t budget) {
        settings.tree_bytes = budget;
        must(renderer.configure(settings));
        Image image = glance(renderer);
        for (int i = 0; i < 100 && renderer.stats().awaited_chunks > 0; ++i) image = glance(renderer);
        EXPECT_EQ(renderer.stats().awaited_chunks, 0);
        return image;
    }

    static bool is_drawn(glm::vec4 pixel) { return pixel.r + pixel.g + pixel.b > 0; }

    /// The pixels that are empty, although the CPU's rays hit voxels all over them.
    [[nodiscard]] int holes_in(const Image& image) const {
        const glm::dvec2 size(image.width(), image.height());
        int holes = 0;
        for (int i = 0; i < image.width() * image.height(); ++i) {
            const glm::dvec2 corner(i % image.width(), i / image.width());
            bool is_hole = !is_drawn(image.pixels()[i]);
            for (int ray = 0; ray < 25 && is_hole; ++ray)
                is_hole = shot.voxels.occluded(
                    shot.camera.ray_through(corner + glm::dvec2(ray % 5, ray / 5) / 4.0, size));
            holes += is_hole ? 1 : 0;
        }
        return holes;
    }

    /// The same against a picture with the same rays, which has things thinner than a pixel too.
    static std::size_t lost_from(const Image& whole, const Image& image) {
        std::size_t lost = 0;
        for (std::size_t i = 0; i < whole.pixels().size(); ++i)
            lost += is_drawn(whole.pixels()[i]) && !is_drawn(image.pixels()[i]) ? 1 : 0;
        return lost;
    }

    static double share_with(const Image& image, int channel) {
        return static_cast<double>(
                   std::ranges::count_if(image.pixels(), [&](glm::vec4 p) { return p[channel] > 0.1f; })) /
               static_cast<double>(image.pixels().size());
    }

    RenderSettings settings = small(RenderMethod::traced, DebugView::albedo);
    Shot shot;
    Meshes meshes;
    bool lit = false;
};

TEST_P(GpuDetail, CoversTheSilhouetteInItsColoursAndComesBack) {
    show(hills());
    Renderer renderer = make_renderer(settings);
    const Image whole = settled(renderer, 1 << 30);
    ASSERT_EQ(renderer.stats().dropped_chunks, 0);
    ASSERT_GT(share_with(whole, 1), 0.3);
    ASSERT_GT(share_with(whole, 2), 0);
    for (const std::size_t budget : {std::size_t{1} << 20, 2 * least_budget, least_budget}) {
        const Image coarse = settled(renderer, budget);
        EXPECT_LE(renderer.stats().tree_bytes, meshed() ? 2 * budget : budget);
        EXPECT_GT(renderer.stats().dropped_chunks, 0);
        EXPECT_EQ(holes_in(coarse), 0) << budget;
        EXPECT_EQ(lost_from(whole, coarse), 0) << budget;
        EXPECT_LT(share_with(coarse, 0), share_with(whole, 0) + 0.02) << budget;
        EXPECT_LT(share_with(coarse, 1), share_with(whole, 1) + 0.1) << budget;
        EXPECT_GE(share_with(coarse, 2), share_with(whole, 2)) << budget;
    }
    EXPECT_EQ(difference(settled(renderer, 1 << 30), whole, 0).mean, 0);
    EXPECT_EQ(renderer.stats().dropped_chunks, 0);
}

TEST_P(GpuDetail, FollowsTheEyeOverSeveralFramesWithNoGap) {
    show(hills());
    shot.camera = {{-150, 20, 40}, {-150, -30, 39}, 20};
    settings.view = DebugView::normals;
    Renderer roomy = make_renderer(settings);
    const std::size_t budget = meshed() ? 4 << 20 : 1 << 20;
    settings.tree_bytes = budget;
    settings.upload_bytes = budget;
    Renderer renderer = make_renderer(settings);
    static_cast<void>(glance(renderer));
    EXPECT_GT(renderer.stats().awaited_chunks, 0);
    const auto detailed = [&] { return difference(settled(renderer, budget), glance(roomy), 0).mean < 1e-4; };
    EXPECT_TRUE(detailed());

    shot.camera = {{100, 90, -380}, {0, -20, -100}, 60};
    int frames = 0;
    do {
        EXPECT_EQ(holes_in(glance(renderer)), 0) << frames;
        ASSERT_LT(++frames, 100);
    } while (renderer.stats().awaited_chunks > 0);
    shot.camera = {{96, 0, -352}, {96, -30, -353}, 20};
    EXPECT_TRUE(detailed());
    EXPECT_GT(renderer.stats().dropped_chunks, 0);
}

TEST_P(GpuDetail, KeepsARoomOfThinGlazedWallsDark) {
    if (GetParam() == Shown::meshed_model) GTEST_SKIP() << "the meshes of models have no flood light";
    Studio studio = hills();
    // Glass is most of what a coarse cell of the wall holds, and all of its outside.
    const Box inside{{-101, 31, -351}, {99, 99, -31}};
    fill(studio.volume, {inside.min - glm::ivec3(4), inside.max + glm::ivec3(4)}, glazing);
    fill(studio.volume, {inside.min - glm::ivec3(1), inside.max + glm::ivec3(1)}, turf);
    fill(studio.volume, inside, air);
    studio.camera = {{0, 64, -90}, {0, 64, -300}, 70};
    lit = true;
    show(studio);
    settings.view = DebugView::none;
    settings.size = {64, 36};
    Renderer renderer = make_renderer(settings);
    const double whole = mean_luminance(settled(renderer, 1 << 30));
    const double coarse = mean_luminance(settled(renderer, least_budget));
    EXPECT_GT(renderer.stats().dropped_chunks, 0);
    EXPECT_LT(whole, 0.01);
    EXPECT_LT(coarse, whole + 1e-3);
}

TEST_P(GpuDetail, ShowsMoreChunksThanThereIsRoomForAtAnyDetail) {
    Studio studio = hills();
    studio.volume = {};
    // The grid alone takes half of the least budget.
    for_each_voxel({{-16, 0, -32}, {16, 2, 0}}, [&](VoxelPos p) {
        const VoxelPos corner = VoxelPos::from(p.vec() * chunk_side + 2);
        fill(studio.volume, {corner, corner + glm::ivec3(13 + (p.x & 15), 2, 13 + (-p.z & 15) + 2 * p.y)},
             turf);
    });
    studio.camera = {{0, 300, 0}, {0, 0, -600}, 40};
    show(studio);
    Renderer renderer = make_renderer(settings);
    const Image whole = settled(renderer, 1 << 30);
    const Image coarse = settled(renderer, least_budget);
    EXPECT_GT(renderer.stats().dropped_chunks, 0);
    EXPECT_GT(share_with(whole, 1), 0.05);
    EXPECT_EQ(holes_in(coarse), 0);
    // Quads are widened by a fiftieth of a pixel, and those of a stretched cube by a little less.
    EXPECT_LE(lost_from(whole, coarse), meshed() ? whole.pixels().size() / 100 : 0);
}

INSTANTIATE_TEST_SUITE_P(As, GpuDetail,
                         testing::Values(Shown::terrain, Shown::model, Shown::meshes, Shown::meshed_model));

class GpuWorldDetail : public GpuTest {};

TEST_F(GpuWorldDetail, ShowsACoarsestLevelThatDoesNotFit) {
    Shot shot{scene_of(field::heightfield(40 * field::noise2({.size = 30, .octaves = 3})).as(stone)),
              {},
              {{0, 120, 0}, {100, 0, 200}, 60}};
    World world = must(World::create(shot.scene));
    const LoaderId loader = must(world.add_loader({shot.camera.eye, 600, 8}));
    world.wait();
    shot.voxels = must(world.snapshot(loader));
    RenderSettings settings = small(RenderMethod::traced, DebugView::normals);
    settings.upload_bytes = 1 << 30;
    const auto drawn = [&](std::size_t budget) {
        settings.tree_bytes = budget;
        Renderer renderer = make_renderer(settings);
        const Image image = radiance_after(renderer, shot, 1);
        return static_cast<double>(
            std::ranges::count_if(image.pixels(), [](glm::vec4 p) { return p.r + p.g + p.b > 0; }));
    };
    EXPECT_NEAR(drawn(least_budget) / drawn(1 << 30), 1.02, 0.04);
}

}  // namespace
}  // namespace karst::test
