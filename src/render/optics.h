#pragma once

#include <glm/vec3.hpp>
#include <vector>

#include "karst/trace/snapshot.h"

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
    /// Of the terrain's materials, and of those that models have of their own.
    OpticsTable(const MaterialTable& materials, const Snapshot& voxels);

    /// The default material for an unknown id. `model` is as `Hit::model`.
    [[nodiscard]] const Optics& of(MaterialId id, std::uint32_t model) const {
        const Table table = tables_[model];
        return optics_[table.first + std::min<std::size_t>(id, table.size)];
    }
    [[nodiscard]] const Optics& operator[](MaterialId id) const { return of(id, 0); }
    [[nodiscard]] const Optics& operator[](const Hit& hit) const { return of(hit.material, hit.model); }
    [[nodiscard]] const Optics& operator[](const Ray& ray) const { return of(ray.medium, ray.model); }

private:
    struct Table {
        std::size_t first, size;  // The default material follows them.
    };
    Table add(const MaterialTable& materials);

    std::vector<Optics> optics_;
    std::vector<Table> tables_;
};

}  // namespace karst
