// Things that stand, fall and break in a world. docs/physics.md is the guide.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <vector>

#include "karst/core/jobs.h"
#include "karst/physics/body.h"
#include "karst/physics/character.h"
#include "karst/voxel/ray.h"
#include "karst/world/change.h"

namespace karst {

class World;
namespace physics {
class Simulation;
}

struct PhysicsOptions {
    glm::dvec3 gravity{0, -9.81, 0};  ///< Metres a second squared. Characters feel only its Y.
    double step = 1.0 / 60;           ///< Seconds, from 1/1000 to 1/20.
    int most_steps = 8;               ///< In one update. Beyond that the simulation slows down.
    /// Terrain that is cut loose falls if it fits in a cube of this side, up to 256, and has no more voxels
    /// than this.
    int largest_piece = 96;
    int most_piece_voxels = 65536;
};

struct QueryOptions {
    bool terrain = true, bodies = true;
    InstanceId ignore{};
    /// Those that were added. A sweep or a ray passes over one that it starts in.
    bool characters = true;
    CharacterId ignore_character{};
    Layers mask = all_layers;  ///< It sees the bodies and characters on these layers.
};

struct CarveOptions {
    std::vector<MaterialId> except{};  ///< Of the world's materials. Liquids are always spared.
    bool join_last = false;            ///< As for `World::commit`, as is the next.
    AuthorId author{};
};

struct Explosion {
    glm::dvec3 center{0};
    double radius = 4;  ///< Of the hole, in voxels. It pushes three times as far.
    double speed = 12;  ///< Metres a second, that it gives to a small body at its centre.
    CarveOptions carve{};
};

struct Damage {
    /// The voxels that are gone, from the terrain and from bodies that are made of the world's materials.
    std::map<MaterialId, std::int64_t> carved;
    std::vector<InstanceId> pieces;  ///< New bodies.
    /// The data of the voxels that are gone, with where they were in the world.
    std::vector<std::pair<VoxelPos, std::string>> removed_data{};
};

/// A body is an instance of the world's models, which physics then moves. So it is drawn, picked and saved
/// like any other. The host may still move the instance, change its model or remove it.
///
/// Use it on its world's thread. The world must outlive it, stay where it is, and have no other `Physics`.
/// A call fails, and changes nothing, on a value that is NaN or out of range, and on an id that is no body.
class Physics {
public:
    /// With the bodies that the world has.
    [[nodiscard]] static Result<Physics> create(World& world, const PhysicsOptions& options = {});
    Physics(Physics&&) noexcept;
    Physics& operator=(Physics&&) noexcept;
    ~Physics();

    /// Takes the steps that are due, and moves the instances. Returns what happened in them, in order, valid
    /// until the next call.
    [[nodiscard]] Result<std::span<const ContactEvent>> update(double seconds);
    /// What else the last `update` found, in its steps or in the calls before it. Valid until the next.
    [[nodiscard]] const PhysicsEvents& events() const;
    /// Moves the instances, which lag by up to a step, to exactly where their bodies are. A save has the
    /// bodies and their speeds without it.
    [[nodiscard]] Result<> store();

    // Bodies. To add or remove one is a commit to the world, but no step of its undo. For that, use
    // `Edit::set_body`.

    /// The instance must have no parent and a positive scale. Its model, unless there is a shape, must have
    /// solid voxels and be at most 1,024 across. For an instance that is a body, this changes its options.
    [[nodiscard]] Result<> add(InstanceId id, const BodyOptions& options = {}, const Motion& motion = {});
    /// The instance stays where it is.
    [[nodiscard]] Result<> remove(InstanceId id);
    /// In ascending order.
    [[nodiscard]] std::vector<InstanceId> bodies() const;
    [[nodiscard]] Result<BodyState> state(InstanceId id) const;
    [[nodiscard]] Result<> set_motion(InstanceId id, const Motion& motion);
    /// The impulse is in kilograms times voxels a second. It acts at a point, or else at the centre of mass.
    [[nodiscard]] Result<> push(InstanceId id, glm::dvec3 impulse, std::optional<glm::dvec3> at = {});

    // Joints. As with bodies, to add, change or remove one is a commit but no step of undo. For that, use
    // `Edit::add_joint`. `World::joints` lists them.

    /// Joins two bodies, or a body and the terrain, as they stand now. Also fails as `Joint::check` does.
    [[nodiscard]] Result<JointId> add_joint(JointKind kind, const JointPlacement& placement,
                                            const JointOptions& options = {});
    [[nodiscard]] Result<> set_joint(JointId id, const JointOptions& options);
    /// Nothing takes the motor away. It is cheap enough for every frame.
    [[nodiscard]] Result<> set_motor(JointId id, const std::optional<Motor>& motor);
    [[nodiscard]] Result<> remove_joint(JointId id);
    [[nodiscard]] Result<JointState> joint_state(JointId id) const;

    // Characters. The host owns their data, and they are not saved.

    /// Gives it an id, and makes it solid to other characters, bodies, triggers and queries until it is
    /// removed. It stands where its last move left it. What bodies do to it shows in its data at its next
    /// move.
    [[nodiscard]] Result<> add_character(Character& character);
    /// To move its data again, make its `Character::id` null.
    [[nodiscard]] Result<> remove_character(CharacterId id);
    /// Advances a character at once, by up to a second. It pushes bodies, and they push it aside.
    [[nodiscard]] Result<> move(Character& character, const Intent& intent, double seconds);
    /// The same for many, each with its intent. They block one another, whether they were added or not. The
    /// result does not depend on `jobs`.
    [[nodiscard]] Result<> move(std::span<Character> characters, std::span<const Intent> intents,
                                double seconds, JobSystem* jobs = nullptr);

    // Queries. They see solid materials, but no trigger, and nothing where the finest level has not loaded.

    /// The first thing along a ray, within 4,096 voxels. Its medium does not count.
    [[nodiscard]] Result<std::optional<Touch>> raycast(const Ray& ray,
                                                       const QueryOptions& options = {}) const;
    /// The first thing that the shape meets on its way, of up to 4,096 voxels. What it starts in stops it
    /// only if it moves further in.
    [[nodiscard]] Result<std::optional<Touch>> sweep(const Solid& shape, const Pose& start, glm::dvec3 way,
                                                     const QueryOptions& options = {}) const;
    /// The deepest touch with the terrain, and with each body and character. To lie flush is not to overlap.
    [[nodiscard]] Result<std::vector<Touch>> overlaps(const Solid& shape, const Pose& pose,
                                                      const QueryOptions& options = {}) const;

    // Destruction. A call is one commit, and one step of undo, with the pieces that it makes.

    /// Takes a shape out of the terrain and of the bodies that are made of voxels. Terrain that it cuts loose
    /// becomes a body. Of a body that comes apart, the largest part keeps its id.
    [[nodiscard]] Result<Damage> carve(const Solid& shape, const Pose& pose,
                                       const CarveOptions& options = {});
    /// Carves a sphere, and pushes the bodies around it.
    [[nodiscard]] Result<Damage> explode(const Explosion& explosion);
    /// After an edit of the host's own: what touches the region and has come loose becomes a body. It joins
    /// that edit's step of undo. The region is at most 256 across, and an empty one touches nothing.
    [[nodiscard]] Result<Damage> loosen(const Box& region, AuthorId author = {});

private:
    struct State;
    explicit Physics(std::unique_ptr<State> state);
    friend physics::Simulation& simulation_of(Physics& physics);

    std::unique_ptr<State> state_;
};

}  // namespace karst
