// Takes the calls for absent features out of a shader. Drivers inline every call before they drop dead
// branches, so such code would cost compile time even in scenes that never run it.
//
// The constants that follow from the specialisation are worked out, the branches on them are decided, and
// each call in a block that is then out of reach becomes an undefined value. The numbers are those of the
// SPIR-V specification.
#include <optional>
#include <unordered_map>
#include <unordered_set>

#include "gpu/vulkan/spirv.h"

namespace karst::gpu {
namespace {

enum class Op : std::uint8_t {
    undefined = 1,
    type_void = 19,
    constant_true = 41,
    constant_false = 42,
    constant = 43,
    spec_constant = 50,
    spec_constant_op = 52,
    function = 54,
    function_call = 57,
    logical_or = 166,
    logical_and = 167,
    logical_not = 168,
    equal = 170,
    not_equal = 171,
    bitwise_or = 197,
    bitwise_and = 199,
    label = 248,
    branch = 249,
    branch_conditional = 250,
    switch_on = 251,
    other = 255,
};

Op op_of(std::uint32_t word) {
    return (word & 0xFF00) == 0 ? static_cast<Op>(word & 0xFF) : Op::other;
}

/// Calls `visit(Op, operands, whole)` for each instruction after the header.
template <class Visit>
void for_each_instruction(Spirv code, Visit visit) {
    for (Spirv rest = code.subspan(5); !rest.empty(); rest = rest.subspan(rest[0] >> 16)) {
        const Spirv whole = rest.first(rest[0] >> 16);
        visit(op_of(whole[0]), whole.subspan(1), whole);
    }
}

/// The blocks of a shader, and the branches between them that may be taken.
class ControlFlow {
public:
    ControlFlow(Spirv code, int specialization) : specialization_(specialization) {
        for_each_instruction(code, [&](Op op, Spirv operands, Spirv /*whole*/) {
            note_value(op, operands);
            note_branches(op, operands);
        });
    }

    /// The labels of those that can be reached from the start of their function.
    [[nodiscard]] std::unordered_set<std::uint32_t> live_blocks() const {
        std::unordered_set<std::uint32_t> live;
        for (std::vector<std::uint32_t> open = first_blocks_; !open.empty();) {
            const std::uint32_t block = open.back();
            open.pop_back();
            const auto next = successors_.find(block);
            if (live.insert(block).second && next != successors_.end())
                open.insert(open.end(), next->second.begin(), next->second.end());
        }
        return live;
    }

private:
    /// Nothing if it is known only when the shader runs. A boolean is 0 or 1.
    using Value = std::optional<std::uint32_t>;

    [[nodiscard]] Value value_of(std::uint32_t id) const {
        const auto found = values_.find(id);
        return found != values_.end() ? found->second : std::nullopt;
    }

    [[nodiscard]] Value evaluate(Op op, Spirv arguments) const {
        const Value a = value_of(arguments.front());
        const Value b = value_of(arguments.back());
        if (op == Op::logical_and && (a == 0u || b == 0u)) return 0;
        if (op == Op::logical_or && (a == 1u || b == 1u)) return 1;
        if (!a || !b) return std::nullopt;
        switch (op) {
            case Op::logical_and:
            case Op::bitwise_and: return *a & *b;
            case Op::logical_or:
            case Op::bitwise_or: return *a | *b;
            case Op::logical_not: return *a ^ 1;
            case Op::equal: return *a == *b ? 1 : 0;
            case Op::not_equal: return *a != *b ? 1 : 0;
            default: return std::nullopt;
        }
    }

    void note_value(Op op, Spirv operands) {
        switch (op) {
            case Op::constant_true: values_[operands[1]] = 1; break;
            case Op::constant_false: values_[operands[1]] = 0; break;
            case Op::constant: values_[operands[1]] = operands[2]; break;
            case Op::spec_constant: values_[operands[1]] = specialization_; break;
            case Op::spec_constant_op:
                values_[operands[1]] = evaluate(op_of(operands[2]), operands.subspan(3));
                break;
            case Op::logical_or:
            case Op::logical_and:
            case Op::logical_not: values_[operands[1]] = evaluate(op, operands.subspan(2)); break;
            default: break;
        }
    }

    void note_branches(Op op, Spirv operands) {
        if (op == Op::function) block_ = 0;
        if (op == Op::label && block_ == 0) first_blocks_.push_back(operands[0]);
        if (op == Op::label) block_ = operands[0];
        if (op == Op::branch) successors_[block_].push_back(operands[0]);
        if (op == Op::branch_conditional) {
            if (value_of(operands[0]) != 0u) successors_[block_].push_back(operands[1]);
            if (value_of(operands[0]) != 1u) successors_[block_].push_back(operands[2]);
        }
        for (std::size_t i = 1; op == Op::switch_on && i < operands.size(); i += 2)
            successors_[block_].push_back(operands[i]);
    }

    std::uint32_t specialization_;
    std::unordered_map<std::uint32_t, Value> values_;
    std::unordered_map<std::uint32_t, std::vector<std::uint32_t>> successors_;
    std::vector<std::uint32_t> first_blocks_;
    std::uint32_t block_ = 0;  // The one that is being read. No id is 0.
};

}  // namespace

std::vector<std::uint32_t> without_dead_calls(Spirv code, int specialization) {
    const std::unordered_set<std::uint32_t> live = ControlFlow(code, specialization).live_blocks();
    std::vector<std::uint32_t> kept(code.begin(), code.begin() + 5);
    std::uint32_t void_type = 0;
    std::uint32_t block = 0;
    for_each_instruction(code, [&](Op op, Spirv operands, Spirv whole) {
        if (op == Op::type_void) void_type = operands[0];
        if (op == Op::label) block = operands[0];
        if (op != Op::function_call || live.contains(block)) {
            kept.insert(kept.end(), whole.begin(), whole.end());
        } else if (operands[0] != void_type) {
            kept.insert(kept.end(),
                        {3u << 16 | static_cast<std::uint32_t>(Op::undefined), operands[0], operands[1]});
        }
    });
    return kept;
}

}  // namespace karst::gpu
