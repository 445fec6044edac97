// The narrow phase: contacts and sweeps between two convex pieces, and the reduction of contacts to a
// manifold. Pieces are tested in B's space, and `frame` takes A's space there.
#pragma once

#include <vector>

#include "physics/collision/geometry.h"

namespace karst::physics {

/// Appends the points at which two boxes are nearer than `margin`.
void box_contacts(const Piece& a, const Frame& frame, const Piece& b, double margin,
                  std::vector<Contact>& out);
/// The same where A is a sphere or a capsule. B may be any piece.
void round_contacts(const Piece& a, const Frame& frame, const Piece& b, double margin,
                    std::vector<Contact>& out);

/// Where A first hits B along a sweep: for two boxes, and for a round A.
[[nodiscard]] Impact box_impact(const Piece& a, const Frame& frame, const Piece& b, const Sweep& sweep);
[[nodiscard]] Impact round_impact(const Piece& a, const Frame& frame, const Piece& b, const Sweep& sweep);

/// A point just inside a box, near `point`.
inline Vec just_inside(const Piece& b, Vec point) {
    return glm::clamp(point, b.center - 0.999 * b.half, b.center + 0.999 * b.half);
}

/// How much longer than the shortest push a push through open faces may be. A deeper overlap is left for a
/// neighbouring piece to resolve.
inline constexpr double longest_detour = 0.25;

/// Reduces contacts to the manifold that a solver needs: for each direction of normal, up to four corners of
/// the patch and its deepest point. A body whose contacts are all `buried` gets one that pushes it upwards,
/// unless the overlap is slight.
void reduce(std::vector<Contact>& contacts);

}  // namespace karst::physics
