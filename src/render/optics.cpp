#include "render/optics.h"

#include <glm/common.hpp>
#include <glm/exponential.hpp>

namespace karst {
namespace {

Optics optics_of(const Material& m) {
    constexpr float darkest_tint = 1e-3f;
    const bool translucent = m.opacity == Opacity::translucent;
    const glm::vec3 absorption = -glm::log(glm::max(m.color, darkest_tint)) / m.tint_depth;
    return {.color = m.color,
            .emission = m.emission,
            .absorption = m.cloudiness > 0 ? glm::vec3(0) : absorption,
            .metallic = m.metallic,
            .roughness = m.roughness,
            .transmission = translucent ? m.transmission : 0,
            .ior = m.ior,
            .cloudiness = m.cloudiness,
            .translucent = translucent};
}

}  // namespace

OpticsTable::OpticsTable(const MaterialTable& materials) {
    for (std::size_t id = 0; id < materials.size(); ++id) {
        optics_.push_back(optics_of(materials[static_cast<MaterialId>(id)]));
    }
    optics_.push_back(optics_of({}));
}

}  // namespace karst
