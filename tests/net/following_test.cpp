// What a client is sent: the terrain that it sees, instances, characters and players.
#include "net/protocol/interest.h"
#include "net/protocol/patch.h"
#include "net/shared_worlds.h"
#include "voxel/overlay.h"

namespace karst::test {
namespace {

TEST(Following, APatchTurnsOneChunkIntoTheOther) {
    Random random(2);
    Chunk before;
    for (int round = 0; round < 20; ++round) {
        Chunk after = before;
        for (Channel* const channel : {&after.ids, &after.nearness, &after.liquid, &after.fill}) {
            const VoxelPos corner = random.voxel(Box::cube({}, 40));
            for_each_voxel(Box::cube(corner, random.integer(0, 8)), [&](VoxelPos p) {
                channel->set(local_of(p), static_cast<std::uint16_t>(random.integer(0, 1 + round % 3) * 300));
            });
        }
        EXPECT_TRUE(same_cells(net::patched(before, net::patch_between(before, after), {}), after));
        before = after;
    }
    EXPECT_TRUE(net::patch_between(before, before).empty());
}

TEST(Following, TheIndexFindsWhatASearchOfAllDoes) {
    Random random(3);
    net::ChunkIndex index;
    std::set<ChunkKey> all;
    const Box space = Box::cube({-8, -8, -8}, 16);
    for (int i = 0; i < 400; ++i)
        index.insert(*all.insert({ChunkPos::from(random.voxel(space).vec())}).first);
    for (int i = 0; i < 100; ++i) {
        const Box box = Box::cube(random.voxel(space), random.integer(1, 9));
        std::vector<ChunkKey> expected;
        std::ranges::copy_if(all, std::back_inserter(expected),
                             [&](ChunkKey key) { return box.contains(VoxelPos::from(key.position.vec())); });
        EXPECT_EQ(index.in(box, 0), expected);
    }
}

TEST(Following, JoiningCostsWhatIsNear) {
    const auto bytes_to_join = [](int far_edits) {
        Party party(flat_world());
        add(party.world(), ball({0, 0, 0}, 9, clay));
        for (int i = 0; i < far_edits; ++i) {
            add(party.world(), ball({5000 + 64 * i, 0, 0}, 9, gold));
            add_crate(party.world(), {5000 + 64 * i, 0, 0});
        }
        const Guest& ann = party.join();
        EXPECT_EQ(ann.world().get({0, 5, 0}), clay);
        return ann.client().traffic().received;
    };
    const std::uint64_t alone = bytes_to_join(0);
    EXPECT_LT(alone, 4000U);
    EXPECT_LT(bytes_to_join(40), alone + 20);
}

TEST(Following, FarEditsComeAtTheirLevelAndInFullOnApproach) {
    Party party(flat_world());
    add(party.world(), block({{600, 0, 0}, {620, 90, 20}}, clay));
    Guest& ann = party.invite();
    party.run_until([&] { return ann.client().connected(); });
    const LoaderId loader = must(ann.world().add_loader({.view_distance = 700, .chunks_across = 4}));
    const auto expect_same_coarse = [&] {
        const ChunkKey key = ChunkKey::holding({610, 10, 10}, 3);
        ann.world().wait();
        ASSERT_NE(ann.world().chunk(key), nullptr);
        EXPECT_TRUE(same_cells(*ann.world().chunk(key), must(party.world().reader().read(key))));
        EXPECT_FALSE(ann.world().chunk(key)->empty());
    };
    party.settle();
    expect_same_coarse();
    add(party.world(), block({{700, 0, 0}, {720, 200, 20}}, gold));
    party.settle();
    expect_same_coarse();
    EXPECT_TRUE(must(ann.world().edited_chunks()).empty());

    must(ann.world().move_loader(loader, {610, 0, 0}));
    party.settle();
    EXPECT_EQ(ann.world().get({610, 50, 10}), clay);
    must(ann.world().move_loader(loader, {0, 0, 0}));
    party.settle();
    put(party.world(), {610, 50, 10}, air);
    must(ann.world().move_loader(loader, {610, 0, 0}));
    party.settle();
    EXPECT_EQ(ann.world().get({610, 50, 10}), air);
    EXPECT_TRUE(of_kind(ann.events, Kind::mended).empty());
}

TEST(Following, AReturningClientIsSentOnlyWhatItLacks) {
    Party party(flat_world());
    Random random(4);
    Edit edit = party.world().edit();
    for (int i = 0; i < 5000; ++i) must(edit.set(random.voxel({{0, 0, 0}, {60, 60, 60}}), clay));
    must(party.world().commit(edit));
    Guest& ann = party.join();
    const std::uint64_t first = ann.client().traffic().received;
    const AuthorId id = ann.id();
    ann.route.cut();
    put(party.world(), {-1, 0, 0}, gold);
    party.step();
    EXPECT_FALSE(ann.client().connected());
    party.settle();
    EXPECT_EQ(ann.id(), id);
    EXPECT_EQ(ann.world().get({-1, 0, 0}), gold);
    EXPECT_LT(ann.client().traffic().received - first, first / 4);
}

CustomGenerator ground_of(MaterialId id) {
    return {"ground", 1, [id](ChunkKey key) { return key.position.y < 0 ? Chunk{Channel(id)} : Chunk(); },
            scene_of({}).materials};
}

TEST(Following, HashesCatchAClientThatHasDriftedAndMendIt) {
    Party party(must(World::create(ground_of(stone), {})));
    put(party.world(), {0, -1, 0}, gold);
    const Guest& ann = party.join({.view_distance = 32, .chunks_across = 2}, {.generator = ground_of(clay)});
    party.settle();
    EXPECT_EQ(ann.world().get({5, -5, 5}), stone);
    // Nobody has edited the other three, so only the audit finds them.
    party.run(5);
    EXPECT_EQ(of_kind(ann.events, Kind::mended).size(), 4U);
    EXPECT_EQ(shared_contents(ann.world()), shared_contents(party.world()));
}

TEST(Following, AClientWithoutTheGeneratorIsToldSo) {
    Party party(must(World::create(ground_of(stone), {})));
    const Guest& ann = party.invite();
    party.run(1);
    EXPECT_EQ(ann.failure.code, ErrorCode::conflict);
    EXPECT_NE(ann.failure.message.find("'ground'"), std::string::npos) << ann.failure.message;
}

TEST(Following, AToolReadsTheServersVoxelsAnywhere) {
    Party party(flat_world());
    for (int i = 0; i < 70; ++i) put(party.world(), {1000 * i, 7, 0}, gold);
    const Guest& tool = party.invite({.wait = [&] { party.step(); }});
    party.run_until([&] { return tool.client().connected(); });
    for (int i = 0; i < 70; ++i) EXPECT_EQ(read(tool.world(), {1000 * i, 7, 0}), gold);
    put(party.world(), {0, 7, 0}, clay);
    Edit edit = party.world().edit();
    must(edit.set_data_at({-5000, -1, 0}, "chest"));
    must(party.world().commit(edit));
    EXPECT_EQ(must(tool.world().data_in(Box::cube({-5005, -5, -5}, 10))).size(), 1U);
    EXPECT_EQ(read(tool.world(), {0, 7, 0}), clay);

    must(edit.set_data_at({-9000, -1, 0}, "chest"));
    must(party.world().commit(edit));
    Edit removal = tool.world().edit();
    must(removal.set_data_at({-9000, -1, 0}, ""));
    must(tool.world().commit(removal));
    party.settle();
    EXPECT_TRUE(must(party.world().data_in(Box::cube({-9000, -1, 0}, 1))).empty());
}

TEST(Following, ABodyMovesEvenlyThoughUpdatesAreFewAndLate) {
    Party party(flat_world());
    must(party.world().add_loader(Party::small_loader));
    party.simulate = [&](double seconds) { must(party.physics().update(seconds)); };
    const InstanceId crate = add_crate(party.world(), {-40, 10, 0});
    must(party.physics().add(crate, {.fixed = true}, {.velocity = {12, 0, 0}, .spin = {0, 1, 0}}));
    Guest& ann = party.join();
    ann.route.jitter = 0.03;
    party.run(1);
    const Instance& shown =
        ann.world().scene().models.instances().at(ann.world().find(party.world().global_id(crate)));
    const auto center = [](const Instance& instance) {
        return about_pivot(instance.pose, {-1, -1, -1}).position.x;
    };
    for (int frame = 0; frame < 120; ++frame) {
        const double before = center(shown);
        party.step();
        EXPECT_NEAR(center(shown) - before, 12 * Party::frame, 0.03) << frame;
    }
    must(party.physics().set_motion(crate, {}));
    party.run(1);
    EXPECT_EQ(shown.pose, party.world().scene().models.instances().at(crate).pose);
}

TEST(Following, InstancesComeAndGoWithTheViewAndBringTheirJoints) {
    Party party(flat_world());
    World& world = party.world();
    const InstanceId door = add_crate(world, {1000, 0, 0});
    must(world.models().place({.parent = door, .name = "handle"}));
    must(party.physics().add_joint(JointKind::hinge, {.body = door, .anchor = {1000, 0, 0}}));
    const Guest& ann = party.join();
    EXPECT_TRUE(ann.world().scene().models.instances().empty());
    must(world.models().move(door, {{10, 0, 0}}));
    party.settle();
    EXPECT_EQ(ann.world().joints().size(), 1U);
    EXPECT_EQ(shared_contents(ann.world()), shared_contents(world));
    must(world.models().move(door, {{1000, 0, 0}}));
    party.settle();
    EXPECT_TRUE(ann.world().scene().models.instances().empty());
    EXPECT_TRUE(ann.world().scene().models.models().empty());
    EXPECT_TRUE(ann.world().joints().empty());
}

TEST(Following, TheServerKeepsTheGroundLoadedWherePlayersHaveEditedForAWhile) {
    Party party(flat_world());
    Guest& ann = party.join();
    Edit edit = ann.world().edit();
    for (const int x : {-900, 900}) must(edit.set({x, 0, 0}, clay));
    must(ann.world().commit(edit));
    party.settle();
    ann.own_client.reset();
    party.run(30);
    EXPECT_EQ(party.world().get({-900, 0, 0}), clay);
    EXPECT_EQ(party.world().get({900, 0, 0}), clay);
    party.run(31);
    EXPECT_EQ(party.world().stats().loaded, 0U);
}

class Walking : public testing::Test {
protected:
    Walking() {
        must(ann.client().set_character(glm::dvec3(0.5, 0, 0.5)));
        party.settle();
    }

