// Instructions over many points, with the widest SIMD that the processor has.
#pragma once

#include <array>
#include <cstdint>

#include "field/eval/tape.h"

namespace karst::field {

/// The 4x4 voxels of a brick at one height, or the 4x4 columns through it.
inline constexpr int row_size = 16;
struct alignas(64) Row : std::array<double, row_size> {};

/// Row i of an operand is `rows[order[i]]`. So a constant or a column serves many rows with no copy.
struct Operand {
    const Row* rows;
    const std::uint8_t* order;

    [[nodiscard]] const Row& operator[](int i) const { return rows[order[i]]; }
};

/// For an instruction that is not a leaf. `result` overlaps no operand.
void compute_rows(const Instruction& instruction, const std::array<Operand, 3>& operands, int count,
                  Row* result);
void compute_row(const Instruction& instruction, const std::array<Row, 3>& operands, Row& result);

/// The same as `compute_rows` for `Op::gradient3`, when x and z do not vary with height and y is the same
/// all along a row. Rows that follow each other in one column share their lattice work.
void compute_gradient_columns(std::uint32_t seed, const std::array<Operand, 3>& operands, int count,
                              Row* result);

/// A bit for each cell of a brick whose value is at least `low`, and below `end`. Each brick has four rows.
[[nodiscard]] std::uint64_t cells_within(const Operand& values, int brick, double low, double end);

/// Ranges for the 64 bricks of a section.
struct alignas(64) BrickRanges {
    std::array<double, 64> low, high;
};

/// As `bound`, for each brick. Noise keeps the section's range, since bounding it costs as much as it saves.
void bound(const Instruction& instruction, const std::array<const BrickRanges*, 3>& arguments,
           BrickRanges& result);

/// The values of the 16x16 columns through a section, and their range in each row.
struct Column {
    std::array<Row, 16> rows;
    std::array<Range, 16> ranges;
};

/// Returns the range of them all.
Range store_column(const Operand& values, Column& column);

}  // namespace karst::field
