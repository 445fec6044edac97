// Each of a body's floats displaces liquid by how deep its upright line is in it.
#include "physics/liquids/buoyancy.h"

#include <utility>

#include "physics/liquids/wetness.h"

namespace karst::physics {
namespace {

/// The sums over a body's floats. Masses are in kilograms.
struct Displacement {
    double mass = 0;
    double lifting = 0;  ///< Of that, what does not fall...
    Vec moment{0};       ///< ...and its first moment.
    double volume = 0;   ///< Of the whole body, in cubic metres...
    double wet_volume = 0;
    Touch surface{};  ///< The highest wet point.
    Vec current{0};
};

Displacement displacement_of(const RigidBody& body, Voxels& voxels, const Step& step) {
    // A current is costly to find, so only every so many wet floats ask for theirs.
    constexpr int floats_a_sample = 4;
    const BodyShape& geometry = body.geometry;
    const double height = glm::dot(glm::abs(up * body.frame.axes), geometry.float_size);
    const double cubic_metres = step.voxel_size * step.voxel_size * step.voxel_size;
    Displacement sum;
    int wet_floats = 0;
    int samples = 0;
    for (const Float& part : geometry.floats) {
        sum.volume += part.volume * cubic_metres;
        const Vec arm = body.frame.axes * part.center;
        const Vec foot = body.frame.origin + arm - 0.5 * height * up;
        const Wetness wet = wetness(voxels, foot, height);
        if (wet.share <= 0) continue;
        const double full = part.volume * cubic_metres * voxels.material(wet.liquid).density;
        sum.mass += wet.share * full;
        sum.lifting += (wet.share - wet.falling) * full;
        sum.moment += (wet.share - wet.falling) * full * arm;
        sum.wet_volume += wet.share * part.volume * cubic_metres;
        if (wet_floats == 0 || wet.top > sum.surface.point.y)
            sum.surface = {{}, wet.liquid, {foot.x, wet.top, foot.z}, up};
        if (wet_floats++ % floats_a_sample != 0) continue;
        sum.current += current_along(voxels, foot, wet, step.liquid_gravity, step.voxel_size);
        ++samples;
    }
    sum.current /= std::max(samples, 1);
    return sum;
}

}  // namespace

void float_in_liquid(RigidBody& body, Voxels& voxels, Vec gravity, const Step& step,
                     std::vector<ContactEvent>& events) {
    const BodyShape& geometry = body.geometry;
    const Displacement displaced = displacement_of(body, voxels, step);
    const Vec relative = body.motion.velocity - displaced.current;
    if (!std::exchange(body.wet, displaced.mass > 0) && body.wet)
        events.push_back({ContactEvent::Kind::splashed, body.id, displaced.surface, glm::length(relative)});
    // This also keeps a very light body from being shot out.
    body.added_mass = 0.5 * displaced.mass;
    if (!body.wet) return;
    const double moved = geometry.mass + body.added_mass;
    // These are shares of its speed, each second. The first stands for waves and eddies.
    const double drag = (2 + 0.3 * glm::length(relative) / geometry.radius()) * displaced.mass / moved;
    const double viscous = viscous_drag(voxels.material(displaced.surface.material), displaced.volume) *
                           (displaced.wet_volume / displaced.volume) / moved;
    // The solver adds gravity later, and in full.
    const Vec fall = gravity * step.seconds;
    const Vec undamped = relative + fall * (geometry.mass - displaced.lifting) / moved;
    body.motion.velocity = displaced.current + undamped / (1 + (drag + viscous) * step.seconds) - fall;
    // Viscosity stops a ball's spin 10/3 times as fast as its travel.
    body.motion.spin =
        (body.motion.spin + body.spin_from(glm::cross(displaced.moment, -fall)) * geometry.mass / moved) /
        (1 + (drag + viscous * 10 / 3) * step.seconds);
}

}  // namespace karst::physics
