// The materials, textures and samplers of a .glb file.
#pragma once

#include <glm/vec2.hpp>
#include <nlohmann/json_fwd.hpp>

#include "formats/meshes/surfaces.h"

namespace karst::meshes {

/// Sorts surfaces into glTF materials. Plain ones share one each for opaque, emitting and glass, and look up
/// what differs among them in palettes. A texture must repeat, so each surface with one has its own material.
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
    [[nodiscard]] glm::vec2 swatch_of(std::uint32_t surface) const;

    /// Adds a material for each group, with their textures and samplers. Returns the PNG files of the images.
    [[nodiscard]] std::vector<std::vector<std::uint8_t>> describe(nlohmann::json& gltf);

private:
    class Describer;

    const std::vector<Surface>& surfaces_;
    std::vector<Group> groups_;
    std::vector<std::uint32_t> group_of_;
    std::uint32_t swatches_across_;
};

}  // namespace karst::meshes
