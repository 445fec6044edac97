// Shortens a tape for the box that it was last bounded over. A backward pass finds each min, max or choice
// whose outcome the ranges decide, and a forward pass copies the instructions that are still used. The
// backward pass also tracks which part of each value's range matters. A union needs only the sign of its
// parts, so a part that is positive throughout is dropped, even if it is the nearest.
#include <limits>
#include <optional>

#include "field/eval/tape.h"

namespace karst::field {
namespace {

constexpr Range every_value{-std::numeric_limits<double>::infinity(),
                            std::numeric_limits<double>::infinity()};
constexpr Range sign_only{-std::numeric_limits<double>::min(), 0};

/// For a min, max or `if_negative`, the one argument that gives its result everywhere in the box, if there is
/// one. Values outside `window` need not be told apart.
std::optional<std::uint32_t> deciding_argument(const Tape& tape, const Instruction& instruction,
                                               Range window) {
    const auto& [a, b, c] = instruction.arguments;
    const Range first = tape.instructions[a].range;
    const Range second = tape.instructions[b].range;
    if (instruction.op == Op::min) {
        if (second.low >= lesser(first.high, window.high)) return a;
        if (first.low >= lesser(second.high, window.high)) return b;
    } else if (instruction.op == Op::max) {
        if (second.high <= greater(first.low, window.low)) return a;
        if (first.high <= greater(second.low, window.low)) return b;
    } else if (instruction.op == Op::if_negative) {
        if (first.high < 0) return b;
        if (first.low >= 0) return c;
    }
    return std::nullopt;
}

}  // namespace

KARST_ALWAYS_INLINE void Simplifier::demand(std::uint32_t index, Range window) {
    Range& known = notes_[index].window;
    known = known.low > known.high ? window
                                   : Range{lesser(known.low, window.low), greater(known.high, window.high)};
}

KARST_ALWAYS_INLINE void Simplifier::look_back(const Tape& tape, std::uint32_t index) {
    const Instruction& instruction = tape.instructions[index];
    Note& note = notes_[index];
    const Range window = note.window;
    note.same_as = index;
    note.constant = instruction.range.settled() || instruction.range.low >= window.high ||
                    instruction.range.high <= window.low;
    if (note.constant) return;

    const auto& [a, b, c] = instruction.arguments;
    note.same_as = deciding_argument(tape, instruction, window).value_or(index);
    if (note.same_as != index) {
        demand(note.same_as, window);
    } else if (instruction.op == Op::negate) {
        demand(a, {-window.high, -window.low});
    } else if (instruction.op == Op::if_negative) {
        demand(a, sign_only);
        demand(b, window);
        demand(c, window);
    } else {
        const bool chooses = instruction.op == Op::min || instruction.op == Op::max;
        for (int i = 0; i < arity(instruction.op); ++i)
            demand(instruction.arguments[i], chooses ? window : every_value);
    }
}

void Simplifier::simplify(const Tape& tape, Tape& shorter) {
    const auto count = static_cast<std::uint32_t>(tape.instructions.size());
    const auto used = [&](std::uint32_t i) { return notes_[i].window.low <= notes_[i].window.high; };
    notes_.assign(count, {});
    for (const std::uint32_t kept : {0u, tape.material, tape.distance}) demand(kept, every_value);
    for (std::uint32_t i = count; i-- > 0;) {
        if (used(i)) look_back(tape, i);
    }

    shorter.instructions.clear();
    for (std::uint32_t i = 0; i < count; ++i) {
        if (!used(i)) continue;
        Note& note = notes_[i];
        if (note.same_as != i) {
            note.moved_to = notes_[note.same_as].moved_to;
            continue;
        }
        note.moved_to = static_cast<std::uint32_t>(shorter.instructions.size());
        Instruction& kept = shorter.instructions.emplace_back(tape.instructions[i]);
        if (note.constant) kept = {.range = {kept.range.low, kept.range.low}};
        if (kept.op < Op::stamp) continue;
        // Unused arguments are 0, a constant that never moves, so no branch on the arity is needed.
        std::uint8_t varies = 0;
        for (std::uint32_t& argument : kept.arguments) {
            argument = notes_[argument].moved_to;
            varies |= shorter.instructions[argument].varies;
        }
        kept.varies = varies;
    }
    shorter.material = notes_[tape.material].moved_to;
    shorter.distance = notes_[tape.distance].moved_to;
}

}  // namespace karst::field
