// Rays, one at a time on a loader, or in batches on a snapshot.
#include <cmath>

#include "c/handles.h"

namespace karst::c {
namespace {

/// The surfaces that the loader's meshes show.
Snapshot surfaces_of(World& world, LoaderId loader) {
    const Snapshot voxels = must(world.snapshot(loader));
    return voxels.smoothed().with_shapes(world.scene().materials, world.scene().textures);
}

/// The default ray, which misses, stands in for one whose values would not fit in floats.
Ray ray_from(const karst_ray& ray) {
    const glm::dvec3 direction = from_c(ray.direction);
    const double length = std::hypot(direction.x, direction.y, direction.z);
    if (!std::isnormal(length) || std::isnan(ray.max_distance)) return {};
    return {.origin = from_c(ray.origin),
            .direction = glm::vec3(direction / length),
            .max_distance = static_cast<float>(std::clamp(ray.max_distance, 0.0, 1e30))};
}

karst_hit hit_of(const Snapshot& snapshot, const Ray& ray, const Hit& hit) {
    if (!hit) return {};
    return {.position = to_c(ray.at(hit.distance)),
            .normal = to_c(glm::dvec3(snapshot.normal(hit))),
            .distance = hit.distance,
            .voxel = to_c(hit.voxel),
            .instance = hit.model == 0 ? 0 : snapshot.model(hit.model).instance.number,
            .material = hit.material,
            .hit = true};
}

void trace_batch(const Snapshot& snapshot, std::span<const karst_ray> from, std::span<karst_hit> to) {
    std::vector<Ray> rays(from.size());
    std::vector<Hit> hits(from.size());
    std::ranges::transform(from, rays.begin(), ray_from);
    snapshot.trace(rays, hits);
    for (std::size_t i = 0; i < rays.size(); ++i) to[i] = hit_of(snapshot, rays[i], hits[i]);
}

}  // namespace
}  // namespace karst::c

using namespace karst;
using namespace karst::c;

karst_result karst_loader_raycast(karst_loader loader, const karst_ray* ray, karst_hit* hit) {
    return answer([&] {
        karst_hit& result = output(hit, "hit");
        const PartTurn<LoaderPart> turn(loader, Turn::Keeps::ray_target);
        const Ray traced = ray_from(*given(ray, "ray"));
        std::optional<std::pair<LoaderId, Snapshot>>& target = turn.host().ray_target;
        if (!target || target->first != turn->id)
            target.emplace(turn->id, surfaces_of(turn.world(), turn->id));
        result = hit_of(target->second, traced, target->second.trace(traced));
    });
}

karst_result karst_snapshot_create(karst_loader loader, karst_snapshot* snapshot) {
    return answer([&] {
        karst_snapshot& result = output(snapshot, "snapshot");
        const PartTurn<LoaderPart> turn(loader);
        result = register_snapshot({turn.host().jobs, surfaces_of(turn.world(), turn->id)});
    });
}

karst_result karst_snapshot_raycast(karst_snapshot snapshot, const karst_ray* rays, karst_hit* hits,
                                    size_t count) {
    return answer([&] {
        const std::shared_ptr<const HostedSnapshot> target = find_snapshot(snapshot);
        const std::span<const karst_ray> from = array_of(rays, count, "rays");
        const std::span<karst_hit> to = array_of(hits, count, "hits");
        // Each job converts its own share, so the copies stay small and in the cache.
        constexpr std::size_t share = 4096;
        parallel_for(target->jobs.get(), (count + share - 1) / share, [&](std::size_t job) {
            const std::size_t first = job * share;
            const std::size_t size = std::min(share, count - first);
            trace_batch(target->snapshot, from.subspan(first, size), to.subspan(first, size));
        });
    });
}

karst_result karst_snapshot_destroy(karst_snapshot snapshot) {
    return answer([&] { destroy_snapshot(snapshot); });
}
