// Compiles an expression graph into a tape, which is a flat list of instructions. On the way it substitutes
// transformed coordinates, folds constants, fuses multiplications with additions, and shares equal
// subexpressions. It tracks the range of each value, and refuses a shape that could overflow or that grows
// too long.
#include <map>
#include <optional>
#include <tuple>

#include "core/fail.h"
#include "field/eval/table.h"
#include "field/eval/wet_stamps.h"
#include "field/graph/node.h"
#include "voxel/nearness.h"

namespace karst::field {
namespace {

constexpr std::size_t max_instructions = std::size_t{1} << 17;
// Folded nodes make no instruction, but still take time.
constexpr std::size_t max_visits = 8 * max_instructions;
constexpr double largest_value = 1e150;

/// The instructions that stand for x, y, z and blur.
using Frame = std::array<std::uint32_t, 4>;

class Lowerer {
public:
    /// `work` counts the nodes visited, by the lowerers of its tables too.
    Lowerer(const Lowering& lowering, double blur, std::size_t& work) : lowering_(lowering), work_(work) {
        constant(0);
        world_ = {add({.op = Op::x, .varies = across}), add({.op = Op::y, .varies = upwards}),
                  add({.op = Op::z, .varies = across}), constant(blur)};
    }

    Result<Tape> run(const Field& material, const Field& distance) {
        for (const Field* field : {&material, &distance}) {
            if (!field->error().empty()) return fail("{}", field->error());
        }
        tape_.material = visit(material, world_);
        tape_.distance = visit(distance, world_);
        if (table_error_) return tl::unexpected(*table_error_);
        if (too_long())
            return fail(
                "the shape unfolds to more than {} operations; repeat parts with scatter, tile or stamp",
                max_instructions);
        if (overflowed_) return fail("the shape could overflow: a value in it may pass {}", largest_value);
        Tape shortest{.instructions = {}, .tables = tape_.tables};
        Simplifier().simplify(tape_, shortest);
        return shortest;
    }

private:
    [[nodiscard]] bool too_long() const {
        return tape_.instructions.size() > max_instructions || work_ > max_visits;
    }

    std::uint32_t visit(const Field& field, const Frame& frame) {
        const Node& node = *node_of(field);
        if (node.op == Op::constant) return constant(node.value);
        if (node.op == Op::blur) return frame[3];
        if (node.op >= Op::x && node.op <= Op::z)
            return frame[static_cast<int>(node.op) - static_cast<int>(Op::x)];
        if (too_long() || overflowed_) return 0;
        if (const auto found = visited_.find({&node, frame}); found != visited_.end()) return found->second;
        ++work_;
        const std::uint32_t result = unfold(node, frame);
        visited_.emplace(std::pair(&node, frame), result);
        return result;
    }

    std::uint32_t unfold(const Node& node, const Frame& frame) {
        if (node.op == Op::solid) return constant(is_solid(static_cast<MaterialId>(node.value)) ? -1 : 1);
        if (node.op == Op::remap) {
            Frame inner{};
            for (int i = 0; i < 4; ++i) inner[i] = visit(node.arguments[i + 1], frame);
            return visit(node.arguments[0], inner);
        }
        std::array<std::uint32_t, 3> arguments{};
        for (int i = 0; i < arity(node.op); ++i) {
            arguments[i] = visit(node.arguments[i], frame);
            const Range test = tape_.instructions[arguments[0]].range;
            if (node.op == Op::if_negative && (test.high < 0 || test.low >= 0))
                return visit(node.arguments[test.high < 0 ? 1 : 2], frame);
        }
        return compute(node, frame, arguments);
    }

    /// The table that a lookup reads, compiled on first use. If that fails, it sets `table_error_` and
    /// returns null.
    const Table* table_for(const Node& node, const Frame& frame) {
        const double blur = tape_.instructions[frame[3]].range.low;
        const Table*& known = tables_[{node_of(node.arguments[2]).get(), blur}];
        if (known != nullptr) return known;
        const Result<Tape> tape =
            Lowerer(lowering_, blur, work_)
                .run(node.arguments[2].at(x(), 0, z()), node.arguments[3].at(x(), 0, z()));
        if (tape) known = tape_.tables.emplace_back(std::make_shared<Table>(*tape)).get();
        if (!tape) table_error_ = tape.error();
        return known;
    }

    [[nodiscard]] bool is_solid(MaterialId id) const {
        return lowering_.materials == nullptr || karst::is_solid(id, *lowering_.materials);
    }