    void walk(int frames, glm::dvec2 way = {1, 0}) {
        for (int frame = 0; frame < frames; ++frame) {
            must(ann.client().move(ann.physics(), {.walk = way, .jump = frame % 50 == 10}, Party::frame));
            party.step();
        }
    }
    [[nodiscard]] glm::dvec3 shown() const { return ann.client().character()->position; }
    [[nodiscard]] glm::dvec3 true_place() const { return party.server().character(ann.id())->position; }

    Party party{flat_world()};
    Guest& ann = party.join();
};

TEST_F(Walking, ACharacterMovesAtOnceJustAsItWouldAlone) {
    const Guest& bob = party.join();
    must(bob.client().set_viewpoint({0, 5, 0}, {1, 0, 0}));
    Character alone{.position = shown()};
    for (int frame = 0; frame < 120; ++frame) {
        const Intent intent{.walk = {1, 0}, .jump = frame == 30};
        must(ann.physics().move(alone, intent, static_cast<float>(Party::frame)));
        must(ann.client().move(ann.physics(), intent, Party::frame));
        party.step();
        ASSERT_EQ(shown(), alone.position) << frame;
    }
    party.settle();
    EXPECT_EQ(true_place(), alone.position);
    const net::Presence seen = bob.client().players()[0].presence.value_or(net::Presence());
    EXPECT_LT(glm::distance(seen.position, alone.position), 0.002);
    EXPECT_NEAR(seen.height, 1.8, 0.002);
}

TEST_F(Walking, TheServerCorrectsItAndTheLaterMovesStillCount) {
    walk(20);
    party.server().character(ann.id())->position.z += 30;
    const double x = shown().x;
    walk(30);
    EXPECT_NEAR(shown().z, 30.5, 1e-9);
    EXPECT_GT(shown().x, x + 1.5);
    party.settle();
    EXPECT_EQ(shown(), true_place());
}

TEST_F(Walking, AClientWhoseClockRacesWalksNoFaster) {
    for (int frame = 0; frame < 300; ++frame) {
        for (int i = 0; i < 4; ++i) must(ann.client().move(ann.physics(), {.walk = {0, 1}}, Party::frame));
        party.step();
    }
    party.settle();
    EXPECT_LT(true_place().z, CharacterOptions().walk_speed * (5 * 1.05 + 2.3));
    EXPECT_EQ(shown(), true_place());
}

TEST_F(Walking, ItOutlastsALostConnection) {
    walk(30);
    ann.route.cut();
    walk(60);
    party.settle();
    EXPECT_GT(true_place().x, 3);
    EXPECT_EQ(shown(), true_place());
}

TEST(Following, PlayersHearOfEachOtherAndTheHostHasItsMessages) {
    Party party(flat_world(), {.name = "Host"});
    const Guest& ann = party.join(Party::small_loader, {.name = "Zoë %s {}"});
    Guest& twin = party.join(Party::small_loader, {.name = "Zoë %s {}"});
    must(twin.client().say("<b>hi</b> \xF0\x9F\x98\x80"));
    const std::string bytes("\0\xFF\n", 3);
    must(twin.client().send(bytes));
    must(party.server().send(ann.id(), std::string(net::max_message_bytes, 'x')));
    party.settle();
    ASSERT_EQ(ann.client().players().size(), 3U);
    EXPECT_EQ(ann.client().players()[0].name, "Host");
    EXPECT_EQ(ann.client().players()[2].name, "Zoë %s {} 2");
    EXPECT_EQ(of_kind(ann.events, Kind::chat).at(0).text, "<b>hi</b> \xF0\x9F\x98\x80");
    EXPECT_EQ(of_kind(ann.events, Kind::chat).at(0).player, twin.id());
    EXPECT_EQ(of_kind(party.events, Kind::message).at(0).text, bytes);
    EXPECT_EQ(of_kind(ann.events, Kind::message).at(0).text.size(), net::max_message_bytes);
    EXPECT_TRUE(of_kind(twin.events, Kind::message).empty());

    must(party.server().remove(twin.id(), "be nice"));
    party.run(1);
    EXPECT_EQ(twin.failure.code, ErrorCode::denied);
    EXPECT_TRUE(twin.failure.message.ends_with("be nice"));
    EXPECT_EQ(of_kind(ann.events, Kind::left).at(0).text, "Zoë %s {} 2");
}

}  // namespace
}  // namespace karst::test
