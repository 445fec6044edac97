// What physics costs in a game's frame: sleeping bodies, crowds of characters, motors, and a chip from a
// body.
#include <array>
#include <cmath>

#include "benchmarks.h"
#include "karst/physics/physics.h"
#include "karst/voxel/edit_view.h"
#include "karst/world/world.h"

namespace karst::bench {
namespace {

constexpr double frame_seconds = 1.0 / 60;
constexpr MaterialId yard_stone = 1;

/// The two take turns, after one that warms up. Each returns its seconds for one item of work.
Row take_turns(Unit unit, const std::function<double()>& ours, std::string baseline,
               const std::function<double()>& theirs) {
    constexpr int rounds = 11;
    ours();
    theirs();
    std::array<std::vector<double>, 2> seconds;
    for (int round = 0; round < rounds; ++round) {
        seconds[0].push_back(ours());
        seconds[1].push_back(theirs());
    }
    return time_row(unit, Timing::of(seconds[0]), std::move(baseline), Timing::of(seconds[1]));
}

/// A world of stone that is loaded for 128 voxels around the origin, with its physics.
struct Yard {
    explicit Yard(const field::Shape& ground, bool smooth = false)
        : world(must(World::create(scene_with(ground, smooth)))),
          loader(must(world.add_loader({glm::dvec3(0), 128, 4}))),
          physics(must(Physics::create(world))) {
        world.wait();
    }

    static Scene scene_with(const field::Shape& ground, bool smooth) {
        Scene scene;
        scene.shape = ground.as(must(scene.materials.add({.name = "stone"})));
        scene.smooth = smooth;
        return scene;
    }

    ModelId add_block(glm::ivec3 size) {
        Volume volume;
        EditView view = volume.edit({{}, VoxelPos::from(size)});
        view.fill(view.box(), yard_stone);
        volume.commit(view);
        return world.models().add(std::move(volume));
    }

    InstanceId add_body(ModelId model, glm::dvec3 at, const BodyOptions& options = {},
                        const Motion& motion = {}) {
        const InstanceId id = must(world.models().place({model, {at}}));
        must(physics.add(id, options, motion));
        return id;
    }

    World world;
    LoaderId loader;
    Physics physics;
};

/// Which of a frame's two calls are timed.
enum class FrameCalls : std::uint8_t { both, update, snapshot };

/// Crates that sleep on the ground, and one that drifts and turns above them.
class Sleepers {
public:
    explicit Sleepers(int count) : yard_(field::plane(0)) {
        const ModelId crate = yard_.add_block(glm::ivec3(2));
        for (int i = 0; i < count; ++i)
            crates_.push_back(yard_.add_body(crate, glm::ivec3(i % 45 * 4 - 90, 0, i / 45 * 4 - 90)));
        drifter_ = yard_.add_body(crate, {-80, 8, -86}, {.gravity = glm::dvec3(0)}, {{0.5, 0, 0}, {0, 1, 0}});
        for (int i = 0; i < 150; ++i) must(yard_.physics.update(frame_seconds));
        check();
    }

    double seconds_a_frame(FrameCalls calls) {
        const int frame_count = calls == FrameCalls::update ? 600 : 20;
        const Pose start = must(yard_.physics.state(drifter_)).pose;
        const double seconds = thread_seconds_for([&] {
            for (int i = 0; i < frame_count; ++i) {
                if (calls == FrameCalls::snapshot) {
                    must(yard_.world.models().move(drifter_,
                                                   {start.position + glm::dvec3(0.01 * (i + 1), 0, 0)}));
                } else {
                    must(yard_.physics.update(frame_seconds));
                }
                if (calls != FrameCalls::update) must(yard_.world.snapshot(yard_.loader));
            }
        });
        require(must(yard_.physics.state(drifter_)).pose != start, "the drifting crate has stopped");
        check();
        return seconds / frame_count;
    }

private:
    void check() {
        for (const InstanceId id : crates_) require(must(yard_.physics.state(id)).asleep, "a crate is awake");
        const glm::dvec3 above = must(yard_.physics.state(drifter_)).center_of_mass + glm::dvec3(0, 5, 0);
        const Hit hit = must(yard_.world.snapshot(yard_.loader)).trace({above, {0, -1, 0}});
        require(std::abs(hit.distance - 4) < 1e-3, "the snapshot does not show the drifting crate");
    }

