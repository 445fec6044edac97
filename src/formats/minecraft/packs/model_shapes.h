// Tells whether a model is one of the shapes that Karst draws faster than a list of faces.
#pragma once

#include "formats/minecraft/packs/model_quads.h"

namespace karst::minecraft {

/// A quad that is not wholly clear.
struct SeenQuad : ModelQuad {
    Srgb8 tint = no_tint;
    Coverage coverage{};
};

/// What lies on each `Face` of a material.
using SideLayers = std::array<PictureLayers, 6>;

struct CubeSurface {
    SideLayers sides;
    bool has_inside = false;  ///< Whether the model has any other quads.
};

/// The quads in the voxel's surface, if an element fills the voxel, or if they are all that the model has and
/// lie on every side.
[[nodiscard]] std::optional<CubeSurface> cube_surface(std::span<const SeenQuad> quads,
                                                      std::span<const ModelBox> boxes);

/// Whether it is two upright diagonal planes, which show one whole texture on all four sides.
[[nodiscard]] bool is_plain_cross(std::span<const SeenQuad> quads);

/// The elements, if they are a few boxes that lie along the axes and in the voxel. Otherwise none.
[[nodiscard]] std::vector<ShapeBox> exact_boxes(std::span<const ModelBox> boxes);

/// The pictures, if all that can be seen of the boxes from outside is whole textures projected along the
/// axes.
[[nodiscard]] std::optional<SideLayers> projected_sides(std::span<const SeenQuad> quads,
                                                        std::span<const ShapeBox> boxes);

/// For each side, the texture that shows most from there, as it lies in its file. There must be a quad.
[[nodiscard]] SideLayers dominant_sides(std::span<const SeenQuad> quads);

/// The largest elements as boxes in the voxel, each of about its own volume.
[[nodiscard]] std::vector<ShapeBox> approximate_boxes(std::span<const ModelBox> boxes);

}  // namespace karst::minecraft
