// The inner loops of evaluation: one instruction over rows of 16 points, or over the ranges of 64 bricks.
// They are plain loops over the functions of "field/ops.h", which Highway compiles once for each SIMD target.
// Each lane does the same IEEE operations as one call would, so every target gives the same bits.
#include "field/eval/kernels.h"

#include <bit>

#include "field/eval/intervals.h"
#include "field/eval/table.h"
#include "field/graph/node.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "field/eval/kernels.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h, which compiles this file once for each target.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace karst::field::HWY_NAMESPACE {
namespace {

template <Op op>
HWY_INLINE void apply_to_row(const double* HWY_RESTRICT a, const double* HWY_RESTRICT b,
                             const double* HWY_RESTRICT c, std::uint32_t seed, Line line,
                             double* HWY_RESTRICT result) {
    // Unrolled first, the loop would not be vectorised well.
#pragma GCC unroll 4
    for (int i = 0; i < row_size; ++i) result[i] = apply<op>(a[i], b[i], c[i], seed, line);
}

template <Op op>
HWY_NOINLINE void apply_to_rows(std::array<Operand, 3> operands, std::uint32_t seed, Line line, int count,
                                Row* result) {
    for (int row = 0; row < count; ++row) {
        apply_to_row<op>(operands[0][row].data(), operands[1][row].data(), operands[2][row].data(), seed,
                         line, result[row].data());
    }
}

void rows(const Instruction& instruction, const std::array<Operand, 3>& operands, int count, Row* result) {
    dispatch(instruction.op, [&]<Op op>() {
        apply_to_rows<op>(operands, instruction.seed, instruction.line, count, result);
    });
}

template <Op op>
HWY_NOINLINE void bound_bricks(const BrickRanges* HWY_RESTRICT a, const BrickRanges* HWY_RESTRICT b,
                               const BrickRanges* HWY_RESTRICT c, Line line,
                               BrickRanges* HWY_RESTRICT result) {
    for (int i = 0; i < 64; ++i) {
        const Range range = bound_arithmetic<op>({a->low[i], a->high[i]}, {b->low[i], b->high[i]},
                                                 {c->low[i], c->high[i]}, line);
        result->low[i] = range.low;
        result->high[i] = range.high;
    }
}

/// A brick that lies outside the stamp's bounds is air.
void bound_stamp_bricks(const Instruction& instruction, const std::array<const BrickRanges*, 3>& arguments,
                        BrickRanges& result) {
    const Box& bounds = static_cast<const Stamp*>(instruction.source)->bounds;
    result.low.fill(instruction.range.low);
    result.high.fill(instruction.range.high);
    for (int a = 0; a < 3; ++a) {
        const double first = bounds.min.vec()[a];
        const double end = bounds.max.vec()[a];
        for (int i = 0; i < 64; ++i) {
            const bool outside = arguments[a]->high[i] < first || arguments[a]->low[i] >= end;
            result.low[i] = outside ? 0 : result.low[i];
            result.high[i] = outside ? 0 : result.high[i];
        }
    }
}

void brick_ranges(const Instruction& instruction, const std::array<const BrickRanges*, 3>& arguments,
                  BrickRanges& result) {
    if (instruction.op == Op::stamp) {
        bound_stamp_bricks(instruction, arguments, result);
        return;
    }
    if (instruction.op < Op::negate || is_seeded(instruction.op)) {
        result.low.fill(instruction.range.low);
        result.high.fill(instruction.range.high);
        return;
    }
    dispatch(instruction.op, [&]<Op op>() {
        if constexpr (!is_seeded(op))
            bound_bricks<op>(arguments[0], arguments[1], arguments[2], instruction.line, &result);
    });
}

Range copy_column(const Operand& values, Column& column) {
    namespace hn = hwy::HWY_NAMESPACE;
    const hn::CappedTag<double, 4> tag;
    Range whole{values[0][0], values[0][0]};
    for (int row = 0; row < 16; ++row) {
        const double* const from = values[row].data();
        auto low = hn::Load(tag, from);
        auto high = low;
        for (std::size_t i = 0; i < row_size; i += hn::Lanes(tag)) {
            const auto part = hn::Load(tag, from + i);
            hn::Store(part, tag, &column.rows[row][i]);
            low = hn::Min(low, part);
            high = hn::Max(high, part);
        }
        const Range range{hn::GetLane(hn::MinOfLanes(tag, low)), hn::GetLane(hn::MaxOfLanes(tag, high))};
        column.ranges[row] = range;
        whole = {lesser(whole.low, range.low), greater(whole.high, range.high)};
    }
    return whole;
}

/// A row nearly always lies in one block, and is then read without a branch for each point.
void table_rows(const Table& table, std::uint32_t which, const std::array<Operand, 3>& operands, int count,
                Row* result) {
    constexpr std::uint32_t side = Table::block_side;
    Table::Reader reader(table, which);
    for (int row = 0; row < count; ++row) {
        const Row& x = operands[0][row];
        const Row& z = operands[1][row];
        const std::uint32_t first_i = noise::split(x[0]).cell;
        const std::uint32_t first_k = noise::split(z[0]).cell;
        std::array<std::uint32_t, row_size> offsets;
        std::uint32_t apart = 0;
#pragma GCC unroll 4
        for (int n = 0; n < row_size; ++n) {
            const std::uint32_t i = noise::split(x[n]).cell;
            const std::uint32_t k = noise::split(z[n]).cell;
            offsets[n] = k % side * side + i % side;
            apart |= (i ^ first_i) | (k ^ first_k);
        }
        const double* const values = reader.block_at(first_i, first_k);
        if (apart == 0) {
            result[row].fill(values[offsets[0]]);
        } else if (apart < side) {
            for (int n = 0; n < row_size; ++n) result[row][n] = values[offsets[n]];
        } else {
            for (int n = 0; n < row_size; ++n) result[row][n] = reader.at(x[n], z[n]);
        }
    }
}

/// A bit for each value of a row that is at least `low`, and below `end`.
HWY_INLINE std::uint64_t points_within(const Row& row, double low, double end) {
    namespace hn = hwy::HWY_NAMESPACE;
    const hn::CappedTag<double, 8> tag;
    std::uint64_t points = 0;
    for (std::size_t i = 0; i < row_size; i += hn::Lanes(tag)) {
        const auto values = hn::Load(tag, &row[i]);
        std::array<std::uint8_t, 8> bits{};
        hn::StoreMaskBits(tag, hn::And(values >= hn::Set(tag, low), values < hn::Set(tag, end)), bits.data());
        points |= std::uint64_t{bits[0]} << i;
    }
    return points;
}

/// Most points miss a scattered stamp, so only those within its bounds are looked up.
void stamp_rows(const Stamp& stamp, const std::array<Operand, 3>& operands, int count, Row* result) {
    for (int row = 0; row < count; ++row) {
        std::uint64_t inside = ~std::uint64_t{0};
        for (int a = 0; a < 3; ++a)
            inside &= points_within(operands[a][row], stamp.bounds.min.vec()[a], stamp.bounds.max.vec()[a]);
        result[row].fill(air);
        for (; inside != 0; inside &= inside - 1) {
            const int i = std::countr_zero(inside);
            result[row][i] = stamp_at(stamp, operands[0][row][i], operands[1][row][i], operands[2][row][i]);
        }
    }
}

std::uint64_t brick_mask(const Operand& values, int brick, double low, double end) {
    std::uint64_t mask = 0;
    for (int row = 0; row < 4; ++row)
        mask |= points_within(values[4 * brick + row], low, end) << row * row_size;
    return mask;
}

/// Lattice work for 16 columns.
class Columns {
public:
    explicit Columns(std::uint32_t seed) : seed_(seed) {}

