// Reads block states as materials, and measures how they look.
#pragma once

#include <glm/vector_relational.hpp>

#include "support/file_builders.h"
#include "support/voxel_files.h"

namespace karst::test {

/// A build with one of each state.
inline VoxelFile build_of(const std::vector<std::string>& states, const ReadOptions& options = {}) {
    return good(decode(sponge_schematic(2, {static_cast<int>(states.size()), 1, 1}, states), options));
}

/// The material without its name, so that looks can be compared.
inline Material nameless(Material material) {
    material.name.clear();
    return material;
}

/// One block. Points are in sixteenths, as in the game's models.
class SampleBlock {
public:
    explicit SampleBlock(const std::string& state, const ReadOptions& options = {})
        : file(build_of({state}, options)), material(file.content.materials[1]) {}

    [[nodiscard]] bool fills(glm::vec3 point) const {
        return material.shape == BlockShape::cube ||
               std::ranges::any_of(material.boxes, [&](const ShapeBox& box) {
                   return glm::all(glm::lessThanEqual(box.min, point / 16.0f)) &&
                          glm::all(glm::lessThanEqual(point / 16.0f, box.max));
               });
    }

    /// The pixel of a side's picture, times the material's colour. Row 0 is the top.
    [[nodiscard]] glm::vec4 pixel(Face face, int column, int row) const {
        const Image& picture = *file.content.textures.at(material.textures[static_cast<int>(face)]);
        return picture.at(column, row) * glm::vec4(material.color, 1);
    }

    /// How many rows of the south side's picture have anything in them.
    [[nodiscard]] int rows_drawn() const {
        int rows = 0;
        for (int row = 0; row < 16; ++row) {
            float alpha = 0;
            for (int column = 0; column < 16; ++column) alpha += pixel(Face::pos_z, column, row).a;
            rows += alpha > 0 ? 1 : 0;
        }
        return rows;
    }

    VoxelFile file;
    Material material;
};

}  // namespace karst::test
