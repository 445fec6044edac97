// Traces batches of rays through a terrain that has wet voxels, in rounds. The lanes take each ray to its
// next wet voxel, and it crosses those alone. If it comes out in its own medium, the rest of it joins the
// next round. That is the lot of most rays that leave the surface of a lake.
#include <algorithm>
#include <cmath>
#include <utility>

#include "trace/cell_walk.h"
#include "trace/simd/batch.h"

namespace karst {
namespace {

/// The rays of one round. Those of a later one are the rests of the first one's.
struct WetRound {
    struct Source {
        int ray;
        float travelled;
    };
    std::vector<Ray> rays;
    std::vector<Source> sources;
};

class WetBatch {
public:
    WetBatch(const Snapshot& voxels, std::span<const Ray> rays, std::span<Hit> hits)
        : voxels_(voxels), shapes_(BlockShapes::table(shapes_of(voxels))), rays_(rays), hits_(hits) {}

    void run() {
        trace_in_lanes(rays_, hits_.data());
        for (int i = 0; i < std::ssize(rays_); ++i) complete(i);
        std::vector<Hit> found;
        while (!next_.rays.empty()) {
            const WetRound round = std::exchange(next_, {});
            // So few would leave most lanes idle.
            rejoins_ = round.rays.size() >= 32;
            found.resize(round.rays.size());
            trace_in_lanes(round.rays, found.data());
            for (std::size_t i = 0; i < found.size(); ++i) {
                const auto [ray, travelled] = round.sources[i];
                hits_[ray] = found[i];
                hits_[ray].distance += travelled;
                complete(ray);
            }
        }
    }

private:
    void trace_in_lanes(std::span<const Ray> rays, Hit* hits) const {
        std::vector<int> in_media;
        trace_in_air(accel_of(voxels_), shapes_of(voxels_), rays, {.hits = hits}, in_media);
        std::vector<Hit> found(in_media.size());
        trace_in_media(accel_of(voxels_), rays, in_media, found.data());
        for (std::size_t i = 0; i < found.size(); ++i) hits[in_media[i]] = found[i];
    }

    void rejoin(int i, const Ray& rest, float travelled) {
        next_.rays.push_back(rest);
        next_.sources.push_back({i, travelled});
    }

    /// A short cut for a ray that goes up or down through a sheet, and not through its sides. It does what
    /// `cross_wet_voxels` would, or else nothing and returns false.
    bool crosses_sheet(int i) {
        const Accel& accel = accel_of(voxels_);
        const Ray& ray = rays_[i];
        Hit& hit = hits_[i];
        const bool descends = ray.direction.y < 0;
        const Face face = descends ? Face::pos_y : Face::neg_y;
        if ((hit.face != face && hit.face != Face::none) || ray.direction.y == 0) return false;
        const glm::ivec3 p = hit.voxel - accel.origin;
        const LiquidLevel level = accel.liquid_level(accel.find(p), p);
        if (hides_level(shapes_, level.liquid)) return false;
        const double height = ray.origin.y - hit.voxel.y;
        const bool meets_level = descends ? height > level.top() : height < level.top();
        if (level.sheet == 0 || ray.medium != (meets_level == descends ? air : level.liquid)) return false;

        const double edge = descends ? 0 : 1;
        const double plane = meets_level ? level.top() : edge;
        const double along = (plane - height) / ray.direction.y;
        const int inner = (1 << level.sheet) - 1;
        const int low_x = hit.voxel.x & ~inner;
        const int low_z = hit.voxel.z & ~inner;
        const double x = ray.origin.x - low_x + along * ray.direction.x;
        const double z = ray.origin.z - low_z + along * ray.direction.z;
        const auto distance = static_cast<float>(along * glm::length(glm::dvec3(ray.direction)));
        if (std::min(x, z) <= 0 || std::max(x, z) >= inner + 1 || distance >= ray.max_distance) return false;

        const VoxelPos voxel{low_x + static_cast<int>(x), hit.voxel.y, low_z + static_cast<int>(z)};
        if (meets_level) {
            hit = {distance, voxel, descends ? level.liquid : air, face, liquid_part};
            return true;
        }
        const glm::dvec3 origin(low_x + x, voxel.y + edge, low_z + z);
        // On the side of a voxel, the rest could start in another one.
        if (origin.x == std::floor(origin.x) || origin.z == std::floor(origin.z)) return false;
        if (accel.entry(voxel - normal_of(face)) != ray.medium) return false;
        rejoin(i, {origin, ray.direction, ray.max_distance - distance, ray.medium}, distance);
        return true;
    }

    /// Turns what the lanes found into the ray's answer, or else adds its rest to the next round.
    void complete(int i) {
        const Ray& ray = rays_[i];
        Hit& hit = hits_[i];
        if (hit.part == liquid_part && rejoins_ && shape_in(shapes_, ray.medium) == nullptr) {
            if (crosses_sheet(i)) return;
            if (const std::optional<Ray> rest = cross_wet_voxels(voxels_, shapes_, ray, hit))
                rejoin(i, *rest, hit.distance);
        } else if (hit.part == liquid_part || ray.medium != air) {
            hit = meet_shapes(accel_of(voxels_), shapes_, ray, hit, &voxels_);
        }
    }

    const Snapshot& voxels_;
    ShapeTable shapes_;
    std::span<const Ray> rays_;
    std::span<Hit> hits_;
    WetRound next_;
    bool rejoins_ = true;
};

}  // namespace

void trace_in_wet_terrain(const Snapshot& voxels, std::span<const Ray> rays, Answers answers) {
    std::vector<Hit> own_hits(answers.hits == nullptr ? rays.size() : 0);
    WetBatch(voxels, rays, {answers.hits != nullptr ? answers.hits : own_hits.data(), rays.size()}).run();
    for (std::size_t i = 0; i < own_hits.size(); ++i) answers.set(i, own_hits[i]);
}

}  // namespace karst
