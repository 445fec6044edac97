// The operations of an expression, and what each computes. Saved worlds depend on every bit of this.
//
// Values are doubles, which hold any position in the world exactly: so moving a shape by whole voxels
// changes none of them, and nothing needs rebasing far from the origin.
#pragma once

#include <cmath>
#include <cstdint>

#include "field/noise.h"

namespace karst::field {

enum class Op : std::uint8_t {
    // Only in a graph of nodes.
    invalid,
    blur,   ///< 0 at the finest level, and otherwise the width of a cell.
    solid,  ///< -1 if the material that is its value is solid, and otherwise 1.
    remap,  ///< Its first argument, with the others as x, y, z and blur.
    // Leaves.
    constant,
    x,
    y,
    z,
    column,  ///< A value that was computed for each x and z, and stored.
    stamp,   ///< The material in a volume at a point.
    /// In a node, fields 2 and 3 at the whole x and z that arguments 0 and 1 give; its value says which.
    lookup,
    // Computed by `apply`.
    negate,
    abs,
    square,
    sqrt,
    floor,
    sin,
    affine,      ///< a * factor + offset. Only in a tape, as is the next; each rounds as its two steps would.
    add_scaled,  ///< a * factor + b.
    add,
    subtract,
    multiply,
    divide,
    min,
    max,
    wrap,    ///< a, less the nearest multiple of b.
    random,  ///< From 0 to 1, for each square of the plane.
    gradient2,
    cellular2,
    gradient3,
    cellular3,
    if_negative,
};

inline constexpr double least_divisor = 1e-12;
inline constexpr double two_pi = 6.283185307179586;

inline double lesser(double a, double b) {
    return a < b ? a : b;
}

inline double greater(double a, double b) {
    return a > b ? a : b;
}

inline double safe_divisor(double b) {
    return b < 0 ? lesser(b, -least_divisor) : greater(b, least_divisor);
}

inline double wrap_count(double a, double period) {
    return std::floor(a / period + 0.5);
}

/// The sine of an angle in whole turns, by its series: libm's differs between systems.
inline double sine_of_turns(double turns) {
    const double near = turns - std::floor(turns + 0.5);
    const double angle = two_pi * greater(lesser(near, 0.5 - near), -0.5 - near);
    const double q = angle * angle;
    double sum = 1;
    for (int n = 16; n > 0; n -= 2) sum = 1 - sum * q * (1.0 / (n * (n + 1)));
    return greater(-1, lesser(1, angle * sum));  // The series ends a little too high.
}

/// The numbers that are part of an instruction. As constants they would be instructions of their own.
struct Line {
    double factor = 1;
    double offset = -0.0;  ///< Adding -0 changes no number, not even 0.
};

template <Op op>
KARST_ALWAYS_INLINE double apply(double a, double b, double c, std::uint32_t seed, Line line = {}) {
    switch (op) {
        case Op::negate: return -a;
        case Op::abs: return std::abs(a);
        case Op::square: return a * a;
        case Op::sqrt: return std::sqrt(greater(a, 0));
        case Op::floor: return std::floor(a);
        case Op::sin: return sine_of_turns(a * (1 / two_pi));
        case Op::affine: return a * line.factor + line.offset;
        case Op::add_scaled: return a * line.factor + b;
        case Op::add: return a + b;
        case Op::subtract: return a - b;
        case Op::multiply: return a * b;
        case Op::divide: return a / safe_divisor(b);
        case Op::min: return lesser(a, b);
        case Op::max: return greater(a, b);
        case Op::wrap: return a - b * wrap_count(a, b);
        case Op::random: return noise::random(a, b, seed);
        case Op::gradient2: return noise::gradient(a, b, seed);
        case Op::cellular2: return noise::cellular<false>(a, 0, b, seed);
        case Op::gradient3: return noise::gradient(a, b, c, seed);
        case Op::cellular3: return noise::cellular<true>(a, b, c, seed);
        default: return a < 0 ? b : c;
    }
}

/// Calls `visit.template operator()<op>()` for an operation that `apply` computes.
template <Op candidate = Op::negate, class Visit>
KARST_ALWAYS_INLINE auto dispatch(Op op, Visit visit) {
    if constexpr (candidate != Op::if_negative) {
        if (op != candidate) return dispatch<static_cast<Op>(static_cast<int>(candidate) + 1)>(op, visit);
    }
    return visit.template operator()<candidate>();
}

constexpr int arity(Op op) {
    if (op == Op::stamp || op >= Op::gradient3) return 3;
    if (op == Op::lookup || op >= Op::add_scaled) return 2;
    return op >= Op::negate ? 1 : 0;
}

constexpr bool is_seeded(Op op) {
    return op >= Op::random && op <= Op::cellular3;
}

}  // namespace karst::field
