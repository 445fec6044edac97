// The joints of an island as one system of equations, over the bodies of Bullet's solver.
#pragma once

#include <BulletDynamics/ConstraintSolver/btSolverBody.h>

#include <span>
#include <vector>

#include "physics/joints/constraint.h"
#include "physics/joints/skyline.h"

namespace karst::physics {

/// It keeps its memory from one island to the next.
class JointSystem {
public:
    /// Writes the rows of the joints, and applies their impulses of the last step. Joints that share a body
    /// should be close together in the list. `bodies` are Bullet's, by the companion ids of the island's.
    void set_up(std::span<Constraint* const> joints, std::span<btSolverBody> bodies, double seconds);

    /// Gives the bodies the velocities that meet the rows. Returns the square of the largest difference that
    /// it found.
    double solve_velocities();
    /// The same for the velocities with which Bullet undoes overlaps, and with which these undo their errors.
    void solve_positions();

    /// Notes each joint's load. If any bears too much, the worst keeps only the impulses that break it, and
    /// is returned. The rest must then be solved again.
    [[nodiscard]] const Constraint* break_worst();
    /// Tells each joint how its bodies are left.
    void finish();

private:
    /// A body as the rows see it. One that they cannot move has only its motion.
    struct Mover {
        btSolverBody* body = nullptr;
        Motion motion{};

        [[nodiscard]] Motion present() const;
    };

    struct Member {
        Constraint* joint;
        std::array<Mover, 2> movers;
        int begin, end;  ///< Its rows.
        bool broken = false;
    };

    /// What the system adds to a row.
    struct Response {
        int member = 0;
        std::array<Motion, 2> motions{};  ///< What an impulse of 1 does to the bodies.
        double push = 0;                  ///< The impulse that undoes errors.
        bool free = true;                 ///< False while its impulse is at a bound.
    };

    /// Rows that are solved together.
    struct Block {
        int begin, end;
        bool factored = false;
        double error_share = 1;  ///< Of the errors, that this step undoes.
    };

    void add(Constraint& joint, std::span<btSolverBody> bodies);
    void add_to_matrix(const Member& member, std::span<btSolverBody> bodies);
    [[nodiscard]] double coupling(int row, int other) const;
    [[nodiscard]] double residual(int row) const;
    void apply(int row, double impulse);
    void apply_push(int row, double impulse);
    void substitute(Block& block);
    double release(Block& block);
    [[nodiscard]] double room_of(int row) const;
    double solve_block(Block& block);
    void limit_correction(Block& block);

    double seconds_ = 0;
    std::vector<Member> members_;
    std::vector<JointRow> rows_;
    std::vector<Response> responses_;
    std::vector<Block> blocks_;
    std::vector<int> first_rows_;  // For each of Bullet's bodies, the first row that moves it, or -1.
    std::vector<double> unknowns_;
    Skyline matrix_;
};

}  // namespace karst::physics
