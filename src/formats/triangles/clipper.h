// Cuts a triangle into the pieces that lie in the cells of a grid, by Sutherland-Hodgman clipping along one
// axis after another.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <glm/geometric.hpp>
#include <span>

#include "karst/core/box.h"

namespace karst::triangles {

/// A convex part of a triangle.
class ClippedPolygon {
public:
    struct Point {
        glm::dvec3 position;
        glm::dvec2 weights;  ///< Of the triangle's second and third corner.
    };

    ClippedPolygon() = default;
    ClippedPolygon(glm::dvec3 a, glm::dvec3 b, glm::dvec3 c)
        : points_{{{a, {0, 0}}, {b, {1, 0}}, {c, {0, 1}}}}, size_(3) {}

    [[nodiscard]] std::span<const Point> points() const { return {points_.data(), size_}; }

    [[nodiscard]] double area() const {
        glm::dvec3 twice(0);
        for (std::size_t i = 2; i < size_; ++i)
            twice += glm::cross(points_[i - 1].position - points_[0].position,
                                points_[i].position - points_[0].position);
        return glm::length(twice) / 2;
    }

    /// Calls `visit(VoxelPos cell, const ClippedPolygon&)` for each of `cells` that it passes through. A cell
    /// is `side` wide.
    template <class Visit>
    void for_each_cell(const Box& cells, double side, Visit visit) const {
        for_each_slab(1, cells, side, [&](int y, const ClippedPolygon& layer) {
            layer.for_each_slab(2, cells, side, [&](int z, const ClippedPolygon& row) {
                row.for_each_slab(0, cells, side, [&](int x, const ClippedPolygon& piece) {
                    visit(VoxelPos{x, y, z}, piece);
                });
            });
        });
    }

private:
    template <class Visit>
    void for_each_slab(int axis, const Box& cells, double side, Visit visit) const {
        if (size_ < 3) return;
        const auto [low, high] =
            std::ranges::minmax(points(), {}, [&](const Point& p) { return p.position[axis]; });
        const auto own_first = static_cast<int>(std::floor(low.position[axis] / side));
        const int own_last = std::max(own_first, static_cast<int>(std::ceil(high.position[axis] / side)) - 1);
        const int first = std::max(own_first, cells.min.vec()[axis]);
        const int last = std::min(own_last, cells.max.vec()[axis] - 1);
        ClippedPolygon rest = *this;
        if (first > own_first) rest.cut_off(axis, first * side);
        for (int slab = first; slab <= last; ++slab) {
            if (slab == own_last) {
                visit(slab, rest);
            } else {
                visit(slab, rest.cut_off(axis, (slab + 1) * side));
            }
        }
    }

    /// Returns what is below the plane, and keeps what is above.
    ClippedPolygon cut_off(int axis, double plane) {
        ClippedPolygon below;
        ClippedPolygon above;
        for (std::size_t i = 0; i < size_; ++i) {
            const Point& from = points_[i];
            const Point& to = points_[i + 1 < size_ ? i + 1 : 0];
            const double start = from.position[axis] - plane;
            const double end = to.position[axis] - plane;
            if (start <= 0) below.add(from);
            if (start >= 0) above.add(from);
            if (start * end >= 0) continue;
            const double t = start / (start - end);
            Point crossing{from.position + (to.position - from.position) * t,
                           from.weights + (to.weights - from.weights) * t};
            crossing.position[axis] = plane;
            below.add(crossing);
            above.add(crossing);
        }
        *this = above;
        return below;
    }

    void add(const Point& point) {
        if (size_ < points_.size()) points_[size_++] = point;
    }

    std::array<Point, 10> points_;  // Six planes leave at most nine; rounding may want more.
    std::size_t size_ = 0;
};

}  // namespace karst::triangles
