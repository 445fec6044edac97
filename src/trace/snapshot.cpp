// The public face of ray tracing. One ray goes through the terrain's cubes ("walk.h"), and `complete_hit`
// then corrects its answer for block shapes, liquids, the smooth surface and models. A batch goes through the
// stages of "simd/batch.h".
#include "karst/trace/snapshot.h"

#include <cassert>

#include "core/fail.h"
#include "trace/cell_walk.h"
#include "trace/models/model_layer.h"
#include "trace/models/smooth_build.h"
#include "trace/shapes/block_shapes.h"
#include "trace/simd/batch.h"
#include "trace/smooth/smooth_tree.h"
#include "trace/smooth/smooth_walk.h"
#include "trace/tree_pool.h"
#include "trace/walk.h"

namespace karst {
namespace {

// Long enough that filling and draining the lanes is a small part of it.
constexpr std::size_t rays_per_job = 8192;

/// The lanes take rays in air as far as their first cell of the shell. From there on, each goes alone.
void answer_smooth_terrain(const Snapshot& snapshot, std::span<const Ray> rays, Answers answers) {
    const Accel& accel = accel_of(snapshot);
    const ShapeTable shapes = BlockShapes::table(shapes_of(snapshot));
    std::vector<Hit> first_cells(rays.size());
    std::vector<int> in_media;
    trace_in_air(accel, nullptr, rays, {.hits = first_cells.data()}, in_media);
    for (std::size_t i = 0; i < rays.size(); ++i)
        answers.set(i, meet_smooth_surface(accel, shapes, rays[i], first_cells[i], &snapshot));
}

void answer_terrain(const Snapshot& snapshot, std::span<const Ray> rays, Answers answers) {
    const Accel& accel = accel_of(snapshot);
    const ShapeTable shapes = BlockShapes::table(shapes_of(snapshot));
    // The lanes cannot tell an awaited chunk from a shaped material that has the same id.
    if (shape_in(shapes, not_loaded) != nullptr) {
        for (std::size_t i = 0; i < rays.size(); ++i)
            answers.set(i, meet_shapes(accel, shapes, rays[i], trace_one(accel, rays[i]), &snapshot));
        return;
    }
    if (accel.is_wet) {
        trace_in_wet_terrain(snapshot, rays, answers);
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
        (snapshot.is_smooth() ? answer_smooth_terrain : answer_terrain)(snapshot, batch,
                                                                        answers_at(answers[first]));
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

Result<Snapshot> Snapshot::build_smooth(const Volume& volume, const MaterialTable& materials,
                                        JobSystem* jobs) {
    auto types = std::make_shared<const BlockTypes>(materials);
    Result<Accel> accel = build_smooth_accel(volume, *types, jobs);
    if (!accel) return pass_on(accel);
    Snapshot smooth(std::make_shared<const Accel>(std::move(*accel)));
    smooth.block_bounds_ = volume.bounds();
    smooth.smooth_types_ = std::move(types);
    return smooth;
}

Snapshot Snapshot::smoothed() const {
    if (!smooth_) return *this;
    Snapshot smooth = snapshot_from(smooth_, smooth_models_ ? smooth_models_ : models_, shapes_);
    smooth.smooth_types_ = smooth_types_;
    smooth.block_bounds_ = (loaded_ ? loaded_ : accel_)->bounds();
    return loaded_ ? smooth.for_light() : smooth;
}

bool Snapshot::is_smooth() const {
    return accel_->is_smooth;
}

Result<Snapshot> Snapshot::with_models(const Models& models, int frame, const Snapshot& previous,
                                       JobSystem* jobs) const {
    Snapshot posed = *this;
    posed.models_ = posed.smooth_models_ = nullptr;
    if (models.instances().empty()) return posed;
    Result<ModelLayer> layer =
        ModelLayer::build(models, frame, model_layer_of(previous), models_.get(), jobs);
    if (!layer) return pass_on(layer);
    posed.models_ = std::make_shared<ModelLayer>(std::move(*layer));
    if (!smooth_types_ || !posed.models_->has_distances()) return posed;
    auto smooth = posed.models_->smoothed(smooth_types_, [&](const std::shared_ptr<SmoothBuild>& build) {
        if (!build->is_deferred()) build->finish(jobs);
    });
    (smooth_ ? posed.smooth_models_ : posed.models_) = std::move(smooth);
    return posed;
}

Snapshot Snapshot::with_shapes(const MaterialTable& materials, const Textures& textures) const {
    Snapshot shaped = *this;
    shaped.shapes_ = BlockShapes::of(*this, materials, textures);
    return shaped;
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
    if (is_on_triangle(*this, hit)) return smooth_point(*this, hit, hit.voxel.vec()).facet;
    glm::dvec3 normal =
        hit.part >= first_diagonal ? FacePatch::of_cross(hit.part).normal : glm::dvec3(normal_of(hit.face));
    if (const TracedFace* const face = shape_face_of(*this, hit)) normal = face->geometry.normal;
    return hit.model == 0 ? normal : glm::normalize(normal * models_->parts()[hit.model - 1].inverse_axes);
}

glm::vec3 Snapshot::blended_normal(const Ray& ray, const Hit& hit) const {
    return is_on_triangle(*this, hit) ? smooth_point(*this, hit, ray.at(hit.distance)).normal : normal(hit);
}

Snapshot Snapshot::for_light() const {
    if (!accel_->with_gaps_blocked) return *this;
    Snapshot blocked = *this;
    blocked.accel_ = accel_->with_gaps_blocked;
    blocked.loaded_ = accel_;
    blocked.block_bounds_.reset();
    return blocked;
}

bool Snapshot::holds_last_id(VoxelPos p) const {
    return loaded_->get(p) == not_loaded;
}

Hit Snapshot::trace(const Ray& ray) const {
    if (!models_ && !BlockShapes::any_in(shapes_.get()) && !is_smooth() && !accel_->is_wet)
        return trace_one(*accel_, ray);
    return complete_hit(*this, ray, trace_one(*accel_, ray));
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

MaterialId Snapshot::material_at(glm::dvec3 point) const {
    if (!glm::all(glm::lessThan(glm::abs(point), glm::dvec3(2.0 * world_limit - 1)))) return air;
    const VoxelPos voxel = VoxelPos::from(glm::floor(point));
    const LiquidLevel level = accel_->liquid_level(voxel);
    const MaterialId own = get(voxel);
    // Smooth ground takes a liquid into voxels that are solid.
    const bool is_ground = (accel_->entry(voxel) & shell::solid_center_flag) != 0;
    if (!level || is_ground || hides_level(BlockShapes::table(shapes_of(*this)), level.liquid)) return own;
    if (point.y - voxel.y < level.top()) return level.liquid;
    return own == level.liquid ? air : own;
}

Box Snapshot::bounds() const {
    const Box terrain = block_bounds_.value_or(accel_->bounds());
    return models_ ? enclosing(terrain, models_->bounds()) : terrain;
}

std::size_t Snapshot::memory_bytes() const {
    return accel_->words.size_bytes() + (models_ ? models_->memory_bytes() : 0);
}

}  // namespace karst
