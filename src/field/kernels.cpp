// Plain loops over the functions of "ops.h", which Highway has compiled once for each SIMD target. Each
// lane does the same IEEE operations as one call would, so every target gives the same bits.
#include "field/kernels.h"

#include <limits>

#include "field/stamps.h"
#include "field/table.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "field/kernels.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h, which compiles this file once for each target.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace karst::field::HWY_NAMESPACE {
namespace {

template <Op op>
HWY_INLINE void apply_to_row(const double* HWY_RESTRICT a, const double* HWY_RESTRICT b,
                             const double* HWY_RESTRICT c, std::uint32_t seed, double* HWY_RESTRICT result) {
    // Unrolled first, the loop would not be vectorised well.
#pragma GCC unroll 4
    for (int i = 0; i < row_size; ++i) result[i] = apply<op>(a[i], b[i], c[i], seed);
}

template <Op op>
HWY_NOINLINE void apply_to_rows(std::array<Operand, 3> operands, std::uint32_t seed, int count, Row* result) {
    for (int row = 0; row < count; ++row) {
        apply_to_row<op>(operands[0][row].data(), operands[1][row].data(), operands[2][row].data(), seed,
                         result[row].data());
    }
}

void rows(const Instruction& instruction, const std::array<Operand, 3>& operands, int count, Row* result) {
    dispatch(instruction.op, [&]<Op op>() { apply_to_rows<op>(operands, instruction.seed, count, result); });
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

void compute_rows(const Instruction& instruction, const std::array<Operand, 3>& operands, int count,
                  Row* result) {
    const auto for_each_point = [&](auto value_at) {
        for (int row = 0; row < count; ++row) {
            for (int i = 0; i < row_size; ++i)
                result[row][i] = value_at(operands[0][row][i], operands[1][row][i], operands[2][row][i]);
        }
    };
    if (instruction.op == Op::stamp) {
        for_each_point([&](double x, double y, double z) {
            return stamp_at(*static_cast<const Stamp*>(instruction.source), x, y, z);
        });
    } else if (instruction.op == Op::lookup) {
        Table::Reader reader(*static_cast<const Table*>(instruction.source), instruction.seed);
        // Many columns in a run ask for the same place.
        double last_x = std::numeric_limits<double>::infinity();
        double last_z = 0;
        double value = 0;
        for_each_point([&](double x, double z, double /*unused*/) {
            if (x != last_x || z != last_z) value = reader.at(last_x = x, last_z = z);
            return value;
        });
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

}  // namespace karst::field
#endif
