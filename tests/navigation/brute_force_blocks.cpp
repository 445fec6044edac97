#include "navigation/brute_force.h"

namespace karst::test {
namespace {

/// Tests an agent's box against the boxes of voxels.
class BlockSpace {
public:
    BlockSpace(World& world, const Box& region, const Agent& agent)
        : voxels_(must(world.volume(region))), materials_(world.scene().materials), agent_(agent) {}

    /// Calls `visit(VoxelPos, MaterialId, double top)` for each obstacle that the agent meets anywhere
    /// between two places, within a range of heights.
    template <class Visit>
    void for_each_met(glm::dvec3 a, glm::dvec3 b, double low, double high, Visit visit) const {
        const double half = agent_.width / 2 - tiny;
        const glm::dvec3 min(std::min(a.x, b.x) - half, low + tiny, std::min(a.z, b.z) - half);
        const glm::dvec3 max(std::max(a.x, b.x) + half, high - tiny, std::max(a.z, b.z) + half);
        for_each_voxel({VoxelPos::from(glm::floor(min)), VoxelPos::from(glm::ceil(max))}, [&](VoxelPos p) {
            const MaterialId id = voxels_.get(p);
            if (id == air ||
                (materials_[id].state != MatterState::solid && cost_for(agent_, id) != Agent::forbidden))
                return;
            const ShapeBox whole;
            const bool shaped = materials_[id].shape == BlockShape::boxes;
            for (const ShapeBox& box : shaped ? std::span(materials_[id].boxes) : std::span(&whole, 1)) {
                const glm::dvec3 box_min = glm::dvec3(p.vec()) + glm::dvec3(box.min);
                const glm::dvec3 box_max = glm::dvec3(p.vec()) + glm::dvec3(box.max);
                if (glm::all(glm::lessThan(box_min, max)) && glm::all(glm::lessThan(min, box_max)))
                    visit(p, id, box_max.y);
            }
        });
    }

    /// With its soles at one height, or at all up to another.
    [[nodiscard]] bool fits(glm::dvec3 a, glm::dvec3 b, double soles, double highest = -no_cost) const {
        bool free = true;
        for_each_met(a, b, soles, std::max(soles, highest) + agent_.height,
                     [&](VoxelPos, MaterialId, double) { free = false; });
        return free;
    }

    /// The cost of resting at this height. It is 0 if nothing is under the agent.
    [[nodiscard]] double rest_cost(glm::dvec3 a, glm::dvec3 b, double soles) const {
        double cost = 0;
        for_each_met(a, b, soles - 0.1, soles, [&](VoxelPos p, MaterialId id, double /*top*/) {
            cost = std::max(cost, cost_for(agent_, id));
            for (p.y = static_cast<int>(std::floor(soles)); p.y < soles + agent_.height; ++p.y) {
                const MaterialId inside = voxels_.get(p);
                if (materials_[inside].state != MatterState::solid)
                    cost = std::max(cost, cost_for(agent_, inside));
            }
            const double waterline = soles + agent_.wade.value_or(0.6 * agent_.height);
            p.y = static_cast<int>(std::floor(waterline));
            if (voxels_.liquid(p, materials_).fill() > waterline - p.y) cost = no_cost;
        });
        return cost;
    }

    [[nodiscard]] Move move(glm::dvec3 a, glm::dvec3 b) const {
        const glm::dvec3 side(b.x - a.x, 0, b.z - a.z);
        // It rests on a floor at each quarter of the way, and passes over one between each two of those.
        const auto first = [&](int i) { return a + side * (std::floor(i / 2.0) / 4); };
        const auto last = [&](int i) { return a + side * (std::ceil(i / 2.0) / 4); };
        std::vector<double> floors{a.y};
        for (int i = 1; i < 8; ++i) {
            const double floor = floor_near(first(i), last(i), std::max(a.y, b.y));
            if (rest_cost(first(i), last(i), floor) == no_cost) return Move::none;
            floors.push_back(floor);
        }
        floors.push_back(b.y);
        const double top = std::ranges::max(floors);
        double rise = 0;
        double fall = 0;
        for (int i = 0; i <= 8; ++i) {
            if (!fits(first(i), last(i), floors[i], top)) return Move::none;
            rise = std::max(rise, floors[i] - floors[std::max(i - 1, 0)]);
            fall = std::max(fall, floors[std::max(i - 1, 0)] - floors[i]);
        }
        const double bottom = std::ranges::min(floors);
        const bool dips = bottom < std::min(a.y, b.y);
        const double drop = agent_.drop.value_or(std::max(agent_.step, agent_.jump));
        if (fall > agent_.step && top - (dips ? bottom : b.y) > drop) return Move::none;
        if (rise > agent_.step || (rise > 0 && !has_tread(a, side)))
            return top - (dips ? bottom : a.y) <= agent_.jump ? Move::jump : Move::none;
        return fall > agent_.step ? Move::drop : Move::walk;
    }

private:
    /// The floor under a height, or the next above it if the agent does not fit there.
    [[nodiscard]] double floor_near(glm::dvec3 a, glm::dvec3 b, double soles) const {
        while (soles < a.y + 4 && !fits(a, b, soles)) soles += 0.5;
        while (soles > a.y - 8 && fits(a, b, soles - 0.5)) soles -= 0.5;
        return soles;
    }

    [[nodiscard]] bool has_tread(glm::dvec3 from, glm::dvec3 side) const {
        double ceiling = from.y + agent_.step + agent_.height;
        for_each_met(from, from, from.y, ceiling,
                     [&](VoxelPos p, MaterialId, double) { ceiling = std::min<double>(ceiling, p.y); });
        return agent_.tread <= 1 ||
               fits(from + 2.0 * side, from + std::ceil(agent_.tread) * side, ceiling - agent_.height);
    }

    Volume voxels_;
    const MaterialTable& materials_;
    const Agent& agent_;
};

}  // namespace

BruteForce BruteForce::walking(World& world, const Box& region, const Agent& agent) {
    const BlockSpace space(world, region, agent);
    BruteForce graph;
    const glm::ivec3 margin(static_cast<int>(agent.width) + 1);
    for_each_middle({region.min - margin, region.max + margin}, agent, [&](glm::dvec3 at) {
        for (at.y = region.min.y; at.y <= region.max.y; at.y += 0.5) {
            const double cost = space.rest_cost(at, at, at.y);
            if (cost > 0 && cost < no_cost && space.fits(at, at, at.y)) graph.add(at, cost);
        }
    });
    for_each_pair(graph, [&](int from, int to, glm::dvec3 /*side*/) {
        if (std::abs(graph.positions[from].y - graph.positions[to].y) < 7)
            graph.join(from, to, space.move(graph.positions[from], graph.positions[to]));
    });
    join_across_squares(graph, [&](int a, int b, int left, int right) {
        const auto y = [&](int cell) { return graph.positions[cell].y; };
        const double top = std::max(y(a), y(b));
        return std::abs(y(a) - y(b)) <= agent.step && std::max(y(left), y(right)) <= top &&
               space.fits(graph.positions[a], graph.positions[b], top);
    });
    return graph;
}

}  // namespace karst::test
