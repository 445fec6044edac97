// Cascaded shadow maps for the mesh method. The cascades are squares that face the sun, centred near the eye,
// with radii in a geometric series. One is drawn again when the sun or the eye has moved too far. After a
// change of meshes, the nearest are drawn at once and the others take turns.
#include "gpu/raster/draw_list.h"

#include <glm/common.hpp>
#include <glm/geometric.hpp>

namespace karst::gpu {
namespace {

constexpr double least_radius = 32, most_radius = 32768;
/// The share of its radius by which the eye may leave a cascade's centre.
constexpr double slack = 0.2;
/// The first two cascades follow a change at once. The others are costly and far away, so they take turns, at
/// least this many frames apart.
constexpr int prompt_cascades = 2, frames_between = 8;

}  // namespace

std::vector<int> Cascades::follow(const DrawList& draws, int side, bool changed, FrameData& data) {
    const glm::vec3 sun = data.sun_radiance != glm::vec3(0) ? data.sun_direction : glm::vec3(0);
    const bool renews = std::exchange(sun_, sun) != sun || side_ != side || data.sample_index == 0;
    side_ = side;
    const glm::vec3 towards = data.sun_direction;
    // Askew, since a texel grid that nearly follows the voxels' edges gives long steps.
    data.sun_right = glm::normalize(
        glm::cross(std::abs(towards.y) < 0.9f ? glm::vec3(0.2f, 1, 0.1f) : glm::vec3(1, 0, 0.4f), towards));
    data.sun_up = glm::cross(towards, data.sun_right);

    const glm::dvec3 anchor(data.anchor);
    const glm::dvec3 center = anchor + glm::dvec3(glm::clamp(data.lens.eye, draws.low(), draws.high()));
    const double across = 1.3 * glm::distance(draws.low(), draws.high());
    const double widest = std::exp2(std::ceil(std::log2(std::clamp(across, least_radius, most_radius))));
    std::vector<int> due;
    int oldest = -1;
    for (int i = 0; i < cascade_count; ++i) {
        Cascade& cascade = cascades_[i];
        const bool used = sun != glm::vec3(0) && (i == 0 || widest > least_radius);
        const double radius =
            used ? least_radius * std::pow(widest / least_radius, i / (cascade_count - 1.0)) : 0;
        cascade.stale = cascade.stale || changed;
        ++cascade.age;
        if (renews || radius != cascade.radius || glm::distance(center, cascade.center) > slack * radius ||
            (cascade.stale && i < prompt_cascades)) {
            const bool stays =
                radius == cascade.radius && glm::distance(center, cascade.center) <= slack * radius;
            cascade = {stays ? cascade.center : center, radius};
            if (used) due.push_back(i);
        } else if (used && cascade.stale && (oldest < 0 || cascade.age > cascades_[oldest].age)) {
            oldest = i;
        }
        data.cascades[i] = glm::vec4(cascade.center - anchor, radius);
    }
    const auto rested = [](const Cascade& cascade) { return cascade.age >= frames_between; };
    if (oldest >= 0 && std::ranges::all_of(std::span(cascades_).subspan(prompt_cascades), rested)) {
        cascades_[oldest] = {cascades_[oldest].center, cascades_[oldest].radius};
        due.push_back(oldest);
    }
    return due;
}

DrawList::Planes Cascades::planes_of(int index, const FrameData& data) {
    const glm::vec4 cascade = data.cascades[index];
    const auto plane = [&](glm::vec3 inwards, float radii) {
        return glm::vec4(inwards, radii * cascade.w - glm::dot(inwards, glm::vec3(cascade)));
    };
    return {plane(data.sun_right, 1), plane(-data.sun_right, 1), plane(data.sun_up, 1),
            plane(-data.sun_up, 1), plane(data.sun_direction, cascade_depth / 2)};
}

}  // namespace karst::gpu
