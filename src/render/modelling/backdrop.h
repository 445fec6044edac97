// What the modelling view shows besides voxels: the background and the grid.
#pragma once

#include <span>

#include "karst/render/modelling_view.h"
#include "render/modelling/pixel_rays.h"

namespace karst::modelling {

/// In sRGB from 0 to 255, as are all the colours of the modelling view.
[[nodiscard]] glm::vec3 background_color(int y, int height);

class Grid {
public:
    static constexpr int run_length = 64;

    /// The lines in some pixels of a row.
    struct Run {
        std::array<float, run_length> red, green, blue;  ///< Premultiplied.
        std::array<float, run_length> alpha;
        /// The lines are in front of all that is deeper than this, which is a little behind their plane.
        std::array<float, run_length> depth;
    };

    Grid(GridPlane plane, const Camera& camera, const PixelRays& rays);

    /// For the pixels from `first` to the right. Returns false, and leaves `run` alone, if none sees the
    /// plane.
    bool draw(glm::ivec2 first, Run& run) const;

private:
    PixelRays
        rays_;  // With the plane's normal as Z, and from a crossing of its strongest lines near the target.
    glm::vec2 zero_, target_;
    std::array<glm::vec3, 2> axis_colors_;  // Of the lines on which X is 0, and Y is.
    float strength_, inverse_radius_squared_;
    bool parallel_;
};

}  // namespace karst::modelling
