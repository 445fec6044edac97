// Players who edit one model.
#include "net/shared_worlds.h"
#include "support/model_edits.h"

namespace karst::test {
namespace {

void expect_one_asset(const Party& party) {
    for (const Guest& guest : party.guests) {
        EXPECT_EQ(guest.failure.message, "");
        ModelSet copy = asset_in(guest.world());
        // A picture that has been sent is another object.
        for (const auto& [name, picture] : asset_in(party.world()).textures) {
            EXPECT_EQ(std::exchange(copy.textures.at(name), picture)->width(), picture->width());
        }
        EXPECT_TRUE(copy == asset_in(party.world()));
    }
}

TEST(SharedModels, StrokesAtOnceBothStayAndEachIsUndoneAlone) {
    Party party(flat_world());
    place_asset(party.world(), asset_of(2));
    const Guest& ann = party.join();
    const Guest& bob = party.join();
    ModelSet both = asset_of(2);
    ModelSet only_bobs = asset_of(2);
    for (int x = 0; x < 40; ++x) {
        edit_asset(ann.world(), dab(0, {x, 0, 0}, 1), {.join_last = x > 0});
        edit_asset(bob.world(), dab(0, {x, 1, 0}, 2), {.join_last = x > 0});
        dab(0, {x, 0, 0}, 1)(both);
        for (ModelSet* const set : {&both, &only_bobs}) dab(0, {x, 1, 0}, 2)(*set);
        party.step();
        // Nothing flickers.
        for (int done = 0; done <= x; ++done) ASSERT_EQ(asset_in(ann.world()).models[0].get({done, 0, 0}), 1);
    }
    party.settle();
    EXPECT_TRUE(asset_in(party.world()) == both);
    expect_one_asset(party);
    must(ann.world().undo());
    EXPECT_TRUE(asset_in(ann.world()) == only_bobs);
    party.settle();
    EXPECT_TRUE(asset_in(party.world()) == only_bobs);
    expect_one_asset(party);
    must(bob.world().undo());
    must(ann.world().redo());
    must(bob.world().redo());
    party.settle();
    EXPECT_TRUE(asset_in(party.world()) == both);
    expect_one_asset(party);
}

TEST(SharedModels, TheSecondToAddAnObjectIsRefusedAndDoesNotDrawInTheFirsts) {
    Party party(flat_world());
    place_asset(party.world(), asset_of(1));
    const Guest& ann = party.join();
    const Guest& bob = party.join();
    edit_asset(ann.world(), [](ModelSet& set) { add_object(set, "b"); });
    edit_asset(bob.world(), [](ModelSet& set) { add_object(set, "bob's"); });
    edit_asset(bob.world(), dab(1, {}, 2));
    party.settle();
    EXPECT_TRUE(asset_in(party.world()) == asset_of(2));
    const std::vector<net::Event> refused = of_kind(bob.events, Kind::refused);
    ASSERT_EQ(refused.size(), 2U);
    EXPECT_EQ(error_in(refused[0]).code, ErrorCode::conflict);
    edit_asset(bob.world(), dab(0, {}, 2));
    must(ann.world().undo());
    party.settle();
    EXPECT_EQ(asset_in(party.world()).models.size(), 1U);
    EXPECT_EQ(asset_in(party.world()).models[0].get({}), 2);
    expect_one_asset(party);
}

TEST(SharedModels, NoStrokeFollowsAnAdditionThatWasNotMade) {
    Random random(1);
    constexpr std::size_t request_bytes = 2 << 20;
    for (const std::string_view fault : {"too large to send", "too large to decode", "a redo"}) {
        SCOPED_TRACE(fault);
        Party party(flat_world(), {.limits = {.request_bytes = request_bytes, .edit_chunks = 8}});
        place_asset(party.world(), asset_of(1));
        const Guest& bob = party.join();
        edit_asset(bob.world(), [&](ModelSet& set) {
            add_object(set, "bob's");
            if (fault.ends_with("decode")) set.foreign = {{"vox/NOTE", std::string(9 * request_bytes, 'x')}};
            if (!fault.ends_with("send")) return;
            std::string noise(request_bytes + 4096, 0);
            for (char& byte : noise) byte = static_cast<char>(random.integer(0, 256));
            set.foreign = {{"vox/NOTE", noise}};
        });
        if (fault == "a redo") {
            must(bob.world().undo());
            party.settle();
            must(bob.world().redo());
        }
        edit_asset(bob.world(), dab(1, {-1, 0, 0}, 2));
        edit_asset(party.world(), [](ModelSet& set) { add_object(set, "b"); });
        party.settle();
        EXPECT_TRUE(asset_in(party.world()) == asset_of(2));
        edit_asset(bob.world(), dab(1, {}, 3));
        party.settle();
        EXPECT_EQ(asset_in(party.world()).models[1].get({}), 3);
        expect_one_asset(party);
    }
}

TEST(SharedModels, AStrokeInAnObjectThatHasGoneIsRefused) {
    Party party(flat_world());
    place_asset(party.world(), asset_of(2));
    const Guest& ann = party.join();
    edit_asset(ann.world(), dab(1, {}, 2));
    edit_asset(party.world(), [](ModelSet& set) { erase_node(set, 1); });
    party.settle();
    EXPECT_EQ(of_kind(ann.events, Kind::refused).size(), 1U);
    EXPECT_EQ(asset_in(party.world()).models[1].get({}), air);
    expect_one_asset(party);
}

TEST(SharedModels, DabsAreSlowedByTheSizeOfTheirModel) {
    const auto dabs_made = [](std::size_t foreign_bytes) {
        ModelSet start = asset_of(1);
        start.foreign.push_back({"vox/NOTE", std::string(foreign_bytes, 'x')});
        Party party(flat_world(), {.limits = {.edit_chunks_per_second = 100}});
        place_asset(party.world(), start);
        const Guest& ann = party.join();
        for (int x = 0; x < 10; ++x) edit_asset(ann.world(), dab(0, {x, 0, 0}, 1), {.join_last = x > 0});
        party.run(0.5);
        return asset_in(party.world()).models[0].bounds().size().x;
    };
    EXPECT_EQ(dabs_made(1000), 10);
    EXPECT_LT(dabs_made(8 << 20), 5);
}

TEST(SharedModels, ADabCostsFewBytesAndTheHostSeesWholeModels) {
    Random random(1);
    ModelSet start = asset_of(20, 255);
    for (Volume& volume : start.models) volume = speckled_cube(random, 32);
    ModelSet end = start;
    dab(7, {1, 2, 3}, 99)(end);
    int judged = 0;
    const auto look = [&](const net::Request& request) -> Result<> {
        if (request.change == nullptr) return {};
        const auto& [before, after] = request.change->models.begin()->second;
        const bool is_undo = request.kind == net::Request::Kind::undo;
        judged += *before == (is_undo ? end : start) && *after == (is_undo ? start : end) ? 1 : 0;
        return {};
    };
    Party party(flat_world(), {.allow = look});
    place_asset(party.world(), start);
    const Guest& ann = party.join();
    party.join();
    party.settle();
    const net::Traffic joined = party.server().traffic();
    EXPECT_GT(joined.sent, 400'000U);
    edit_asset(ann.world(), dab(7, {1, 2, 3}, 99));
    party.settle();
    EXPECT_LT(party.server().traffic().received - joined.received, 1000U);
    EXPECT_LT(party.server().traffic().sent - joined.sent, 2000U);
    EXPECT_TRUE(asset_in(party.world()) == end);
    expect_one_asset(party);
    must(ann.world().undo());
    party.settle();
    EXPECT_EQ(judged, 2);
    expect_one_asset(party);
}

TEST(SharedModels, AnyEditsAtOnceEndInOneModel) {
    for (unsigned seed = 0; seed < 4 && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        Random random(seed);
        Party party(flat_world());
        place_asset(party.world(), asset_of(2));
        const std::array worlds{&party.world(), &party.join().world(), &party.join().world()};
        for (int turn = 1; turn <= 150; ++turn) {
            World& world = *worlds.at(random.integer(0, 3));
            const int choice = random.integer(0, 8);
            if (choice < 3) {
                must(choice < 2 ? world.undo() : world.redo());
            } else {
                edit_asset(world, [&](ModelSet& set) { change_at_random(set, random); },
                           {.join_last = choice > 5});
            }
            party.run(random.integer(0, 4) * Party::frame);
            if (turn % 50 != 0) continue;
            party.settle();
            expect_one_asset(party);
            EXPECT_TRUE(ok(asset_in(party.world()).check()));
        }
    }
}

TEST(SharedModels, AGuestThatComesBackGetsWhatItMissedAndKeepsItsOwn) {
    Party party(flat_world());
    place_asset(party.world(), asset_of(1));
    Guest& ann = party.join();
    ann.frozen = true;
    party.run(20);
    edit_asset(party.world(),
               [](ModelSet& set) { set.models[0].set({}, must(set.materials.add({.name = "new"}))); });
    edit_asset(ann.world(), dab(0, {1, 0, 0}, 1));
    ann.frozen = false;
    party.settle();
    expect_one_asset(party);
    EXPECT_EQ(of_kind(ann.events, Kind::disconnected).size(), 1U);
    EXPECT_EQ(asset_in(ann.world()).models[0].get({}), 9);
    must(party.world().undo());
    party.settle();
    ModelSet expected = asset_of(1);
    dab(0, {1, 0, 0}, 1)(expected);
    EXPECT_TRUE(asset_in(ann.world()) == expected);
}

}  // namespace
}  // namespace karst::test