    Yard yard_;
    std::vector<InstanceId> crates_;
    InstanceId drifter_;
};

Row frame_asleep(FrameCalls calls) {
    Sleepers many(2000);
    Sleepers few(100);
    return take_turns(
        {"us", 1e6}, [&] { return many.seconds_a_frame(calls); }, "among 100 sleeping bodies",
        [&] { return few.seconds_a_frame(calls); });
}

/// Characters who walk in circles over low hills.
class Walkers {
public:
    explicit Walkers(bool smooth)
        : yard_(field::heightfield(6 * field::noise2({.size = 48, .octaves = 2})), smooth) {
        for (int i = 0; i < 200; ++i)
            people_.push_back({.position = glm::ivec3(i % 15 * 9 - 63, 7, i / 15 * 9 - 63)});
        for (int i = 0; i < 120; ++i) walk();
    }

    double seconds_a_frame() {
        constexpr int frame_count = 20;
        const std::vector<Character> before = people_;
        const double seconds = thread_seconds_for([&] {
            for (int i = 0; i < frame_count; ++i) walk();
        });
        std::size_t walking = 0;
        for (std::size_t i = 0; i < people_.size(); ++i) {
            const glm::dvec3 feet = people_[i].position;
            require(!people_[i].held &&
                        yard_.world.get(VoxelPos::from(glm::floor(feet + glm::dvec3(0, 0.9, 0)))) == air,
                    "a character is in the ground");
            if (people_[i].on_ground && glm::distance(feet, before[i].position) > 0.3) ++walking;
        }
        require(2 * walking > people_.size(), "most characters are not walking");
        return seconds / frame_count;
    }

private:
    void walk() {
        turn_ += frame_seconds;
        double heading = turn_;
        for (Character& person : people_) {
            heading += 1;
            must(yard_.physics.move(person, {.walk = {std::cos(heading), std::sin(heading)}}, frame_seconds));
        }
    }

    Yard yard_;
    std::vector<Character> people_;
    double turn_ = 0;
};

Row frame_crowd() {
    Walkers smooth(true);
    Walkers blocks(false);
    return take_turns(
        in_ms, [&] { return smooth.seconds_a_frame(); }, "on blocks",
        [&] { return blocks.seconds_a_frame(); });
}

/// Characters who were added, and walk in circles through one another's way, 1.5 m apart on average.
class Throng {
public:
    Throng(int side, JobSystem* jobs) : yard_(field::plane(0)), jobs_(jobs) {
        for (int i = 0; i < side * side; ++i) {
            people_.push_back(
                {.position = 1.5 * glm::dvec3(glm::ivec3(i % side - side / 2, 0, i / side - side / 2))});
            must(yard_.physics.add_character(people_.back()));
        }
        intents_.resize(people_.size());
        for (int i = 0; i < 60; ++i) frame();
    }

    double seconds_for_each() {
        const std::size_t frame_count = 40'000 / people_.size();
        const double seconds = seconds_for([&] {
            for (std::size_t i = 0; i < frame_count; ++i) frame();
        });
        for (std::size_t i = 0; i < people_.size(); i += 7) {
            const Pose middle{people_[i].position + glm::dvec3(0, 0.9, 0)};
            require(people_[i].on_ground &&
                        must(yard_.physics.overlaps(Solid::box(0.6, 1.8, 0.6), middle)).size() == 1,
                    "a character is in another, or off the ground");
        }
        return seconds / static_cast<double>(frame_count * people_.size());
    }

private:
    void frame() {
        turn_ += 2 * frame_seconds;
        double heading = turn_;
        for (Intent& intent : intents_) {
            heading += 1;
            intent.walk = {std::cos(heading), std::sin(heading)};
        }
        must(yard_.physics.move(people_, intents_, frame_seconds, jobs_));
        must(yard_.physics.update(frame_seconds));
    }

