#include <thread>

#include "navigation/lands.h"

namespace karst::test {
namespace {

TEST(NavigationThreads, ViewsGiveTheSameAnswersWhileTheWorldIsDug) {
    const Box region{{-60, 0, -16}, {60, 24, 16}};
    Random random(1);
    World world = world_of(land_of(island(region, 1)));
    load(world, 2);
    const Agent agent{.jump = 2, .drop = 6};
    // The cache is small, so that tiles are also evicted while they are in use.
    Navigation navigation = must(Navigation::create(world, agent, {.memory_bytes = 400'000}));
    const auto ask = [](const NavigationView& view) {
        return must(view.find_path(feet(-55, 14, 0), feet(55, 14, 0), {.snap = 10}));
    };
    constexpr std::size_t rounds = 8;
    constexpr std::size_t askers = 3;
    std::array<NavigationPath, rounds> expected;
    std::array<NavigationPath, rounds * askers> found;
    {
        const std::unique_ptr<JobSystem> jobs = make_thread_pool(2);
        std::vector<std::jthread> threads;
        for (std::size_t round = 0; round < rounds; ++round) {
            dig_at_random(world, {{-50, 8, -8}, {50, 20, 8}}, 6, random);
            const NavigationView view = must(navigation.view({0, 0, 0}));
            for (std::size_t i = 0; i < askers; ++i)
                threads.emplace_back([&, view, slot = round * askers + i] { found[slot] = ask(view); });
            must(view.prepare(region, jobs.get()));
            expected[round] = ask(must(must(Navigation::create(world, agent)).view({0, 0, 0})));
        }
    }
    for (std::size_t i = 0; i < found.size(); ++i) EXPECT_EQ(found[i], expected[i / askers]) << i;
    EXPECT_TRUE(expected.front());
    EXPECT_NE(expected.front(), expected.back());
}

}  // namespace
}  // namespace karst::test
