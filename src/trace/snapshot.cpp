#include "karst/trace/snapshot.h"

#include <cassert>

#include "core/fail.h"
#include "trace/batch.h"
#include "trace/model_layer.h"
#include "trace/walk.h"

namespace karst {
namespace {

// Long enough that filling and draining the lanes is a small part of it.
constexpr std::size_t rays_per_job = 8192;

void add_models(const Snapshot& snapshot, const Ray& ray, Hit& hit) {
    hit = snapshot.model_layer()->trace(ray, hit, snapshot.forest());
}

void add_models(const Snapshot& snapshot, const Ray& ray, std::uint8_t& blocked) {
    if (blocked == 0 || ray.model != 0)
        blocked = snapshot.model_layer()->trace(ray, {}, snapshot.forest()) ? 1 : 0;
}

template <class Answer>
void answer_all(const Snapshot& snapshot, std::span<const Ray> rays, std::span<Answer> answers,
                JobSystem* jobs) {
    assert(answers.size() == rays.size());
    const std::size_t total = std::min(rays.size(), answers.size());
    parallel_for(jobs, (total + rays_per_job - 1) / rays_per_job, [&](std::size_t job) {
        const std::size_t first = job * rays_per_job;
        const std::size_t end = std::min(first + rays_per_job, total);
        trace_batch(snapshot.forest(), rays.subspan(first, end - first), &answers[first]);
        if (snapshot.model_layer() == nullptr) return;
        for (std::size_t i = first; i < end; ++i) add_models(snapshot, rays[i], answers[i]);
    });
}

}  // namespace

Snapshot::Snapshot() : forest_(std::make_shared<const Forest>()) {}

Result<Snapshot> Snapshot::build(const Volume& volume, JobSystem* jobs) {
    Result<Forest> forest = build_forest(volume, jobs);
    if (!forest) return pass_on(forest);
    return Snapshot(std::make_shared<const Forest>(std::move(*forest)));
}

Result<Snapshot> Snapshot::with_models(const Models& models, int frame, const Snapshot& previous,
                                       JobSystem* jobs) const {
    if (models.instances().empty()) return Snapshot(forest_);
    Result<ModelLayer> layer = ModelLayer::build(models, frame, previous.model_layer(), jobs);
    if (!layer) return pass_on(layer);
    return Snapshot(forest_, std::make_shared<ModelLayer>(std::move(*layer)));
}

const PlacedVolume& Snapshot::model(std::uint32_t number) const {
    assert(number >= 1 && number <= model_count());
    return models_->parts()[number - 1].placed;
}

std::uint32_t Snapshot::model_count() const {
    return models_ ? static_cast<std::uint32_t>(models_->parts().size()) : 0;
}

glm::vec3 Snapshot::normal_on_model(const Hit& hit) const {
    if (hit.face == Face::none) return glm::vec3(0);
    return glm::normalize(glm::dvec3(normal_of(hit.face)) * models_->parts()[hit.model - 1].inverse_axes);
}

Snapshot Snapshot::for_light() const {
    return forest_->with_gaps_blocked ? Snapshot(forest_->with_gaps_blocked, models_) : *this;
}

Hit Snapshot::trace(const Ray& ray) const {
    return models_ ? models_->trace(ray, trace_one(*forest_, ray), *forest_) : trace_one(*forest_, ray);
}

bool Snapshot::occluded(const Ray& ray) const {
    return static_cast<bool>(trace(ray));
}

void Snapshot::trace(std::span<const Ray> rays, std::span<Hit> hits, JobSystem* jobs) const {
    answer_all(*this, rays, hits, jobs);
}

void Snapshot::occluded(std::span<const Ray> rays, std::span<std::uint8_t> blocked, JobSystem* jobs) const {
    answer_all(*this, rays, blocked, jobs);
}

MaterialId Snapshot::get(VoxelPos p) const {
    if (!forest_->bounds().contains(p)) return air;
    const glm::ivec3 local = p - forest_->origin;
    return forest_->material(forest_->find(local), local);
}

Box Snapshot::bounds() const {
    return models_ ? enclosing(forest_->bounds(), models_->bounds()) : forest_->bounds();
}

std::size_t Snapshot::memory_bytes() const {
    return forest_->words.size_bytes() + (models_ ? models_->memory_bytes() : 0);
}

}  // namespace karst
