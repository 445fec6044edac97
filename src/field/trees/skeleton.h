// The plan of a tree before it becomes voxels: its limbs, and the clumps of leaves that they carry.
#pragma once

#include <glm/vec3.hpp>
#include <vector>

#include "karst/field/tree.h"

namespace karst::field {

/// A straight piece of trunk or branch, which tapers.
struct Limb {
    glm::dvec3 from, to;
    double from_radius, to_radius;
};

/// An ellipsoid of leaves.
struct Clump {
    glm::dvec3 center;
    double radius, half_height;
    double tone;  ///< From 0 for the first of the tree's leaves to 1 for the last.
};

struct Skeleton {
    std::vector<Limb> limbs;
    std::vector<Clump> clumps;
};

/// These are written out so that they round alike everywhere. Another module's copy of glm's may be fused.
inline double plain_dot(glm::dvec3 a, glm::dvec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
inline double squared_length(glm::dvec3 v) {
    return plain_dot(v, v);
}

/// The width that was asked for, or else the usual one for the form.
[[nodiscard]] double crown_width(const Tree& options);
/// How far the trunk reaches below the origin.
[[nodiscard]] double root_depth(const Tree& options);
/// The options must be valid.
[[nodiscard]] Skeleton grow_skeleton(const Tree& options);

}  // namespace karst::field
