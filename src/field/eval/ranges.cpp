// Interval arithmetic for a whole tape, and for the operations that "intervals.h" has no simple rule for:
// noise, random numbers and stamps. A range may be too wide, which costs time, but must never be too narrow.
#include <algorithm>
#include <limits>

#include "field/eval/intervals.h"
#include "field/eval/kernels.h"
#include "field/eval/table.h"
#include "field/graph/node.h"
#include "voxel/cells.h"

namespace karst::field {
namespace {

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
    return dispatch(instruction.op, [&]<Op op>() {
        return bound_arithmetic<op>(arguments[0], arguments[1], arguments[2], instruction.line);
    });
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
                    ? dispatch(instruction.op,
                               [&]<Op op>() { return bound_arithmetic<op>(a, b, c, instruction.line); })
                    : bound(instruction, {a, b, c});
        }
    }
}

}  // namespace karst::field