    std::uint32_t compute(const Node& node, const Frame& frame, std::array<std::uint32_t, 3> arguments) {
        Instruction made{.op = node.op, .arguments = arguments, .source = node.stamp.get()};
        if (node.stamp && lowering_.wet_stamps != nullptr)
            made.source = lowering_.wet_stamps->coded(*node.stamp);
        if (node.op == Op::lookup)
            made = {.op = node.op,
                    .arguments = arguments,
                    .seed = static_cast<std::uint32_t>(node.value),
                    .source = table_for(node, frame)};
        if (node.op == Op::lookup && made.source == nullptr) return 0;
        if (is_seeded(node.op)) made.seed = noise::mix_seed(node.seed, lowering_.seed);
        if (node.op == Op::multiply && arguments[0] == arguments[1])
            made = {.op = Op::square, .arguments = {arguments[0]}};
        Ranges3 ranges;
        for (int i = 0; i < 3; ++i) {
            made.varies |= tape_.instructions[made.arguments[i]].varies;
            ranges[i] = tape_.instructions[made.arguments[i]].range;
        }
        if (const auto same = shortcut(made, ranges)) return *same;
        made.range = bound(made, ranges);
        overflowed_ = overflowed_ || std::max(-made.range.low, made.range.high) > largest_value;
        return made.range.settled() ? constant(made.range.low) : add(fused(made));
    }

    /// Takes constants, and multiplications by them, into the instruction. That halves the length of a tape.
    [[nodiscard]] Instruction fused(Instruction made) const {
        if (made.op != Op::add && made.op != Op::subtract && made.op != Op::multiply) return made;
        const auto with = [&](Op op, std::uint32_t a, std::uint32_t b, Line line) {
            return Instruction{
                .op = op, .varies = made.varies, .arguments = {a, b}, .range = made.range, .line = line};
        };
        const std::array signs{1.0, made.op == Op::subtract ? -1.0 : 1.0};
        for (int i = 0; i < 2; ++i) {
            const Instruction& other = tape_.instructions[made.arguments[1 - i]];
            if (other.op != Op::constant) continue;
            if (made.op == Op::multiply) return with(Op::affine, made.arguments[i], 0, {other.range.low});
            const auto [term, factor] = as_multiple(made.arguments[i]);
            return with(Op::affine, term, 0, {signs[i] * factor, signs[1 - i] * other.range.low});
        }
        for (int i = 1; i >= 0 && made.op != Op::multiply && signs[1 - i] > 0; --i) {
            const auto [term, factor] = as_multiple(made.arguments[i]);
            if (term != made.arguments[i])
                return with(Op::add_scaled, term, made.arguments[1 - i], {signs[i] * factor});
        }
        return made;
    }

    /// An instruction and a factor whose product is the value of `index`.
    [[nodiscard]] std::pair<std::uint32_t, double> as_multiple(std::uint32_t index) const {
        const Instruction& value = tape_.instructions[index];
        if (value.op == Op::affine && value.line.offset == 0 && std::signbit(value.line.offset))
            return {value.arguments[0], value.line.factor};
        return {index, 1};
    }

    /// If the instruction would only pass one argument on, as x + 0 does, this is that argument.
    static std::optional<std::uint32_t> shortcut(const Instruction& made, const Ranges3& ranges) {
        const auto is = [&](int i, double value) { return ranges[i].settled() && ranges[i].low == value; };
        for (int i = 0; i < 2; ++i) {
            const bool neutral = (made.op == Op::add && is(i, 0)) || (made.op == Op::multiply && is(i, 1)) ||
                                 (made.op == Op::min && ranges[i].low >= ranges[1 - i].high) ||
                                 (made.op == Op::max && ranges[i].high <= ranges[1 - i].low);
            if (neutral) return made.arguments[1 - i];
        }
        if ((made.op == Op::subtract && is(1, 0)) || (made.op == Op::divide && is(1, 1)))
            return made.arguments[0];
        if (made.op == Op::if_negative && made.arguments[1] == made.arguments[2]) return made.arguments[1];
        return std::nullopt;
    }

    std::uint32_t constant(double value) {
        overflowed_ = overflowed_ || std::abs(value) > largest_value;
        return add({.range = {value, value}});
    }

    std::uint32_t add(Instruction made) {
        if (made.op >= Op::x && made.op <= Op::z)
            made.range = {-0x1p31, 0x1p31};  // As far as a table's numbers run.
        const auto [entry, is_new] = made_.try_emplace({made.op, made.arguments, made.seed, made.range.low,
                                                        made.source, made.line.factor, made.line.offset},
                                                       static_cast<std::uint32_t>(tape_.instructions.size()));
        if (is_new) tape_.instructions.push_back(made);
        return entry->second;
    }

    const Lowering& lowering_;
    std::size_t& work_;
    Tape tape_;
    std::map<std::pair<const Node*, double>, const Table*> tables_;
    std::optional<Error> table_error_;
    Frame world_{};
    std::map<std::pair<const Node*, Frame>, std::uint32_t> visited_;
    std::map<std::tuple<Op, std::array<std::uint32_t, 3>, std::uint32_t, double, const void*, double, double>,
             std::uint32_t>
        made_;
    bool overflowed_ = false;
};

}  // namespace

Result<Tape> lower(const Field& material, const Field& distance, const Lowering& lowering) {
    std::size_t work = 0;
    return Lowerer(lowering, lowering.level == 0 ? 0 : 1 << lowering.level, work).run(material, distance);
}

}  // namespace karst::field
