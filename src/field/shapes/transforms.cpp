// Moves, turns, scales, repeats and warps shapes. A shape is transformed by reading its fields at the
// inversely transformed point. Its bounding box is transformed forwards, with interval arithmetic where the
// transform is itself a field.
#include <algorithm>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <utility>

#include "field/eval/tape.h"
#include "field/shape_data.h"

namespace karst::field {
namespace {

using Point = std::array<Field, 3>;

// Copies of a tile that overlap are layers of a union, each evaluated in full.
constexpr double max_tile_layers = 64;

Point here() {
    return {x(), y(), z()};
}

/// The shape as read at `p`, in a space where lengths are `zoom` times as large.
ShapeData read_at(const ShapeData& shape, const Point& p, double zoom = 1) {
    const auto read = [&](const Field& field) { return remap(field, p[0], p[1], p[2], zoom); };
    return shape.map([&](const Field& d) { return zoom == 1 ? read(d) : read(d) * (1 / zoom); }, read);
}

/// The range of a * p + b * q, for p and q in ranges. Ends that are not there stay away.
Range mixed_range(double a, Range p, double b, Range q) {
    const auto scaled = [](double factor, Range r) {
        const auto end = [&](double v) {
            return std::abs(v) >= far && factor != 0 ? std::copysign(far, factor * v) : factor * v;
        };
        return Range{std::min(end(r.low), end(r.high)), std::max(end(r.low), end(r.high))};
    };
    return {scaled(a, p).low + scaled(b, q).low, scaled(a, p).high + scaled(b, q).high};
}

double sine_of_degrees(double degrees) {
    const double sine = sine_of_turns(degrees / 360);
    return std::floor(degrees / 90) * 90 == degrees ? std::floor(sine + 0.5) : sine;
}

Shape turned(const Shape& shape, int axis, double degrees) {
    if (degrees == 0) return shape;
    const double sine = sine_of_degrees(degrees);
    const double cosine = sine_of_degrees(degrees + 90);
    const int u = (axis + 1) % 3;
    const int v = (axis + 2) % 3;
    const Point from = here();
    Point p = from;
    p[u] = from[u] * cosine + from[v] * sine;
    p[v] = from[v] * cosine - from[u] * sine;
    ShapeData data = read_at(data_of(shape), p);
    Extent& box = data.extent;
    if (box.empty()) return shape_from(std::move(data));
    const Range along_u = mixed_range(cosine, {box.low[u], box.high[u]}, -sine, {box.low[v], box.high[v]});
    const Range along_v = mixed_range(sine, {box.low[u], box.high[u]}, cosine, {box.low[v], box.high[v]});
    box.low[u] = along_u.low;
    box.high[u] = along_u.high;
    box.low[v] = along_v.low;
    box.high[v] = along_v.high;
    box.growth *= std::abs(sine) + std::abs(cosine);
    return shape_from(std::move(data));
}

/// The extent of a shape that `fields` have moved. `widen(ranges)` gives it for their ranges. Those matter
/// only inside it, so starting from the whole world it can be narrowed again and again.
template <class Widen>
Extent moved_extent(const Point& fields, Widen widen) {
    constexpr int rounds = 100;
    std::array tapes{lower(fields[0], 0, {}), lower(fields[1], 0, {}), lower(fields[2], 0, {})};
    Extent extent;
    for (int round = 0; round < rounds && !extent.empty(); ++round) {
        Ranges3 ranges;
        for (int a = 0; a < 3; ++a) {
            if (!tapes[a]) return widen({{{-far, far}, {-far, far}, {-far, far}}});
            Tape& tape = *tapes[a];
            if (round > 0)
                bound(tape, {{{extent.low.x, extent.high.x},
                              {extent.low.y, extent.high.y},
                              {extent.low.z, extent.high.z}}});
            const Range range = tape.instructions[tape.material].range;
            ranges[a] = {std::clamp(range.low, -far, 0.0), std::clamp(range.high, 0.0, far)};
        }
        const Extent last = std::exchange(extent, widen(ranges));
        if (!extent.ends() || glm::distance(last.high - last.low, extent.high - extent.low) < 0.1) break;
    }
    return extent;
}

Shape tiled(const Shape& shape, int axis, double period) {
    const Extent& box = data_of(shape).extent;
    if (period == 0 || box.empty()) return shape;
    const double middle = box.ends(axis) ? (box.low[axis] + box.high[axis]) / 2 : 0;
    const double count =
        box.ends(axis) ? std::max(std::ceil((box.high[axis] - box.low[axis]) / period), 1.0) : 1;
    if (count > max_tile_layers) {
        return failed_shape(
            invalid(fmt::format("tile: the shape is more than {} periods long", max_tile_layers)));
    }
    std::vector<Shape> layers;
    for (int layer = 0; layer < static_cast<int>(count); ++layer) {
        Point p = here();
        p[axis] = make(Op::wrap, {p[axis] - (middle + layer * period), count * period}) + middle;
        ShapeData data = read_at(data_of(shape), p);
        data.extent.low[axis] = -far;
        data.extent.high[axis] = far;
        layers.push_back(shape_from(std::move(data)));
    }
    return union_of(layers);
}

}  // namespace

Shape Shape::translate(double x, double y, double z) const {
    if (Checks checks("translate"); checks.offset("x", x).offset("y", y).offset("z", z).failed())
        return failed_shape(checks.error());
    ShapeData data = read_at(*data_, {field::x() - x, field::y() - y, field::z() - z});
    data.extent.low += glm::dvec3(x, y, z);
    data.extent.high += glm::dvec3(x, y, z);
    data.is_height = data_->is_height;
    // A second move would round differently.
    if (const auto& ball = data_->ball; ball && ball->center == glm::dvec3(0))
        data.ball = {{x, y, z}, ball->radius, ball->material};
    return shape_from(std::move(data));
}

Shape Shape::rotate(double x_deg, double y_deg, double z_deg) const {
    if (Checks checks("rotate"); checks.offset("x", x_deg).offset("y", y_deg).offset("z", z_deg).failed())
        return failed_shape(checks.error());
    return turned(turned(turned(*this, 0, x_deg), 1, y_deg), 2, z_deg);
}

Shape Shape::scale(double x, double y, double z) const {
    const glm::dvec3 factors(x, y, z);
    Checks checks("scale");
    for (int a = 0; a < 3; ++a) checks.within("the size of a factor", std::abs(factors[a]), 1e-6, 1e6);
    if (checks.failed()) return failed_shape(checks.error());
    const double least = std::min({std::abs(x), std::abs(y), std::abs(z)});
    ShapeData data = read_at(*data_, {field::x() / x, field::y() / y, field::z() / z}, 1 / least);
    Extent& box = data.extent;
    for (int a = 0; a < 3 && !data_->extent.empty(); ++a) {
        const Range scaled = mixed_range(factors[a], {box.low[a], box.high[a]}, 0, {});
        box.low[a] = scaled.low;
        box.high[a] = scaled.high;
    }
    box.growth *= std::max({std::abs(x), std::abs(y), std::abs(z)}) / least;
    return shape_from(std::move(data));
}

Shape Shape::mirror(bool x, bool y, bool z) const {
    Shape shape = *this;
    if (x) shape = union_of({shape.scale(-1, 1, 1), shape});
    if (y) shape = union_of({shape.scale(1, -1, 1), shape});
    if (z) shape = union_of({shape.scale(1, 1, -1), shape});
    return shape;
}

Shape Shape::tile(double x, double y, double z) const {
    Checks checks("tile");
    for (const double period : {x, y, z})
        checks.within("a period that is not 0", period == 0 ? 1 : period, 1e-3, largest_size);
    return checks.failed() ? failed_shape(checks.error()) : tiled(tiled(tiled(*this, 0, x), 1, y), 2, z);
}

Shape Shape::displace(const Field& amount) const {
    if (data_->extent.stamped) return refuse_stamp("displace");
    ShapeData data = data_->map([&](const Field& d) { return d - amount; });
    data.material = data.nearest_material;
    data.extent = moved_extent({amount, 0, 0},
                               [&](const Ranges3& ranges) { return data_->extent.grown(ranges[0].high); });
    return shape_from(std::move(data));
}

Shape Shape::warp(const Field& x, const Field& y, const Field& z) const {
    ShapeData data = read_at(*data_, {field::x() - x, field::y() - y, field::z() - z});
    data.extent = moved_extent({x, y, z}, [&](const Ranges3& ranges) {
        Extent extent = data_->extent;
        for (int a = 0; a < 3; ++a) {
            extent.low[a] += ranges[a].low;
            extent.high[a] += ranges[a].high;
        }
        return extent;
    });
    return shape_from(std::move(data));
}

Shape Shape::detail(double size) const {
    if (Checks checks("detail"); checks.size("the size", size).failed()) return failed_shape(checks.error());
    const Field too_coarse = size - blur();
    return shape_from(data_->map([&](const Field& d) { return if_negative(too_coarse, far, d); },
                                 [&](const Field& id) { return if_negative(too_coarse, 1, id); }));
}

}  // namespace karst::field
