#pragma once

#include "gpu/raster/draw_list.h"

namespace karst::gpu {

/// The parts of the sun's shadow map: ever wider squares around the eye. Each is kept from frame to frame
/// until the eye, the sun or the meshes have moved.
class Cascades {
public:
    /// Fills in their part of `data`, whose lens and sun are set. Returns those to draw in this frame.
    /// `side` is in texels, and `changed` says whether anything that casts a shadow has.
    std::vector<int> follow(const DrawList& draws, int side, bool changed, FrameData& data);

    [[nodiscard]] static DrawList::Planes planes_of(int index, const FrameData& data);

private:
    struct Cascade {
        glm::dvec3 center{0};  // In the world.
        double radius = 0;
        bool stale = false;
        int age = 0;  // In frames.
    };

    std::array<Cascade, cascade_count> cascades_;
    glm::vec3 sun_{0};
    int side_ = 0;
};

}  // namespace karst::gpu
