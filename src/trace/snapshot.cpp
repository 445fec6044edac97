#include "karst/trace/snapshot.h"

#include <cassert>

#include "core/fail.h"
#include "trace/batch.h"
#include "trace/walk.h"

namespace karst {
namespace {

// Long enough that filling and draining the lanes is a small part of it.
constexpr std::size_t rays_per_job = 8192;

template <class Answer>
void answer_all(const Forest& forest, std::span<const Ray> rays, std::span<Answer> answers, JobSystem* jobs) {
    assert(answers.size() == rays.size());
    const std::size_t total = std::min(rays.size(), answers.size());
    parallel_for(jobs, (total + rays_per_job - 1) / rays_per_job, [&](std::size_t job) {
        const std::size_t first = job * rays_per_job;
        trace_batch(forest, rays.subspan(first, std::min(rays_per_job, total - first)), &answers[first]);
    });
}

}  // namespace

Snapshot::Snapshot() : forest_(std::make_shared<const Forest>()) {}

Result<Snapshot> Snapshot::build(const Volume& volume, JobSystem* jobs) {
    Result<Forest> forest = build_forest(volume, jobs);
    if (!forest) return pass_on(forest);
    return Snapshot(std::make_shared<const Forest>(std::move(*forest)));
}

Snapshot Snapshot::for_light() const {
    return forest_->with_gaps_blocked ? Snapshot(forest_->with_gaps_blocked) : *this;
}

Hit Snapshot::trace(const Ray& ray) const {
    return trace_one(*forest_, ray);
}

bool Snapshot::occluded(const Ray& ray) const {
    return static_cast<bool>(trace_one(*forest_, ray));
}

void Snapshot::trace(std::span<const Ray> rays, std::span<Hit> hits, JobSystem* jobs) const {
    answer_all(*forest_, rays, hits, jobs);
}

void Snapshot::occluded(std::span<const Ray> rays, std::span<std::uint8_t> blocked, JobSystem* jobs) const {
    answer_all(*forest_, rays, blocked, jobs);
}

MaterialId Snapshot::get(VoxelPos p) const {
    if (!bounds().contains(p)) return air;
    const glm::ivec3 local = p - forest_->origin;
    return forest_->material(forest_->find(local), local);
}

Box Snapshot::bounds() const {
    return {forest_->origin + forest_->low, forest_->origin + forest_->high};
}

std::size_t Snapshot::memory_bytes() const {
    return forest_->words.size_bytes();
}

}  // namespace karst
