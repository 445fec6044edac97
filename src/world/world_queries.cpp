// What a world tells of the chunks that it has loaded.
#include "core/fail.h"
#include "world/smooth_surface.h"
#include "world/world_state.h"

namespace karst {
namespace {

Result<Snapshot> snapshot_of(const Clipmap& clipmap, const Residents& residents, TreePool& pool) {
    std::vector<const PooledTree*> trees;
    std::vector<ChunkKey> awaited;
    clipmap.for_each_beyond({}, [&](ChunkKey key) {
        if (const ChunkWork* const work = residents.shown(key);
            work != nullptr && work->source && work->tree.stored) {
            trees.push_back(&work->tree);
        } else if (clipmap.blocks_light(key)) {
            awaited.push_back(key);
        }
    });
    return pool.snapshot(std::move(trees), awaited);
}

}  // namespace

const Chunk* World::chunk(ChunkKey key) const {
    const ChunkWork* const work = state_->residents.shown(key);
    return work != nullptr ? &work->chunk : nullptr;
}

const std::any* World::result(ChunkKey key, int stage) const {
    const ChunkWork* const work = state_->residents.shown(key);
    if (work == nullptr || stage < first_host_stage || stage - first_host_stage >= std::ssize(work->results))
        return nullptr;
    return &work->results[stage - first_host_stage];
}

const Chunk* World::current_chunk(ChunkPos position) const {
    return state_->residents.latest(position);
}

std::optional<MaterialId> World::get(VoxelPos p) const {
    const Chunk* const found = current_chunk(chunk_of(p));
    return found != nullptr ? std::optional(found->ids.get(local_of(p))) : std::nullopt;
}

Result<Snapshot> World::snapshot(LoaderId id, int frame) {
    const auto found = state_->view(id);
    if (!found) return pass_on(found);
    if (state_->pipeline->trees() == nullptr)
        return fail("the world was made with no trees, so it has no snapshot");
    State::View& view = **found;
    if (view.snapshot_version != state_->residents.version()) {
        const Result<Snapshot> terrain =
            snapshot_of(view.clipmap, state_->residents, *state_->pipeline->trees());
        if (!terrain) return pass_on(terrain);
        view.snapshot = *terrain;
        view.snapshot_version = state_->residents.version();
    }
    if (const std::pair wanted(models().version(), frame); wanted != state_->posed_for) {
        const Result<Snapshot> posed =
            Snapshot().with_models(models(), frame, state_->posed_models, state_->jobs);
        if (!posed) return pass_on(posed);
        state_->posed_models = *posed;
        state_->posed_for = wanted;
    }
    return with_models_of(view.snapshot, state_->posed_models)
        .with_shapes(scene().materials, scene().textures);
}

WorldStats World::stats() const {
    WorldStats stats;
    state_->residents.report(stats);
    state_->pipeline->report(stats);
    for (const auto& [number, stage] : state_->mesh_stages) stage.report(stats);
    const bool unbriefed =
        state_->changes_briefed < state_->residents.changes().size() || !state_->block_types;
    stats.meshing = stats.meshing || (unbriefed && !state_->mesh_stages.empty());
    stats.mesh_bytes = state_->mesh_bytes();
    stats.memory_budget = state_->memory_budget;
    stats.detail_reduced = state_->detail.restricts(state_->loaders());
    stats.undo_steps = state_->history.undo_count();
    stats.redo_steps = state_->history.redo_count();
    stats.undo_bytes = state_->history.bytes();
    stats.edit_bytes = state_->terrain->records().memory_bytes();
    return stats;
}

std::optional<SurfaceSample> World::sample_surface(glm::dvec3 point) const {
    if (!state_->scene.smooth) return std::nullopt;
    return SmoothSurface(std::bind_front(&Residents::latest, &state_->residents), state_->scene.materials)
        .sample(point);
}

std::optional<SurfaceHit> World::trace_surface(const Ray& ray) const {
    if (!state_->scene.smooth) return std::nullopt;
    return SmoothSurface(std::bind_front(&Residents::latest, &state_->residents), state_->scene.materials)
        .trace(ray);
}

}  // namespace karst
