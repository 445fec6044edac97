// The ray queries that acoustics is built on, and the acoustic properties of materials.
#pragma once

#include <map>
#include <vector>

#include "karst/trace/snapshot.h"
#include "karst/voxel/material.h"

namespace karst::audio {

/// What a material does to sound.
struct Matter {
    MatterState state = MatterState::passable;
    float bulk = 0;        ///< The thickness of rock that a unit of it is worth.
    float absorption = 0;  ///< The share of energy that a reflection loses.

    [[nodiscard]] bool solid() const { return state == MatterState::solid; }
};

struct Obstacle {
    float distance = 0;  ///< In voxels. The ray's `max_distance` if it met nothing.
    bool met = false;
    glm::vec3 normal{0};  ///< Zero if the ray started inside it.
    float absorption = 0;
};

/// Rays as sound goes: through liquids and passable plants, and out of a model in which they start, which
/// is the body of whoever speaks or listens. It borrows its arguments.
class SoundRays {
public:
    SoundRays(const Snapshot& voxels, const MaterialTable& materials, double voxel_size)
        : voxels_(voxels), materials_(materials), bounds_(voxels.bounds()), voxel_size_(voxel_size) {}

    /// The first solid on each ray. Directions are of unit length.
    [[nodiscard]] std::vector<Obstacle> obstacles(std::vector<Ray> rays);
    /// How much matter lies between two points, as the metres of rock that would muffle as much.
    [[nodiscard]] double bulk_between(glm::dvec3 from, glm::dvec3 to);
    /// The terrain's matter at a point. Models do not count.
    [[nodiscard]] Matter matter_at(glm::dvec3 point);

    [[nodiscard]] double metres(double voxels) const { return voxels * voxel_size_; }
    [[nodiscard]] double voxels(double metres) const { return metres / voxel_size_; }

private:
    Matter matter_of(MaterialId id, std::uint32_t model);

    const Snapshot& voxels_;
    const MaterialTable& materials_;
    Box bounds_;
    double voxel_size_;
    std::map<std::pair<const MaterialTable*, MaterialId>, Matter> known_;
};

/// It has no direction, and so meets nothing, if the points are the same.
[[nodiscard]] Ray ray_between(glm::dvec3 from, glm::dvec3 to);

/// Rays spread evenly over the sphere, on a Fibonacci spiral.
[[nodiscard]] std::vector<Ray> fan_of_rays(glm::dvec3 origin, int count, double length);

}  // namespace karst::audio
