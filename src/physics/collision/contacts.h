// One piece against another. All is in B's space, where `frame` places A's.
#pragma once

#include <vector>

#include "physics/collision/geometry.h"

namespace karst::physics {

/// Each appends the points at which the two are nearer than `margin`.
void box_contacts(const Piece& a, const Frame& frame, const Piece& b, double margin,
                  std::vector<Contact>& out);
/// A is round, and B may be.
void round_contacts(const Piece& a, const Frame& frame, const Piece& b, double margin,
                    std::vector<Contact>& out);

[[nodiscard]] Impact box_impact(const Piece& a, const Frame& frame, const Piece& b, const Sweep& sweep);
[[nodiscard]] Impact round_impact(const Piece& a, const Frame& frame, const Piece& b, const Sweep& sweep);

/// A point just inside a box, near `point`.
inline Vec just_inside(const Piece& b, Vec point) {
    return glm::clamp(point, b.center - 0.999 * b.half, b.center + 0.999 * b.half);
}

/// How much deeper than the shortest way out one through open faces may be. Beyond that, the overlap is
/// another piece's business.
inline constexpr double longest_detour = 0.25;

/// Keeps the few contacts that a solver needs: for each direction, the corners of their patch and the
/// deepest. A thing that is buried, and has no other way out, gets one that lifts it.
void reduce(std::vector<Contact>& contacts);

}  // namespace karst::physics
