// Interval arithmetic. Rounding never reverses an order, so computing the ends with the same operations
// as the values needs no slack; only series and noise get some.
#pragma once

#include "field/eval/tape.h"

namespace karst::field {

inline constexpr double slack = 1e-5;

KARST_ALWAYS_INLINE Range hull_of(double a, double b, double c, double d) {
    return {lesser(lesser(a, b), lesser(c, d)), greater(greater(a, b), greater(c, d))};
}

KARST_ALWAYS_INLINE Range magnitude(Range a) {
    return {greater(greater(a.low, -a.high), 0), greater(-a.low, a.high)};
}

KARST_ALWAYS_INLINE Range bound_quotient(Range a, Range b) {
    const double largest = magnitude(a).high / least_divisor;
    const double low = safe_divisor(b.low);
    const double high = safe_divisor(b.high);
    return b.low < 0 && b.high >= 0 ? Range{-largest, largest}
                                    : hull_of(a.low / low, a.low / high, a.high / low, a.high / high);
}

KARST_ALWAYS_INLINE Range bound_wrap(Range a, double period) {
    const double count = wrap_count(a.low, period);
    const double half = period * (0.5 + slack) + magnitude(a).high * 1e-15;
    return count == wrap_count(a.high, period) ? Range{a.low - period * count, a.high - period * count}
                                               : Range{-half, half};
}

KARST_ALWAYS_INLINE Range bound_sine(Range a) {
    const double middle = apply<Op::sin>((a.low + a.high) / 2, 0, 0, 0);
    const double spread = (a.high - a.low) / 2 + (a.settled() ? 0 : slack + magnitude(a).high * 1e-15);
    return {greater(middle - spread, -1 - slack), lesser(middle + spread, 1 + slack)};
}

template <Op op>
KARST_ALWAYS_INLINE Range bound_arithmetic(Range a, Range b, Range c, Line line) {
    const auto rising = [](Range p, Range q) {
        return Range{apply<op>(p.low, q.low, 0, 0), apply<op>(p.high, q.high, 0, 0)};
    };
    switch (op) {
        case Op::negate: return {-a.high, -a.low};
        case Op::abs:
        case Op::square: return rising(magnitude(a), b);
        case Op::sin: return bound_sine(a);
        case Op::affine: b = {line.offset, line.offset}; [[fallthrough]];
        case Op::add_scaled:
            return {lesser(a.low * line.factor, a.high * line.factor) + b.low,
                    greater(a.low * line.factor, a.high * line.factor) + b.high};
        case Op::subtract: return {a.low - b.high, a.high - b.low};
        case Op::multiply: return hull_of(a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high);
        case Op::divide: return bound_quotient(a, b);
        case Op::wrap: return bound_wrap(a, b.low);
        case Op::if_negative: {
            const Range then = a.low < 0 ? b : c;
            const Range otherwise = a.high < 0 ? b : c;
            return {lesser(then.low, otherwise.low), greater(then.high, otherwise.high)};
        }
        default: return rising(a, b);
    }
}

}  // namespace karst::field
