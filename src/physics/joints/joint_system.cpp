// Relaxing one row at a time, as Bullet does, lets a chain stretch under a heavy load and a long arm sag. So
// the rows of joints that hang together are solved at once by a Cholesky factor, between Bullet's rounds over
// the contacts. Bounds are met by an active set: a row whose impulse reaches one is held there, and the rest
// are solved again.
#include "physics/joints/joint_system.h"

#include <algorithm>
#include <utility>

#include "physics/bodies/proxy.h"

namespace karst::physics {
namespace {

/// Each row gives by this share of its own inverse mass. Joints that repeat each other, as a door's two
/// hinges do, then share their load.
constexpr double least_softness = 1e-8;
/// A block ends before a row would be this long, which bounds the cost of each. Blocks take turns.
constexpr int widest_row = 96;

}  // namespace

Motion JointSystem::Mover::present() const {
    if (body == nullptr) return motion;
    return {motion.velocity + from_bullet(body->m_deltaLinearVelocity),
            motion.spin + from_bullet(body->m_deltaAngularVelocity)};
}

void JointSystem::set_up(std::span<Constraint* const> joints, std::span<btSolverBody> bodies,
                         double seconds) {
    seconds_ = seconds;
    members_.clear();
    rows_.clear();
    responses_.clear();
    blocks_.clear();
    matrix_.clear();
    first_rows_.assign(bodies.size(), -1);
    for (Constraint* const joint : joints) {
        add(*joint, bodies);
        add_to_matrix(members_.back(), bodies);
    }
    unknowns_.resize(rows_.size());
    for (Block& block : blocks_) limit_correction(block);
}

void JointSystem::add_to_matrix(const Member& member, std::span<btSolverBody> bodies) {
    int first = member.begin;
    for (const Mover& mover : member.movers) {
        if (mover.body == nullptr) continue;
        int& known = first_rows_[mover.body - bodies.data()];
        if (known < 0) known = member.begin;
        first = std::min(first, known);
    }
    if (first == member.begin || member.begin - std::max(first, blocks_.back().begin) > widest_row)
        blocks_.push_back({member.begin, member.begin});
    blocks_.back().end = member.end;
    for (int row = member.begin; row < member.end; ++row) {
        rows_[row].softness += least_softness * coupling(row, row);
        matrix_.add_row(std::max(first, blocks_.back().begin), [&](int column) {
            return coupling(row, column) + (column == row ? rows_[row].softness : 0);
        });
    }
}

void JointSystem::add(Constraint& joint, std::span<btSolverBody> bodies) {
    Member member{&joint, {}, static_cast<int>(rows_.size()), 0};
    for (int side = 0; side < 2; ++side) {
        const RigidBody* const body = joint.bodies()[side];
        if (body == nullptr || body->held) continue;
        member.movers[side].motion = body->motion;
        if (body->options.fixed) continue;
        btSolverBody& own = bodies[body->proxy->rigid.getCompanionId()];
        member.movers[side] = {&own,
                               {from_bullet(own.m_linearVelocity + own.m_externalForceImpulse),
                                from_bullet(own.m_angularVelocity + own.m_externalTorqueImpulse)}};
    }
    joint.add_rows(rows_);
    member.end = static_cast<int>(rows_.size());
    members_.push_back(member);
    for (int i = member.begin; i < member.end; ++i) {
        const JointRow& row = rows_[i];
        Response& response = responses_.emplace_back(Response{static_cast<int>(members_.size()) - 1});
        for (int side = 0; side < 2; ++side) {
            if (member.movers[side].body == nullptr) continue;
            const btRigidBody& rigid = *member.movers[side].body->m_originalBody;
            response.motions[side] = {
                row.linear * (side == 0 ? rigid.getInvMass() : -rigid.getInvMass()),
                from_bullet(rigid.getInvInertiaTensorWorld() * to_bullet(row.angular[side]))};
        }
        const double start = std::clamp(std::exchange(*row.impulse, 0), row.low, row.high);
        apply(i, start);
        response.free = coupling(i, i) > 0 && ((start > row.low && start < row.high) || row.error != 0);
    }
}

/// The speed along one row that an impulse of 1 along another gives.
double JointSystem::coupling(int row, int other) const {
    const Member& own = members_[responses_[row].member];
    const Member& pushed = members_[responses_[other].member];
    std::array<Motion, 2> motions{};
    for (int side = 0; side < 2; ++side) {
        for (int from = 0; from < 2; ++from) {
            if (own.movers[side].body != nullptr && own.movers[side].body == pushed.movers[from].body)
                motions[side] = responses_[other].motions[from];
        }
    }
    return rows_[row].speed(motions);
}

double JointSystem::residual(int row) const {
    const std::array<Mover, 2>& movers = members_[responses_[row].member].movers;
    const JointRow& own = rows_[row];
    return own.target - own.speed({movers[0].present(), movers[1].present()}) - own.softness * *own.impulse;
}

void JointSystem::apply(int row, double impulse) {
    *rows_[row].impulse += impulse;
    const Response& response = responses_[row];
    for (int side = 0; side < 2; ++side) {
        if (btSolverBody* const body = members_[response.member].movers[side].body) {
            body->m_deltaLinearVelocity += to_bullet(impulse * response.motions[side].velocity);
            body->m_deltaAngularVelocity += to_bullet(impulse * response.motions[side].spin);
        }
    }
}

void JointSystem::apply_push(int row, double impulse) {
    Response& response = responses_[row];
    response.push += impulse;
    for (int side = 0; side < 2; ++side) {
        if (btSolverBody* const body = members_[response.member].movers[side].body) {
            body->m_pushVelocity += to_bullet(impulse * response.motions[side].velocity);
            body->m_turnVelocity += to_bullet(impulse * response.motions[side].spin);
        }
    }
}

/// Turns the block's unknowns from speeds that are wanted into the impulses that give them.
void JointSystem::substitute(Block& block) {
    if (!std::exchange(block.factored, true))
        matrix_.factor(block.begin, block.end, [&](int row) { return responses_[row].free; });
    matrix_.solve(block.begin, block.end, unknowns_);
}

/// Frees the rows whose impulses would leave their bounds inwards. Returns the square of the largest such
/// residual.
double JointSystem::release(Block& block) {
    constexpr double least_speed = 1e-7;
    double largest = 0;
    for (int i = block.begin; i < block.end; ++i) {
        if (responses_[i].free) continue;
        const JointRow& row = rows_[i];
        const double wanted = residual(i);
        if (std::abs(wanted) < least_speed ||
            (wanted > 0 ? *row.impulse >= row.high : *row.impulse <= row.low) || row.softness == 0)
            continue;
        responses_[i].free = true;
        block.factored = false;
        largest = std::max(largest, wanted * wanted);
    }
    return largest;
}

/// The share of its unknown that a row's impulse can take before it is at a bound. It may be more than 1.
double JointSystem::room_of(int row) const {
    const JointRow& own = rows_[row];
    const double change = unknowns_[row];
    return change == 0 ? infinity
                       : std::max(((change > 0 ? own.high : own.low) - *own.impulse) / change, 0.0);
}

double JointSystem::solve_block(Block& block) {
    double largest = 0;
    // Each round but the last holds at least one more row. To go only as far as the first bound keeps the
    // rows from being held and freed in a cycle.
    for (double share = 0; share < 1;) {
        for (int i = block.begin; i < block.end; ++i) {
            unknowns_[i] = responses_[i].free ? residual(i) : 0;
            largest = std::max(largest, unknowns_[i] * unknowns_[i]);
        }
        substitute(block);
        share = 1;
        for (int i = block.begin; i < block.end; ++i) share = std::min(share, room_of(i));
        for (int i = block.begin; i < block.end; ++i) {
            const bool is_held = share < 1 && room_of(i) <= share;
            apply(i, share * unknowns_[i]);
            if (!is_held) continue;
            *rows_[i].impulse = unknowns_[i] > 0 ? rows_[i].high : rows_[i].low;
            responses_[i].free = block.factored = false;
        }
    }
    return std::max(largest, release(block));
}

double JointSystem::solve_velocities() {
    double largest = 0;
    for (Block& block : blocks_) largest = std::max(largest, solve_block(block));
    return largest;
}

/// The rows are linear, and so hold only for a small turn. A large shift could also take a body through a
/// wall.
void JointSystem::limit_correction(Block& block) {
    constexpr double widest_correction = 0.1;   // Radians a step.
    constexpr double longest_correction = 0.5;  // Voxels a step.
    for (int i = block.begin; i < block.end; ++i) unknowns_[i] = -rows_[i].error / seconds_;
    substitute(block);
    for (int i = block.begin; i < block.end; ++i) apply_push(i, unknowns_[i]);
    double excess = 1;
    for (int i = block.begin; i < block.end; ++i) {
        for (const Mover& mover : members_[responses_[i].member].movers) {
            if (mover.body == nullptr) continue;
            excess = std::max({excess, mover.body->m_turnVelocity.length() * seconds_ / widest_correction,
                               mover.body->m_pushVelocity.length() * seconds_ / longest_correction});
        }
    }
    block.error_share = 1 / excess;
    for (int i = block.begin; excess > 1 && i < block.end; ++i)
        apply_push(i, (block.error_share - 1) * unknowns_[i]);
}

void JointSystem::solve_positions() {
    const auto push_of = [](const Mover& mover) {
        if (mover.body == nullptr) return Motion();
        return Motion{from_bullet(mover.body->m_pushVelocity), from_bullet(mover.body->m_turnVelocity)};
    };
    for (Block& block : blocks_) {
        for (int i = block.begin; i < block.end; ++i) {
            const std::array<Mover, 2>& movers = members_[responses_[i].member].movers;
            const JointRow& row = rows_[i];
            unknowns_[i] = -block.error_share * row.error / seconds_ -
                           row.speed({push_of(movers[0]), push_of(movers[1])}) -
                           row.softness * responses_[i].push;
        }
        substitute(block);
        for (int i = block.begin; i < block.end; ++i) apply_push(i, unknowns_[i]);
    }
}

const Constraint* JointSystem::break_worst() {
    Member* worst = nullptr;
    double strain = 1;
    for (Member& member : members_) {
        if (member.broken) continue;
        member.joint->note_load(std::span(rows_).subspan(member.begin, member.end - member.begin));
        if (member.joint->strain() <= strain) continue;
        strain = member.joint->strain();
        worst = &member;
    }
    if (worst == nullptr) return nullptr;
    worst->broken = true;
    for (int i = worst->begin; i < worst->end; ++i) {
        JointRow& row = rows_[i];
        apply(i, *row.impulse * (1 / strain - 1));
        row.low = row.high = *row.impulse;
        responses_[i].free = false;
    }
    for (Block& block : blocks_)
        block.factored = block.factored && (block.end <= worst->begin || block.begin >= worst->end);
    return worst->joint;
}

void JointSystem::finish() {
    for (const Member& member : members_)
        member.joint->note_motion({member.movers[0].present(), member.movers[1].present()});
}

}  // namespace karst::physics