    HWY_INLINE void move_to(const Row& x, const Row& z, std::uint32_t y_cell) {
        if (&x != x_source_ || &z != z_source_) {
            split_row(x, x_);
            split_row(z, z_);
            x_source_ = &x;
            z_source_ = &z;
            y_cell_ = y_cell + 2;
        }
        if (y_cell == y_cell_) return;
        if (y_cell == y_cell_ + 1) {
            below_ = above_;
        } else {
            fill(below_, y_cell);
        }
        fill(above_, y_cell + 1);
        y_cell_ = y_cell;
    }

    HWY_INLINE void sample(float y_offset, double* HWY_RESTRICT result) const {
#pragma GCC unroll 4
        for (int i = 0; i < row_size; ++i) {
            result[i] = noise::between({below_.value[i], below_.slope[i]}, {above_.value[i], above_.slope[i]},
                                       y_offset);
        }
    }

private:
    struct Splits {
        std::array<std::uint32_t, row_size> cell;
        std::array<float, row_size> offset;
    };
    struct Planes {
        std::array<float, row_size> value, slope;
    };

    static HWY_INLINE void split_row(const Row& row, Splits& splits) {
#pragma GCC unroll 4
        for (int i = 0; i < row_size; ++i) {
            const noise::Split split = noise::split(row[i]);
            splits.cell[i] = split.cell;
            splits.offset[i] = split.offset;
        }
    }

