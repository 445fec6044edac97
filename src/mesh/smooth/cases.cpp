// Derives the 256 cases of marching cubes at compile time, in place of the usual typed table. On each face of
// the cube, a segment cuts off each run of outside corners. The segments link up into loops, and each loop
// becomes a fan of triangles.
#include "mesh/smooth/cases.h"

#include <utility>

namespace karst::smooth {
namespace {

constexpr int edge_between(int corner, int other) {
    const int axis = (corner ^ other) / 2;
    return 4 * axis + (corner >> (axis + 1) % 3 & 1) + 2 * (corner >> (axis + 2) % 3 & 1);
}

/// Anticlockwise from outside the cube.
constexpr std::array<int, 4> corners_of(int face) {
    const int axis = face / 2;
    const int u = 1 << (axis + 1) % 3;
    const int v = 1 << (axis + 2) % 3;
    const int side = 1 << axis;
    return face % 2 == 0 ? std::array{0, v, u | v, u} : std::array{side, side | u, side | u | v, side | v};
}

/// For each edge that the surface crosses, the next in its loop; -1 for the others.
constexpr std::array<int, 12> successors(int inside) {
    std::array<int, 12> next{};
    next.fill(-1);
    for (int face = 0; face < 6; ++face) {
        const std::array<int, 4> corners = corners_of(face);
        const auto is_inside = [&](int i) { return (inside >> corners[i & 3] & 1) != 0; };
        const auto edge_after = [&](int i) { return edge_between(corners[i & 3], corners[(i + 1) & 3]); };
        // A line cuts off each run of outside corners.
        for (int last = 0; last < 4; ++last) {
            if (is_inside(last) || !is_inside(last + 1)) continue;
            int before = last;
            while (!is_inside(before)) --before;
            next[edge_after(last)] = edge_after(before);
        }
    }
    return next;
}

constexpr std::array<Loop, 4> loops_of(int inside) {
    std::array<int, 12> next = successors(inside);
    std::array<Loop, 4> loops{};
    int count = 0;
    for (int first = 0; first < 12; ++first) {
        if (next[first] < 0) continue;
        Loop& loop = loops[count++];
        for (int edge = first; next[edge] >= 0; edge = std::exchange(next[edge], -1))
            loop.edges[loop.size++] = static_cast<std::uint8_t>(edge);
    }
    return loops;
}

/// A loop with no fan would index out of bounds, and so not compile.
constexpr CaseTriangles triangles_of(int inside) {
    CaseTriangles triangles;
    for (const Loop& loop : case_loops[inside]) {
        std::array<LoopPoint, longest_loop> points{};
        for (int i = 0; i < loop.size; ++i) {
            const int edge = loop.edges[i];
            points[i] = {corner_offset(low_corner(edge)) + corner_offset(high_corner(edge)), faces_of(edge)};
        }
        const int apex = fan_apex(std::span(points).first(loop.size));
        for (int i = 1; i + 1 < loop.size; ++i) {
            for (const int step : {0, i, i + 1})
                triangles.edges[triangles.index_count++] = loop.edges[(apex + step) % loop.size];
        }
    }
    for (int i = triangles.index_count; i < 15; ++i) triangles.edges[i] = triangles.edges[0];
    return triangles;
}

template <class Entry>
constexpr std::array<Entry, 256> tabulate(Entry (*entry_of)(int)) {
    std::array<Entry, 256> table{};
    for (int inside = 0; inside < 256; ++inside) table[inside] = entry_of(inside);
    return table;
}

}  // namespace

constexpr std::array<std::array<Loop, 4>, 256> case_loops = tabulate(loops_of);
constexpr std::array<CaseTriangles, 256> case_triangles = tabulate(triangles_of);

}  // namespace karst::smooth
