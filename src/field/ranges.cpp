// Interval arithmetic. Rounding never reverses an order, so computing the ends with the same operations
// as the values needs no slack; only series and noise get some.
#include <algorithm>
#include <limits>

#include "field/kernels.h"
#include "field/stamps.h"
#include "field/table.h"
#include "voxel/cells.h"

namespace karst::field {
namespace {

constexpr double slack = 1e-5;

Range hull_of(double a, double b, double c, double d) {
    return {lesser(lesser(a, b), lesser(c, d)), greater(greater(a, b), greater(c, d))};
}

Range magnitude(Range a) {
    return {greater(greater(a.low, -a.high), 0), greater(-a.low, a.high)};
}

Range bound_quotient(Range a, Range b) {
    const double largest = magnitude(a).high / least_divisor;
    const double low = safe_divisor(b.low);
    const double high = safe_divisor(b.high);
    return b.low < 0 && b.high >= 0 ? Range{-largest, largest}
                                    : hull_of(a.low / low, a.low / high, a.high / low, a.high / high);
}

Range bound_wrap(Range a, double period) {
    const double count = wrap_count(a.low, period);
    const double half = period * (0.5 + slack) + magnitude(a).high * 1e-15;
    return count == wrap_count(a.high, period) ? Range{a.low - period * count, a.high - period * count}
                                               : Range{-half, half};
}

Range bound_sine(Range a) {
    const double middle = apply<Op::sin>((a.low + a.high) / 2, 0, 0, 0);
    const double spread = (a.high - a.low) / 2 + (a.settled() ? 0 : slack + magnitude(a).high * 1e-15);
    return {greater(middle - spread, -1 - slack), lesser(middle + spread, 1 + slack)};
}

template <Op op>
Range bound_arithmetic(Range a, Range b, Range c) {
    const auto rising = [](Range p, Range q) {
        return Range{apply<op>(p.low, q.low, 0, 0), apply<op>(p.high, q.high, 0, 0)};
    };
    switch (op) {
        case Op::negate: return {-a.high, -a.low};
        case Op::abs:
        case Op::square: return rising(magnitude(a), b);
        case Op::sin: return bound_sine(a);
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

/// Gradient noise strays from the blend of its values at a box's corners by at most its bend times the
/// squared diagonal over 8. Cellular noise has a slope of at most 1.
Range bound_noise(const Instruction& noise, const Ranges3& box) {
    const bool cellular = noise.op == Op::cellular2 || noise.op == Op::cellular3;
    const Range whole{cellular ? 0.0 : -1.0, 1};
    double diagonal_squared = 0;
    std::array<Row, 3> corners{};
    for (int a = 0; a < 3; ++a) {
        if (!box[a].settled() && magnitude(box[a]).high >= noise::last_cell) return whole;
        diagonal_squared += (box[a].high - box[a].low) * (box[a].high - box[a].low);
        for (int i = 0; i < row_size; ++i) corners[a][i] = (i >> a & 1) != 0 ? box[a].high : box[a].low;
    }
    const double bend = noise.op == Op::gradient2 ? noise::max_bend_2d : noise::max_bend_3d;
    double margin = cellular ? std::sqrt(diagonal_squared) / 2 : bend * diagonal_squared / 8;
    if (margin >= 1) return whole;
    if (margin > 0) margin += slack;
    Row values{};
    compute_row(noise, corners, values);
    const auto [low, high] = std::ranges::minmax(std::span(values).first(8));
    return {greater(low - margin, whole.low), lesser(high + margin, whole.high)};
}

Range bound_random(const Instruction& random, Range a, Range b) {
    if (std::floor(a.low) != std::floor(a.high) || std::floor(b.low) != std::floor(b.high))
        return {0, 1 - 0x1p-24};
    const double value = apply<Op::random>(a.low, b.low, 0, random.seed);
    return {value, value};
}

Range bound_stamp(const Stamp& stamp, const Ranges3& ranges) {
    const Volume& volume = stamp.volume;
    constexpr Range any_id{0, std::numeric_limits<MaterialId>::max()};
    const auto corner = [&](double Range::* end) {
        return VoxelPos{voxel_coordinate(ranges[0].*end), voxel_coordinate(ranges[1].*end),
                        voxel_coordinate(ranges[2].*end)};
    };
    const Box box{corner(&Range::low), corner(&Range::high) + glm::ivec3(1)};
    if (intersection(box, stamp.bounds).empty()) return {};
    const MaterialId first = volume.get(box.min);
    const auto size = box.size();
    if (std::max({size.x, size.y, size.z}) > std::int64_t{2} * chunk_side) return any_id;
    bool uniform = true;
    for_each_cell(box, section_side, [&](VoxelPos p) {
        uniform = uniform && volume.chunk(chunk_of(p)).ids.section(child_index(p.x, p.y, p.z, 4)).is(first);
    });
    return uniform || voxel_count(box) == 1 ? Range{1.0 * first, 1.0 * first} : any_id;
}

}  // namespace

Range bound(const Instruction& instruction, const Ranges3& arguments) {
    if (instruction.op == Op::stamp)
        return bound_stamp(*static_cast<const Stamp*>(instruction.source), arguments);
    if (instruction.op == Op::lookup)
        return static_cast<const Table*>(instruction.source)
            ->bound(instruction.seed, arguments[0], arguments[1]);
    if (instruction.op == Op::random) return bound_random(instruction, arguments[0], arguments[1]);
    if (is_seeded(instruction.op)) return bound_noise(instruction, arguments);
    return dispatch(instruction.op,
                    [&]<Op op>() { return bound_arithmetic<op>(arguments[0], arguments[1], arguments[2]); });
}

void bound(Tape& tape, const Ranges3& box) {
    std::vector<Instruction>& all = tape.instructions;
    for (Instruction& instruction : all) {
        if (instruction.op >= Op::x && instruction.op <= Op::z) {
            instruction.range = box[static_cast<int>(instruction.op) - static_cast<int>(Op::x)];
        } else if (arity(instruction.op) > 0) {
            const Range a = all[instruction.arguments[0]].range;
            const Range b = all[instruction.arguments[1]].range;
            const Range c = all[instruction.arguments[2]].range;
            instruction.range =
                instruction.op >= Op::negate && !is_seeded(instruction.op)
                    ? dispatch(instruction.op, [&]<Op op>() { return bound_arithmetic<op>(a, b, c); })
                    : bound(instruction, {a, b, c});
        }
    }
}

void bound(const Instruction& instruction, const std::array<const BrickRanges*, 3>& arguments,
           BrickRanges& result) {
    if (instruction.op < Op::negate || is_seeded(instruction.op)) {
        result.low.fill(instruction.range.low);
        result.high.fill(instruction.range.high);
        return;
    }
    dispatch(instruction.op, [&]<Op op>() {
        const auto& [a, b, c] = arguments;
        BrickRanges found;  // It aliases no argument, so the loop vectorises.
        for (int i = 0; i < 64; ++i) {
            const Range range = bound_arithmetic<op>({a->low[i], a->high[i]}, {b->low[i], b->high[i]},
                                                     {c->low[i], c->high[i]});
            found.low[i] = range.low;
            found.high[i] = range.high;
        }
        result = found;
    });
}

}  // namespace karst::field
