// A client's own changes: shown at once, judged by the server, taken back, undone and saved.
#include "net/shared_worlds.h"
#include "support/scratch_folder.h"

namespace karst::test {
namespace {

Result<> no_gold(const net::Request& request) {
    if (request.change == nullptr || !request.change->tally().added.contains(gold)) return {};
    return tl::unexpected(Error{"no gold here", ErrorCode::denied});
}

TEST(SharedEditing, AnEditShowsAtOnceAndNeverFlickers) {
    Party party(flat_world());
    Guest& ann = party.join();
    const Guest& bob = party.join();
    ChangeCursor changes = ann.world().follow();
    put(ann.world(), {1, 2, 3}, clay);
    EXPECT_EQ(ann.world().get({1, 2, 3}), clay);
    EXPECT_EQ(read(party.world(), {1, 2, 3}), air);
    party.settle();
    EXPECT_EQ(bob.world().get({1, 2, 3}), clay);
    EXPECT_EQ(changes.read().size(), 1U);
    EXPECT_EQ(party.world().history(ann.id()).size(), 1U);
    EXPECT_EQ(ann.client().last_confirmed(), 1U);
}

TEST(SharedEditing, ARefusedCommitLeavesNoTraceAndLaterOnesStay) {
    Party party(flat_world(), {.allow = no_gold});
    const InstanceId crate = add_crate(party.world(), {5, 0, 5});
    Guest& ann = party.join();
    World& world = ann.world();
    Edit edit = world.edit();
    must(edit.add(ball({0, 0, 0}, 4, gold)));
    must(edit.set_data_at({0, 0, 0}, "chest"));
    edit.set_data("score", "9");
    edit.set_material(clay, {.name = "brick"});
    edit.set_texture("moss", std::make_shared<Image>(2, 2));
    edit.set_lighting({.fog = {.distance = 77}});
    must(edit.models().remove(world.find(party.world().global_id(crate))));
    must(edit.models().place({.name = "sign"}));
    must(world.commit(edit));
    put(world, {1, 1, 1}, clay);
    party.settle();

    const std::vector<net::Event> refused = of_kind(ann.events, Kind::refused);
    ASSERT_EQ(refused.size(), 1U);
    EXPECT_EQ(refused[0].request, 1U);
    EXPECT_EQ(error_in(refused[0]).message, "no gold here");
    EXPECT_EQ(world.get({0, 1, 0}), air);
    EXPECT_EQ(world.get({1, 1, 1}), clay);
    EXPECT_EQ(world.bodies().size(), 1U);
    EXPECT_EQ(shared_contents(world), shared_contents(party.world()));
}

TEST(SharedEditing, TheHookSeesWhatTheServerHoldsAndARefusalAddsNothing) {
    std::vector<Tally> seen;
    const auto refuse = [&](const net::Request& request) -> Result<> {
        if (request.change == nullptr) return {};
        seen.push_back(request.change->tally());
        return tl::unexpected(Error{"no"});
    };
    Party party(flat_world(), {.allow = refuse});
    const Guest& ann = party.join();
    put(party.world(), {0, 5, 0}, gold);
    put(ann.world(), {0, 5, 0}, must(ann.world().add_material({.name = "jade"})));
    party.settle();
    ASSERT_EQ(seen.size(), 2U);
    EXPECT_EQ(seen[1].removed, (std::map<MaterialId, std::int64_t>{{gold, 1}}));
    EXPECT_FALSE(party.world().scene().materials.find("jade"));
    EXPECT_EQ(ann.world().get({0, 5, 0}), gold);
}

TEST(SharedEditing, UndoIsEachPlayersOwnAndShowsAtOnce) {
    Party party(flat_world(), {.allow = no_gold});
    const Guest& ann = party.join();
    const Guest& bob = party.join();
    add(ann.world(), block({{0, 0, 0}, {4, 1, 1}}, clay));
    put(ann.world(), {9, 0, 0}, gold);
    party.settle();
    put(bob.world(), {1, 0, 0}, stone);
    party.settle();

    // The refused step is still a step, on both sides.
    EXPECT_TRUE(must(ann.world().undo()));
    party.settle();
    EXPECT_EQ(read(party.world(), {0, 0, 0}), clay);
    EXPECT_TRUE(must(ann.world().undo()));
    EXPECT_EQ(ann.world().get({0, 0, 0}), air);
    party.settle();
    EXPECT_EQ(bob.world().get({0, 0, 0}), air);
    EXPECT_EQ(bob.world().get({1, 0, 0}), stone);
    EXPECT_FALSE(must(ann.world().undo()));
    EXPECT_TRUE(must(ann.world().redo()));
    party.settle();
    EXPECT_EQ(bob.world().get({0, 0, 0}), clay);
}

TEST(SharedEditing, ARefusedUndoCanBeTriedAgain) {
    bool allows_undo = false;
    Party party(flat_world(), {.allow = [&](const net::Request& request) -> Result<> {
                    if (allows_undo || request.kind != net::Request::Kind::undo) return {};
                    return tl::unexpected(Error{"not now"});
                }});
    const Guest& ann = party.join();
    put(ann.world(), {0, 0, 0}, clay);
    EXPECT_TRUE(must(ann.world().undo()));
    party.settle();
    EXPECT_EQ(ann.world().get({0, 0, 0}), clay);
    allows_undo = true;
    EXPECT_TRUE(must(ann.world().undo()));
    EXPECT_EQ(ann.world().get({0, 0, 0}), air);
    party.settle();
    EXPECT_EQ(read(party.world(), {0, 0, 0}), air);
}

TEST(SharedEditing, TwoBlastsAtOnePillarMakeOnePiece) {
    Party party(flat_world());
    add(party.world(), block({{0, 0, 0}, {2, 20, 2}}, clay));
    Guest& ann = party.join();
    Guest& bob = party.join();
    for (Guest* const guest : {&ann, &bob})
        EXPECT_EQ(must(guest->physics().explode({.center = {1, 4, 1}, .radius = 3})).pieces.size(), 1U);
    party.settle();
    EXPECT_EQ(party.world().bodies().size(), 1U);
    EXPECT_EQ(of_kind(bob.events, Kind::refused).size(), 1U);
    EXPECT_EQ(shared_contents(bob.world()), shared_contents(party.world()));
    EXPECT_EQ(shared_contents(ann.world()), shared_contents(party.world()));
}

TEST(SharedEditing, MaterialsThatAreAddedAtOnceKeepTheirMeaning) {
    Party party(flat_world());
    const Guest& ann = party.join();
    const Guest& bob = party.join();
    put(ann.world(), {0, 0, 0}, must(ann.world().add_material({.name = "jade"})));
    put(bob.world(), {1, 0, 0}, must(bob.world().add_material({.name = "opal"})));
    party.settle();
    // Two names are swapped in one update.
    must(party.world().set_material(stone, {.name = "spare"}));
    must(party.world().set_material(clay, {.name = "stone"}));
    must(party.world().set_material(stone, {.name = "clay"}));
    party.settle();
    for (const Guest* const guest : {&ann, &bob}) {
        const auto name_at = [&](VoxelPos p) {
            return guest->world().scene().materials[read(guest->world(), p)].name;
        };
        EXPECT_EQ(name_at({0, 0, 0}), "jade");
        EXPECT_EQ(name_at({1, 0, 0}), "opal");
        EXPECT_EQ(name_at({0, -1, 0}), "clay");
        EXPECT_EQ(must(guest->client().chunk_hash({0, 0, 0})), must(party.world().chunk_hash({0, 0, 0})));
        EXPECT_TRUE(of_kind(guest->events, Kind::mended).empty());
    }
}

TEST(SharedEditing, WhatIsTransientOrPrivateStaysWhereItIs) {
    Party party(flat_world());
    const Guest& ann = party.join();
    Models& models = ann.world().models();
    const ModelId figure = models.add(Volume());
    const InstanceId avatar = must(models.place({.model = figure, .transient = true}));
    for (World* const world : {&ann.world(), &party.world()}) {
        Edit edit = world->edit();
        edit.set_data("server.secret", world == &party.world() ? "theirs" : "ours");
        must(world->commit(edit));
    }
    EXPECT_EQ(ann.client().last_request(), 0U);
    party.guests.front().route.cut();
    party.run(1);
    party.settle();
    EXPECT_EQ(must(ann.world().data("server.secret")), "ours");
    EXPECT_EQ(must(party.world().data("server.secret")), "theirs");
    EXPECT_TRUE(models.instances().contains(avatar));
    EXPECT_TRUE(party.world().scene().models.models().empty());

    must(models.place({.model = figure}));
    party.settle();
    EXPECT_EQ(party.world().scene().models.instances().size(), 1U);
}

TEST(SharedEditing, AMoveOfAnInstanceIsARequestToo) {
    bool allows = true;
    Party party(flat_world(), {.allow = [&](const net::Request&) -> Result<> {
                    return allows ? Result<>() : tl::unexpected(Error{"no"});
                }});
    const InstanceId crate = add_crate(party.world(), {0, 0, 0}, false);
    const Guest& ann = party.join();
    const InstanceId own = ann.world().find(party.world().global_id(crate));
    const auto shown = [&] { return ann.world().scene().models.instances().at(own).pose.position.x; };
    for (int x = 1; x <= 30; ++x) {
        must(ann.world().models().move(own, {{x, 0, 0}}));
        party.step();
        EXPECT_EQ(shown(), x);
    }
    party.settle();
    EXPECT_EQ(party.world().scene().models.instances().at(crate).pose.position.x, 30);
    allows = false;
    must(ann.world().models().move(own, {{-5, 0, 0}}));
    party.settle();
    EXPECT_EQ(shown(), 30);
}

TEST(SharedEditing, ARequestIsCarriedOutOnceWheneverTheLinkIsLost) {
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

TEST(SharedEditing, ACrashLosesNothingThatWasConfirmedAndTheRestIsSentAgain) {
    const ScratchUserFolder folder;
    World first = flat_world();
    must(first.save_as(folder / "w.karst"));
    Party party(std::move(first));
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

TEST(SharedEditing, WhatAClientSawAndACrashLostGoesThereToo) {
    const ScratchUserFolder folder;
    World first = flat_world();
    must(first.save_as(folder / "w.karst"));
    Party party(std::move(first), {.saves = false});
    const Guest& ann = party.join();
    put(party.world(), {3, 3, 3}, must(party.world().add_material({.name = "jade"})));
    add_crate(party.world(), {0, 0, 0});
    party.settle();
    EXPECT_EQ(ann.world().bodies().size(), 1U);
    party.crash();
    party.serve(must(World::open(folder / "w.karst")));
    put(party.world(), {-3, 3, 3}, must(party.world().add_material({.name = "opal"})));
    party.step();
    party.settle();
    EXPECT_EQ(ann.world().get({3, 3, 3}), air);
    EXPECT_EQ(ann.world().scene().materials[read(ann.world(), {-3, 3, 3})].name, "opal");
    EXPECT_TRUE(ann.world().scene().models.instances().empty());
    EXPECT_TRUE(ann.world().scene().models.models().empty());
}

}  // namespace
}  // namespace karst::test
