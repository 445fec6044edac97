// One suite for every way of tracing rays. The judge is a plain DDA in doubles, over a `Volume`.
#pragma once

#include <functional>
#include <vector>

#include "karst/trace/snapshot.h"

namespace karst::test {

using TraceAll = std::function<std::vector<Hit>(const Snapshot&, const std::vector<Ray>&)>;

/// The judge.
Hit trace_by_dda(const Volume& volume, const Box& bounds, const Ray& ray);

/// Scattered rays, rays in a medium and tiles of camera rays, near the origin and at the world's edge.
void expect_agreement_with_dda(const TraceAll& trace);
/// Random chunks of several levels of detail.
void expect_finest_level_is_traced(const TraceAll& trace);
/// Voxels so far apart that levels lie between the grid and the chunks, and a ray of very many steps.
void expect_wide_scenes_work(const TraceAll& trace);
/// Rays aimed at the edges and corners of a shell whose voxels touch only there.
void expect_no_leaks(const TraceAll& trace);
/// The answers that ray.h promises.
void expect_documented_edge_cases(const TraceAll& trace);

}  // namespace karst::test
