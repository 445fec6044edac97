// Uploads, and devices that run out of memory or are lost.
#include "core/block_allocator.h"
#include "gpu/gpu_test.h"
#include "gpu/wrapped_device.h"
#include "support/worlds.h"

namespace karst::test {
namespace {

class GpuStreaming : public GpuTest {
protected:
    GpuStreaming() {
        wrapped() = {};
        world.wait();
        shot.voxels = must(world.snapshot(loader));
    }

    void TearDown() override { wrapped() = {}; }

    /// One frame, with no history.
    Image glance(Renderer& renderer) const {
        renderer.cut();
        return radiance_after(renderer, shot, 1);
    }

    /// The share of the picture that has voxels in it.
    static double covered(const Image& normals) {
        return static_cast<double>(
                   std::ranges::count_if(normals.pixels(), [](glm::vec4 p) { return p.r + p.g + p.b > 0; })) /
               static_cast<double>(normals.pixels().size());
    }

    RenderSettings settings = small(RenderMethod::traced, DebugView::normals);
    Shot shot{scene_of(field::heightfield(40 * field::noise2({.size = 90, .octaves = 4})).as(stone)),
              {},
              {{0, 70, 0}, {100, 0, 200}, 60}};
    World world = must(World::create(shot.scene));
    LoaderId loader = must(world.add_loader({shot.camera.eye, 4000, 8}));
};

TEST_F(GpuStreaming, KeepsToItsBudgetAndThenUploadsOnlyWhatChanged) {
    Renderer at_once = make_renderer(settings);
    settings.upload_bytes = 200 << 10;
    Renderer renderer = make_renderer(settings);
    int frames = 0;
    do {
        must(renderer.draw(shot.frame()));
        ASSERT_LE(renderer.stats().uploaded_bytes, settings.upload_bytes);
        ASSERT_LT(++frames, 200);
    } while (renderer.stats().awaited_chunks > 0);
    EXPECT_GT(frames, 10);
    static_cast<void>(radiance_after(at_once, shot, 4));
    const Image whole = glance(at_once);
    EXPECT_EQ(difference(glance(renderer), whole, 0).mean, 0);
    EXPECT_EQ(renderer.stats().uploaded_bytes, 0);

    add(world, ball({20, 50, 40}, 8));
    world.wait();
    shot.voxels = must(world.snapshot(loader));
    EXPECT_GT(difference(glance(renderer), whole, 0).mean, 0.002);
    EXPECT_GT(renderer.stats().uploaded_bytes, 0);
    EXPECT_LT(renderer.stats().uploaded_bytes, 150 << 10);
    EXPECT_EQ(renderer.stats().awaited_chunks, 0);
}

TEST_F(GpuStreaming, AFlightUsesItsMemoryAgain) {
    settings.upload_bytes = 1 << 30;
    Renderer renderer = make_renderer(settings);
    must(renderer.draw(shot.frame()));
    const std::size_t first = renderer.stats().tree_bytes;
    for (int i = 0; i < 20; ++i) {
        shot.camera.eye.x += 150;
        shot.camera.target.x += 150;
        must(world.set_loader(loader, {shot.camera.eye, 4000, 8}));
        world.wait();
        shot.voxels = must(world.snapshot(loader));
        must(renderer.draw(shot.frame()));
    }
    EXPECT_LE(renderer.stats().tree_bytes, 2 * first);
    EXPECT_EQ(renderer.stats().dropped_chunks, 0);
    Renderer fresh = make_renderer(settings);
    EXPECT_LT(difference(glance(renderer), glance(fresh), 0).mean, 0.001);
}

TEST_F(GpuStreaming, WithTooLittleRoomDetailDropsAndComesBack) {
    settings.upload_bytes = 1 << 30;
    Renderer renderer = make_renderer(settings);
    const Image whole = glance(renderer);
    for (const std::size_t bytes : {2 << 20, 1 << 20, 256 << 10}) {
        RenderSettings tight = settings;
        tight.tree_bytes = bytes;
        must(renderer.configure(tight));
        const Image coarse = glance(renderer);
        EXPECT_LE(renderer.stats().tree_bytes, bytes);
        EXPECT_GT(renderer.stats().dropped_chunks, 0);
        EXPECT_GT(difference(coarse, whole, 0).mean, 0);
        if (bytes >= 1 << 20) {
            EXPECT_NEAR(covered(coarse), covered(whole), 0.1);
        }
    }
    must(renderer.configure(settings));
    EXPECT_EQ(difference(glance(renderer), whole, 0).mean, 0);
}

TEST_F(GpuStreaming, SurvivesADeviceThatRefusesMemory) {
    must(world.set_loader(loader, {shot.camera.eye, 4000, 16}));
    world.wait();
    shot.voxels = must(world.snapshot(loader));
    settings.size = {320, 180};
    for (const VkDeviceSize megabytes : {64, 48, 40, 32, 24}) {
        wrapped().refuses_beyond = megabytes << 20;
        Renderer renderer = make_renderer(settings);
        for (int i = 0; i < 4; ++i) ASSERT_TRUE(ok(renderer.draw(shot.frame()))) << megabytes;
        wrapped().refuses_beyond = WrappedDevice().refuses_beyond;
        EXPECT_GT(covered(must(renderer.radiance())), 0.4) << megabytes;
        const RenderStats stats = renderer.stats();
        EXPECT_TRUE(megabytes > 40 || stats.dropped_chunks > 0 || stats.traced_size.width < 320) << megabytes;
    }

    EXPECT_EQ(wrapped().pipelines_destroyed, 0);

    // There is room for one set of images, but not for the old ones beside the new.
    shot.voxels = {};
    wrapped().refuses_beyond = 40 << 20;
    Renderer renderer = make_renderer(settings);
    for (const int height : {180, 178}) {
        settings.size.height = height;
        must(renderer.configure(settings));
        must(renderer.draw(shot.frame()));
        EXPECT_EQ(renderer.stats().traced_size.height, height);
    }
    wrapped().refuses_beyond = 100;
    settings.size = {64, 64};
    must(renderer.configure(settings));
    EXPECT_TRUE(fails_with(renderer.draw(shot.frame()), "out of GPU memory"));
}

TEST_F(GpuStreaming, ALostDeviceSaysWhatStillWorks) {
    Renderer renderer = make_renderer(settings);
    must(renderer.draw(shot.frame()));
    wrapped().lost = true;
    EXPECT_TRUE(fails_with(renderer.draw(shot.frame()), "stopped responding"));
    wrapped().lost = false;
    EXPECT_TRUE(fails_with(renderer.picture(), "the CPU path tracer still works"));
}

TEST_F(GpuStreaming, BadArgumentsChangeNothing) {
    Renderer renderer = make_renderer(settings);
    EXPECT_TRUE(fails_with(renderer.picture(), "no frame"));
    EXPECT_TRUE(fails_with(renderer.configure({.scale = 2}), "render scale is 2"));
    EXPECT_TRUE(fails_with(renderer.configure({.size = {30000, 2}}), "at most"));
    EXPECT_EQ(renderer.configure({.size = {30000, 2}}).error().code, ErrorCode::too_large);
    EXPECT_TRUE(fails_with(renderer.configure({.tree_bytes = 5}), "tree_bytes"));
    EXPECT_TRUE(fails_with(renderer.draw({shot.voxels, shot.scene, {.eye = {0, 0, 0}}}), "eye"));
    shot.voxels = {};
    EXPECT_EQ(covered(glance(renderer)), 0);
}

TEST(GpuBlocks, NeverOverlapAndJoinAgain) {
    constexpr int room = 4000;
    BlockAllocator allocator;
    allocator.give_back(0, room);
    std::vector<bool> taken(room);
    std::vector<std::pair<int, int>> blocks;
    Random random(3);
    const auto release = [&](int i) {
        std::swap(blocks[i], blocks.back());
        allocator.give_back(blocks.back().first, blocks.back().second);
        std::fill_n(taken.begin() + blocks.back().first, blocks.back().second, false);
        blocks.pop_back();
    };
    for (int i = 0; i < 3000; ++i) {
        const int size = random.integer(1, 200);
        const std::optional<int> address = allocator.take(size);
        ASSERT_EQ(address.has_value(), !std::ranges::search_n(taken, size, false).empty());
        for (int j = 0; address && j < size; ++j) {
            ASSERT_FALSE(taken.at(*address + j));
            taken[*address + j] = true;
        }
        if (address) blocks.emplace_back(*address, size);
        if (!address || i % 3 == 0) release(random.integer(0, static_cast<int>(blocks.size())));
    }
    while (!blocks.empty()) release(0);
    EXPECT_EQ(allocator.take(room), 0);
}

}  // namespace
}  // namespace karst::test
