// Codes a shape's expression graph as a list of nodes in topological order. Each node is written once, after
// its arguments, and names them by how far back they are. So shared subexpressions stay shared, and no file
// can describe a cycle.
#include "save/codecs/scene_codec.h"

#include <unordered_map>

#include "field/shape_data.h"
#include "save/codecs/chunk_codec.h"

namespace karst::save {
namespace {

using field::Field;
using field::Node;
using field::Op;

// An operation's code in a file is its place here, so new ones go at the end.
constexpr std::array stored_ops{
    Op::constant, Op::x,      Op::y,         Op::z,         Op::blur,      Op::solid,     Op::remap,
    Op::stamp,    Op::lookup, Op::negate,    Op::abs,       Op::square,    Op::sqrt,      Op::floor,
    Op::sin,      Op::add,    Op::subtract,  Op::multiply,  Op::divide,    Op::min,       Op::max,
    Op::wrap,     Op::random, Op::gradient2, Op::cellular2, Op::gradient3, Op::cellular3, Op::if_negative};

int argument_count(Op op) {
    if (op == Op::remap) return 5;
    return op == Op::lookup ? 4 : field::arity(op);
}

bool has_value(Op op) {
    return op == Op::constant || op == Op::solid || op == Op::lookup;
}

/// The five fields of a shape, which are the roots of its graph.
template <class Data>
auto fields_of(Data& data) {
    return std::array{&data.distance, &data.material, &data.nearest_material, &data.solid_distance,
                      &data.fluid_distance};
}

void transfer_rest(auto& archive, auto& data) {
    archive(data.extent.low, data.extent.high, data.extent.growth, data.extent.stamped, data.is_height);
}

class NodeWriter {
public:
    /// Writes a node after its arguments, unless it is written already, and returns its number.
    std::size_t write(const Node& node) {
        if (const auto found = numbers_.find(&node); found != numbers_.end()) return found->second;
        for (const Field& argument : node.arguments) write(*node_of(argument));
        const std::size_t number = numbers_.size();
        out_(static_cast<std::size_t>(std::ranges::find(stored_ops, node.op) - stored_ops.begin()));
        for (const Field& argument : node.arguments) out_(number - numbers_.at(node_of(argument).get()));
        if (has_value(node.op)) out_(node.value);
        if (field::is_seeded(node.op)) out_(node.seed);
        if (node.op == Op::stamp) out_(encode_volume(node.stamp->volume));
        return numbers_[&node] = number;
    }

    Bytes take() { return out_.take(); }
    [[nodiscard]] std::size_t count() const { return numbers_.size(); }

private:
    Writer out_;
    std::unordered_map<const Node*, std::size_t> numbers_;
};

/// Whether the node's constants are in the ranges that the evaluator assumes.
bool has_valid_numbers(const Node& node) {
    if (node.op == Op::solid) return node.value >= 0 && node.value <= 65535;
    if (node.op == Op::lookup) return node.value == 0 || node.value == 1;
    if (node.op != Op::wrap) return std::isfinite(node.value);
    const Node& period = *node_of(node.arguments[1]);
    return period.op == Op::constant && period.value >= 1e-3;
}

Field read_node(Reader& in, const std::vector<Field>& earlier, MemoryAllowance& allowance) {
    allowance.take(2 * sizeof(Node));  // With its arguments and what the allocator adds.
    const auto code = in.read<std::size_t>();
    if (code >= stored_ops.size()) damaged("its shape has an unknown operation");
    Node node{.op = stored_ops[code]};
    for (int i = 0; i < argument_count(node.op); ++i) {
        const auto back = in.read<std::size_t>();
        if (back == 0 || back > earlier.size()) damaged("its shape names a node that is missing");
        node.arguments.push_back(earlier[earlier.size() - back]);
    }
    if (has_value(node.op)) in(node.value);
    if (field::is_seeded(node.op)) in(node.seed);
    if (node.op == Op::stamp)
        node.stamp = std::make_shared<field::Stamp>(decode_volume(in.read<EncodedVolume>(), allowance));
    if (!has_valid_numbers(node)) damaged("its shape has a number out of range");
    return field::make(std::move(node));
}

}  // namespace

void describe(Writer& out, field::Shape& shape) {
    NodeWriter nodes;
    for (const Field* root : fields_of(data_of(shape))) out(nodes.write(*node_of(*root)));
    out(nodes.count(), nodes.take());
    transfer_rest(out, data_of(shape));
}

void describe(Reader& in, field::Shape& shape) {
    const auto roots = in.read<std::array<std::size_t, 5>>();
    const auto count = in.read<std::size_t>();
    const auto bytes = in.read<Bytes>();
    Reader list(bytes);
    std::vector<Field> nodes;
    MemoryAllowance allowance;
    while (nodes.size() < count) nodes.push_back(read_node(list, nodes, allowance));
    field::ShapeData data;
    for (std::size_t i = 0; i < roots.size(); ++i) {
        if (roots[i] >= count) damaged("its shape names a node that is missing");
        *fields_of(data)[i] = nodes[roots[i]];
    }
    transfer_rest(in, data);
    const glm::dvec3 sum = data.extent.low + data.extent.high;
    if (std::isnan(sum.x + sum.y + sum.z)) damaged("its shape has a number out of range");
    shape = field::shape_from(std::move(data));
    if (!shape.error().empty()) damaged(std::string(shape.error()));
}

}  // namespace karst::save
