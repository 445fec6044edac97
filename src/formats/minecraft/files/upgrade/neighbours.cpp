// A context is two bits for each side that a block can reach out to, the number of a shape, or the id of the
// block's other half.
#include "formats/minecraft/files/upgrade/neighbours.h"

#include <algorithm>
#include <array>

namespace karst::minecraft {
namespace {

using Family = DraftBlocks::Family;
using DraftBlock = DraftBlocks::Block;

/// The four of `compass`, and then up and down.
constexpr std::array<glm::ivec3, 6> side_steps{
    {{0, 0, -1}, {1, 0, 0}, {0, 0, 1}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}}};
constexpr std::array<const char*, 6> side_names{"north", "east", "south", "west", "up", "down"};
constexpr int side_up = 4, side_down = 5;

struct Neighbourhood {
    const DraftBlocks& blocks;
    const DraftAt& draft;
    VoxelPos p;
    const DraftBlock& own;

    [[nodiscard]] const DraftBlock& at(int side, int rise = 0) const {
        return blocks[draft(p + side_steps[side] + glm::ivec3(0, rise, 0))];
    }
};

bool name_ends_with_any(std::string_view name, std::initializer_list<std::string_view> endings) {
    return std::ranges::any_of(endings, [&](std::string_view ending) { return name.ends_with(ending); });
}

/// 1 for a wire that runs to that side, and 2 for one that climbs it.
std::uint32_t wire_link(const Neighbourhood& around, int side) {
    const DraftBlock& other = around.at(side);
    if (other.is_solid && !around.at(side_up).is_solid && around.at(side, 1).family == Family::wire) return 2;
    if (other.state.name == "repeater") return (other.facing + side) % 2 == 0 ? 1 : 0;
    const bool descends = !other.is_solid && around.at(side, -1).family == Family::wire;
    return descends || name_ends_with_any(other.state.name,
                                          {"redstone_wire", "redstone_torch", "redstone_wall_torch",
                                           "redstone_block", "comparator", "lever", "_button", "_plate",
                                           "daylight_detector", "detector_rail", "tripwire_hook"})
               ? 1
               : 0;
}

bool reaches(const Neighbourhood& around, int side) {
    const DraftBlock& other = around.at(side);
    const Family family = around.own.family;
    if (family == Family::chorus)
        return other.state.name.starts_with("chorus_") ||
               (side == side_down && other.state.name == "end_stone");
    if (side >= side_up) return family == Family::wall && side == side_up && !other.state.name.empty();
    if (family == Family::tripwire) return other.state.name.starts_with("tripwire");
    if (other.is_solid || (other.family == Family::stairs && other.facing == (side + 2) % 4)) return true;
    if (other.state.name.ends_with("_fence_gate"))
        return family != Family::pane && (other.facing + side) % 2 != 0;
    if (family != Family::fence) return other.family == Family::wall || other.family == Family::pane;
    return other.family == Family::fence &&
           (other.state.name == "nether_brick_fence") == (around.own.state.name == "nether_brick_fence");
}

/// Stairs bend towards crosswise stairs behind or before them, unless they carry on a straight flight.
std::uint32_t stair_shape(const Neighbourhood& around) {
    const DraftBlock& own = around.own;
    const auto facing_towards = [&](int side) {
        const DraftBlock& other = around.at(side % 4);
        return other.family == Family::stairs && other.state["half"] == own.state["half"] ? other.facing : -1;
    };
    for (const int inner : {0, 1}) {
        const int crosswise = facing_towards(own.facing + 2 * inner);
        if (crosswise < 0 || (crosswise + own.facing) % 2 == 0) continue;
        if (facing_towards(crosswise + 2 - 2 * inner) == own.facing) continue;
        return 1 + 2 * inner + (crosswise == (own.facing + 1) % 4 ? 1 : 0);
    }
    return 0;
}

/// 1 for the left half of a large chest, and 2 for the right.
std::uint32_t chest_half(const Neighbourhood& around) {
    for (const int half : {1, 2}) {
        if (&around.at((around.own.facing + 2 * half - 1) % 4) == &around.own) return half;
    }
    return 0;
}

/// The upper half holds a door's hinge, and the lower all else.
DraftBlock joined_halves(const DraftBlock& own, const DraftBlock& other) {
    const bool is_upper = own.state["half"] == "upper";
    if (other.family != Family::two_halves || other.state["half"] == own.state["half"] ||
        other.state.name.ends_with("_door") != own.state.name.ends_with("_door"))
        return own;
    DraftBlock whole = is_upper ? other : own;
    const std::string_view hinge = (is_upper ? own : other).state["hinge"];
    if (!hinge.empty()) whole.state.properties["hinge"] = hinge;
    whole.state.properties["half"] = own.state["half"];
    return whole;
}

void add_links(BlockState& state, Family family, std::uint32_t context) {
    constexpr std::array<const char*, 3> plain{"false", "true"};
    constexpr std::array<const char*, 3> of_wall{"none", "low"};
    constexpr std::array<const char*, 3> of_wire{"none", "side", "up"};
    constexpr std::uint32_t north_south = 0x11;
    constexpr std::uint32_t east_west = 0x44;
    const auto* words = &plain;
    if (family == Family::wall) {
        words = &of_wall;
        state.properties.emplace("up", context == north_south || context == east_west ? "false" : "true");
    } else if (family == Family::wire) {
        words = &of_wire;
        // A wire with one link runs straight through its block.
        for (int side = 0; side < 4; ++side) {
            if (context != 0 && (context & ~(3u << 2 * side)) == 0) context |= 1u << 2 * ((side + 2) % 4);
        }
    }
    for (int side = 0; side < (family == Family::chorus ? 6 : 4); ++side)
        state.properties.emplace(side_names[side], (*words)[context >> 2 * side & 3]);
}

}  // namespace

