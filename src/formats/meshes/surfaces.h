// The materials of an exported mesh. A block may have a texture for each face, but a mesh's material has only
// one, so each such pair is a `Surface`.
#pragma once

#include <algorithm>
#include <tuple>

#include "formats/images/encoders.h"
#include "karst/core/coords.h"
#include "karst/voxel/material.h"

namespace karst::meshes {

/// The share of its transmission that glass loses in alpha, where a format can blend but not refract. Even
/// clear glass must be seen. The MTL reader undoes this for Karst's own files.
inline constexpr float alpha_per_transmission = 0.6f;

/// A material with one of its textures.
struct Surface {
    const Material* material;
    const Image* texture;  ///< Null if it is plain, or smooth.
    glm::vec3 color;       ///< The material's, times the mean of that texture.
    bool smooth;
    Opacity opacity;

    [[nodiscard]] bool glass() const { return opacity == Opacity::translucent; }
    [[nodiscard]] bool emits() const { return material->emission != glm::vec3(0); }
    /// Whether its texture is also what it emits, times `Material::texture_glow`.
    [[nodiscard]] bool emits_texture() const {
        return emits() && texture != nullptr && material->texture_glow > 0;
    }
    [[nodiscard]] bool cut_out() const { return texture != nullptr && opacity == Opacity::cut_out; }
    /// For OBJ and PLY.
    [[nodiscard]] float alpha() const {
        return glass() ? 1 - alpha_per_transmission * material->transmission : 1;
    }
    /// What is neither metal nor glass is matt.
    [[nodiscard]] float roughness() const {
        return glass() || material->metallic > 0 ? material->roughness : 1;
    }
    /// The texture times `tint`. Its clear parts are white, unless they are cut out.
    [[nodiscard]] BytePicture picture(glm::vec3 tint) const;
};

/// The side of a block whose texture a surface with this normal shows.
[[nodiscard]] Face face_of(glm::vec3 normal);

/// The surfaces that a file uses, numbered as they are met. They point into the tables and textures.
/// Textured ones that look alike are one.
class Surfaces {
public:
    static constexpr int first_shape_face = 6;

    Surfaces(const Textures& textures, bool watertight) : textures_(&textures), watertight_(watertight) {}

    /// `own_textures` is as `PlacedVolume::textures`. `picture` is a `Face`, or `first_shape_face` plus an
    /// index among the material's `faces`.
    std::uint32_t number_of(const MaterialTable& materials, const Textures* own_textures, std::uint32_t id,
                            int picture, bool smooth);
    [[nodiscard]] const std::vector<Surface>& all() const { return all_; }

private:
    const Textures* textures_;
    bool watertight_;
    std::vector<Surface> all_;
    std::map<std::tuple<const Material*, const Textures*, int, bool>, std::uint32_t> numbers_;
};

/// The value that most of a triangle's corners have, or else the lowest.
constexpr std::uint32_t majority_of(std::uint32_t a, std::uint32_t b, std::uint32_t c) {
    if (a == b || a == c) return a;
    return b == c ? b : std::min({a, b, c});
}

}  // namespace karst::meshes