    Yard yard_;
    JobSystem* jobs_;
    std::vector<Character> people_;
    std::vector<Intent> intents_;
    double turn_ = 0;
};

Row frame_throng() {
    Throng many(70, nullptr);
    Throng few(22, nullptr);
    return take_turns(
        {"us", 1e6}, [&] { return many.seconds_for_each(); }, "among 484",
        [&] { return few.seconds_for_each(); });
}

Row frame_throng_on_threads() {
    const std::unique_ptr<JobSystem> jobs = make_thread_pool(2);
    Throng shared(70, jobs.get());
    Throng alone(70, nullptr);
    return take_turns(
        {"us", 1e6}, [&] { return shared.seconds_for_each(); }, "on one thread",
        [&] { return alone.seconds_for_each(); });
}

/// 100 wheels turn on hinges, with a new speed for each in every frame or with the same throughout.
Row frame_motors() {
    Yard yard(field::plane(0));
    std::vector<JointId> axles;
    const ModelId wheel = yard.add_block({3, 1, 3});
    for (int i = 0; i < 100; ++i) {
        const glm::dvec3 corner = glm::ivec3(i % 10 * 8, 2, i / 10 * 8);
        axles.push_back(
            must(yard.physics.add_joint(JointKind::hinge, {.body = yard.add_body(wheel, corner),
                                                           .anchor = corner + glm::dvec3(1.5, 0, 1.5)})));
    }
    double speed = 90;
    const auto seconds_a_frame = [&](bool steered) {
        constexpr int frame_count = 60;
        const double seconds = thread_seconds_for([&] {
            for (int i = 0; i < frame_count; ++i) {
                if (steered) speed += 0.01;
                for (const JointId id : std::span(axles).first(steered ? axles.size() : 0))
                    must(yard.physics.set_motor(id, Motor{speed}));
                must(yard.physics.update(frame_seconds));
                yard.world.update();
            }
        });
        require(std::abs(must(yard.physics.joint_state(axles[0])).speed - speed) < 1e-3,
                "a wheel has the wrong speed");
        return seconds / frame_count;
    };
    return take_turns(
        in_ms, [&] { return seconds_a_frame(true); }, "with motors that are left alone",
        [&] { return seconds_a_frame(false); });
}

/// Takes nine chips from the top of a new slab, spread evenly over it. Only the calls to `carve` are timed.
double seconds_a_chip(Yard& yard, glm::ivec3 size) {
    constexpr double radius = 3;
    const glm::dvec3 corner(0, 20, 0);
    const InstanceId slab = yard.add_body(yard.add_block(size), corner);
    std::vector<glm::dvec3> centers;
    for (const double z : {0.17, 0.5, 0.83}) {
        for (const double x : {0.17, 0.5, 0.83}) centers.push_back(glm::dvec3(size) * glm::dvec3(x, 1, z));
    }
    const double seconds = thread_seconds_for([&] {
        for (const glm::dvec3 center : centers)
            must(yard.physics.carve(Solid::sphere(radius), {corner + center}));
    });
    double left = 0;
    for_each_voxel({{}, VoxelPos::from(size)}, [&](VoxelPos p) {
        const auto takes = [&](glm::dvec3 center) {
            return glm::distance(glm::dvec3(p.vec()) + 0.5, center) < radius;
        };
        if (std::ranges::none_of(centers, takes)) ++left;
    });
    require(yard.physics.bodies().size() == 1, "the slab has come apart");
    require(std::abs(must(yard.physics.state(slab)).mass / Material().density - left) < 0.01,
            "the slab's mass is not that of its voxels");
    must(yard.world.models().remove(slab));
    return seconds / static_cast<double>(centers.size());
}

Row frame_chip() {
    Yard yard(field::plane(0));
    return take_turns(
        in_ms, [&] { return seconds_a_chip(yard, {80, 40, 80}); }, "from a body of 4,000 voxels",
        [&] { return seconds_a_chip(yard, {20, 10, 20}); });
}

}  // namespace

void add_physics_frames(Benchmarks& all) {
    all.insert(all.end(), {{"frame/asleep", [] { return frame_asleep(FrameCalls::both); }},
                           {"frame/asleep/update", [] { return frame_asleep(FrameCalls::update); }},
                           {"frame/asleep/snapshot", [] { return frame_asleep(FrameCalls::snapshot); }},
                           {"frame/crowd", frame_crowd},
                           {"frame/throng", frame_throng},
                           {"frame/throng/threads", frame_throng_on_threads},
                           {"frame/motors", frame_motors},
                           {"frame/chip", frame_chip}});
}

}  // namespace karst::bench
