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

OpticsTable::Table OpticsTable::add(const MaterialTable& materials) {
    const Table table{optics_.size(), materials.size()};
    for (std::size_t id = 0; id < materials.size(); ++id) {
        optics_.push_back(optics_of(materials[static_cast<MaterialId>(id)]));
    }
    optics_.push_back(optics_of({}));
    return table;
}

OpticsTable::OpticsTable(const MaterialTable& materials, const Snapshot& voxels) {
    tables_.push_back(add(materials));
    std::map<const MaterialTable*, Table> known{{nullptr, tables_[0]}};
    for (std::uint32_t model = 1; model <= voxels.model_count(); ++model) {
        const MaterialTable* const own = voxels.model(model).materials.get();
        if (!known.contains(own)) known.emplace(own, add(*own));
        tables_.push_back(known.at(own));
    }
}

}  // namespace karst
