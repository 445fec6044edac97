// A voxel as the flow sees it.
#pragma once

#include <vector>

#include "voxel/liquid_cells.h"
#include "voxel/liquid_rules.h"

namespace karst::liquid {

inline constexpr int full = Liquid::full;
/// Liquid spreads no thinner than this over a floor, so a puddle has an edge.
inline constexpr int film = full / 32;

inline constexpr std::array sides{Face::neg_x, Face::pos_x, Face::neg_z, Face::pos_z};

[[nodiscard]] constexpr Face opposite(Face face) {
    return static_cast<Face>(static_cast<int>(face) ^ 1);
}

struct alignas(8) Cell {
    MaterialId liquid = air;  ///< The `FlowTraits::kind_of` its material. Air if it is dry.
    std::int16_t amount = 0;
    std::uint8_t closed = all_faces;  ///< A bit for each `Face` that nothing flows through.
    bool is_source : 1 = false;       ///< It stays full.
    bool is_falling : 1 = false;      ///< As of its last step. A full one is then `fill_covered` too.

    // What the simulation is doing with it.
    bool is_active : 1 = false;                            ///< In this step.
    bool is_awake : 1 = false;                             ///< For the next.
    bool has_fallen : 1 = false, has_changed : 1 = false;  ///< In this step.
    bool is_dirty : 1 = false;                             ///< It may differ from what the world has.

    MaterialId material =
        air;  ///< Of its liquid. It keeps that until it runs dry, whatever of its kind flows in.

    [[nodiscard]] bool is_open(Face face) const { return (closed >> static_cast<int>(face) & 1) == 0; }

    /// Adds more of the liquid in `origin`, which may be this cell, or takes some away.
    void add(const Cell& origin, int more) {
        if (is_source) return;
        amount = static_cast<std::int16_t>(amount + more);
        assert(amount >= 0 && amount <= full && (liquid == air || liquid == origin.liquid));
        if (liquid == air) material = origin.material;
        liquid = origin.liquid;
        if (amount == 0) liquid = material = air;
    }
};
static_assert(sizeof(Cell) == 8);

/// Whether nothing solid lies between a cell and the one beyond its `face`.
[[nodiscard]] inline bool are_joined(const Cell& cell, Face face, const Cell& beyond) {
    return cell.is_open(face) && beyond.is_open(opposite(face));
}

/// Whether a liquid in `cell` could also be in the one beyond its `face`, and get there.
[[nodiscard]] inline bool can_pass(MaterialId liquid, const Cell& cell, Face face, const Cell& beyond) {
    return are_joined(cell, face, beyond) && (beyond.liquid == air || beyond.liquid == liquid);
}

/// What the flow needs to know of each material.
class FlowTraits {
public:
    /// In a `smooth` world, no solid has a shape.
    FlowTraits(const MaterialTable& materials, bool smooth);

    [[nodiscard]] Cell cell_of(LiquidCell stored) const {
        const Entry& own = entry(stored.id);
        const MaterialId liquid = own.is_liquid ? stored.id : stored.liquid;
        if (!entry(liquid).is_liquid) return {.closed = own.closed};
        return {.liquid = kind_of(liquid),
                .amount = static_cast<std::int16_t>(amount_of(stored.fill)),
                .closed = own.closed,
                .is_source = entry(liquid).is_endless && (stored.fill & fill_amount_bits) == 0,
                .is_falling = (stored.fill & fill_covered) != 0,
                .material = liquid};
    }
    [[nodiscard]] bool is_liquid(MaterialId id) const { return entry(id).is_liquid; }
    /// As `LiquidKinds::kind_of`.
    [[nodiscard]] MaterialId kind_of(MaterialId liquid) const { return entry(liquid).kind; }
    /// How many times as slowly as water it flows.
    [[nodiscard]] int slowness(MaterialId liquid) const { return entry(liquid).slowness; }

    friend bool operator==(const FlowTraits&, const FlowTraits&) = default;

private:
    struct Entry {
        std::uint8_t closed = all_faces, slowness = 1;
        bool is_liquid = false, is_endless = false;
        MaterialId kind = air;

        friend bool operator==(const Entry&, const Entry&) = default;
    };

    [[nodiscard]] const Entry& entry(MaterialId id) const {
        return entries_[std::min<std::size_t>(id, entries_.size() - 1)];
    }

    std::vector<Entry> entries_;  // Ends with exactly one solid cube, which stands for all later ids.
};

}  // namespace karst::liquid
