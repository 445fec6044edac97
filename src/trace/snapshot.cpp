// The public face of ray tracing. One ray goes through the terrain's cubes ("walk.h"), and `complete_hit`
// then corrects its answer for block shapes and models. A batch goes through the stages of "simd/batch.h".
#include "karst/trace/snapshot.h"

#include <cassert>

#include "core/fail.h"
#include "trace/models/model_layer.h"
#include "trace/shapes/block_shapes.h"
#include "trace/simd/batch.h"
#include "trace/walk.h"

namespace karst {
namespace {

// Long enough that filling and draining the lanes is a small part of it.
constexpr std::size_t rays_per_job = 8192;

void answer_terrain(const Snapshot& snapshot, std::span<const Ray> rays, Answers answers) {
    const Accel& accel = accel_of(snapshot);
    const ShapeTable shapes = BlockShapes::table(shapes_of(snapshot));
    // The lanes cannot tell an awaited chunk from a shaped material that has the same id.
    if (shape_in(shapes, not_loaded) != nullptr) {
        for (std::size_t i = 0; i < rays.size(); ++i)
            answers.set(i, meet_shapes(accel, shapes, rays[i], trace_one(accel, rays[i]), &snapshot));
        return;
    }
    std::vector<int> in_media;
    trace_in_air(accel, shapes_of(snapshot), rays, answers, in_media);
    std::vector<Hit> hits(in_media.size());
    trace_in_media(accel, rays, in_media, hits.data());
    for (std::size_t i = 0; i < hits.size(); ++i) {
        if (!shapes.empty()) hits[i] = meet_shapes(accel, shapes, rays[in_media[i]], hits[i], &snapshot);
        answers.set(in_media[i], hits[i]);
    }
}

Answers answers_at(Hit& first) {
    return {.hits = &first};
}

Answers answers_at(std::uint8_t& first) {
    return {.blocked = &first};
}

template <class Answer>
void answer_all(const Snapshot& snapshot, std::span<const Ray> rays, std::span<Answer> answers,
                JobSystem* jobs) {
    assert(answers.size() == rays.size());
    const std::size_t total = std::min(rays.size(), answers.size());
    parallel_for(jobs, (total + rays_per_job - 1) / rays_per_job, [&](std::size_t job) {
        const std::size_t first = job * rays_per_job;
        const std::size_t end = std::min(first + rays_per_job, total);
        const std::span<const Ray> batch = rays.subspan(first, end - first);
        answer_terrain(snapshot, batch, answers_at(answers[first]));
        if (model_layer_of(snapshot) != nullptr)
            trace_among_models(snapshot, batch, answers_at(answers[first]));
    });
}

}  // namespace

Snapshot::Snapshot() : accel_(std::make_shared<const Accel>()) {}

Result<Snapshot> Snapshot::build(const Volume& volume, JobSystem* jobs) {
    Result<Accel> accel = build_accel(volume, jobs);
    if (!accel) return pass_on(accel);
    return Snapshot(std::make_shared<const Accel>(std::move(*accel)));
}

Result<Snapshot> Snapshot::with_models(const Models& models, int frame, const Snapshot& previous,
                                       JobSystem* jobs) const {
    if (models.instances().empty()) return Snapshot(accel_, {}, shapes_, loaded_);
    Result<ModelLayer> layer = ModelLayer::build(models, frame, model_layer_of(previous), jobs);
    if (!layer) return pass_on(layer);
    return Snapshot(accel_, std::make_shared<ModelLayer>(std::move(*layer)), shapes_, loaded_);
}

Snapshot Snapshot::with_shapes(const MaterialTable& materials, const Textures& textures) const {
    return Snapshot(accel_, models_, BlockShapes::of(*this, materials, textures), loaded_);
}

const PlacedVolume& Snapshot::model(std::uint32_t number) const {
    assert(number >= 1 && number <= model_count());
    return models_->parts()[number - 1].placed;
}

std::uint32_t Snapshot::model_count() const {
    return models_ ? static_cast<std::uint32_t>(models_->parts().size()) : 0;
}

glm::vec3 Snapshot::turned_normal(const Hit& hit) const {
    if (hit.face == Face::none) return glm::vec3(0);
    const glm::dvec3 normal =
        hit.part >= first_diagonal ? FacePatch::of_cross(hit.part).normal : glm::dvec3(normal_of(hit.face));
    return hit.model == 0 ? normal : glm::normalize(normal * models_->parts()[hit.model - 1].inverse_axes);
}

Snapshot Snapshot::for_light() const {
    return accel_->with_gaps_blocked ? Snapshot(accel_->with_gaps_blocked, models_, shapes_, accel_) : *this;
}

bool Snapshot::holds_last_id(VoxelPos p) const {
    return loaded_->get(p) == not_loaded;
}

Hit Snapshot::trace(const Ray& ray) const {
    return models_ || shapes_ ? complete_hit(*this, ray, trace_one(*accel_, ray)) : trace_one(*accel_, ray);
}

bool Snapshot::occluded(const Ray& ray) const {
    if (!models_ || ray.model != 0) return static_cast<bool>(trace(ray));
    // No model can unblock a ray that the terrain blocks.
    return meet_shapes(*accel_, BlockShapes::table(shapes_.get()), ray, trace_one(*accel_, ray), this) ||
           models_->trace(ray, {}, *accel_, shapes_.get());
}

void Snapshot::trace(std::span<const Ray> rays, std::span<Hit> hits, JobSystem* jobs) const {
    answer_all(*this, rays, hits, jobs);
}

void Snapshot::occluded(std::span<const Ray> rays, std::span<std::uint8_t> blocked, JobSystem* jobs) const {
    answer_all(*this, rays, blocked, jobs);
}

MaterialId Snapshot::get(VoxelPos p) const {
    return accel_->get(p);
}

Box Snapshot::bounds() const {
    return models_ ? enclosing(accel_->bounds(), models_->bounds()) : accel_->bounds();
}

std::size_t Snapshot::memory_bytes() const {
    return accel_->words.size_bytes() + (models_ ? models_->memory_bytes() : 0);
}

}  // namespace karst
