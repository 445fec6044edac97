// The arithmetic of fields. An operator computes nothing: it adds a node to an immutable expression graph,
// which "eval/lower.cpp" later compiles. An error is a node too, and replaces any expression that uses it, so
// callers check only the final result.
#include <algorithm>

#include "field/graph/node.h"

namespace karst::field {

Field field_from(Node node) {
    return Field(std::make_shared<Node>(std::move(node)));
}

namespace {

// Expressions are walked and destroyed recursively.
constexpr int max_depth = 2000;

}  // namespace

Field invalid(std::string message) {
    return field_from(Node{.op = Op::invalid, .error = std::make_shared<std::string>(std::move(message))});
}

Field make(Node node) {
    for (const Field& argument : node.arguments) {
        if (!argument.error().empty()) return argument;
        node.depth = std::max(node.depth, node_of(argument)->depth + 1);
    }
    if (node.depth > max_depth) {
        return invalid(
            fmt::format("the expression is nested more than {} deep; join many shapes in one union of a list",
                        max_depth));
    }
    return field_from(std::move(node));
}

Field make(Op op, std::initializer_list<Field> arguments, std::uint32_t seed) {
    return make({.op = op, .seed = seed, .arguments = arguments});
}

Field::Field(double constant)
    : node_(std::isfinite(constant)
                ? std::make_shared<Node>(Node{.value = constant})
                : invalid(std::isnan(constant) ? "a number is NaN" : "a number is infinite").node_) {}

std::string_view Field::error() const {
    return node_->error ? std::string_view(*node_->error) : std::string_view();
}

Field remap(const Field& field, const Field& x, const Field& y, const Field& z, const Field& zoom) {
    return make(Op::remap, {field, x, y, z, blur() * zoom});
}

Field Field::at(const Field& x, const Field& y, const Field& z) const {
    return make(Op::remap, {*this, x, y, z, blur()});
}

Field x() {
    return make(Op::x, {});
}

Field y() {
    return make(Op::y, {});
}

Field z() {
    return make(Op::z, {});
}

Field blur() {
    return make(Op::blur, {});
}

Field operator-(const Field& a) {
    return make(Op::negate, {a});
}

Field abs(const Field& a) {
    return make(Op::abs, {a});
}

Field square(const Field& a) {
    return make(Op::square, {a});
}

Field floor(const Field& a) {
    return make(Op::floor, {a});
}

Field sqrt(const Field& a) {
    return make(Op::sqrt, {a});
}

Field operator+(const Field& a, const Field& b) {
    return make(Op::add, {a, b});
}

Field operator-(const Field& a, const Field& b) {
    return make(Op::subtract, {a, b});
}

Field operator*(const Field& a, const Field& b) {
    return make(Op::multiply, {a, b});
}

Field operator/(const Field& a, const Field& b) {
    return make(Op::divide, {a, b});
}

Field min(const Field& a, const Field& b) {
    return make(Op::min, {a, b});
}

Field max(const Field& a, const Field& b) {
    return make(Op::max, {a, b});
}

Field sin(const Field& radians) {
    return make(Op::sin, {radians});
}

Field cos(const Field& radians) {
    return sin(radians + two_pi / 4);
}

Field clamp(const Field& a, const Field& low, const Field& high) {
    return min(max(a, low), high);
}

Field mix(const Field& a, const Field& b, const Field& share) {
    return a * (1 - share) + b * share;
}

Field smoothstep(const Field& from, const Field& to, const Field& a) {
    const Field t = clamp((a - from) / (to - from), 0, 1);
    // The cap changes no value, but keeps the bounds of the product from overshooting.
    return min(square(t) * (3 - 2 * t), 1);
}

Field if_negative(const Field& test, const Field& then, const Field& otherwise) {
    return make(Op::if_negative, {test, then, otherwise});
}

}  // namespace karst::field
