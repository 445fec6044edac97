#include <atomic>
#include <stdexcept>
#include <thread>

#include "render/studio.h"

namespace karst::test {
namespace {

TEST(Section, IsPackedOnceWhenTwoThreadsAskTogether) {
    Section::Values values{};
    for (std::size_t brick = 0; brick < 64; ++brick)
        values[brick * 64] = static_cast<std::uint16_t>(brick + 1);
    for (int round = 0; round < 100; ++round) {
        const Section section(values);
        const std::uint64_t* theirs = nullptr;
        std::thread other([&] { theirs = packed_of(section).bricks.data(); });
        const auto ours = packed_of(section);
        other.join();
        ASSERT_EQ(ours.bricks.data(), theirs);
        ASSERT_EQ(ours.get(63 * 64), 64);
    }
}

TEST(Jobs, NestedLoopsVisitEachIndexOnce) {
    const auto jobs = make_thread_pool(4);
    std::vector<int> visits(2500);
    parallel_for(jobs.get(), 50, [&](std::size_t i) {
        parallel_for(jobs.get(), 50, [&](std::size_t j) { ++visits[50 * i + j]; });
    });
    EXPECT_EQ(visits, std::vector(2500, 1));
}

TEST(Jobs, TheCallerGetsTheException) {
    const auto jobs = make_thread_pool(3);
    const auto body = [](std::size_t i) {
        if (i == 77) throw std::range_error("77");
    };
    EXPECT_THROW(parallel_for(jobs.get(), 100, body), std::range_error);
}

TEST(Jobs, APoolFinishesItsJobs) {
    std::atomic<int> done = 0;
    auto jobs = make_thread_pool(3);
    for (int i = 0; i < 500; ++i) jobs->submit([&] { ++done; });
    jobs.reset();
    EXPECT_EQ(done, 500);
}

TEST(Threads, CopiesOfAVolumeChangeApart) {
    Volume shared;
    fill(shared, Box::cube({1, 1, 1}, 20), 1);
    std::vector<Volume> copies(64);
    parallel_for(make_thread_pool(4).get(), copies.size(), [&](std::size_t i) {
        copies[i] = shared;
        copies[i].set({2, 2, 2}, static_cast<MaterialId>(i));
    });
    for (std::size_t i = 0; i < copies.size(); ++i) EXPECT_EQ(copies[i].get({2, 2, 2}), i);
    EXPECT_EQ(shared.get({2, 2, 2}), 1);
}

TEST(Threads, RaysAndPicturesDoNotDependOnThem) {
    Studio studio;
    Random random(1);
    const Box box = Box::cube({-20, -20, -20}, 40);
    for (int i = 0; i < 30; ++i) {
        studio.add(Box::cube(random.voxel(box), 9),
                   i % 3 == 0 ? clear_glass() : Material{.emission = glm::vec3(static_cast<float>(i % 2))});
    }
    studio.lighting = {};
    studio.camera = frame_volume({}, studio.volume);
    studio.options = {.size = {61, 45}, .samples = 5, .denoise = true, .ground = true, .progress = [](float) {
                          return true;
                      }};
    const Image alone = studio.picture();
    const auto jobs = make_thread_pool(4);
    studio.options.jobs = jobs.get();
    EXPECT_TRUE(std::ranges::equal(studio.picture().pixels(), alone.pixels()));
    studio.options.seed = 1;
    EXPECT_FALSE(std::ranges::equal(studio.picture().pixels(), alone.pixels()));

    std::vector<Ray> rays(40'000);
    for (Ray& ray : rays) ray = {random.point(box), random.direction()};
    std::vector<Hit> serial(rays.size());
    std::vector<Hit> parallel(rays.size());
    Snapshot::build(studio.volume).value().trace(rays, serial);
    Snapshot::build(studio.volume, jobs.get()).value().trace(rays, parallel, jobs.get());
    EXPECT_TRUE(std::ranges::equal(serial, parallel, {}, &Hit::distance, &Hit::distance));
}

}  // namespace
}  // namespace karst::test
