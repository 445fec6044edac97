// An agent in whole numbers, and what each material means to it.
#pragma once

#include <glm/vec3.hpp>
#include <vector>

#include "karst/core/box.h"
#include "karst/navigation/agent.h"
#include "karst/voxel/material.h"

namespace karst::navigation {

/// Heights are counted in this many parts of a voxel, so that every tile works out the same ones.
inline constexpr int height_unit = 256;

/// The cost of a voxel of the way, in 64ths.
using Cost = std::uint16_t;
inline constexpr Cost plain_cost = 64, forbidden_cost = 0xFFFF;

enum class Matter : std::uint8_t { open, liquid, cube, boxes };

struct MaterialRule {
    Matter matter = Matter::cube;
    Cost cost = plain_cost;
    std::vector<ShapeBox> boxes{};

    [[nodiscard]] bool solid() const { return matter == Matter::cube || matter == Matter::boxes; }
    friend bool operator==(const MaterialRule&, const MaterialRule&) = default;
};

/// All that the agent can tell of a voxel, but for its distance. Equal ones give equal tiles.
struct Voxel {
    Matter matter = Matter::open;  ///< Never `liquid`: that is in the last two fields.
    MaterialId shape = air;        ///< For `Matter::boxes`.
    Cost cost = plain_cost;
    Cost liquid_cost = plain_cost;
    int level = 0;  ///< The height of its liquid, as coarsely as the agent's rules allow.

    /// The cost of being in what is not solid in it.
    [[nodiscard]] Cost cost_inside() const {
        return matter == Matter::open ? std::max(cost, liquid_cost) : liquid_cost;
    }
    friend bool operator==(const Voxel&, const Voxel&) = default;
};

[[nodiscard]] Result<> check_agent(const Agent& agent, const MaterialTable& materials);

/// How high a checked agent drops, in voxels.
[[nodiscard]] double drop_of(const Agent& agent);

/// It never changes. The agent has been checked.
struct Rules {
    Rules(Agent of_agent, const MaterialTable& table, bool smooth_surface);

    [[nodiscard]] bool walks() const { return agent.locomotion == Locomotion::walk; }
    /// An id that the table lacks is a plain cube.
    [[nodiscard]] const MaterialRule& of(MaterialId id) const {
        return id < materials.size() ? materials[id] : unknown_material;
    }
    /// From the values of a chunk's channels `ids`, `liquid` and `fill`.
    [[nodiscard]] Voxel voxel(MaterialId id, MaterialId shared_liquid, std::uint16_t fill) const;

    /// The voxels that decide where the agent can be within some cells, and its moves to and from there.
    [[nodiscard]] Box voxels_around(const Box& cells) const {
        return {cells.min - margin_below, cells.max + margin_above};
    }
    /// The reverse: the cells that some voxels have a say in.
    [[nodiscard]] Box cells_around(const Box& voxels) const {
        return {voxels.min - margin_above, voxels.max + margin_below};
    }
    /// The middle of the soles, counted from the lowest corner of the agent's cell along X or Z.
    [[nodiscard]] double center() const { return footprint % 2 == 0 ? 1 : 0.5; }

    Agent agent;
    bool smooth;
    int footprint;  ///< The voxels that it covers along X and Z. Of those, `behind` come before its cell.
    int behind;
    /// How far its sides are beyond the centres of the outermost of those voxels. At most 0.5.
    float overhang;
    int height, step, jump, drop, wade;  ///< In `height_unit`s, as are the next two.
    int slope_rise;                      ///< Over one voxel of the steepest smooth ground.
    int reach;                           ///< No move rises or falls by more.
    float steepest_tangent;
    int tread;  ///< In whole voxels, at least 1.
    Cost swim_cost;
    glm::ivec3 margin_below{0}, margin_above{0};
    std::vector<MaterialRule> materials;
    MaterialRule unknown_material;
};

}  // namespace karst::navigation
