// A joint as the simulation keeps it, and the rows that it gives the solver.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "physics/bodies/rigid_body.h"

namespace karst::physics {

/// One condition on the velocities of a joint's two bodies: that their `speed` along it is `target`. The
/// solver finds the impulse that meets it, within the bounds.
struct JointRow {
    Vec linear{0};  ///< For the first body. The second has its opposite.
    std::array<Vec, 2> angular{};
    double target = 0;
    double error = 0;     ///< Of the position. It is undone without adding speed.
    double softness = 0;  ///< How much each unit of impulse takes from the target.
    double low = -infinity, high = infinity;
    double* impulse = nullptr;  ///< The joint keeps it, for the next step to start from.

    [[nodiscard]] double speed(const std::array<Motion, 2>& motions) const {
        return glm::dot(linear, motions[0].velocity - motions[1].velocity) +
               glm::dot(angular[0], motions[0].spin) + glm::dot(angular[1], motions[1].spin);
    }
};

/// Inside, lengths are in voxels and angles in radians.
class Constraint {
public:
    Constraint(JointId id, const Joint& joint, double step_seconds, double voxel_size)
        : id_(id), joint_(joint), seconds_(step_seconds), voxel_size_(voxel_size) {}

    [[nodiscard]] JointId id() const { return id_; }
    [[nodiscard]] const Joint& joint() const { return joint_; }
    /// If its ends differ, it must be attached again.
    void set(const Joint& joint) { joint_ = joint; }

    /// `b` is null for the terrain.
    void attach(RigidBody& a, RigidBody* b);
    void detach();
    [[nodiscard]] bool attached() const { return bodies_[0] != nullptr; }
    [[nodiscard]] const std::array<RigidBody*, 2>& bodies() const { return bodies_; }
    [[nodiscard]] RigidBody* partner_of(const RigidBody& body) const {
        return bodies_[bodies_[0] == &body ? 1 : 0];
    }

    /// One of its ends in the world. Its first axis is the joint's, and its second the normal.
    [[nodiscard]] Frame end(int side) const;
    /// Once it has been detached, as it was then.
    [[nodiscard]] JointState state() const;

    /// Appends its rows for a step.
    void add_rows(std::vector<JointRow>& rows);
    /// Takes the force and the torque from the impulses of those rows.
    void note_load(std::span<const JointRow> rows);
    /// Keeps the motions that the solver has left its bodies with.
    void note_motion(const std::array<Motion, 2>& motions) { last_motions_ = motions; }
    /// Something other than the solver has moved one of its bodies, or changed its speed.
    void forget_motion() { last_motions_.reset(); }

    /// The share of its breaking force or torque that it bears.
    [[nodiscard]] double strain() const;
    /// The torque for each radian with which its recent load would turn a body back, were that turned about
    /// its centre.
    [[nodiscard]] double turning_stiffness(const RigidBody& body) const;
    /// Whether its motor was trying to move in the last step.
    [[nodiscard]] bool motor_runs() const { return motor_runs_; }

    std::uint64_t gathered_in = 0;  ///< The last of the solver's islands that it was part of.

private:
    class RowWriter;

    // The place of each row's impulse. The first two are those of three rows each.
    static constexpr int shift = 0, turn = 3, lower = 6, upper = 7, motor = 8, spring = 9, swing = 10,
                         slot_count = 11;

    /// Its position, and the row whose speed changes that.
    [[nodiscard]] std::pair<double, JointRow> measure() const;
    [[nodiscard]] JointRow linear_row(Vec direction) const;
    [[nodiscard]] std::array<Motion, 2> motions() const;

    JointId id_;
    Joint joint_;
    double seconds_, voxel_size_;
    std::array<RigidBody*, 2> bodies_{};
    std::array<Frame, 2> ends_{};  // From their bodies' centres of mass.
    double angle_ = 0;             // With its whole turns, at the start of the last step.
    std::array<double, slot_count> impulses_{};
    std::optional<std::array<Motion, 2>> last_motions_;
    double force_ = 0, torque_ = 0;
    double recent_force_ = 0;  // It rises at once, and fades.
    bool motor_runs_ = false;
    Vec last_anchor_{0};
};

}  // namespace karst::physics
