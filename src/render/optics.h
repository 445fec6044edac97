#pragma once

#include <glm/vec3.hpp>
#include <vector>

#include "karst/voxel/material.h"

namespace karst {

/// What light needs to know of a material.
struct Optics {
    glm::vec3 color, emission;
    glm::vec3 absorption;  ///< Per voxel.
    float metallic, roughness;
    float transmission;  ///< Zero unless `translucent`.
    float ior, cloudiness;
    bool translucent;

    [[nodiscard]] bool emits() const { return emission != glm::vec3(0); }
};

class OpticsTable {
public:
    explicit OpticsTable(const MaterialTable& materials);

    /// The default material for an unknown id.
    [[nodiscard]] const Optics& operator[](MaterialId id) const {
        return optics_[std::min<std::size_t>(id, optics_.size() - 1)];
    }

private:
    std::vector<Optics> optics_;
};

}  // namespace karst
