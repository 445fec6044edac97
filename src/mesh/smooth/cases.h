// The cases of marching cubes (Lorensen and Cline, 1987), derived at compile time.
#pragma once

#include <array>
#include <cstdint>
#include <glm/vec3.hpp>
#include <span>

namespace karst::smooth {

/// A cube's corners are numbered by a bit for each axis, and a case has a bit for each that is inside.
constexpr glm::ivec3 corner_offset(int corner) {
    return {corner & 1, corner >> 1 & 1, corner >> 2};
}

/// An edge is 4 times its axis, plus its side on the next axis, plus twice its side on the one after.
constexpr int low_corner(int edge) {
    return (edge & 1) << (edge / 4 + 1) % 3 | (edge >> 1 & 1) << (edge / 4 + 2) % 3;
}

constexpr int high_corner(int edge) {
    return low_corner(edge) | 1 << edge / 4;
}

/// A bit for each of the two faces that the edge lies in, by `Face`.
constexpr unsigned faces_of(int edge) {
    return 1u << (2 * ((edge / 4 + 1) % 3) + (edge & 1)) | 1u << (2 * ((edge / 4 + 2) % 3) + (edge >> 1 & 1));
}

inline constexpr int longest_loop = 7;

/// The edges round one piece of surface, anticlockwise from outside.
struct Loop {
    std::uint8_t size = 0;
    std::array<std::uint8_t, longest_loop> edges{};
};

/// Those that a case does not need are empty. Two inside corners across a face are always joined, so the
/// cubes on both sides of it agree.
extern const std::array<std::array<Loop, 4>, 256> case_loops;

struct CaseTriangles {
    std::array<std::uint8_t, 15> edges{};  ///< Those past the count repeat the first.
    std::uint8_t index_count = 0;
};

extern const std::array<CaseTriangles, 256> case_triangles;

struct LoopPoint {
    glm::ivec3 position;
    unsigned faces;  ///< Of the cube, that it lies in.
};

/// The point whose fan has the shortest diagonals, or -1. No diagonal may lie in a face of the cube: the next
/// cube could have it too, and four triangles would meet there.
constexpr int fan_apex(std::span<const LoopPoint> points) {
    const int size = static_cast<int>(points.size());
    int best = -1;
    int shortest = 0;
    for (int apex = 0; apex < size; ++apex) {
        unsigned faces = 0;
        int squares = 0;
        for (int i = apex + 2; i < apex + size - 1; ++i) {
            const LoopPoint& other = points[i < size ? i : i - size];
            const glm::ivec3 span = other.position - points[apex].position;
            faces |= other.faces;
            squares += span.x * span.x + span.y * span.y + span.z * span.z;
        }
        if ((faces & points[apex].faces) != 0 || (best >= 0 && squares >= shortest)) continue;
        best = apex;
        shortest = squares;
    }
    return best;
}

}  // namespace karst::smooth
