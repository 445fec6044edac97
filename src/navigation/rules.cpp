#include "navigation/rules.h"

#include <cmath>
#include <glm/trigonometric.hpp>

#include "core/ranges.h"
#include "voxel/liquid_cells.h"

namespace karst::navigation {
namespace {

constexpr double dearest_cost = 1000;
/// Walkers see the level of a liquid in eighths of a voxel, so most ticks of a flood change nothing for them.
constexpr int level_step = height_unit / 8;
static_assert(Liquid::full == height_unit);

int in_units(double voxels) {
    return static_cast<int>(std::lround(voxels * height_unit));
}

/// Rounds up, but forgives the error of a division such as 0.6 / 0.05.
int whole_voxels(double voxels) {
    return std::max(static_cast<int>(std::ceil(voxels - 1e-6)), 1);
}

int voxels_for(int units) {
    return (units + height_unit - 1) / height_unit;
}

Cost in_cost_units(double cost) {
    return cost == Agent::forbidden ? forbidden_cost : static_cast<Cost>(std::lround(cost * plain_cost));
}

MaterialRule rule_for(const Material& material, Cost cost, const Rules& rules) {
    if (material.state == MatterState::liquid) return {Matter::liquid, cost};
    if (material.state == MatterState::passable) return {Matter::open, cost};
    if (!rules.walks()) return {};
    if (material.shape != BlockShape::boxes || rules.smooth) return {Matter::cube, cost};
    return {Matter::boxes, cost, material.boxes};
}

}  // namespace

Result<> check_agent(const Agent& agent, const MaterialTable& materials) {
    Ranges ranges;
    ranges("the agent's width", agent.width, 0.1, 32)("the agent's height", agent.height, 0.5, 128);
    ranges("the agent's locomotion", static_cast<int>(agent.locomotion), 0, 2);
    ranges("the agent's step", agent.step, 0, 64)("the agent's jump", agent.jump, 0, 64);
    ranges("the agent's drop", agent.drop.value_or(0), 0, 64)("the agent's tread", agent.tread, 0, 16);
    ranges("the agent's steepest_deg", agent.steepest_deg, 0, 85);
    ranges("the agent's wade", agent.wade.value_or(0), 0, agent.height);
    ranges("the agent's swim_cost", agent.swim_cost, 1, dearest_cost);
    for (const auto& [id, cost] : agent.costs) {
        if (id == air) return fail("air always costs 1");
        if (id >= materials.size())
            return fail(ErrorCode::not_found, "there is no material {} to give a cost", id);
        if (cost != Agent::forbidden)
            ranges(fmt::format("the cost of '{}'", materials[id].name), cost, 1, dearest_cost);
    }
    return ranges.result();
}

double drop_of(const Agent& agent) {
    return agent.drop.value_or(std::max(agent.step, agent.jump));
}

Rules::Rules(Agent of_agent, const MaterialTable& table, bool smooth_surface)
    : agent(std::move(of_agent)),
      smooth(smooth_surface),
      footprint(whole_voxels(agent.width)),
      behind((footprint - 1) / 2),
      overhang(static_cast<float>(std::min((agent.width - (footprint - 1)) / 2, 0.5))),
      height(in_units(agent.height)),
      // A step above its own head is a jump. So a cell has at most one neighbour to walk to on each side.
      step(std::min(in_units(agent.step), height)),
      jump(in_units(agent.step > agent.height ? std::max(agent.step, agent.jump) : agent.jump)),
      drop(in_units(std::max(drop_of(agent), std::min(agent.step, agent.height)))),
      wade(in_units(agent.wade.value_or(0.6 * agent.height))),
      steepest_tangent(static_cast<float>(std::tan(glm::radians(agent.steepest_deg)))),
      tread(whole_voxels(agent.tread)),
      swim_cost(in_cost_units(agent.swim_cost)) {
    slope_rise = smooth ? std::min(in_units(steepest_tangent), height) : 0;
    // The two steps of a stair rise by a voxel.
    reach = std::max({jump, slope_rise, step + height_unit, drop + (agent.swims ? wade : 0)});

    const int blur = smooth && walks() ? 1 : 0;  // The smooth surface depends on the next voxel too.
    const int side = walks() ? tread + blur : 1;
    const int down = walks() ? voxels_for(reach) + 1 + 3 * blur : 1;
    const int up = walks() ? voxels_for(reach + step + height) + 1 + blur : voxels_for(height);
    const int ahead = footprint - 1 - behind;
    margin_below = {behind + side, down, behind + side};
    margin_above = {ahead + side, up, ahead + side};

    materials.reserve(table.size());
    materials.push_back({Matter::open});
    for (std::size_t id = 1; id < table.size(); ++id) {
        const auto listed = agent.costs.find(static_cast<MaterialId>(id));
        const Cost cost = listed == agent.costs.end() ? plain_cost : in_cost_units(listed->second);
        materials.push_back(rule_for(table[static_cast<MaterialId>(id)], cost, *this));
    }
}

Voxel Rules::voxel(MaterialId id, MaterialId shared_liquid, std::uint16_t fill) const {
    const MaterialRule& own = of(id);
    Voxel found;
    if (own.matter != Matter::liquid) found = {own.matter, own.matter == Matter::boxes ? id : air, own.cost};
    const MaterialRule& liquid = own.matter == Matter::liquid ? own : of(shared_liquid);
    // A smooth world's stair is a cube, but a walker's tiles see the liquid that shares its voxel.
    if (liquid.matter != Matter::liquid || (own.matter == Matter::cube && !walks())) return found;
    const int amount = amount_of(fill);
    if (agent.locomotion == Locomotion::swim && amount < height_unit / 2) return found;
    found.liquid_cost = liquid.cost;
    const bool has_level = walks() && liquid.cost != forbidden_cost;
    found.level = has_level ? (amount + level_step - 1) / level_step * level_step : height_unit;
    return found;
}

}  // namespace karst::navigation
