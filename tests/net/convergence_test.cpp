// Many clients change one small place at once, over links that fail.
#include "karst/liquid/liquids.h"
#include "karst/physics/collapse.h"
#include "net/shared_worlds.h"
#include "support/sweep.h"

namespace karst::test {
namespace {

constexpr Box busy_place{{-20, -10, -20}, {20, 10, 20}};
constexpr Loader wide_loader{.view_distance = 400, .chunks_across = 4};

void change_an_instance(World& world, Random& random) {
    const auto& instances = world.scene().models.instances();
    if (instances.size() < 4) {
        add_crate(world, random.point(busy_place) + glm::dvec3(0, 12, 0));
        return;
    }
    const InstanceId id =
        std::next(instances.begin(), random.integer(0, static_cast<int>(instances.size())))->first;
    Edit edit = world.edit();
    const int choice = random.integer(0, 4);
    if (choice == 0) must(edit.models().move(id, {random.point(busy_place) + glm::dvec3(0, 20, 0)}));
    if (choice == 1 && world.bodies().contains(id))
        must(edit.add_joint(JointKind::ball, {.body = id, .anchor = instances.at(id).pose.position}));
    if (choice > 1) must(edit.models().remove(id));
    must(world.commit(edit));
}

void act_at_random(Guest& guest, Random& random) {
    World& world = guest.world();
    const glm::dvec3 place = random.point(busy_place);
    const int choice = random.integer(0, 100);
    if (choice < 15) {
        must(world.undo());
    } else if (choice < 20) {
        must(world.redo());
    } else if (choice < 25) {
        must(guest.physics().explode({.center = place, .radius = random.real(2, 4), .speed = 3}));
    } else if (choice < 29) {
        change_an_instance(world, random);
    } else {
        Edit edit = world.edit();
        if (choice < 34) {
            must(edit.add(ball(place, 2, water)));
        } else if (choice < 38) {
            must(edit.set_data_at(random.voxel(Box::cube({-2, -3, -2}, 3)), std::to_string(choice)));
            edit.set_data("score", std::to_string(random.integer(0, 1000)));
        } else if (choice < 55) {
            must(edit.carve(ball(place, random.real(1, 3))));
        } else if (choice < 70) {
            must(edit.add(
                ball(place - glm::dvec3(0, 6, 0), random.real(1, 4), choice % 2 == 0 ? clay : gold)));
        } else {
            must(edit.set(random.voxel({busy_place.min, {20, 1, 20}}), choice % 3 == 0 ? air : clay));
        }
        must(world.commit(edit, {.join_last = choice % 7 == 0}));
    }
}

void upset_a_link(Party& party, Guest& guest, Random& random) {
    const int choice = random.integer(0, 10);
    if (choice < 5) guest.route.cut();
    // The longest outlast the patience of both ends.
    if (choice >= 4) guest.route.partitioned_until = party.now + (choice == 9 ? 17 : random.real(0.2, 3));
}

void expect_same_as_server(Party& party, Guest& guest) {
    EXPECT_EQ(guest.failure.message, "");
    for_each_voxel(Box::cube({-2, -2, -2}, 4), [&](VoxelPos p) {
        const ChunkPos chunk = ChunkPos::from(p.vec());
        EXPECT_EQ(must(guest.world().chunk_hash(chunk)), must(party.world().chunk_hash(chunk))) << p;
    });
    EXPECT_EQ(shared_contents(guest.world()), shared_contents(party.world()));
    // They agree because replication is right, and not because mending covers for it.
    EXPECT_EQ(of_kind(guest.events, Kind::mended).size(), 0U);
}

void play_together(bool smooth, int actions, unsigned seed) {
    Party party(flat_world(smooth));
    Liquids liquids = must(Liquids::create(party.world()));
    Collapse collapse = must(Collapse::create(party.physics(), {.most_debris = 16}));
    party.simulate = [&](double seconds) {
        must(collapse.update(must(party.physics().update(seconds))));
        must(liquids.update(seconds));
        // What falls out of the players' sight would not reach them.
        for (const InstanceId id : party.physics().bodies()) {
            if (glm::length(party.world().scene().models.instances().at(id).pose.position) > 60)
                must(party.world().models().remove(id));
        }
    };
    Random random(seed);
    std::vector<Guest*> guests;
    for (int i = 0; i < 8; ++i) {
        guests.push_back(&party.join(wide_loader));
        guests.back()->route.delay = random.real(0.01, 0.15);
        guests.back()->route.jitter = random.real(0, 0.05);
    }
    for (int action = 0; action < actions; ++action) {
        act_at_random(*guests[random.integer(0, 8)], random);
        if (action % 4 == 0) party.step();
        if (random.integer(0, 200) == 0) upset_a_link(party, *guests[random.integer(0, 8)], random);
    }
    party.run(1);
    party.simulate = {};
    party.settle();
    guests.push_back(&party.join(wide_loader));
    party.settle();

    std::size_t losses = 0;
    for (Guest* const guest : guests) {
        expect_same_as_server(party, *guest);
        losses += of_kind(guest->events, Kind::disconnected).size();
    }
    EXPECT_GT(losses, 0U);
    EXPECT_GT(party.world().revision(), static_cast<std::uint64_t>(actions) / 2);
}

TEST(Convergence, EightClientsAndALateOneEndWithTheServersWorld) {
    play_together(false, sweep_step > 1 ? 800 : 10'000, 1);
}

TEST(Convergence, SoDoTheyOnSmoothGround) {
    play_together(true, sweep_step > 1 ? 300 : 1000, 3);
}

}  // namespace
}  // namespace karst::test
