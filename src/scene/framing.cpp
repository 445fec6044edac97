// Slides each side of the view's pyramid in until it touches the voxels.
#include <cmath>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>
#include <limits>

#include "karst/scene/camera.h"
#include "voxel/occupancy.h"

namespace karst {
namespace {

constexpr double lowest_sun_deg = 26.6;

/// The furthest that any voxel reaches along a direction.
class Extent {
public:
    Extent(const Volume& volume, std::optional<Orbit> sun) {
        volume.for_each_section([&](VoxelPos corner, const Section& section) {
            parts_.push_back({&section, corner, solid_bounds(section, corner)});
        });
        if (!sun || sun->pitch_deg <= 0) return;
        const glm::dvec3 light = Orbit{sun->yaw_deg, std::max(sun->pitch_deg, lowest_sun_deg)}.direction();
        slant_ = light / light.y;
        floor_ = volume.bounds().min.y;
    }

    [[nodiscard]] double along(glm::dvec3 direction) const {
        if (slant_.y == 0) return voxels_along(direction);
        // The shadow of p is p - (p.y - floor) * slant, so its reach is that of p along another direction.
        const double drift = glm::dot(direction, slant_);
        return std::max(voxels_along(direction),
                        voxels_along(direction - glm::dvec3(0, drift, 0)) + floor_ * drift);
    }

    /// Without the shadow. An empty volume counts as one voxel at the origin.
    [[nodiscard]] double voxels_along(glm::dvec3 direction) const {
        const auto reach = [&](const Box& box) {
            const glm::dvec3 far =
                glm::max(direction * glm::dvec3(box.min.vec()), direction * glm::dvec3(box.max.vec()));
            return far.x + far.y + far.z;
        };
        if (parts_.empty()) return reach(Box::cube({}, 1));
        double furthest = -std::numeric_limits<double>::infinity();
        const auto search = [&](const Part& part) {
            if (reach(part.bounds) <= furthest) return;
            for_each_voxel(part.bounds, [&](VoxelPos p) {
                const glm::ivec3 local = p - part.corner;
                if (part.section->get(Section::index_of(local.x, local.y, local.z)) == air) return;
                furthest = std::max(furthest, reach(Box::cube(p, 1)));
            });
        };
        // The most promising section goes first, which rules out nearly all the others.
        search(*std::ranges::max_element(parts_, {}, [&](const Part& part) { return reach(part.bounds); }));
        for (const Part& part : parts_) search(part);
        return furthest;
    }

private:
    struct Part {
        const Section* section;
        VoxelPos corner;
        Box bounds;
    };
    std::vector<Part> parts_;
    glm::dvec3 slant_{0};  // Towards the sun, one voxel up. Zero for no shadow.
    double floor_ = 0;
};

}  // namespace

Camera frame_volume(Camera camera, const Volume& volume, const Framing& framing) {
    const double aspect = framing.aspect;
    const Camera::Axes axes = Camera{.eye = framing.orbit.direction()}.axes();
    const Extent extent(volume, framing.shadow_from);
    const double near = -extent.along(-axes.forward);
    const double middle = (extent.voxels_along(axes.forward) - extent.voxels_along(-axes.forward)) / 2;
    const double slope_up = std::tan(glm::radians(camera.fov_deg) / 2) * framing.fill;
    const bool parallel = camera.projection == Projection::orthographic;

    // The depth at which an eye just sees both ends of the volume along `side`.
    const auto eye_depth_for = [&](glm::dvec3 side, double slope) {
        const glm::dvec3 lean = parallel ? glm::dvec3(0) : slope * axes.forward;
        return (parallel ? middle : 0) -
               (extent.along(side - lean) + extent.along(-side - lean)) / (2 * slope);
    };
    const double fitted =
        std::min(eye_depth_for(axes.right, slope_up * aspect), eye_depth_for(axes.up, slope_up));
    const double depth = std::min(fitted, near - 1);
    // An orthographic eye that had to step back keeps its scale by narrowing.
    if (parallel && depth != fitted) {
        camera.fov_deg =
            2 * glm::degrees(std::atan(slope_up / framing.fill * (middle - fitted) / (middle - depth)));
    }

    // Where the eye must be along `side` for equal margins. The looser axis takes a few rounds, in which
    // the pyramid narrows until it touches both ends.
    const auto centered = [&](glm::dvec3 side, double slope) {
        double offset = 0;
        for (int round = 0; round < 6; ++round) {
            const glm::dvec3 lean = parallel ? glm::dvec3(0) : slope * axes.forward;
            const double high = extent.along(side - lean);
            const double low = extent.along(-side - lean);
            offset = (high - low) / 2;
            slope += ((high + low) / 2 + slope * depth) / (2 * middle - near - depth);
        }
        return offset * side;
    };
    camera.eye = centered(axes.right, slope_up * aspect) + centered(axes.up, slope_up) + depth * axes.forward;
    camera.target = camera.eye + (middle - depth) * axes.forward;
    return camera;
}

}  // namespace karst
