#include "karst/scene/body.h"

#include "core/ranges.h"

namespace karst {

Result<> Body::check() const {
    Ranges ranges;
    ranges("a body's mass", options.mass.value_or(1), 1e-6, 1e15);
    ranges("a body's friction", options.friction.value_or(0), 0, 100);
    ranges("a body's bounce", options.bounce, 0, 1);
    ranges("a body's gravity", options.gravity.value_or(glm::dvec3(0)), max_gravity);
    return ranges("a velocity", motion.velocity, max_speed)("a spin", motion.spin, max_speed).result();
}

}  // namespace karst
