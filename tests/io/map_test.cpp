// A picture that is drawn in tiles equals the one that is drawn whole, and takes the memory of a tile.
#include "karst/io/map.h"

#include <gtest/gtest.h>

#include <atomic>
#include <cstring>
#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "karst/formats/image_file.h"
#include "karst/io/tiles.h"
#include "karst/render/display.h"
#include "karst/render/path_tracer.h"
#include "support/scratch_folder.h"

namespace karst::test {
namespace {

/// A material's colour and the height of a column, or a height of 0 where there is no land.
struct MapColumn {
    int kind, height;
};
using MapLand = std::function<MapColumn(int x, int z)>;

constexpr int map_lamp = 3;

Material map_material(int kind) {
    const std::array<glm::vec3, 4> colors{
        {{0.2f, 0.5f, 0.1f}, {0.7f, 0.6f, 0.3f}, {0.4f, 0.4f, 0.5f}, {1, 1, 1}}};
    return {.name = "kind" + std::to_string(kind),
            .color = colors.at(kind),
            .emission = glm::vec3(kind == map_lamp ? 200 : 0)};
}

MapColumn map_hills(int x, int z) {
    return {((x >> 3) + (z >> 4)) & 1, 12 + static_cast<int>(5 * std::sin(x / 9.0) + 5 * std::cos(z / 7.0))};
}

/// Hills on an island whose edges lie inside chunks, with a tower in its corner.
MapColumn map_island(int x, int z) {
    if (x < -90 || x >= 150 || z < -37 || z >= 43) return {0, 0};
    return x < -70 && z < -10 ? MapColumn{2, 190} : map_hills(x, z);
}

constexpr Box map_island_extent{{-256, 0, -128}, {256, 256, 128}};

class MapTest : public testing::Test {
protected:
    /// Its materials are added as its chunks are made.
    World make_world(const MapLand& land, std::optional<std::vector<Box>> extent,
                     std::size_t memory_bytes = 0) {
        const RequestSource source = [this, land](const ChunkRequest& request) {
            ++reads.at(request.level);
            if (request.position.y < 0) return Chunk();
            std::array<std::array<std::pair<MaterialId, int>, chunk_side>, chunk_side> columns{};
            std::array<MaterialId, 4> ids{};
            int highest = 0;
            for_each_voxel({{}, {chunk_side, 1, chunk_side}}, [&](VoxelPos p) {
                const glm::ivec3 at(glm::floor(request.center_of({p.x, 0, p.z})));
                const auto [kind, height] = land(at.x, at.z);
                if (height <= at.y) return;
                if (ids.at(kind) == air) ids.at(kind) = must(request.material(map_material(kind)));
                columns.at(p.z).at(p.x) = {ids.at(kind), ((height - 1 - at.y) >> request.level) + 1};
                highest = std::max(highest, height);
            });
            if (highest == 0) return Chunk();
            return Chunk{Channel::from([&](LocalPos p) {
                const auto [id, cells] = columns[p.z][p.x];
                return p.y < cells ? id : air;
            })};
        };
        return must(World::create({.name = "land", .source = source, .extent = std::move(extent)}, {},
                                  {.memory_bytes = memory_bytes}));
    }

    io::MapReport draw(World& world, const std::string& name, io::MapOptions options) {
        options.jobs = jobs.get();
        return must(io::write_map(folder / name, world, options, rule));
    }

    [[nodiscard]] Image read_pfm(const std::string& name, ImageSize size) const {
        const std::string file = folder.read(name);
        Image image(size.width, size.height, {0, 0, 0, 1});
        std::size_t at = file.size() - image.pixels().size() * sizeof(glm::vec3);
        for (int y = size.height - 1; y >= 0; --y) {
            for (int x = 0; x < size.width; ++x, at += sizeof(glm::vec3))
                std::memcpy(&image.at(x, y).x, &file.at(at), sizeof(glm::vec3));
        }
        return image;
    }

    static int pixels_that_differ(const Image& a, const Image& b, float tolerance) {
        int count = 0;
        for (std::size_t i = 0; i < a.pixels().size(); ++i)
            count += glm::distance(glm::vec3(a.pixels()[i]), glm::vec3(b.pixels()[i])) > tolerance ? 1 : 0;
        return count;
    }

