// A batch of paths that scatter off a surface or in a cloud. They sample the lights and new directions
// together.
#pragma once

#include <vector>

#include "render/path/bounce_lanes.h"
#include "render/path/path.h"
#include "render/path/shadow_rays.h"
#include "render/shading/surface.h"

namespace karst {

/// A way of scattering other than a matt surface's. Its directions are in the world.
struct Lobe {
    enum class Kind : std::uint8_t { metal, cloud };
    Kind kind;
    float alpha = 0;    ///< Of metal, as `shading::ggx_alpha`.
    glm::vec3 view{0};  ///< Towards where the path came from.

    [[nodiscard]] shading::BsdfValue evaluate(glm::vec3 color, glm::vec3 normal, glm::vec3 light) const;
    [[nodiscard]] shading::BsdfSample scatter(glm::vec3 color, glm::vec3 normal, glm::vec2 u) const;
};

/// All lanes are first worked out as matt surfaces, in SIMD. The few with another `Lobe` are then
/// overwritten.
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): there is one for a whole wave.
class Bounces {
public:
    /// Adds a matt bounce at the ray's origin, before the path counts it. The three references must last
    /// until `finish`. The normal is zero in a cloud.
    void add(Path& path, Ray& ray, glm::vec3 normal, glm::vec3 color, float importance, bool& goes_on) {
        const int lane = count_++;
        members_[lane] = {&path, &ray, &goes_on, path.from_ground && path.bounces == 0};
        receivers_[lane] = {ray.origin, normal};
        sampler_.seed[lane] = path.seed;
        sampler_.sample[lane] = path.sample;
        sampler_.vertex[lane] = path.vertices;
        sampler_.evenly[lane] = path.draws_evenly() ? 1 : 0;
        surfaces_.normal.set(lane, normal);
        surfaces_.color.set(lane, color);
        surfaces_.throughput.set(lane, path.throughput);
        surfaces_.importance[lane] = importance;
    }

    /// Gives the bounce that was added last another lobe.
    void set_lobe(const Lobe& lobe) { lobes_.emplace_back(count_ - 1, lobe); }

    /// Lets the sun shine through the voxel of the bounce that was added last. `scale` is how much further
    /// than a cube's its surface may lie under the bounce.
    void set_backlit(const Hit& hit, float scale) {
        leaves_.push_back({count_ - 1, hit.material, hit.model, scale});
    }

    /// Queues the shadow rays, turns each ray to its new direction, sets `goes_on`, and empties the batch.
    void finish(const PathScene& scene, PixelSums* sums, ShadowQueues& shadows);

private:
    struct Member {
        Path* path;
        Ray* ray;
        bool* goes_on;
        bool catches_shadows;  // The camera sees the ground here.
    };

    struct Leaf {
        int lane;
        MaterialId material;
        std::uint32_t model;
        float scale;
    };

    void queue_sunlight(const PathScene& scene, PixelSums* sums, ShadowQueues& shadows);
    /// Queues a ray through a leaf, if the sun in `lights_` is behind it.
    void queue_backlight(const PathScene& scene, const Leaf& leaf, ShadowRays& rays) const;
    /// Queues rays to `lights_`, which are on `faces_` if `to_emitters`. `direct` is as in
    /// `Path::film_target`.
    void queue_lights(const PathScene& scene, PixelSums* sums, ShadowRays& rays, FilmLayer direct,
                      bool to_emitters);
    void scatter(const PathScene& scene, PixelSums* sums);

    BatchSampler sampler_;
    BounceSurfaces surfaces_;
    Vec2Column pairs_, points_;
    Vec2Column roulette_;  // For the path, and for its shadow rays.
    LightSamples lights_;
    BatchColumn<const EmitterFace*> faces_{};
    BsdfValues values_;
    LightCredits credits_;
    BsdfSamples scattered_;
    std::array<Member, batch_capacity> members_{};
    std::array<Receiver, batch_capacity> receivers_{};
    std::vector<std::pair<int, Lobe>> lobes_;
    std::vector<Leaf> leaves_;
    int count_ = 0;
};

}  // namespace karst
