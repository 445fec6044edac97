// Connections that are lost, and servers that are killed.
#include "net/shared_worlds.h"
#include "support/scratch_folder.h"

namespace karst::test {
namespace {

World saved_world(const ScratchFolder& folder) {
    World world = flat_world();
    must(world.save_as(folder / "w.karst"));
    return world;
}

TEST(Recovery, ARequestIsCarriedOutOnceWheneverTheLinkIsLost) {
    for (int frames = 0; frames < 12; ++frames) {
        Party party(flat_world(), {.allow = no_gold});
        Guest& ann = party.join({.view_distance = 32, .chunks_across = 2});
        put(ann.world(), {0, 0, 0}, clay);
        put(ann.world(), {1, 0, 0}, clay);
        must(ann.world().undo());
        put(ann.world(), {2, 0, 0}, gold);
        must(ann.client().send("hello"));
        for (int i = 0; i < frames; ++i) party.step();
        ann.route.cut();
        party.step();
        party.settle();
        EXPECT_EQ(read(party.world(), {0, 0, 0}), clay) << frames;
        EXPECT_EQ(read(party.world(), {1, 0, 0}), air) << frames;
        EXPECT_EQ(of_kind(party.events, Kind::message).size(), 1U) << frames;
        EXPECT_EQ(of_kind(ann.events, Kind::refused).size(), 1U) << frames;
        EXPECT_EQ(shared_contents(ann.world()), shared_contents(party.world())) << frames;
    }
}

TEST(Recovery, ACrashLosesNothingThatWasConfirmedAndTheRestIsSentAgain) {
    const ScratchUserFolder folder;
    Party party(saved_world(folder));
    const Guest& ann = party.join();
    Random random(5);
    int placed = 0;
    for (int crash = 0; crash < 8; ++crash) {
        for (int frames = random.integer(1, 30); frames > 0; --frames, ++placed) {
            put(ann.world(), {placed % 40, placed / 40, 0}, clay);
            party.step();
        }
        const int confirmed = static_cast<int>(ann.client().last_confirmed());
        party.crash();
        World again = must(World::open(folder / "w.karst", {}, {.trees = false}));
        for (int i = 0; i < confirmed; ++i) ASSERT_EQ(read(again, {i % 40, i / 40, 0}), clay) << i;
        party.serve(std::move(again));
        party.run(0.4);
    }
    party.settle();
    EXPECT_EQ(ann.client().last_confirmed(), static_cast<std::uint64_t>(placed));
    EXPECT_EQ(read(party.world(), {(placed - 1) % 40, (placed - 1) / 40, 0}), clay);
    EXPECT_EQ(shared_contents(ann.world()), shared_contents(party.world()));
}

TEST(Recovery, WhatAClientSawAndACrashLostGoesThereToo) {
    const ScratchUserFolder folder;
    Party party(saved_world(folder), {.saves = false});
    const Guest& ann = party.join();
    put(party.world(), {3, 3, 3}, must(party.world().add_material({.name = "jade"})));
    add_crate(party.world(), {0, 0, 0});
    party.settle();
    EXPECT_EQ(ann.world().bodies().size(), 1U);
    // It has also seen an edit in a place that it has left.
    const Loader far_loader{.position = {1000, 0, 0}, .view_distance = 280, .chunks_across = 10};
    const LoaderId away = must(ann.world().add_loader(far_loader));
    put(party.world(), {1250, 0, 0}, gold);
    party.settle();
    must(ann.world().remove_loader(away));
    party.crash();
    party.serve(must(World::open(folder / "w.karst")));
    put(party.world(), {-3, 3, 3}, must(party.world().add_material({.name = "opal"})));
    party.step();
    party.settle();
    EXPECT_EQ(ann.world().get({3, 3, 3}), air);
    EXPECT_EQ(ann.world().scene().materials[read(ann.world(), {-3, 3, 3})].name, "opal");
    EXPECT_TRUE(ann.world().scene().models.instances().empty());
    EXPECT_TRUE(ann.world().scene().models.models().empty());
    EXPECT_EQ(read(ann.world(), {1250, 0, 0}), gold);
    must(ann.world().add_loader(far_loader));
    party.settle();
    EXPECT_EQ(read(ann.world(), {1250, 0, 0}), air);
}

TEST(Recovery, ARestartedServerDoesNotRepeatWhatItHasSaved) {
    const ScratchUserFolder folder;
    Party party(saved_world(folder), {.allow = no_gold});
    Guest& ann = party.join();
    const Guest& bob = party.join();
    put(ann.world(), {5, 0, 0}, gold);
    put(ann.world(), {0, 0, 0}, clay);
    party.step();
    ann.frozen = true;
    party.run(0.5);
    put(bob.world(), {0, 0, 0}, stone);
    party.run_until([&] { return bob.client().last_confirmed() == 1; });
    ann.route.cut();
    party.crash();
    party.serve(must(World::open(folder / "w.karst")));
    ann.frozen = false;
    party.step();
    party.settle();
    EXPECT_EQ(read(party.world(), {0, 0, 0}), stone);
    EXPECT_EQ(ann.client().last_confirmed(), 2U);
    EXPECT_EQ(error_in(of_kind(ann.events, Kind::refused).at(0)).message, "no gold here");
    for (Guest& guest : party.guests) guest.own_client.reset();
    party.run(0.5);
    EXPECT_TRUE(must(party.world().data_keys()).empty());
}

TEST(Recovery, WhatAMessageMadeTheHostCommitIsSavedBeforeItIsConfirmed) {
    const ScratchUserFolder folder;
    Party party(saved_world(folder));
    party.simulate = [&](double) {
        if (!of_kind(std::exchange(party.events, {}), Kind::message).empty())
            put(party.world(), {0, 0, 0}, gold);
    };
    const Guest& ann = party.join();
    must(ann.client().send("build"));
    party.run_until([&] { return ann.client().last_confirmed() == 1; });
    party.crash();
    World again = must(World::open(folder / "w.karst"));
    EXPECT_EQ(read(again, {0, 0, 0}), gold);
}

}  // namespace
}  // namespace karst::test