    ScratchFolder folder;
    OutputRule rule{OutputRule::Replace::renders};
    std::unique_ptr<JobSystem> jobs = make_thread_pool(2);
    std::array<std::atomic<int>, max_level + 1> reads{};
};

TEST_F(MapTest, TilesDrawnApartAndOutOfOrderGiveTheSameFile) {
    const io::MapOptions options{
        .orbit = Orbit::isometric(), .pixels_per_voxel = 0.6, .samples = 2, .tile_side = 48};
    World world = make_world(map_island, {{map_island_extent}});
    draw(world, "whole.png", options);
    io::MapTiles framed = must(io::MapTiles::create(world, options, ImageFormat::png));
    std::vector<int> numbers = framed.tiles_to_draw();
    ASSERT_GT(numbers.size(), 4u);

    // Another world meets the materials in another order.
    World other = make_world(map_island, {{map_island_extent}});
    io::MapTiles tiles = must(io::MapTiles::create(other, options, ImageFormat::png, framed.layout()));
    std::map<int, std::vector<io::TilePatch>> drawn;
    std::ranges::reverse(numbers);
    for (const int number : numbers) drawn[number] = must(tiles.draw(number));
    io::TileWriter writer = must(
        io::TileWriter::create(folder / "joined.png", framed.layout().grid, {.light = LightSetup()}, rule));
    for (const auto& [number, patches] : drawn) must(writer.add(number, patches));
    must(writer.commit());
    EXPECT_TRUE(folder.read("joined.png") == folder.read("whole.png"));

    EXPECT_FALSE(tiles.draw(framed.layout().grid.count()));
    EXPECT_FALSE(io::MapTiles::create(other, options, ImageFormat::png, io::MapLayout{.level = -1}));
    EXPECT_FALSE(
        io::MapTiles::create(other, options, ImageFormat::png, io::MapLayout{.pixels_per_voxel = 0}));
}

TEST_F(MapTest, FromAboveEachPixelIsItsColumnAndTheFrameIsTight) {
    World world = make_world(map_island, {{map_island_extent}});
    const io::MapReport report =
        draw(world, "a.pfm", {.pixels_per_voxel = 1, .pass = SurfacePass::albedo, .tile_side = 50});
    ASSERT_EQ(report.size.width, 240);
    ASSERT_EQ(report.size.height, 80);
    Image expected(240, 80);
    for_each_voxel({{}, {240, 80, 1}}, [&](VoxelPos p) {
        expected.at(p.x, p.y) = {map_material(map_island(p.x - 90, p.y - 37).kind).color, 1};
    });
    EXPECT_EQ(pixels_that_differ(read_pfm("a.pfm", report.size), expected, 0), 0);
}

TEST_F(MapTest, PassesEqualThoseOfTheWholeWorld) {
    World world = make_world(map_island, {{map_island_extent}});
    const Box region{{-85, 3, -100}, {101, 150, 30}};
    const Snapshot whole = must(Snapshot::build(must(world.volume(region))));
    const TraceRays trace = [&](std::span<const Ray> rays, std::span<Hit> hits) {
        whole.trace(rays, hits);
        return Result<>();
    };
    for (const SurfacePass pass : {SurfacePass::depth, SurfacePass::normal, SurfacePass::albedo}) {
        const io::MapReport report = draw(
            world, "a.pfm",
            {.orbit = {52, 31}, .region = region, .pixels_per_voxel = 1.3, .pass = pass, .tile_side = 64});
        const Image expected =
            must(render_pass(pass, whole, trace, world.scene().materials, report.camera, report.size));
        // Each tile's rays start at a depth of their own, so one that grazes an edge may round the other way.
        EXPECT_LE(pixels_that_differ(read_pfm("a.pfm", report.size), expected,
                                     pass == SurfacePass::depth ? 1e-3f : 0),
                  3);
        EXPECT_GT(pixels_that_differ(Image(report.size.width, report.size.height), expected, 0), 10000);
    }
}

TEST_F(MapTest, LightEqualsThatOfTheWholeWorldUnderALongShadow) {
    World world = make_world(map_island, {{map_island_extent}});
    // The tower's shadow runs the length of the island, through tiles that are far from it.
    const LightSetup light{{Sun::daylight({-1, 0.7f, -0.1f})}};
    const io::MapReport report =
        draw(world, "a.pfm", {.pixels_per_voxel = 1, .light = light, .samples = 16, .tile_side = 40});
    const Image tiled = read_pfm("a.pfm", report.size);
    const Snapshot whole = must(Snapshot::build(must(world.volume(map_island_extent))));
    const Image expected = must(path_trace(whole, world.scene().materials, light.lighting, report.camera,
                                           {.size = report.size, .samples = 16, .jobs = jobs.get()}));
    const auto sum = [](const Image& image, int left, int top) {
        double total = 0;
        for_each_voxel({{left, top, 0}, {left + 20, top + 20, 1}},
                       [&](VoxelPos p) { total += image.at(p.x, p.y).g; });
        return total;
    };
    for (int top = 0; top <= 60; top += 10) {
        for (int left = 0; left <= 220; left += 10)
            EXPECT_NEAR(sum(tiled, left, top) / sum(expected, left, top), 1, 0.08) << left << ", " << top;
    }
    EXPECT_LT(sum(tiled, 200, 22), 0.6 * sum(tiled, 200, 60));
}

TEST_F(MapTest, APngIsFinishedAsTheWholePictureWouldBe) {
    // The lamp lies beside the corner of four of the blocks in which a PNG is finished.
    const MapLand land = [](int x, int z) {
        return MapColumn{x >= 124 && x < 127 && z >= 76 && z < 79 ? map_lamp : 0, 1};
    };
    World world = make_world(land, std::nullopt);
    const io::MapOptions options{.region = Box{{}, {176, 1, 144}},
                                 .pixels_per_voxel = 4,
                                 .light = LightSetup{{}, -0.5f, {.bloom = 0.3f, .vignette = 0.5f}},
                                 .samples = 1,
                                 .denoise = false};
    const io::MapReport report = draw(world, "a.pfm", options);
    draw(world, "a.png", options);
    must(write_image(folder / "whole.png", must(finish_picture(read_pfm("a.pfm", report.size),
                                                               {.bloom = 0.3f, .vignette = 0.5f}, -0.5f))));
    const Image tiled = must(read_png(folder / "a.png"));
    const Image expected = must(read_png(folder / "whole.png"));
    ASSERT_EQ(tiled.srgb8().size(), expected.srgb8().size());
    int worst = 0;
    for (std::size_t i = 0; i < tiled.srgb8().size(); ++i) {
        const glm::ivec4 gap = glm::abs(glm::ivec4(tiled.srgb8()[i]) - glm::ivec4(expected.srgb8()[i]));
        worst = std::max({worst, gap.r, gap.g, gap.b, gap.a});
    }
    EXPECT_LE(worst, 2);
}

TEST_F(MapTest, MemoryFollowsTheTileAndNotTheWorld) {
    World world = make_world(map_hills, std::nullopt);
    const auto most_chunks = [&](int length) {
        return draw(world, "a.png",
                    {.region = Box{{}, {length, 64, 32}},
                     .pixels_per_voxel = 1,
                     .samples = 1,
                     .tile_side = 64})
            .most_chunks;
    };
    const std::size_t of_few = most_chunks(512);
    EXPECT_LT(of_few, 8u);
    EXPECT_EQ(most_chunks(4096), of_few);
    EXPECT_EQ(world.stats().loaded + world.stats().cached, 0u);
}

TEST_F(MapTest, ATileThatPassesTheBudgetIsDivided) {
    World roomy = make_world(map_hills, std::nullopt);
    const io::MapOptions options{
        .region = Box{{}, {512, 64, 256}}, .pixels_per_voxel = 1, .pass = SurfacePass::albedo};
    EXPECT_EQ(draw(roomy, "a.png", options).tiles, 1u);
    World tight = make_world(map_hills, std::nullopt, 4 * must(roomy.reader().read({})).memory_bytes() * 8);
    const io::MapReport report = draw(tight, "b.png", options);
    EXPECT_GT(report.tiles, 1u);
    EXPECT_LT(report.most_chunks, 20u);
    EXPECT_EQ(folder.read("a.png"), folder.read("b.png"));
}

TEST_F(MapTest, TheSpaceBetweenOutpostsCostsNothing) {
    const MapLand land = [](int x, int z) {
        return MapColumn{1, (x % 40000 >= 5 && x % 40000 < 25 && z >= 10 && z < 20) ? 8 : 0};
    };
    World world = make_world(land, {{Box::cube({}, 64), Box::cube({40000, 0, 0}, 64)}});
    const io::MapReport report = draw(world, "a.png", {.pixels_per_voxel = 1, .samples = 1});
    EXPECT_EQ(report.size.width, 40020);
    EXPECT_EQ(report.size.height, 10);
    EXPECT_EQ(report.tiles, 2u);
    EXPECT_LT(reads[0], 12);
}

TEST_F(MapTest, ASmallScaleReadsOnlyACoarseLevel) {
    World world = make_world([](int x, int) { return MapColumn{x < 1024 ? 0 : 1, 40}; }, std::nullopt);
    const io::MapReport report =
        draw(world, "a.pfm",
             {.region = Box{{}, {2000, 64, 800}}, .size = ImageSize{250, 100}, .pass = SurfacePass::albedo});
    EXPECT_EQ(report.level, 3);
    EXPECT_EQ(reads[0] + reads[1] + reads[2], 0);
    Image expected(250, 100);
    for_each_voxel({{}, {250, 100, 1}},
                   [&](VoxelPos p) { expected.at(p.x, p.y) = {map_material(p.x < 128 ? 0 : 1).color, 1}; });
    EXPECT_EQ(pixels_that_differ(read_pfm("a.pfm", report.size), expected, 0), 0);
}

TEST_F(MapTest, GroundThatIsFlatterThanAPixelStillShows) {
    World world = make_world([](int, int) { return MapColumn{1, 6}; }, std::nullopt);
    const io::MapReport report =
        draw(world, "a.pfm",
             {.region = Box{{}, {2048, 256, 1024}}, .size = ImageSize{32, 16}, .pass = SurfacePass::albedo});
    EXPECT_EQ(
        pixels_that_differ(read_pfm("a.pfm", report.size), Image(32, 16, {map_material(1).color, 1}), 0), 0);
    EXPECT_EQ(report.level, 3);
}

TEST_F(MapTest, MaterialsThatTurnUpLateAreRestyled) {
    World world =
        make_world([](int x, int) { return MapColumn{x >= 400 && x < 410 ? 2 : 0, 4}; }, std::nullopt);
    const auto to_red = [](Material& material) { material.color = {1, 0, 0}; };
    const io::MapReport report =
        draw(world, "a.pfm",
             {.region = Box{{}, {640, 8, 8}},
              .pixels_per_voxel = 1,
              .pass = SurfacePass::albedo,
              .restyling = {.changes = {{"kind2", {to_red}}, {"gold", {to_red}}}, .must_match = false},
              .tile_side = 64});
    EXPECT_EQ(read_pfm("a.pfm", report.size).at(405, 3), glm::vec4(1, 0, 0, 1));
    EXPECT_EQ(report.warnings, std::vector<std::string>{"no material is 'gold'"});
}

TEST_F(MapTest, TheSeaBedShowsThroughMinecraftsWater) {
    Scene scene;
    const MaterialId sand = must(scene.materials.add({.name = "sand", .color = glm::vec3(0.8f)}));
    const MaterialId coal = must(scene.materials.add({.name = "coal", .color = glm::vec3(0.02f)}));
    const MaterialId water = must(scene.materials.add({.name = "water[tint=617b64]",
                                                       .color = {0.06f, 0.28f, 0.63f},
                                                       .opacity = Opacity::translucent,
                                                       .transmission = 0.75f,
                                                       .ior = 1.33f,
                                                       .tint_depth = 3,
                                                       .ripples = 0.4f}));
    Volume sea;
    for_each_voxel({{}, {96, 13, 96}}, [&](VoxelPos p) {
        const MaterialId bed = p.x < 48 ? sand : coal;
        sea.set(p, p.y == 0 ? bed : water);
    });
    World world = must(World::create(sea, scene));
    const Image map = read_pfm("a.pfm", draw(world, "a.pfm", {.pixels_per_voxel = 1}).size);
    std::array<float, 2> green{};
    for_each_voxel({{32, 32, 0}, {64, 64, 1}}, [&](VoxelPos p) { green.at(p.x / 48) += map.at(p.x, p.y).g; });
    EXPECT_GT(green[0], 1.5f * green[1]);
}

TEST_F(MapTest, TheFileIsWholeOrUntouchedAndHasItsMark) {
    World world = make_world(map_island, {{map_island_extent}});
    io::MapOptions options{.pixels_per_voxel = 1, .pass = SurfacePass::normal, .tile_side = 32};
    draw(world, "a.png", options);
    draw(world, "a.png", options);
    const std::string first = folder.read("a.png");
    options.progress = [](io::MapStage stage, float done) {
        return stage == io::MapStage::framing || done < 0.8f;
    };
    const auto cancelled = io::write_map(folder / "a.png", world, options, rule);
    ASSERT_FALSE(cancelled);
    EXPECT_EQ(cancelled.error().code, ErrorCode::cancelled);
    EXPECT_EQ(folder.read("a.png"), first);
    EXPECT_EQ(folder.file_count(), 1);
    folder.write("a.png", first + "!");
    EXPECT_FALSE(io::write_map(folder / "a.png", world, {}, rule));
}

TEST_F(MapTest, WhatPassesALimitIsRefused) {
    World world = make_world(map_hills, std::nullopt);
    const auto refusal = [&](const std::string& name, const io::MapOptions& options) {
        const auto written = io::write_map(folder / name, world, options, rule);
        return written ? std::nullopt : std::optional(written.error().code);
    };
    const Box vast{{-1'000'000, 0, -1'000'000}, {1'000'000, 64, 1'000'000}};
    EXPECT_EQ(refusal("a.png", {}), ErrorCode::invalid_argument);
    EXPECT_EQ(refusal("a.png", {.orbit = {0, 0}, .region = vast}), ErrorCode::invalid_argument);
    EXPECT_EQ(refusal("a.png", {.region = vast, .pixels_per_voxel = 1}), ErrorCode::too_large);
    EXPECT_EQ(refusal("a.exr", {.region = vast, .size = ImageSize{30000, 20000}}), ErrorCode::too_large);
    EXPECT_LT(reads[0], 500);
    EXPECT_EQ(folder.file_count(), 0);
}

}  // namespace
}  // namespace karst::test
