#pragma once

#include "karst/voxel/material.h"
#include "support/helpers.h"

namespace karst::test {

inline Material of_boxes(std::vector<ShapeBox> boxes, Material material = {}) {
    material.shape = BlockShape::boxes;
    material.boxes = std::move(boxes);
    return material;
}

inline Material cut_by(const std::string& texture, Material material = {}) {
    material.opacity = Opacity::cut_out;
    material.textures.fill(texture);
    return material;
}

/// White, with about half of its pixels clear.
inline std::shared_ptr<const Image> lace(int width, int height, unsigned seed) {
    Random random(seed);
    auto picture = std::make_shared<Image>(width, height);
    for (glm::vec4& pixel : picture->pixels()) pixel = glm::vec4(random.real() < 0.5 ? 0.0f : 1.0f);
    return picture;
}

/// A block of each kind that is not translucent.
struct ShapedBlocks {
    MaterialTable materials;
    Textures textures{{"fine", lace(8, 4, 1)}, {"coarse", lace(4, 4, 2)}};

    ShapedBlocks() {
        Material leaves =
            cut_by("fine", {.color = {0.2f, 0.7f, 0.1f}, .texture_span = 3, .hides_own_faces = false});
        leaves.textures[static_cast<int>(Face::pos_x)] = "coarse";
        for (Material material :
             {Material(), leaves, cut_by("coarse"), Material{.shape = BlockShape::cross},
              cut_by("fine", {.color = {0.8f, 0.3f, 0.2f}, .shape = BlockShape::cross}),
              of_boxes({{{0, 0, 0}, {1, 0.5f, 1}}, {{0, 0.5f, 0}, {1, 1, 0.5f}}}),
              of_boxes({{{0.4f, 0, 0.4f}, {0.6f, 1, 0.6f}}, {{0, 0.3f, 0.45f}, {1, 0.7f, 0.55f}}}),
              of_boxes({{{0.1f, 0.3f, 0.1f}, {0.9f, 0.3f, 0.9f}}}),
              of_boxes({{{0, 0, 0.2f}, {1, 1, 0.4f}}}, cut_by("coarse"))}) {
            material.name = std::to_string(materials.size());
            EXPECT_TRUE(materials.add(material));
        }
    }

    /// They fill `share` of the box.
    [[nodiscard]] Volume jumble(const Box& box, double share, Random& random) const {
        Volume volume;
        for_each_voxel(box, [&](VoxelPos p) {
            if (random.real() < share)
                volume.set(p, static_cast<MaterialId>(random.integer(1, static_cast<int>(materials.size()))));
        });
        return volume;
    }
};

}  // namespace karst::test