    HWY_INLINE void fill(Planes& planes, std::uint32_t y_cell) const {
        for (int i = 0; i < row_size; ++i) {
            const noise::Plane plane =
                noise::plane({x_.cell[i], x_.offset[i]}, y_cell, {z_.cell[i], z_.offset[i]}, seed_);
            planes.value[i] = plane.value;
            planes.slope[i] = plane.slope;
        }
    }

    Splits x_{}, z_{};
    Planes below_{}, above_{};
    const Row* x_source_ = nullptr;
    const Row* z_source_ = nullptr;
    std::uint32_t seed_, y_cell_ = 0;
};

void gradient_columns(std::uint32_t seed, const std::array<Operand, 3>& operands, int count, Row* result) {
    Columns columns(seed);
    for (int row = 0; row < count; ++row) {
        const noise::Split y = noise::split(operands[1][row][0]);
        columns.move_to(operands[0][row], operands[2][row], y.cell);
        columns.sample(y.offset, result[row].data());
    }
}

}  // namespace
}  // namespace karst::field::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace karst::field {

HWY_EXPORT(rows);
HWY_EXPORT(gradient_columns);
HWY_EXPORT(brick_ranges);
HWY_EXPORT(copy_column);
HWY_EXPORT(table_rows);
HWY_EXPORT(stamp_rows);
HWY_EXPORT(brick_mask);

void compute_rows(const Instruction& instruction, const std::array<Operand, 3>& operands, int count,
                  Row* result) {
    if (instruction.op == Op::stamp) {
        HWY_DYNAMIC_DISPATCH(stamp_rows)(*static_cast<const Stamp*>(instruction.source), operands, count,
                                         result);
    } else if (instruction.op == Op::lookup) {
        HWY_DYNAMIC_DISPATCH(table_rows)
        (*static_cast<const Table*>(instruction.source), instruction.seed, operands, count, result);
    } else {
        HWY_DYNAMIC_DISPATCH(rows)(instruction, operands, count, result);
    }
}

void compute_row(const Instruction& instruction, const std::array<Row, 3>& operands, Row& result) {
    const std::uint8_t first = 0;
    const auto& [a, b, c] = operands;
    compute_rows(instruction, {{{&a, &first}, {&b, &first}, {&c, &first}}}, 1, &result);
}

void compute_gradient_columns(std::uint32_t seed, const std::array<Operand, 3>& operands, int count,
                              Row* result) {
    HWY_DYNAMIC_DISPATCH(gradient_columns)(seed, operands, count, result);
}

void bound(const Instruction& instruction, const std::array<const BrickRanges*, 3>& arguments,
           BrickRanges& result) {
    HWY_DYNAMIC_DISPATCH(brick_ranges)(instruction, arguments, result);
}

std::uint64_t cells_within(const Operand& values, int brick, double low, double end) {
    return HWY_DYNAMIC_DISPATCH(brick_mask)(values, brick, low, end);
}

Range store_column(const Operand& values, Column& column) {
    return HWY_DYNAMIC_DISPATCH(copy_column)(values, column);
}

}  // namespace karst::field
#endif
