// Joints, against closed forms.
#include <glm/trigonometric.hpp>
#include <numbers>

#include "physics/stage.h"

namespace karst::test {
namespace {

constexpr double full_turn = 2 * std::numbers::pi;

/// Places and sizes are in metres, at the voxel size that is the parameter.
class Jointed : public testing::TestWithParam<double> {
protected:
    explicit Jointed(Scene scene = scene_of({})) : stage(with_voxel_size(std::move(scene), GetParam())) {}

    static glm::dvec3 at(double x, double y, double z) { return glm::dvec3(x, y, z) / GetParam(); }
    static double voxels(double metres) { return metres / GetParam(); }

    InstanceId box(glm::dvec3 size, glm::dvec3 center, const BodyOptions& options = {}) {
        return stage.drop({Solid::Kind::box, size}, center, options);
    }
    JointId join(JointKind kind, const JointPlacement& placement, const JointOptions& options = {}) {
        return stage.physics.add_joint(kind, placement, options).value();
    }

    /// The mean time between the moments at which a value rises through 0.
    double period_of(const std::function<double()>& value, double seconds) {
        std::vector<double> moments;
        double last = value();
        for (int i = 0; i * tick < seconds; ++i) {
            stage.run(tick);
            const double next = value();
            if (last < 0 && next >= 0) moments.push_back((i + last / (last - next)) * tick);
            last = next;
        }
        return moments.size() < 2 ? 0
                                  : (moments.back() - moments[0]) / static_cast<double>(moments.size() - 1);
    }

