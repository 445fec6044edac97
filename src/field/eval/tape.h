// An expression as a list of instructions, which can be bounded over a box and shortened for it.
// After Keeter, "Massively parallel rendering of complex closed-form implicit surfaces" (2020).
#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "field/ops.h"
#include "karst/core/result.h"
#include "karst/field/field.h"
#include "karst/voxel/material.h"
#include "karst/voxel/volume.h"

namespace karst::field {

class Table;
class WetStamps;

struct Range {
    double low = 0, high = 0;

    [[nodiscard]] bool settled() const { return low == high; }
};

using Ranges3 = std::array<Range, 3>;

/// Bits of `Instruction::varies`.
inline constexpr std::uint8_t across = 1, upwards = 2;

struct Instruction {
    Op op = Op::constant;
    std::uint8_t varies = 0;
    std::array<std::uint32_t, 3> arguments{};  ///< Earlier instructions; 0 beyond its arity.
    std::uint32_t seed = 0;        ///< For `Op::column`, which column; for `Op::lookup`, which result.
    Range range{};                 ///< Over the box last bounded. A constant's is its value.
    const void* source = nullptr;  ///< The `Stamp` of a stamp, or the `Table` of a lookup.
    Line line{};
};

struct Tape {
    std::vector<Instruction> instructions;
    std::uint32_t material = 0;  ///< The result: an id...
    std::uint32_t distance = 0;  ///< ...and an unsigned distance, in cells.

    std::vector<std::shared_ptr<const Table>> tables{};  ///< Only a tape from `lower` owns them.

    [[nodiscard]] bool settled() const {
        return instructions[material].range.settled() && instructions[distance].range.settled();
    }
};

struct Lowering {
    int level = 0;
    std::uint32_t seed = 0;
    const MaterialTable* materials = nullptr;
    /// If it is not null, the tape gives its codes for the wet voxels of stamps, and must not outlive it.
    WetStamps* wet_stamps = nullptr;
};

/// The tape points into the fields' volumes. Fails if it is too long, or if a value could overflow.
[[nodiscard]] Result<Tape> lower(const Field& material, const Field& distance, const Lowering& lowering);

/// A range that holds every value of an instruction whose arguments are in these ranges. It must not be a
/// leaf.
[[nodiscard]] Range bound(const Instruction& instruction, const Ranges3& arguments);

/// Sets the range of each instruction for a box. Those of constants and columns are left as they are.
void bound(Tape& tape, const Ranges3& box);

/// Drops what cannot affect the results in the box that a tape was last bounded over.
class Simplifier {
public:
    void simplify(const Tape& tape, Tape& shorter);

private:
    void look_back(const Tape& tape, std::uint32_t index);
    void demand(std::uint32_t index, Range window);

    struct Note {
        Range window{1, -1};        // Values beyond it all have the effect of its ends. Empty if unused.
        std::uint32_t same_as = 0;  // Itself, or an argument that can stand in for it.
        bool constant = false;
        std::uint32_t moved_to = 0;
    };
    std::vector<Note> notes_;
};

}  // namespace karst::field
