// The part of shading that differs from pixel to pixel of a face, for many pixels at once in SIMD lanes.
#pragma once

#include <array>
#include <cstdint>
#include <glm/vec3.hpp>

namespace karst::modelling {

/// What all the faces of one volume have in common. The rays are as `PixelRays`, in the volume's space.
struct FaceSetup {
    glm::vec3 origin;  ///< From the voxel that `FaceColumns::corner` counts from.
    glm::vec3 origin_dx, origin_dy, direction, direction_dx, direction_dy;
    glm::vec3 thickness;  ///< Of a voxel, across each axis, in the world.
    /// The width of a pixel in voxels is the first, and the second times the depth.
    float pixel_width, pixel_spread;
    bool edges, dimmed;
};

/// A pixel in each lane. Colours are 8-bit sRGB, with red in the lowest byte.
struct FaceColumns {
    static constexpr int capacity = 256;
    /// In place of an axis, for what is no part of a cell's side.
    static constexpr int no_square = 3;
    /// Cells that are narrower than this many pixels need no `rim`.
    static constexpr float least_contact_pixels = 1.5f;

    template <class T>
    using Column = std::array<T, capacity>;

    Column<float> x, y, depth;
    std::array<Column<std::int32_t>, 3> corner;  ///< Of the cell.
    Column<std::int32_t> width;                  ///< Of the cell, in voxels.
    Column<std::int32_t> axis;                   ///< That the face lies across.
    /// The opaque cubes among the 3x3 cells in front of the face: bit 3v + u, along the next two axes.
    Column<std::int32_t> rim;
    Column<float> light;              ///< From 0 to 1.
    Column<std::int32_t> lit, unlit;  ///< The colours at those two.

    // The results. The last three are as in `Outline`, and the bytes of `reach` count from the lowest.
    Column<std::int32_t> color, reach, crease;
    Column<float> plane;
};

void shade_faces(const FaceSetup& setup, int count, FaceColumns& faces);

}  // namespace karst::modelling