Family family_of(const BlockState& state) {
    const std::string& name = state.name;
    const bool is_level = std::ranges::count(compass, state["facing"]) > 0;
    if (name.find(':') != std::string::npos) return Family::other;
    if (name.ends_with("_fence")) return Family::fence;
    if (name.ends_with("_wall")) return Family::wall;
    if (name_ends_with_any(name, {"_pane", "_bars"})) return Family::pane;
    if (name.ends_with("_stairs") && is_level) return Family::stairs;
    if (state["half"] == "upper" || state["half"] == "lower") return Family::two_halves;
    if ((name == "chest" || name == "trapped_chest") && is_level) return Family::chest;
    if (name == "redstone_wire") return Family::wire;
    if (name == "tripwire") return Family::tripwire;
    return name == "chorus_plant" ? Family::chorus : Family::other;
}

std::uint32_t context_of(const DraftBlocks& blocks, const DraftAt& draft, VoxelPos p) {
    const Neighbourhood around{blocks, draft, p, blocks[draft(p)]};
    const Family family = around.own.family;
    if (family == Family::stairs) return stair_shape(around);
    if (family == Family::chest) return chest_half(around);
    if (family == Family::two_halves)
        return draft(p + side_steps[around.own.state["half"] == "upper" ? side_down : side_up]);
    std::uint32_t links = 0;
    for (int side = 0; side < (family == Family::wire ? 4 : 6); ++side) {
        const std::uint32_t link = family == Family::wire ? wire_link(around, side)
                                                          : static_cast<std::uint32_t>(reaches(around, side));
        links |= link << 2 * side;
    }
    return links;
}

DraftBlock joined(const DraftBlocks& blocks, MaterialId id, std::uint32_t context) {
    constexpr std::array<const char*, 5> stair_shapes{"straight", "outer_left", "outer_right", "inner_left",
                                                      "inner_right"};
    constexpr std::array<const char*, 3> chest_types{"single", "left", "right"};
    DraftBlock block = blocks[id];
    if (block.family == Family::two_halves)
        return joined_halves(block, blocks[static_cast<MaterialId>(context)]);
    if (block.family == Family::stairs) {
        block.state.properties.emplace("shape", stair_shapes[context]);
    } else if (block.family == Family::chest) {
        block.state.properties.emplace("type", chest_types[context]);
    } else {
        add_links(block.state, block.family, context);
    }
    return block;
}

}  // namespace karst::minecraft
