// Materials as the renderers read them, with their textures and shapes resolved.
#pragma once

#include <glm/vec3.hpp>
#include <vector>

#include "karst/trace/snapshot.h"
#include "trace/shapes/block_geometry.h"

namespace karst {

/// What light needs to know of a material.
struct Optics {
    glm::vec3 color, emission;
    glm::vec3 absorption;  ///< Per voxel.
    float metallic, roughness;
    float transmission;  ///< Zero unless `translucent`.
    float ior, cloudiness;
    bool translucent, cut_out;
    std::array<const Image*, 6> textures;  ///< Null where there is none.
    int texture_span;
    float variation;
    Foliage foliage;
    float ripples;  ///< Zero unless `translucent`.
    int ripple_length;
    /// Whether sunlight comes through to its far side. It is dimmed by `absorption` on the way.
    bool backlit;
    bool patterned;                              ///< Whether it has a texture or variation.
    std::shared_ptr<const BlockGeometry> shape;  ///< Null for a plain cube.
    bool smooth;          ///< Whether it is under a smooth surface, which then takes the place of its shape.
    bool has_level;       ///< Otherwise the levels that wet voxels have for it do not count.
    float joining_index;  ///< As `karst::joining_index`.
    float texture_glow;   ///< Zero unless it `emits`.

    [[nodiscard]] bool emits() const { return emission != glm::vec3(0); }
    /// Whether rays can come through it to the faces around it.
    [[nodiscard]] bool lets_light_by() const { return translucent || shape != nullptr; }
    /// Whether both are liquids that have no surface between them.
    [[nodiscard]] bool joins(const Optics& other) const {
        return joining_index != 0 && joining_index == other.joining_index;
    }
    /// The one of its `Material::faces` that a hit on it is on, or null.
    [[nodiscard]] const TracedFace* face_of(const Hit& hit) const {
        return hit.part != 0 && shape && shape->faces ? shape->faces->face_of(hit) : nullptr;
    }
};

class OpticsTable {
public:
    /// Of the terrain's materials, and of those that models have of their own.
    /// The pictures of `textures`, and the snapshot's models, must outlive it. It shares the faces that an
    /// `earlier` table, or else the snapshot, has for the same materials, and reads nothing else of that
    /// table.
    OpticsTable(const MaterialTable& materials, const Textures& textures, const Snapshot& voxels,
                const OpticsTable* earlier = nullptr);

    /// The default material for an unknown id. `model` is as `Hit::model`.
    [[nodiscard]] const Optics& of(MaterialId id, std::uint32_t model) const {
        const Table table = tables_[model];
        return optics_[table.first + std::min<std::size_t>(id, table.size)];
    }
    [[nodiscard]] const Optics& operator[](MaterialId id) const { return of(id, 0); }
    [[nodiscard]] const Optics& operator[](const Hit& hit) const { return of(hit.material, hit.model); }
    [[nodiscard]] const Optics& operator[](const Ray& ray) const { return of(ray.medium, ray.model); }

    /// Whether any material but air is translucent.
    [[nodiscard]] bool has_glass() const { return has_glass_; }

    /// A range of `all`. The default material follows it.
    struct Table {
        std::size_t first, size;
    };
    [[nodiscard]] Table table(std::uint32_t model) const { return tables_[model]; }
    [[nodiscard]] const std::vector<Optics>& all() const { return optics_; }

private:
    Table add(const MaterialTable& materials, const Textures& textures, const Snapshot& voxels,
              std::uint32_t model, const OpticsTable* earlier);

    std::vector<Optics> optics_;
    std::vector<Table> tables_;
    bool has_glass_ = false;
};

/// The factor for the colour that the texture of a `Face` gives at a point `within` a voxel.
[[nodiscard]] glm::vec3 texture_tint(const Optics& optics, glm::ivec3 voxel, glm::vec3 within, int face);

/// The colour where a ray of unit direction hit a face.
[[nodiscard]] glm::vec3 color_at(const Optics& optics, const Snapshot& voxels, const Ray& ray,
                                 const Hit& hit);

/// A texture's pixel as a factor for the colour. Clear parts are white, unless they are cut out.
[[nodiscard]] inline glm::vec3 tint_of(glm::vec4 pixel, bool cut_out) {
    return cut_out && pixel.a > 0 ? glm::vec3(pixel) / pixel.a : glm::vec3(pixel) + (1 - pixel.a);
}

}  // namespace karst
