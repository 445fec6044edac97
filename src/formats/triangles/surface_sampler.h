// Works out the colour and the finish of a piece of a triangle from its material, textures and corners.
#pragma once

#include <optional>
#include <set>

#include "formats/triangles/clipper.h"
#include "formats/triangles/triangle_mesh.h"

namespace karst::triangles {

/// How far finishes are rounded. A file may have only 256, and a texture can give each voxel its own.
enum class FinishRounding : std::uint8_t {
    none,     ///< Three decimals are kept.
    varying,  ///< Only the materials whose finish can vary over their surface are rounded to steps.
    all,
    coarse,
};

struct SurfaceSample {
    Srgb8 color;
    Finish finish;
};

/// Any number of threads may sample at once.
class SurfaceSampler {
public:
    /// `mesh` must outlive it.
    explicit SurfaceSampler(const TriangleMesh& mesh);

    /// Nothing where the surface is cut out.
    [[nodiscard]] std::optional<SurfaceSample> sample(const Triangle& triangle, const ClippedPolygon& piece,
                                                      FinishRounding rounding) const;

private:
    struct Coverage {
        glm::vec3 color{1};  ///< Of the part that is not clear.
        float mean_alpha = 1;
        float solid_alpha = 1;  ///< Of the part that is not clear, so that the edge of a leaf is no glass.
    };

    /// `weights` are those of the triangle's second and third corner.
    [[nodiscard]] glm::u8vec4 texel(const Texture& texture, const Triangle& triangle,
                                    glm::vec2 weights) const;
    [[nodiscard]] Coverage coverage_of(const MeshMaterial& material, const Triangle& triangle,
                                       const ClippedPolygon& piece, glm::dvec2 middle) const;
    [[nodiscard]] bool is_masked(const MeshMaterial& material, const Triangle& triangle,
                                 glm::vec2 weights) const;

    const TriangleMesh& mesh_;
    std::set<const BytePicture*> masks_with_alpha_;
};

}  // namespace karst::triangles
