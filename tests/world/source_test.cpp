// The host's own sources and stages.
#include <deque>
#include <stdexcept>

#include "karst/save/check.h"
#include "support/scratch_folder.h"
#include "support/world_contents.h"

namespace karst::test {
namespace {

TEST(Sources, ThatFailGiveTheirErrorAndAHole) {
    World world([](ChunkKey key) {
        if (key.position.x == 0) throw Exception(ErrorCode::io, "the region file is gone");
        return Chunk{Channel(stone)};
    });
    EXPECT_EQ(world.edit().get({}).error().code, ErrorCode::io);
    ASSERT_TRUE(world.add_loader({.view_distance = 32, .chunks_across = 2}));
    world.wait();
    EXPECT_EQ(world.get({}), std::nullopt);
    EXPECT_EQ(world.get({-1, 0, 0}), stone);
    EXPECT_EQ(world.take_problems().at(0).message, "the region file is gone");
}

/// A worker that runs its jobs only when it is told to.
class WorkerOnDemand final : public JobSystem {
public:
    [[nodiscard]] int worker_count() const override { return 1; }
    void submit(std::function<void()> job) override { queue_.push_back(std::move(job)); }
    void run_all() {
        for (; !queue_.empty(); queue_.pop_front()) queue_.front()();
    }

private:
    std::deque<std::function<void()>> queue_;
};

TEST(Sources, ThatThrowOutOfAnUpdateDoNotKeepEditsFromTheJournal) {
    const ScratchFolder folder;
    WorkerOnDemand worker;
    const CustomGenerator broken{"broken", 1, [](const ChunkRequest& request) {
                                     if (request.position.x < 0) throw std::logic_error("the host has a bug");
                                     return Chunk();
                                 }};
    World world = must(World::create(broken, scene_of({}), {.jobs = &worker}));
    ASSERT_TRUE(ok(world.save_as(folder / "w.karst")));
    must(world.add_loader({.view_distance = 32, .chunks_across = 2}));
    worker.run_all();
    add(world, block(Box::cube({500, 0, 0}, 1), gold));
    worker.run_all();
    ASSERT_FALSE(must(has_unsaved_work(folder / "w.karst")));

    EXPECT_THROW(world.update(), std::logic_error);
    worker.run_all();
    EXPECT_TRUE(must(has_unsaved_work(folder / "w.karst")));
}

/// Each chunk below y = 0 is of a material that is named after its x.
CustomGenerator stripes() {
    return {"stripes", 1, [](const ChunkRequest& request) {
                if (request.position.y >= 0) return Chunk();
                return Chunk{Channel(must(request.material({.name = std::to_string(request.box().min.x)})))};
            }};
}

TEST(Sources, AddMaterialsThatKeepTheirMeaningInASave) {
    const ScratchFolder folder;
    const auto jobs = make_thread_pool(2);
    const auto name_at = [](World& world, VoxelPos p) {
        const MaterialId id = read(world, p);
        return id < world.scene().materials.size() ? world.scene().materials[id].name : "unknown";
    };
    {
        World world = World::create(stripes(), {}, {.jobs = jobs.get()}).value();
        ASSERT_TRUE(world.add_loader({.view_distance = 96, .chunks_across = 4}));
        const MaterialId paint = world.add_material({.name = "paint"}).value();
        world.wait();
        EXPECT_EQ(world.scene().materials.size(), 6);
        EXPECT_EQ(name_at(world, {-70, -1, 0}), "-128");
        add(world, block(Box::cube({6400, -1, 0}, 1), paint));
        ASSERT_TRUE(ok(world.save_as(folder / "w.karst")));
    }
    World world = World::open(folder / "w.karst", {.generator = stripes()}).value();
    EXPECT_EQ(name_at(world, {9000, -1, 0}), "8960");
    EXPECT_EQ(name_at(world, {6400, -1, 0}), "paint");
    EXPECT_EQ(name_at(world, {6401, -1, 0}), "6400");
}

TEST(Sources, ThatHaveOnlyTheFinestLevelGetCoarseOnes) {
    // A lawn of clay, one voxel thick, on a block of stone.
    constexpr Box extent{{-128, -64, 0}, {256, 16, 128}};
    Volume lawn;
    fill(lawn, extent, stone);
    fill(lawn, {{-128, 15, 0}, extent.max}, clay);
    std::size_t calls = 0;
    const auto source = [&](ChunkKey key) {
        EXPECT_TRUE(key.level == 0 && !intersection(key.box(), extent).empty());
        ++calls;
        return lawn.chunk(key.position);
    };
    const World world = World::create({.name = "lawn", .source = source, .finest_only = extent}, {}).value();
    for (int level = 4; level > 0; --level) {
        const ChunkKey key = ChunkKey::holding({}, level);
        const Chunk chunk = world.reader().read(key).value();
        int wrong = 0;
        for_each_voxel(Box::cube({}, chunk_side), [&](VoxelPos cell) {
            const MaterialId top = lawn.get(VoxelPos::from(((cell.vec() + 1) << level) - 1));
            wrong += chunk.ids.get(local_of(cell)) == top ? 0 : 1;
        });
        EXPECT_EQ(wrong, 0) << level;
    }
    EXPECT_EQ(calls, 8);  // Each of the chunks with x, y and z from 0, once.
}

TEST(Stages, ReadTheirNeighboursAndRunAgainWhenThoseAreEditedNearby) {
    std::size_t runs = 0;
    std::size_t generated = 0;
    // The voxels of the layer just under the chunk.
    const auto count_floor = [&](ChunkKey /*key*/, const StageChunk& chunk) {
        int count = 0;
        for_each_voxel({{0, -1, 0}, {64, 0, 64}},
                       [&](VoxelPos p) { count += chunk.get(p.vec()) != air ? 1 : 0; });
        ++runs;
        return count;
    };
    const auto ground = [&](ChunkKey key) {
        ++generated;
        return Chunk{Channel(key.position.y < 0 ? stone : air)};
    };
    World world(ground, {.stages = {count_floor}});
    ASSERT_TRUE(world.add_loader({.view_distance = 96, .chunks_across = 4}));
    world.wait();
    const auto floor = [&] { return std::any_cast<int>(*world.result({}, first_host_stage)); };
    EXPECT_EQ(floor(), 4096);
    EXPECT_LE(generated, 64 + 16 + 2);  // The layer below the lowest, and the first chunk again.

    for (const int y : {-40, -1}) {
        runs = 0;
        add(world, block(Box::cube({30, y, 30}, 1), air));
        EXPECT_EQ(world.get({0, 0, 0}), air);
        world.update();
        EXPECT_EQ(runs, y == -1 ? 2 : 1);
        EXPECT_EQ(floor(), y == -1 ? 4095 : 4096);
    }
}

}  // namespace
}  // namespace karst::test