    Stage stage;
};

INSTANTIATE_TEST_SUITE_P(, Jointed, testing::Values(1.0, 0.1));

/// By how much a wide swing is slower than a slight one, from the arithmetic-geometric mean.
double slowing_at(double amplitude_deg) {
    double a = 1;
    double b = std::cos(glm::radians(amplitude_deg) / 2);
    for (int i = 0; i < 6; ++i) a = 0.5 * (a + std::exchange(b, std::sqrt(a * b)));
    return 1 / a;
}

TEST_P(Jointed, APendulumHasThePeriodOfTheClosedForm) {
    for (const JointKind kind : {JointKind::hinge, JointKind::ball}) {
        for (const auto& [length, radius, degrees] :
             {std::array{2.0, 0.05, 10.0}, std::array{1.0, 0.4, 30.0}, std::array{4.0, 0.2, 70.0}}) {
            const double angle = glm::radians(degrees);
            const InstanceId bob = stage.drop(Solid::sphere(voxels(radius)),
                                              at(length * std::sin(angle), -length * std::cos(angle), 0));
            join(kind, {.body = bob, .axis = {0, 0, 1}});
            const double expected = full_turn * slowing_at(degrees) *
                                    std::sqrt((length * length + 0.4 * radius * radius) / (gravity * length));
            EXPECT_NEAR(period_of([&] { return stage.center(bob).x; }, 4 * expected) / expected, 1, 0.01)
                << length;
            EXPECT_NEAR(glm::length(stage.center(bob)) / voxels(length), 1, 1e-3);
            must(stage.world.models().remove(bob));
        }
    }
}

TEST_P(Jointed, ASpringSagsSwingsAndFadesAsHookeSays) {
    constexpr double mass = 50;
    constexpr double stiffness = 2000;
    for (const double damping : {0.0, 0.1}) {
        const InstanceId weight = box(at(0.4, 0.4, 0.4), at(0, -2, 0), {.mass = mass});
        const JointId spring =
            join(JointKind::spring, {.body = weight, .anchor = at(0, -2, 0), .other_anchor = at(0, 0, 0)},
                 {.spring = Spring{.damping = damping, .stiffness = stiffness}});
        const double sag = mass * gravity / stiffness;
        const auto offset = [&] { return stage.joint(spring).position * GetParam() - 2 - sag; };
        const double period = full_turn * std::sqrt(mass / stiffness / (1 - damping * damping));
        EXPECT_NEAR(period_of(offset, 3 * period) / period, 1, 0.01);
        // It is at the top again.
        const double left = std::exp(-3 * full_turn * damping / std::sqrt(1 - damping * damping));
        EXPECT_NEAR(offset() / (-sag * left), 1, 0.04) << damping;
        must(stage.world.models().remove(weight));
    }
}

TEST_P(Jointed, ASpringOnAHingeOrASliderHasItsFrequency) {
    for (const JointKind kind : {JointKind::hinge, JointKind::slider}) {
        const InstanceId leaf = box(at(1, 2, 0.1), at(0.5, 0, 0), {.gravity = glm::dvec3(0)});
        const double rest = kind == JointKind::hinge ? 20 : voxels(0.5);
        const JointId joint =
            join(kind, {.body = leaf}, {.spring = Spring{.frequency = 1.5, .damping = 0, .rest = rest}});
        EXPECT_NEAR(period_of([&] { return stage.joint(joint).position - rest; }, 3) * 1.5, 1, 0.01);
        must(stage.world.models().remove(leaf));
    }
}

TEST_P(Jointed, AMotorGivesItsForceUntilItHasItsSpeed) {
    const InstanceId sledge = box(at(1, 1, 1), at(0, 0, 0), {.mass = 200});
    const JointId rail = join(JointKind::slider, {.body = sledge, .axis = {3, 0, 4}},
                              {.motor = Motor{.speed = voxels(3), .force = 400}});
    const InstanceId arm = box(at(2, 0.2, 0.2), at(1, 5, 0), {.mass = 30});
    const JointId shoulder = join(JointKind::hinge, {.body = arm, .anchor = at(0, 5, 0)},
                                  {.motor = Motor{.speed = -180, .force = 60}});
    stage.run(1);
    EXPECT_NEAR(stage.joint(rail).speed / voxels(400.0 / 200), 1, 1e-3);
    const double inertia = 30 * (4 + 0.04) / 12 + 30;
    EXPECT_NEAR(stage.joint(shoulder).speed / -glm::degrees(60 / inertia), 1, 0.01);
    stage.run(4);
    EXPECT_NEAR(stage.joint(rail).speed, voxels(3), 1e-4);
    EXPECT_NEAR(stage.joint(shoulder).speed, -180, 0.01);
    EXPECT_LT(stage.joint(shoulder).position, -600);
    EXPECT_LT(glm::distance(stage.center(sledge), glm::dvec3(0.6, 0, 0.8) * stage.joint(rail).position),
              1e-3);
}

TEST_P(Jointed, AMotorLiftsOnlyWhatItsForceCan) {
    const InstanceId lift = box(at(1, 1, 1), at(0, 0, 0), {.mass = 100});
    const JointId shaft =
        join(JointKind::slider, {.body = lift}, {.motor = Motor{.speed = voxels(1), .force = 781}});
    stage.run(1);
    EXPECT_NEAR(stage.joint(shaft).speed, voxels(7.81 - gravity), 1e-3);

    // So slowly that it would count as being at rest.
    must(stage.physics.set_motor(shaft, Motor{.speed = voxels(0.02)}));
    stage.run(5);
    EXPECT_NEAR(stage.joint(shaft).speed, voxels(0.02), 1e-5);
    must(stage.physics.set_motor(shaft, Motor{.speed = voxels(4), .force = 3000, .target = voxels(2)}));
    stage.run(5);
    EXPECT_NEAR(stage.joint(shaft).position, voxels(2), 1e-3);
    EXPECT_NEAR(stage.joint(shaft).force, 100 * gravity, 0.1);
    EXPECT_TRUE(stage.state(lift).asleep);
}

TEST_P(Jointed, LimitsHoldAgainstBlowsAndMotors) {
    const InstanceId flap = box(at(2, 0.1, 1), at(1, 0, 0));
    const JointId hinge = join(JointKind::hinge, {.body = flap, .axis = {0, 0, 1}}, {.limits = {{-30, 200}}});
    const InstanceId bolt = box(at(1, 1, 1), at(0, 0, 4));
    const JointId slider = join(JointKind::slider, {.body = bolt, .anchor = at(0, 0, 4), .axis = {1, 0, 0}},
                                {.limits = {{voxels(-1), voxels(2)}}});
    must(stage.physics.set_motion(bolt, {at(40, 0, 0)}));
    for (int i = 0; i < 90; ++i) {
        stage.run(tick);
        ASSERT_GT(stage.joint(hinge).position, -30.1);
        ASSERT_LT(stage.joint(slider).position, voxels(2.001));
    }
    EXPECT_NEAR(stage.joint(hinge).position, -30, 0.01);
    EXPECT_NEAR(stage.joint(hinge).torque / (200 * gravity * std::cos(glm::radians(30.0))), 1, 1e-3);
    EXPECT_NEAR(stage.joint(slider).position, voxels(2), 1e-3);
    must(stage.physics.set_motor(hinge, Motor{.speed = 400, .force = 1e12}));
    stage.run(4);
    EXPECT_NEAR(stage.joint(hinge).position, 200, 0.01);
    EXPECT_TRUE(stage.state(flap).asleep);
}

TEST_P(Jointed, ABallJointKeepsToItsConeAndARopeToItsLength) {
    const InstanceId limb = box(at(2, 0.2, 0.2), at(1, 0, 0));
    join(JointKind::ball, {.body = limb, .axis = {1, 0, 0}}, {.limits = {{-10, 10}}, .swing_deg = 40});
    const InstanceId load = box(at(0.3, 0.3, 0.3), at(0, -1, 4));
    const JointId rope =
        join(JointKind::spring, {.body = load, .anchor = at(0, -1, 4), .other_anchor = at(0, 0, 4)},
             {.limits = {{0, voxels(3)}}, .spring = Spring{.frequency = 0}});
    stage.run(0.5);
    EXPECT_NEAR(stage.state(load).motion.velocity.y, voxels(-gravity / 2), 1e-6);
    stage.run(3);
    EXPECT_NEAR(stage.center(limb).y, voxels(-std::sin(glm::radians(40.0))), 1e-3);
    EXPECT_NEAR(stage.joint(rope).position, voxels(3), 1e-3);
}

TEST_P(Jointed, ItBreaksUnderMoreThanItsForceOrTorque) {
    const double weight = 100 * gravity;
    for (const double share : {1.02, 0.98}) {
        stage.breaks.clear();
        const InstanceId lamp = box(at(0.5, 0.5, 0.5), at(0, -1, 0), {.mass = 100});
        const JointId cord = join(JointKind::ball, {.body = lamp}, {.breaking_force = share * weight});
        const InstanceId beam = box(at(3, 0.2, 0.2), at(1.5, 0, 4), {.mass = 100});
        join(JointKind::fixed, {.body = beam, .anchor = at(0, 0, 4)},
             {.breaking_torque = share * 1.5 * weight});
        stage.run(1);
        ASSERT_EQ(stage.breaks.size(), share < 1 ? 2U : 0U);
        EXPECT_EQ(stage.world.joints().size(), share < 1 ? 0U : 2U);
        EXPECT_NEAR(stage.center(beam).y, voxels(share < 1 ? -gravity / 2 : 0),
                    voxels(share < 1 ? 0.15 : 1e-4));
        if (share < 1) {
            EXPECT_EQ(std::tie(stage.breaks[0].joint, stage.breaks[0].body), std::tie(cord, lamp));
            EXPECT_EQ(stage.breaks[0].cause, JointBreak::Cause::overloaded);
        }
        for (const InstanceId id : {lamp, beam}) must(stage.world.models().remove(id));
        stage.run(tick);
    }
}

TEST_P(Jointed, OneThatBreaksTakesOnlyItsBreakingImpulse) {
    const InstanceId plug = box(at(1, 1, 1), at(0, 0, 0), {.mass = 10, .gravity = glm::dvec3(0)});
    join(JointKind::fixed, {.body = plug}, {.breaking_force = 1200});
    must(stage.physics.set_motion(plug, {at(5, 0, 0)}));
    stage.run(0.1);
    EXPECT_NEAR(stage.state(plug).motion.velocity.x, voxels(5 - 1200 * tick / 10), 1e-3);
}

TEST_P(Jointed, AWhirlingBodyPullsWithTheCentripetalForce) {
    const InstanceId bob = stage.drop(Solid::sphere(voxels(0.1)), at(2, 0, 0),
                                      {.mass = 3, .gravity = glm::dvec3(0)}, {at(0, 0, -8), {0, 4, 0}});
    const JointId hub = join(JointKind::hinge, {.body = bob});
    stage.run(1);
    const double rate = glm::radians(stage.joint(hub).speed);
    EXPECT_GT(rate, 3.9);
    EXPECT_NEAR(stage.joint(hub).force / (3 * rate * rate * 2), 1, 0.01);
}

TEST_P(Jointed, TwoFreeBodiesKeepTheirMomentumAndDoNotCollide) {
    const BodyOptions weightless{.mass = 10, .gravity = glm::dvec3(0)};
    const InstanceId a = box(at(1, 1, 1), at(0, 0, 0), weightless);
    const InstanceId b = box(at(1, 1, 1), at(0.5, 0, 0), weightless);
    const JointId slider = join(JointKind::slider, {a, b, at(0, 0, 0), {1, 0, 0}});
    must(stage.physics.push(a, at(0, 20, 0)));
    stage.run(1);
    EXPECT_TRUE(stage.events.empty());
    EXPECT_LT(glm::distance(stage.state(a).motion.velocity + stage.state(b).motion.velocity, at(0, 2, 0)),
              1e-9);
    EXPECT_LT(glm::distance(stage.state(a).motion.spin, stage.state(b).motion.spin), 1e-3);

    const InstanceId c = box(at(1, 1, 1), at(0, 0, 5), weightless);
    const InstanceId d = box(at(1, 1, 1), at(2, 0, 5), weightless);
    must(stage.physics.remove_joint(slider));
    const JointId ram = join(JointKind::slider, {c, d, at(0, 0, 5), {1, 0, 0}},
                             {.motor = Motor{voxels(1), 50}, .collide = true});
    stage.run(3);
    EXPECT_NEAR(stage.joint(ram).position, voxels(1), voxels(0.02));
    EXPECT_TRUE(stage.breaks.empty());
}

TEST_P(Jointed, AChainCarriesAThousandTimesALinksMassAndSleepsAsOne) {
    constexpr int count = 12;
    constexpr double link = 0.3;
    std::vector<InstanceId> links;
    std::vector<JointId> joints;
    for (int i = 0; i <= count; ++i) {
        const glm::dvec3 size = i < count ? at(link, 0.05, 0.05) : at(link, link, link);
        const InstanceId above = links.empty() ? InstanceId() : links.back();
        links.push_back(box(size, at((i + 0.5) * link, 0, 0), {.mass = i < count ? 1 : 1000}));
        joints.push_back(join(JointKind::ball, {links.back(), above, at(i * link, 0, 0)}));
    }
    const double reach = voxels((count + 0.5) * link);
    double lowest = 0;
    for (int i = 0; i < 360; ++i) {
        stage.run(tick);
        const BodyState load = stage.state(links.back());
        ASSERT_LT(glm::length(load.center_of_mass), 1.02 * reach) << i;
        const double height = glm::dot(load.motion.velocity, load.motion.velocity) / (2 * voxels(gravity));
        ASSERT_LT(load.center_of_mass.y + height, 0.05 * reach) << i;
        lowest = std::min(lowest, load.center_of_mass.y);
    }
    EXPECT_LT(lowest, -0.97 * reach);

    // Hanging straight down.
    for (int i = 0; i <= count; ++i) {
        must(stage.world.models().move(links[i],
                                       {at(0, -(i + 0.5) * link, 0), rotation_from_degrees(0, 0, -90)}));
        must(stage.physics.set_motion(links[i], {}));
    }
    stage.run(3);
    EXPECT_NEAR(stage.joint(joints[0]).force / ((1000 + count) * gravity), 1, 1e-3);
    EXPECT_TRUE(std::ranges::all_of(links, [&](InstanceId id) { return stage.state(id).asleep; }));
    must(stage.physics.push(links.back(), at(500, 0, 0)));
    stage.run(tick);
    EXPECT_TRUE(std::ranges::none_of(links, [&](InstanceId id) { return stage.state(id).asleep; }));
}

TEST_P(Jointed, AMovingPlatformTakesAlongWhatIsJointedToIt) {
    const InstanceId crane = box(at(1, 1, 1), at(0, 3, 0), {.fixed = true});
    const InstanceId hub = box(at(1, 1, 1), at(0, 0, 0));
    join(JointKind::fixed, {hub, crane, at(0, 2, 0)});
    // More joints on one body than are solved at once.
    InstanceId last;
    for (int i = 0; i < 40; ++i) {
        const glm::dvec3 place = at(2 * std::cos(i * full_turn / 40), 0, 2 * std::sin(i * full_turn / 40));
        join(JointKind::fixed, {last = box(at(0.2, 0.2, 0.2), place), hub, place});
    }
    const glm::dvec3 start = stage.center(last);
    stage.run(2.5);
    ASSERT_TRUE(stage.state(last).asleep);
    must(stage.physics.set_motion(crane, {at(1, 0, 0)}));
    stage.run(1);
    EXPECT_LT(glm::distance(stage.center(last), start + at(1, 0, 0)), voxels(0.005));
}

class Machine : public Jointed {
protected:
    Machine() : Jointed(flat()) {}

