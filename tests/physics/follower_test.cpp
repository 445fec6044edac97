// Physics that is never updated, in a world whose bodies another world moves, as on a client.
#include "physics/stage.h"
#include "support/world_contents.h"

namespace karst::test {
namespace {

class Follower : public testing::Test {
protected:
    /// Sends what the server has done, and gives the client's id for one of its instances.
    InstanceId sent(InstanceId id) {
        relay(cursor, client.world);
        return client.world.find(server.world.global_id(id));
    }

    void put(InstanceId id, glm::dvec3 position, const Motion& motion = {}) {
        must(client.world.models().move(id, {position}));
        must(client.world.set_motion(id, motion));
    }

    [[nodiscard]] InstanceId body_below(glm::dvec3 point) const {
        return must(client.physics.raycast({point, {0, -1, 0}})).value_or(Touch()).body;
    }

    void step(Character& character, int ticks, const Intent& intent = {}) {
        for (int i = 0; i < ticks; ++i) must(client.physics.move(character, intent, tick));
    }

    Stage server{flat()}, client{flat()};
    ChangeCursor cursor = server.world.follow();
};

TEST_F(Follower, MovesQueriesAndBlastsFindABodyWhereItIsNow) {
    const InstanceId original = server.drop(filled({2, 2, 2}, gold), {0, 0, 0});
    const InstanceId crate = sent(original);
    EXPECT_EQ(body_below({1, 9, 1}), crate);
    put(crate, {30, 0, 0});
    EXPECT_EQ(body_below({1, 9, 1}), InstanceId());
    EXPECT_EQ(body_below({31, 9, 1}), crate);
    put(crate, {-30, 0, 0});
    EXPECT_EQ(must(client.physics.overlaps(Solid::sphere(0.5), {{-29, 2, 1}})).at(0).body, crate);
    put(crate, {10, 0, 0});
    const auto touch = must(client.physics.sweep(Solid::sphere(0.5), {{0, 1, 1}}, {20, 0, 0}));
    EXPECT_NEAR(touch.value_or(Touch()).distance, 9.5, 0.01);

    put(crate, {5, 0, 0});
    Character hero{.position = {3, 0, 1}};
    step(hero, 120, {.walk = {1, 0}});
    EXPECT_NEAR(hero.position.x, 4.7, 0.01);

    put(crate, {0, 20, 0});
    EXPECT_EQ(must(client.physics.explode({.center = {0, 20, 0}, .radius = 1.2})).carved.at(gold), 1);
    EXPECT_LT(glm::distance(client.state(crate).pose.position, {0, 20, 0}), 1e-9);
    must(server.world.models().remove(original));
    relay(cursor, client.world);
    EXPECT_EQ(body_below({1.5, 30, 1.5}), InstanceId());
}

TEST_F(Follower, ACharacterRidesABodyThatIsMovedFromOutside) {
    for (const bool fixed : {true, false}) {
        const InstanceId raft = sent(server.drop(filled({4, 1, 4}), {0, 20, 0}, {.fixed = fixed}));
        for (const glm::dvec3 velocity : {glm::dvec3(3, 0, -1), glm::dvec3(1, 6, 0), glm::dvec3(0, -6, 2)}) {
            glm::dvec3 corner(fixed ? -40 : 40, 20, 0);
            put(raft, corner);
            Character hero{.position = corner + glm::dvec3(2, 1.05, 2)};
            step(hero, 20);
            for (int i = 0; i < 120; ++i) {
                put(raft, corner += velocity * tick, {velocity});
                step(hero, 1);
                ASSERT_EQ(hero.platform, raft) << i;
            }
            EXPECT_LT(glm::distance(hero.position, corner + glm::dvec3(2, 1, 2)), 0.02);
        }
    }
}

TEST_F(Follower, APushThatNoStepTakesUpCarriesNoOne) {
    const InstanceId crate = sent(server.drop(filled({1, 1, 1}), {2, 0, 0}, {.mass = 20}));
    Character hero{.position = {0, 0, 0.5}};
    step(hero, 120, {.walk = {1, 0}});
    hero = {.position = {2.5, 1.05, 0.5}};
    step(hero, 60);
    EXPECT_EQ(hero.platform, crate);
    EXPECT_NEAR(hero.position.x, 2.5, 1e-6);
    put(crate, {8, 0, 0});
    EXPECT_EQ(client.state(crate).motion, Motion());
}

TEST_F(Follower, EventsThatNoUpdateTakesDoNotPileUp) {
    sent(server.drop(Solid::box(4, 4, 4), {0, 2, 0}, {.trigger = true}));
    CharacterId last;
    for (int i = 0; i < 50'000; ++i) {
        Character hero{.position = {0, 1, 0}};
        must(client.physics.add_character(hero));
        must(client.physics.remove_character(last = hero.id));
    }
    must(client.physics.update(0));
    const std::vector<TriggerEvent>& events = client.physics.events().triggers;
    EXPECT_LE(events.size(), 1U << 16);
    ASSERT_FALSE(events.empty());
    EXPECT_EQ(events.back().character, last);
}

}  // namespace
}  // namespace karst::test
