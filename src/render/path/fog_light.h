// The light that fog scatters towards the camera, for a batch of paths.
#pragma once

#include "render/path/path.h"
#include "render/path/shadow_rays.h"
#include "render/shading/fog.h"

namespace karst {

/// The part of a path's ray, up to `distance`, that is in the scene's fog.
[[nodiscard]] shading::FogSpan fog_span(const Fog& fog, const Path& path, const Ray& ray, float distance);

/// What the camera sees of a sky whose radiance is `beyond`, if all the fog on the way is in full light.
[[nodiscard]] glm::vec3 veiled_sky(const PathScene& scene, const Path& path, const Ray& ray,
                                   glm::vec3 beyond);

/// Each path picks one point in the fog that it crossed, and casts shadow rays from there to the sky, the sun
/// and a lamp.
class FogLight {
public:
    /// Dims a path by the fog along `distance` of its ray, and adds it to the batch. A batch takes each path
    /// once.
    void cross(const Fog& fog, Path& path, const Ray& ray, float distance, float importance,
               PixelSums& pixel);

    /// Queues the shadow rays, and empties the batch.
    void finish(const PathScene& scene, ShadowQueues& shadows);

private:
    struct Crossing {
        glm::vec3 view;    // The ray's direction.
        glm::vec3 weight;  // Of the light at the point, in the pixel.
        float importance, roulette;
        std::uint16_t sums;
    };

    void queue(int lane, glm::vec3 direction, glm::vec3 radiance, const EmitterFace* emitter,
               ShadowRays& rays) const;

    BatchSampler sampler_;
    Vec2Column pairs_, points_;
    LightSamples lights_;
    BatchColumn<const EmitterFace*> faces_{};
    std::array<Receiver, batch_capacity> receivers_{};
    std::array<Crossing, batch_capacity> crossings_{};
    int count_ = 0;
};

}  // namespace karst