    void build(glm::dvec3 low, glm::dvec3 high, MaterialId id = stone) {
        stage.set({VoxelPos::from(glm::round(low)), VoxelPos::from(glm::round(high))}, id);
    }
    Character person(glm::dvec3 feet, bool added) {
        Character hero{.position = feet + glm::dvec3(0, 0.01, 0)};
        if (added) must(stage.physics.add_character(hero));
        return hero;
    }
};

INSTANTIATE_TEST_SUITE_P(, Machine, testing::Values(1.0, 0.1));

TEST_P(Machine, ACharacterPushesOpenADoorThatFillsItsFrame) {
    build(at(-4, 0, 0), at(4, 3, 1));
    build(at(0, 0, 0), at(1, 2, 1), air);
    for (int variant = 0; variant < 4; ++variant) {
        const double face = variant % 2 == 0 ? 0.9 : 0.4;
        const InstanceId door =
            stage.body_of({.model = stage.world.models().add(filled({10, 20, 1})),
                           .pose = {.position = at(0, 0, face), .scale = at(0.1, 0.1, 0.1)}});
        const double pin = face + (variant < 2 ? 0.05 : 0.1);
        const JointId hinge = join(JointKind::hinge, {.body = door, .anchor = at(0, 0.3, pin)});
        if (variant == 3) join(JointKind::hinge, {.body = door, .anchor = at(0, 1.7, pin)});
        Character hero = person(at(0.6, 0, -2), variant >= 2);
        stage.walk(hero, {}, 2.5);
        EXPECT_TRUE(stage.state(door).asleep) << variant;
        EXPECT_NEAR(stage.joint(hinge).position, 0, 0.1) << variant;
        stage.walk(hero, {.walk = {0, 1}}, 2.2);
        EXPECT_GT(hero.position.z, voxels(2.5)) << variant;
        stage.run(3);
        // It swings until the wall or the side of the frame stops it.
        EXPECT_LT(stage.joint(hinge).position, -70) << variant;
        EXPECT_GT(stage.joint(hinge).position, variant % 2 == 0 ? -185 : -95) << variant;
        EXPECT_LT(glm::distance(stage.joint(hinge).anchor, at(0, 0.3, pin)), voxels(0.002)) << variant;
        must(stage.world.models().remove(door));
        if (variant >= 2) must(stage.physics.remove_character(hero.id));
    }
}

TEST_P(Machine, ACharacterRidesACartOnAMotorDrivenSlider) {
    for (const bool added : {false, true}) {
        const InstanceId cart = box(at(2, 0.4, 1.4), at(-5, 0.2, 0));
        const JointId rail =
            join(JointKind::slider, {.body = cart, .anchor = at(-5, 0.2, 0), .axis = {1, 0, 0}},
                 {.limits = {{0, voxels(10)}}});
        Character hero = person(at(-5, 0.4, 0), added);
        stage.walk(hero, {}, 0.5);
        must(stage.physics.set_motor(rail, Motor{.speed = voxels(3)}));
        stage.walk(hero, {}, 2);
        EXPECT_NEAR(stage.joint(rail).position, voxels(6), voxels(0.05));
        stage.walk(hero, {}, 4);
        EXPECT_EQ(hero.platform, cart);
        EXPECT_LT(glm::distance(hero.position, at(5, 0.4, 0)), voxels(0.1));
        EXPECT_TRUE(stage.state(cart).asleep);
        must(stage.world.models().remove(cart));
    }
    EXPECT_TRUE(stage.hits.empty());
}

TEST_P(Machine, ACharacterRidesACartOnHingedWheels) {
    constexpr double radius = 0.25;
    const InstanceId cart = box(at(2, 0.3, 1.2), at(-9, 0.45, 0));
    std::vector<JointId> axles;
    for (const glm::dvec3 hub :
         {at(-9.8, 0.3, -0.6), at(-9.8, 0.3, 0.6), at(-8.2, 0.3, -0.6), at(-8.2, 0.3, 0.6)})
        axles.push_back(
            join(JointKind::hinge, {stage.drop(Solid::sphere(voxels(radius)), hub), cart, hub, {0, 0, -1}}));
    Character hero = person(at(-9, 0.6, 0), true);
    stage.walk(hero, {}, 3);
    EXPECT_TRUE(stage.state(cart).asleep);
    EXPECT_NEAR(stage.center(cart).y, voxels(0.4), voxels(0.005));

    const auto drive = [&](double speed, double seconds) {
        for (const JointId axle : axles)
            must(stage.physics.set_motor(axle, Motor{glm::degrees(speed / radius)}));
        stage.walk(hero, {}, seconds);
    };
    drive(4, 3.5);
    EXPECT_NEAR(stage.state(cart).motion.velocity.x, voxels(4), voxels(0.04));
    drive(0, 4);
    EXPECT_GT(stage.center(cart).x, voxels(4));
    EXPECT_LT(std::abs(stage.center(cart).z), voxels(0.1));
    EXPECT_EQ(hero.platform, cart);
    EXPECT_LT(glm::distance(hero.position, stage.center(cart) + at(0, 0.15, 0)), voxels(0.1));
    EXPECT_TRUE(stage.state(cart).asleep);

    // With its motors off, it can be pushed.
    for (const JointId axle : axles) must(stage.physics.set_motor(axle, std::nullopt));
    const double parked = stage.center(cart).x;
    hero.position = {parked + voxels(2), 0.01, 0};
    hero.options.step_height = 0.3;
    stage.walk(hero, {.walk = {-1, 0}}, 3);
    EXPECT_LT(stage.center(cart).x, parked - voxels(1.2));
}

TEST_P(Machine, ARopeBridgeCarriesACharacterAndComesToRest) {
    constexpr int count = 12;
    const auto knot = [](int i) { return at(0.5 * i - 3, 4 - 2.4 * i * (count - i) / (count * count), 0); };
    InstanceId last;
    for (int i = 0; i < count; ++i) {
        const glm::dvec3 along = knot(i + 1) - knot(i);
        const Pose pose{knot(i) + 0.5 * along,
                        rotation_from_degrees(0, 0, glm::degrees(std::atan2(along.y, along.x)))};
        const InstanceId plank = stage.body_of(
            {.pose = pose}, {.shape = Solid::box(glm::length(along), voxels(0.06), voxels(1.2)), .mass = 10});
        join(JointKind::hinge, {plank, std::exchange(last, plank), knot(i), {0, 0, 1}});
    }
    join(JointKind::hinge, {last, {}, knot(count), {0, 0, 1}});
    Character hero = person(at(-2.8, 4.1, 0), true);
    stage.walk(hero, {}, 0.5);
    stage.walk(hero, {.walk = {0.7, 0}}, 1.2);
    stage.walk(hero, {}, 8);
    EXPECT_NEAR(hero.position.x, voxels(0.8), voxels(0.5));
    EXPECT_NEAR(hero.position.y, voxels(3.45), voxels(0.15));
    EXPECT_LT(glm::length(stage.state(hero.platform).motion.velocity), voxels(0.2));
    EXPECT_TRUE(stage.hits.empty());
}

TEST(Joints, WithExtremeValuesLeaveEveryBodySomewhere) {
    Random random(9);
    const auto extreme = [&](double most) {
        return random.integer(0, 4) == 0 ? 0 : most * std::pow(1e-12, random.real());
    };
    for (int round = 0; round < 12; ++round) {
        Stage stage(flat());
        std::vector<InstanceId> ids{{}};
        for (int i = 0; i < 5; ++i) {
            ids.push_back(stage.drop(Solid::box(random.real(0.01, 3), 0.1, 1), random.point(Box::cube({}, 5)),
                                     {.mass = 1e-6 + extreme(1e9), .fixed = i == 4}));
        }
        for (int i = 0; i < 9; ++i) {
            const auto kind = static_cast<JointKind>(random.integer(0, 5));
            JointOptions options;
            if (kind != JointKind::fixed) {
                options.limits = {{0, extreme(360)}};
                options.motor = {extreme(1e6), extreme(1e18)};
                options.spring = {extreme(1e4), extreme(1e4), std::nullopt, extreme(1e9)};
            }
            const int first = random.integer(1, 6);
            must(stage.physics.add_joint(kind,
                                         {ids[first], ids[random.integer(0, first)], glm::dvec3(extreme(1e4)),
                                          random.direction(), glm::dvec3(extreme(1e9))},
                                         options));
        }
        stage.run(0.5);
        for (const InstanceId id : stage.physics.bodies())
            ASSERT_LT(glm::length(stage.center(id)), 500) << round;
    }
}

TEST(Joints, HoldFarFromTheOrigin) {
    const glm::dvec3 far(1e9, 0, -1e9);
    Stage stage(scene_of({}), far);
    const InstanceId bob = stage.drop(Solid::sphere(0.2), far + glm::dvec3(2, 0, 0));
    must(stage.physics.add_joint(JointKind::hinge, {.body = bob, .anchor = far, .axis = {0, 0, 1}}));
    stage.run(0.85);
    EXPECT_LT(glm::distance(stage.center(bob), far - glm::dvec3(0, 2, 0)), 0.2);
    EXPECT_NEAR(glm::distance(stage.center(bob), far), 2, 0.005);
}

TEST(Joints, BadInputIsAnError) {
    Stage stage(flat());
    Physics& physics = stage.physics;
    const double nan = std::nan("");
    const InstanceId id = stage.drop(Solid::sphere(1), {0, 5, 0});
    const InstanceId loose = stage.world.models().place({}).value();
    const auto hinge = [&](const JointPlacement& placement, const JointOptions& options = {}) {
        return physics.add_joint(JointKind::hinge, placement, options);
    };
    EXPECT_TRUE(fails_with(hinge({}), "needs a body"));
    EXPECT_TRUE(fails_with(hinge({id, id}), "to itself"));
    EXPECT_TRUE(fails_with(hinge({id, loose}), "not a body"));
    EXPECT_TRUE(fails_with(hinge({.body = id, .anchor = {nan, 0, 0}}), "anchor is nan"));
    EXPECT_TRUE(fails_with(hinge({.body = id, .axis = {0, 0, 0}}), "axis is 0"));
    EXPECT_TRUE(fails_with(hinge({id}, {.limits = {{10, -10}}}), "upper limit is -10"));
    EXPECT_TRUE(fails_with(hinge({id}, {.limits = {{-200, 200}}}), "upper limit is 200"));
    EXPECT_TRUE(fails_with(hinge({id}, {.swing_deg = 10}), "only a ball joint"));
    EXPECT_TRUE(fails_with(hinge({id}, {.breaking_force = -1}), "breaking force is -1"));
    EXPECT_TRUE(fails_with(physics.add_joint(JointKind::fixed, {id}, {.motor = Motor()}), "a fixed joint"));
    EXPECT_TRUE(stage.world.joints().empty());

    const JointId joint = hinge({id}).value();
    EXPECT_TRUE(fails_with(physics.set_motor(joint, Motor{nan}), "speed is nan"));
    EXPECT_TRUE(fails_with(physics.set_joint(joint, {.spring = Spring{-1}}), "frequency is -1"));
    ASSERT_TRUE(ok(physics.remove_joint(joint)));
    EXPECT_TRUE(fails_with(physics.set_motor(joint, Motor()), "no joint number"));
    EXPECT_TRUE(fails_with(physics.joint_state(joint), "no joint number"));
    EXPECT_TRUE(fails_with(physics.remove_joint(joint), "no joint number"));

    Edit edit = stage.world.edit();
    ASSERT_TRUE(ok(edit.add_joint(JointKind::ball, {loose})));
    EXPECT_TRUE(fails_with(stage.world.commit(edit), "not a body"));
    edit = stage.world.edit();
    edit.set_joint(joint, std::nullopt);
    EXPECT_TRUE(fails_with(stage.world.commit(edit), "no joint number"));
}

}  // namespace
}  // namespace karst::test
