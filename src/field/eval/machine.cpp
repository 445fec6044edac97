// The interpreter of tapes. It runs one instruction at a time over several bricks, which spreads the cost of
// dispatch. What does not depend on height, such as a height map, is computed once for each column and
// stored. Registers are reused after their last reader, so that the working set stays in the cache.
#include "field/eval/machine.h"

#include <algorithm>
#include <cassert>
#include <limits>
#include <numeric>

namespace karst::field {
namespace {

constexpr std::uint32_t until_the_end = std::numeric_limits<std::uint32_t>::max();

constexpr std::array<std::uint8_t, 32> same_row{};
constexpr auto rows_in_order = [] {
    std::array<std::uint8_t, 32> order{};
    std::iota(order.begin(), order.end(), 0);
    return order;
}();

template <class T>
void grow(std::vector<T>& items, std::size_t size) {
    if (items.size() < size) items.resize(size);
}

}  // namespace

void Machine::allocate_registers() {
    const std::vector<Instruction>& all = tape_->instructions;
    last_reader_.assign(all.size(), 0);
    for (std::uint32_t i = 0; i < all.size(); ++i) {
        for (const std::uint32_t argument : all[i].arguments) last_reader_[argument] = i;
    }
    last_reader_[0] = last_reader_[tape_->material] = last_reader_[tape_->distance] = until_the_end;
    register_of_.resize(all.size());
    // A stack, kept without branches: which registers come free is hard to predict.
    grow(free_registers_, all.size() + 3);
    std::size_t free_count = 0;
    register_count_ = 0;
    for (std::uint32_t i = 0; i < all.size(); ++i) {
        if (free_count == 0) free_registers_[free_count++] = register_count_++;
        register_of_[i] = free_registers_[free_count - 1];
        free_count -= last_reader_[i] != 0 ? 1 : 0;
        for (const std::uint32_t argument : all[i].arguments) {
            const bool ends = last_reader_[argument] == i;
            free_registers_[free_count] = register_of_[argument];
            free_count += ends ? 1 : 0;
            last_reader_[argument] = ends ? 0 : last_reader_[argument];
        }
    }
}

void Machine::load(const Tape& tape, const Cells& cells) {
    assert(tape.instructions[0].op == Op::constant);  // Unused arguments point at it.
    tape_ = &tape;
    cells_ = cells;
    allocate_registers();
    grow(registers_, std::size_t{register_count_} * register_rows);
    grow(constants_, tape.instructions.size());
    for (std::size_t i = 0; i < tape.instructions.size(); ++i) {
        if (tape.instructions[i].op == Op::constant) constants_[i].fill(tape.instructions[i].range.low);
    }
}

KARST_ALWAYS_INLINE Operand Machine::operand(std::uint32_t index) const {
    const Instruction& instruction = tape_->instructions[index];
    if (instruction.op == Op::constant) return {&constants_[index], same_row.data()};
    if (instruction.op == Op::column) return {columns_[instruction.seed].rows.data(), row_column_.data()};
    return {&registers_[std::size_t{register_of_[index]} * register_rows], rows_in_order.data()};
}

void Machine::compute(std::uint32_t index, int rows) {
    const std::vector<Instruction>& all = tape_->instructions;
    const Instruction& instruction = all[index];
    Row* const result = &registers_[std::size_t{register_of_[index]} * register_rows];
    if (arity(instruction.op) > 0) {
        const auto& [a, b, c] = instruction.arguments;
        const std::array operands{operand(a), operand(b), operand(c)};
        if (instruction.op == Op::gradient3 && ((all[a].varies | all[c].varies) & upwards) == 0 &&
            all[b].varies == upwards) {
            compute_gradient_columns(instruction.seed, operands, rows, result);
        } else {
            compute_rows(instruction, operands, rows, result);
        }
    } else if (instruction.op == Op::y) {
        for (int row = 0; row < rows; ++row)
            result[row].fill(cells_.first.y + row_height_[row] * cells_.step);
    } else if (instruction.op == Op::x || instruction.op == Op::z) {
        const int shift = instruction.op == Op::x ? 0 : 2;
        for (int i = 0; i < rows * row_size; ++i) {
            const int cell = (row_column_[i / row_size] >> shift & 3) * 4 + (i >> shift & 3);
            result[i / row_size][i % row_size] = cells_.first[shift] + cell * cells_.step;
        }
    }
}

Instruction Machine::keep_column(std::uint32_t index) {
    grow(columns_, column_count_ + 1);
    const Range whole = store_column(operand(index), columns_[column_count_]);
    return {.op = Op::column, .varies = across, .seed = column_count_++, .range = whole};
}

void Machine::store_columns(Tape& tape, const Cells& cells) {
    load(tape, cells);
    row_column_ = rows_in_order;
    column_count_ = 0;
    std::vector<Instruction>& all = tape.instructions;
    wanted_.assign(all.size(), 0);
    std::uint8_t* const wanted = wanted_.data();
    wanted[tape.material] = wanted[tape.distance] = 1;
    for (const Instruction& reader : all) {
        if ((reader.varies & upwards) == 0) continue;
        for (const std::uint32_t argument : reader.arguments) wanted[argument] = 1;
    }
    for (std::uint32_t i = 0; i < all.size(); ++i) {
        if ((all[i].varies & upwards) != 0 || all[i].op == Op::constant) continue;
        compute(i, 16);
        if (wanted[i] != 0) all[i] = keep_column(i);
    }
}

Machine::Bounds Machine::bound_bricks() {
    grow(range_registers_, register_count_);
    const auto ranges_of = [&](std::uint32_t index) { return &range_registers_[register_of_[index]]; };
    for (std::uint32_t i = 0; i < tape_->instructions.size(); ++i) {
        const Instruction& instruction = tape_->instructions[i];
        BrickRanges& result = *ranges_of(i);
        if (instruction.op != Op::column && instruction.op != Op::y) {
            const auto& [a, b, c] = instruction.arguments;
            bound(instruction, {ranges_of(a), ranges_of(b), ranges_of(c)}, result);
            continue;
        }
        for (int brick = 0; brick < 64; ++brick) {
            const double bottom = cells_.first.y + (brick >> 4) * brick_side * cells_.step;
            const Range range = instruction.op == Op::y
                                    ? Range{bottom, bottom + (brick_side - 1) * cells_.step}
                                    : columns_[instruction.seed].ranges[brick & 15];
            result.low[brick] = range.low;
            result.high[brick] = range.high;
        }
    }
    return {ranges_of(tape_->material), ranges_of(tape_->distance)};
}

Machine::Values Machine::compute_bricks(std::span<const std::uint8_t> bricks) {
    assert(bricks.size() <= max_bricks);
    const int rows = 4 * static_cast<int>(bricks.size());
    for (int row = 0; row < rows; ++row) {
        row_column_[row] = bricks[row / 4] & 15;
        row_height_[row] = static_cast<std::uint8_t>((bricks[row / 4] >> 4) * 4 + row % 4);
    }
    for (std::uint32_t i = 0; i < tape_->instructions.size(); ++i) compute(i, rows);
    return {operand(tape_->material), operand(tape_->distance)};
}

}  // namespace karst::field
