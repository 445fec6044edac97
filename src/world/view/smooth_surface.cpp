#include "world/view/smooth_surface.h"

#include <glm/common.hpp>

#include "trace/walk.h"
#include "voxel/nearness.h"

namespace karst {

std::optional<SurfaceSample> SmoothSurface::sample(glm::dvec3 point) {
    const glm::dvec3 first = glm::floor(point - 0.5);
    if (std::isnan(first.x + first.y + first.z) ||
        std::max({std::abs(first.x), std::abs(first.y), std::abs(first.z)}) > world_limit)
        return std::nullopt;
    const glm::vec3 share(point - 0.5 - first);
    SurfaceSample result;
    float best_weight = -1;
    for (int corner = 0; corner < 8; ++corner) {
        const glm::ivec3 side = glm::ivec3(corner) >> glm::ivec3(0, 1, 2) & 1;
        const VoxelPos p = VoxelPos::from(first) + side;
        if (last_ == nullptr || chunk_of(p) != last_position_) last_ = find_(last_position_ = chunk_of(p));
        if (last_ == nullptr) return std::nullopt;
        const MaterialId id = last_->ids.get(local_of(p));
        const float distance = signed_distance(last_->nearness.get(local_of(p)), id, materials_);
        const glm::vec3 w = glm::mix(1.0f - share, share, glm::vec3(side));
        const float weight = w.x * w.y * w.z;
        result.distance += weight * distance;
        result.gradient += glm::vec3(2 * side - 1) * glm::vec3(w.y * w.z, w.x * w.z, w.x * w.y) * distance;
        if (distance >= 0 || weight <= best_weight) continue;
        best_weight = weight;
        result.material = id;
    }
    return result;
}

std::optional<SurfaceHit> SmoothSurface::trace(const Ray& ray) {
    // A blend of true distances is at most the root of 3 steep. Only a graze is shorter than the least step.
    constexpr double safe_share = 0.55;
    constexpr double least_step = 0.02;
    constexpr int bisections = 16;
    if (!valid(ray)) return std::nullopt;
    const glm::dvec3 direction = glm::normalize(glm::dvec3(ray.direction));
    const auto at = [&](double distance) { return sample(ray.origin + direction * distance); };
    double outside = 0;
    double reached = 0;
    std::optional<SurfaceSample> found = at(0);
    while (found && found->distance > 0) {
        if (reached >= ray.max_distance) return std::nullopt;
        outside = reached;
        reached =
            std::min<double>(reached + std::max(safe_share * found->distance, least_step), ray.max_distance);
        found = at(reached);
    }
    if (!found) return std::nullopt;
    SurfaceSample inside = *found;
    for (int i = 0; i < bisections; ++i) {
        const double middle = (outside + reached) / 2;
        const std::optional<SurfaceSample> there = at(middle);
        const bool under = there && there->distance <= 0;
        (under ? reached : outside) = middle;
        if (under) inside = *there;
    }
    const glm::vec3 normal =
        inside.gradient == glm::vec3(0) ? glm::vec3(-direction) : glm::normalize(inside.gradient);
    return SurfaceHit{static_cast<float>(reached), ray.origin + direction * reached, normal, inside.material};
}

}  // namespace karst
