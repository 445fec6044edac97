// Turns the elements of models into the quads that the game would draw.
#pragma once

#include <glm/common.hpp>

#include "formats/minecraft/packs/block_states.h"
#include "formats/minecraft/packs/model_file.h"
#include "formats/minecraft/packs/pack_pictures.h"

namespace karst::minecraft {

struct ModelQuad {
    ShapeFace face;  ///< Without the name of a picture.
    const PackTexture* texture = nullptr;
    int tint_index = -1;

    /// As long as the quad's area.
    [[nodiscard]] glm::vec3 normal() const;
    [[nodiscard]] ShapeBox bounds() const;
};

/// The space that an element takes.
struct ModelBox {
    ShapeBox bounds;
    float volume = 0;       ///< Of the element, which is less than that of `bounds` if it is tilted.
    bool is_exact = false;  ///< Whether the element is just `bounds`, and not inside out.
};

/// All the models of a block's state, where they stand in its voxel.
struct BakedModel {
    std::vector<ModelQuad> quads;
    std::vector<ModelBox> boxes;

    /// The texture of a variable. For null, the face is left out.
    using TextureFinder = std::function<const PackTexture*(const std::string&)>;
    /// Leaves out what has no area in the voxel. Throws past `max_shape_faces`.
    void add(std::span<const ModelElement> elements, const ModelUse& use, const TextureFinder& texture_of);

    [[nodiscard]] bool takes_tint() const;
};

/// Where a point lies in the picture of a cube's side. The game and Karst lay these pictures alike.
[[nodiscard]] glm::vec2 point_on_side(glm::vec3 point, int side);

/// Rounds away the errors of turning, so that what lies on a grid can be compared exactly.
template <class Vector>
[[nodiscard]] Vector without_noise(Vector value) {
    constexpr float steps = 1 << 16;
    return glm::round(value * steps) / steps + 0.0f;  // The sum makes a negative zero positive.
}

}  // namespace karst::minecraft
