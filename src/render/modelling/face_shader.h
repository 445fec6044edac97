// The colour of a face in the modelling view. All of it is worked out in sRGB, from 0 to 255, so that shades
// are evenly spaced to the eye and a pixel needs no conversion.
#pragma once

#include "render/modelling/outlines.h"
#include "render/modelling/voxel_layer.h"

namespace karst::modelling {

/// It is exact for a colour that came from 8-bit sRGB.
[[nodiscard]] glm::vec3 encode_color(glm::vec3 linear);

struct FaceStyle {
    bool edges = false;
    glm::vec3 shades{1};  ///< The brightness of the faces across each axis of the world...
    float underside = 1;  ///< ...but for those that look down.

    [[nodiscard]] static FaceStyle of(const Camera& camera, bool edges);
};

struct ShadedFace {
    glm::vec3 color;
    Outline outline;
};

/// Shades the hits on one volume. It is for one thread, and borrows its arguments.
class FaceShader {
public:
    /// `tint` is as `Ghost::tint`.
    FaceShader(const VoxelLayer& layer, const VolumeInView& volume, const FaceStyle& style, glm::vec4 tint);

    /// `hit` is in the volume's space, on the pixel's ray at `depth`. Its own distance does not count.
    [[nodiscard]] ShadedFace shade(glm::ivec2 pixel, const Hit& hit, float depth);

private:
    /// A colour in full light, and what is added to it for none.
    struct Paint {
        glm::vec3 lit, to_dark;
    };
    /// What all the pixels of one face of a voxel have in common.
    struct KnownFace {
        VoxelPos voxel;
        MaterialId material = air;
        Face face = Face::none;
        std::uint8_t level = 0;  // Of detail.
        Paint paint{};
        bool glows = false, patterned = false, has_rim = false;
        std::uint16_t rim = 0;  // As `rim_of` gives it.
    };

    [[nodiscard]] Paint paint_of(glm::vec3 linear) const;
    [[nodiscard]] float shade_of(glm::vec3 normal) const;
    [[nodiscard]] KnownFace& known_face(const Hit& hit);
    [[nodiscard]] std::uint16_t rim_of(const KnownFace& known) const;
    [[nodiscard]] float contact_shade(KnownFace& known, glm::vec2 within) const;
    [[nodiscard]] std::pair<Ray, Hit> in_world(glm::ivec2 pixel, Hit hit, float depth) const;
    [[nodiscard]] Paint patterned_paint(glm::ivec2 pixel, const Hit& hit, float depth) const;
    [[nodiscard]] ShadedFace shade_part(glm::ivec2 pixel, const Hit& hit, float depth);
    template <int Axis>
    [[nodiscard]] ShadedFace shade_square(glm::ivec2 pixel, const Hit& hit, float depth);
    [[nodiscard]] ShadedFace shade_square(glm::ivec2 pixel, const Hit& hit, float depth);

    const VoxelLayer& layer_;
    const VolumeInView& volume_;
    FaceStyle style_;
    glm::vec3 tint_;
    float tint_share_;
    glm::vec3 origin_dx_, origin_dy_;
    // By `Face`.
    std::array<float, 6> shades_{};
    std::array<std::uint8_t, 6> facings_{};
    std::array<KnownFace, 128> known_{};  // A direct-mapped cache.
    MaterialId last_material_ = air;
    Paint last_paint_{};
};

}  // namespace karst::modelling
