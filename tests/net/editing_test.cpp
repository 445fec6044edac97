// A client's own changes: shown at once, judged by the server, taken back and undone.
#include "karst/liquid/liquids.h"
#include "net/shared_worlds.h"

namespace karst::test {
namespace {

TEST(SharedEditing, AnEditShowsAtOnceAndNeverFlickers) {
    Party party(flat_world());
    const Guest& ann = party.join();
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

TEST(SharedEditing, UndoTakesBackTheStepThatThePlayerSeesGo) {
    int undos = 0;
    Party party(flat_world(), {.allow = [&](const net::Request& request) -> Result<> {
                    if (request.kind != net::Request::Kind::undo || ++undos > 1) return {};
                    return tl::unexpected(Error{"not now"});
                }});
    const Guest& ann = party.join();
    put(ann.world(), {0, 0, 0}, clay);
    put(ann.world(), {1, 0, 0}, clay);
    EXPECT_TRUE(must(ann.world().undo()));
    put(ann.world(), {2, 0, 0}, clay);
    party.settle();
    put(party.world(), {3, 0, 0}, gold, {.author = ann.id()});
    put(ann.world(), {2, 1, 0}, clay, {.join_last = true});
    for (int i = 0; i < 2; ++i) EXPECT_TRUE(must(ann.world().undo()));
    party.settle();
    for (const VoxelPos p : {VoxelPos{0, 0, 0}, {2, 0, 0}, {2, 1, 0}})
        EXPECT_EQ(read(party.world(), p), air) << p;
    EXPECT_EQ(read(party.world(), {1, 0, 0}), clay);
    EXPECT_EQ(read(party.world(), {3, 0, 0}), gold);
}

TEST(SharedEditing, StrokesOfTwoAuthorsOnOneClientStayWhole) {
    Party party(flat_world());
    const Guest& pair = party.join();
    put(pair.world(), {0, 0, 0}, clay, {.author = {1}});
    put(pair.world(), {1, 0, 0}, clay, {.author = {2}});
    put(pair.world(), {2, 0, 0}, clay, {.join_last = true, .author = {1}});
    EXPECT_TRUE(must(pair.world().undo({1})));
    party.settle();
    for (int x = 0; x < 3; ++x) EXPECT_EQ(read(party.world(), {x, 0, 0}), x == 1 ? clay : air);
}

TEST(SharedEditing, TheHookKnowsWhetherThePlayerWalkedAndWhatElseTheyChange) {
    std::vector<std::pair<bool, bool>> seen;
    Party party(flat_world(), {.allow = [&](const net::Request& request) {
                    if (request.change != nullptr)
                        seen.emplace_back(request.player->presence.has_value(),
                                          request.goes_beyond_terrain());
                    return Result<>();
                }});
    Guest& ann = party.join();
    ann.route.cut();
    put(ann.world(), {0, 0, 0}, clay);
    must(ann.client().set_character(glm::dvec3(5, 0, 5)));
    add_crate(ann.world(), {9, 0, 9});
    party.settle();
    EXPECT_EQ(seen, (std::vector<std::pair<bool, bool>>{{false, false}, {true, true}}));
    EXPECT_FALSE(of_kind(party.events, Kind::joined).at(0).returns);
    EXPECT_TRUE(of_kind(party.events, Kind::joined).at(1).returns);
}

TEST(SharedEditing, AModelCanBeEditedWhileItIsOnItsWay) {
    Party party(flat_world());
    const Guest& ann = party.join();
    Models& models = ann.world().models();
    const ModelId model = models.add(Volume());
    must(models.place({.model = model}));
    party.step();
    Volume cube;
    fill(cube, Box::cube({}, 3), gold);
    must(models.replace(model, cube));
    party.settle();
    EXPECT_EQ(party.world().scene().models.models().begin()->second->models[0].bounds(), Box::cube({}, 3));
    EXPECT_EQ(shared_contents(ann.world()), shared_contents(party.world()));
}

TEST(SharedEditing, APushReachesABodyThatIsMovingAndLeavesItWhereItIs) {
    for (int phase = 0; phase < 3; ++phase) {
        Party party(flat_world());
        must(party.world().add_loader(Party::small_loader));
        party.simulate = [&](double seconds) { must(party.physics().update(seconds)); };
        const InstanceId crate = add_crate(party.world(), {-30, 10, 0});
        must(party.physics().add(crate, {.gravity = glm::dvec3(0)}, {.velocity = {10, 0, 0}}));
        const Guest& ann = party.join();
        party.run(0.5 + phase * Party::frame);
        must(ann.world().set_motion(ann.world().find(party.world().global_id(crate)),
                                    {.velocity = {10, 0, 5}}));
        for (int frame = 0; frame < 20; ++frame) {
            const double x = must(party.physics().state(crate)).pose.position.x;
            party.step();
            EXPECT_GT(must(party.physics().state(crate)).pose.position.x, x - 0.2);
        }
        EXPECT_NEAR(must(party.physics().state(crate)).motion.velocity.z, 5, 0.5);
    }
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

TEST(SharedEditing, TheHookSeesTheLiquidThatAnUndoMovesNearby) {
    constexpr VoxelPos poured{3, 5, 3};
    constexpr VoxelPos landed{3, 0, 3};
    std::vector<Box> seen;
    Party party(flat_world(), {.allow = [&](const net::Request& request) {
                    if (request.kind == net::Request::Kind::undo) seen = request.change->boxes();
                    return Result<>();
                }});
    const Liquids liquids = must(Liquids::create(party.world()));
    const Guest& ann = party.join();
    put(ann.world(), poured, water);
    party.settle();
    put(party.world(), poured, air);
    put(party.world(), landed, water);
    party.settle();
    EXPECT_TRUE(must(ann.world().undo()));
    party.settle();
    EXPECT_EQ(read(party.world(), landed), air);
    EXPECT_EQ(seen, std::vector{Box::cube(landed, 1)});
}

TEST(SharedEditing, RemovingAPieceThatWasCutMeanwhileLeavesNoModel) {
    Party party(flat_world());
    const InstanceId crate = add_crate(party.world(), {5, 0, 5});
    const Guest& ann = party.join();
    Models& models = party.world().models();
    Instance cut = models.instances().at(crate);
    cut.model = must(models.add(ModelSet(*models.models().at(cut.model))));
    must(models.set(crate, cut));
    must(ann.world().models().remove(ann.world().find(party.world().global_id(crate))));
    party.settle();
    EXPECT_EQ(models.instances().size(), 0U);
    EXPECT_EQ(models.models().size(), 0U);
}

}  // namespace
}  // namespace karst::test
