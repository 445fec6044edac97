// Euler-Bernoulli bending: the cross-section stays plane, so the strain is linear across it. A material is
// taken to be as stiff as it is strong, which lets turf on a rock carry next to nothing, and not break first.
#include "physics/collapse/stress.h"

#include <cassert>
#include <cmath>

namespace karst::physics::collapse {

double Stress::usage(Vec drift) const {
    // A slanting cut is deeper than the beam by 1 / cos, and the beam's modulus goes by the square of that.
    // Beyond 45 degrees a cut along another axis is the better one.
    const double slope = glm::dot(drift, bent_along);
    return std::hypot(axial + bending * (1 + std::min(slope * slope, 1.0)), shear);
}

Stress stress_in(std::span<const Fibre> fibres, int axis, const Load& load) {
    assert(!fibres.empty());
    Vec normal(0);
    normal[axis] = 1;
    Stress stress;
    double strength = 0;
    for (const Fibre& fibre : fibres) {
        strength += fibre.strength;
        stress.centroid += fibre.strength * fibre.center;
    }
    stress.centroid /= strength;
    // The second moments of the area. Each voxel's own also keeps the matrix regular along the normal.
    glm::dmat3 moments(1.0 / 12);
    for (const Fibre& fibre : fibres) {
        const Vec arm = fibre.center - stress.centroid;
        moments += glm::outerProduct(arm, arm * (fibre.strength / strength));
    }
    const glm::dmat3 compliance = glm::inverse(moments) / strength;
    const auto gradient_under = [&](Vec torque) { return compliance * glm::cross(normal, torque); };
    const auto peak_of = [&](Vec gradient, double mean) {
        double peak = 0;
        for (const Fibre& fibre : fibres)
            peak = std::max(peak, std::abs(mean + glm::dot(gradient, fibre.center - stress.centroid)));
        return peak + 0.5 * glm::dot(glm::abs(gradient), Vec(1));
    };

    const Vec torque = glm::cross(load.point - stress.centroid, load.force);
    const Vec gradient = gradient_under(torque);
    const double mean = load.force[axis] / strength;
    stress.axial = std::abs(mean);
    stress.bending = peak_of(gradient, mean) - stress.axial;
    if (glm::length(gradient) > 1e-12) stress.bent_along = glm::normalize(gradient);

    const Vec across = glm::cross(normal, load.force);
    if (glm::length(across) == 0) return stress;
    // Torsion counts as by von Mises, with the modulus for bending. For a beam that runs at an angle through
    // the cut, that gives its true bending stress to within 6%.
    const double torsion = std::sqrt(3.0) * torque[axis] * peak_of(gradient_under(glm::normalize(across)), 0);
    stress.shear = std::hypot(torsion, glm::length(across) / strength);
    return stress;
}

}  // namespace karst::physics::collapse
