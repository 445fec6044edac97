// What the modelling view shows besides voxels: the background and the grid.
#pragma once

#include <span>

#include "karst/render/modelling_view.h"
#include "render/modelling/pixel_rays.h"

namespace karst::modelling {

/// In sRGB from 0 to 255, as are the colours of the grid.
[[nodiscard]] glm::vec3 background_color(int y, int height);

class Grid {
public:
    static constexpr int run_length = 64;
    static constexpr double widest_spacing = 64;  ///< Of its lines, in voxels.

    /// The lines in some pixels of a row.
    struct Run {
        std::array<float, run_length> red, green, blue;  ///< Premultiplied.
        std::array<float, run_length> alpha;
        /// The lines are in front of all that is deeper than this, which is a little behind their plane.
        std::array<float, run_length> depth;

        /// Draws the lines over the pixels whose `depths` are greater.
        void blend(std::span<glm::u8vec4> pixels, std::span<const float> depths) const;
    };

    /// Its lengths are in the plane, from a crossing of the strongest lines near the camera's target.
    struct Setup {
        PixelRays rays;  ///< With the plane's normal as Z.
        glm::vec2 zero, target;
        std::array<glm::vec3, 2> axis_colors;  ///< Of the lines on which X is 0, and Y is.
        float strength, inverse_radius_squared;
        bool parallel;
    };

    Grid(GridPlane plane, const Camera& camera, const PixelRays& rays);

    /// For the pixels from `first` to the right. Returns false, and leaves `run` alone, if none sees the
    /// plane.
    bool draw(glm::ivec2 first, Run& run) const;

private:
    Setup setup_{};
};

}  // namespace karst::modelling
