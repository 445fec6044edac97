// The materials, textures and samplers of a .glb file.
#pragma once

#include <glm/vec2.hpp>
#include <nlohmann/json_fwd.hpp>

#include "formats/meshes/writers/swatches.h"

namespace karst::meshes {

/// Sorts surfaces into glTF materials. Plain ones share one each for opaque, emitting and glass, and look up
/// what differs among them in palettes. They are split where a palette would lose too much: glass by its
/// transmission and index of refraction, and lamps by their order of brightness. A texture must repeat, so
/// each surface with one has its own material.
class GlbMaterials {
public:
    struct Group {
        std::vector<std::uint32_t> surfaces;
        bool vertex_colors = false;
        bool uvs = false;  ///< Known after `describe`.
    };

    /// The surfaces must outlive it.
    explicit GlbMaterials(const std::vector<Surface>& surfaces);

    [[nodiscard]] std::uint32_t group_of(std::uint32_t surface) const { return group_of_[surface]; }
    [[nodiscard]] const Group& group(std::uint32_t index) const { return groups_[index]; }
    /// Where the palettes hold a surface.
    [[nodiscard]] glm::vec2 swatch_of(std::uint32_t surface) const { return swatches_.middle_of(surface); }

    /// Adds a material for each group, with their textures and samplers. Returns the PNG files of the images.
    [[nodiscard]] std::vector<std::vector<std::uint8_t>> describe(nlohmann::json& gltf);

private:
    class Describer;

    /// The radiance that white stands for in a surface's swatch of emission, or 0 if it has none.
    [[nodiscard]] float full_glow_of(const Surface& surface) const;

    const std::vector<Surface>& surfaces_;
    std::vector<Group> groups_;
    std::vector<std::uint32_t> group_of_;
    Swatches swatches_;
    float brightest_ = 0;  // Of all the emissions.
};

}  // namespace karst::meshes
