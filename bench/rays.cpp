// Rays through the two terrains of plain cubes, against Embree.
#include "benchmarks.h"
#include "embree_race.h"
#include "ray_sets.h"

namespace karst::bench {
namespace {

// Embree's float origins and edges put a few grazing rays on the other side of a corner.
constexpr std::size_t allowed_per_million = 200;

Row race_rays(const Input& input, std::span<const Ray> rays, const std::function<void(std::span<Hit>)>& trace,
              const std::vector<EmbreeCall>& calls) {
    EmbreeScene embree(greedy_quads(input.terrain), input.avx2_only);
    embree.build_for_rays();
    return race_embree(embree, calls, rays, trace, allowed_per_million);
}

}  // namespace

Row rays_bounce(const Input& input) {
    const Snapshot snapshot = Snapshot::build(input.terrain.volume).value();
    const std::vector<Ray> rays = bounce_rays(input.terrain.eye, input.terrain.target, snapshot);
    return race_rays(input, rays, [&](std::span<Hit> hits) { snapshot.trace(rays, hits); },
                     {singly, packets_of_8, packets_of_16});
}

Row rays_primary(const Input& input) {
    const Snapshot snapshot = Snapshot::build(input.terrain.volume).value();
    const std::vector<Ray> rays = primary_rays(input.terrain.eye, input.terrain.target);
    return race_rays(input, rays, [&](std::span<Hit> hits) { snapshot.trace(rays, hits); }, {streams});
}

Row rays_single(const Input& input) {
    const Snapshot snapshot = Snapshot::build(input.terrain.volume).value();
    const std::vector<Ray> rays = bounce_rays(input.terrain.eye, input.terrain.target, snapshot);
    const auto one_by_one = [&](std::span<Hit> hits) {
        for (std::size_t i = 0; i < rays.size(); ++i) hits[i] = snapshot.trace(rays[i]);
    };
    return race_rays(input, rays, one_by_one, {singly});
}

Row rays_build(const Input& input) {
    EmbreeScene embree(greedy_quads(input.terrain), input.avx2_only);
    Snapshot snapshot;
    const std::vector<Timing> times = race(
        {[&] { snapshot = Snapshot::build(input.terrain.volume).value(); }, [&] { embree.build_quickly(); }});
    const std::vector<Ray> rays = primary_rays(input.terrain.eye, input.terrain.target);
    std::vector<Hit> hits(rays.size());
    snapshot.trace(rays, hits);
    embree.load(rays);
    embree.trace_coherent_streams();
    require_agreement(hits, embree.distances(), allowed_per_million);
    return time_row(in_ms, times[0], "Embree, medium-quality quads", times[1]);
}

}  // namespace karst::bench
