// Smooths the edges of faces with no further rays, and draws a line where one face hides a parallel one.
#pragma once

#include <cstdint>
#include <glm/ext/vector_uint4_sized.hpp>
#include <limits>
#include <span>

namespace karst::modelling {

/// Where the face that a pixel shows ends. The default is for a pixel that shows none.
struct Outline {
    /// As a `reach`. They differ, so that an edge through the next pixel's middle is still known.
    static constexpr int pixel = 252, no_edge = 255;

    float depth = std::numeric_limits<float>::infinity();
    float plane = 0;  ///< The face's distance from the camera along its normal.
    /// From the pixel's middle to the face's edge: left, right, up and down. An edge counts only in the
    /// direction that is more nearly at right angles to it.
    glm::u8vec4 reach{no_edge};
    std::uint8_t facing = 0;  ///< Equal for parallel faces.
    std::uint8_t crease = 0;  ///< How dark the line at a step is, from 0 to 255.
    std::uint16_t paint =
        0;  ///< A hash of its colour. No edge shows between faces of one paint in one plane.

    /// Puts a face that is seen through in front of this one.
    void cover_with(const Outline& front);
};

/// A row of the picture.
struct OutlinedRow {
    std::span<const glm::u8vec4> colors;  ///< As they were before this pass.
    std::span<const Outline> outlines;
    std::span<glm::u8vec4> pixels;
};

/// Blends each pixel with the one to its right, where an edge passes between them.
void smooth_along(OutlinedRow row);
/// The same for each pixel and the one under it.
void smooth_between(OutlinedRow upper, OutlinedRow lower);

}  // namespace karst::modelling
