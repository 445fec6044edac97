#include "world/streamer.h"

#include "core/machine_memory.h"
#include "field/gather.h"
#include "trace/shapes/block_shapes.h"

namespace karst {
namespace {

using Clock = std::chrono::steady_clock;

// A loader in flight always awaits some chunks. With fewer than one in this many, loading has caught up.
constexpr std::size_t caught_up = 16;
// An update takes in so many finished chunks however little time it has, so that loading never starves.
constexpr std::size_t chunks_shown_untimed = 256;

/// A chunk that cannot be read or generated is a problem for the host to hear of, and a hole.
ChunkLoader loader_of(Terrain& terrain) {
    return [&terrain](ChunkKey key) -> std::optional<Chunk> {
        Result<Chunk> chunk = guarded([&] { return terrain.read(key); });
        if (chunk) return std::move(*chunk);
        terrain.report(chunk.error());
        return std::nullopt;
    };
}

std::vector<Box> cells_of(std::span<const SectionChange> sections) {
    std::vector<Box> cells;
    cells.reserve(sections.size());
    for (const SectionChange& section : sections) cells.push_back(section_box({}, section.index));
    return cells;
}

void note_placements(const Change& change, LiveModels& models) {
    for (const auto& [id, model] : change.models) {
        if (model.before && model.after) models.note_all();
        if (model.before && !model.after) models.note_removed(*model.before);
    }
    for (const auto& [id, instance] : change.instances) {
        if (instance.after) {
            models.note(id);
        } else {
            models.note_removed(id);
        }
    }
    for (const auto& [id, state] : change.moved) models.note(id);
}

/// Whether a model's own materials have shapes that are not among these.
bool lacks_shapes_of(const PlacedVolume& model, const BlockShapes* shapes, const Textures& world_textures) {
    if (!BlockShapes::table(shapes, &model).empty()) return false;
    const Textures textures = visible_textures(model.textures.get(), world_textures);
    for (std::size_t id = 1; id < model.materials->size(); ++id) {
        if (BlockGeometry::of((*model.materials)[static_cast<MaterialId>(id)], textures)) return true;
    }
    return false;
}

/// Whether `holds(ChunkKey)` for each chunk that meets a region, or false if they cannot all be wanted.
template <class Holds>
bool all_chunks(const Residents& residents, const Box& region, int level, Holds holds) {
    if (level < 0 || level > max_level) return false;
    const Box chunks = chunks_meeting(region, level);
    if (voxel_count(chunks) > static_cast<double>(residents.size())) return false;
    bool all = true;
    for_each_voxel(chunks,
                   [&](VoxelPos p) { all = all && (residents.*holds)({ChunkPos::from(p.vec()), level}); });
    return all;
}

}  // namespace

Streamer::Streamer(Store& store, WorldOptions options)
    : store_(store),
      terrain_(*store.terrain()),
      changes_(store.feed().follow({})),
      jobs_(options.jobs),
      memory_budget_(options.memory_bytes != 0 ? options.memory_bytes : default_memory_budget()),
      residents_(loader_of(terrain_), options.cache_bytes,
                 std::bind_front(&Feed::note_reloaded, &store.feed())),
      models_(store.scene().models, store.contents().log) {
    options.memory_bytes = memory_budget_;
    pipeline_ = std::make_shared<Pipeline>(
        std::move(options),
        [this](ChunkKey key) {
            reads_neighbors_ = true;
            terrain_.keep_recent_chunks();
            return loader_of(terrain_)(key);
        },
        std::bind_front(&Terrain::prepare, &terrain_));
    store.loaded_chunk = std::bind_front(&Residents::latest, &residents_);
}

Streamer::~Streamer() {
    stop();
}

void Streamer::catch_up() {
    for (const std::shared_ptr<const Change>& change : changes_.read()) {
        for (const auto& [position, sections] : change->voxels) {
            // A commit leaves its chunks in memory, so reading one back hardly ever fails.
            const std::optional<Chunk> chunk =
                residents_.wanted({position}) ? loader_of(terrain_)({position}) : std::nullopt;
            if (chunk) {
                residents_.replace(position, *chunk);
            } else if (residents_.refresh({position})) {
                schedule_urgent();
            }
            if (reads_neighbors_ && outdate_neighbors({position}, cells_of(sections))) schedule_urgent();
        }
        if (!change->materials.empty()) block_types_.reset();
        if (!change->materials.empty() || !change->textures.empty()) shaped_build_.reset();
        note_placements(*change, models_);
    }
}

Result<View*> Streamer::view(LoaderId id) {
    const auto found = views_.find(id);
    if (found == views_.end()) return fail(ErrorCode::not_found, "there is no loader number {}", id.number);
    return &found->second;
}

Result<LoaderId> Streamer::add_loader(const Loader& loader) {
    if (const Result<Clipmap> clipmap = Clipmap::around(loader); !clipmap) return pass_on(clipmap);
    const LoaderId id{++last_loader_};
    follow(id, loader);
    share_spare_memory();
    return id;
}

Result<> Streamer::set_loader(LoaderId id, const Loader& loader) {
    if (const Result<View*> found = view(id); !found) return pass_on(found);
    if (const Result<Clipmap> clipmap = Clipmap::around(loader); !clipmap) return pass_on(clipmap);
    follow(id, loader);
    share_spare_memory();
    return {};
}

Result<> Streamer::remove_loader(LoaderId id) {
    return view(id).map([&](const View* found) {
        const Clipmap present = found->clipmap();
        exchange_chunks(id, present, {}, false);
        exchange_chunks(id, found->prefetched, {}, false);
        views_.erase(id);
        meshed_.erase(id);
        smoothed_.erase(id);
        reschedule_for(present);
    });
}

Result<> Streamer::set_priority(int stage, int priority) {
    if (stage < 0 || stage >= pipeline_->stage_count())
        return fail(ErrorCode::not_found, "there is no stage {}", stage);
    pipeline_->set_priority(stage, priority);
    return {};
}

void Streamer::remake_all() {
    residents_.remake_all();
    reschedule();
}

void Streamer::follow(LoaderId id, const Loader& loader) {
    const Clipmap next = must(Clipmap::around(detail_.applied_to(loader)));
    const bool meshes = loader.mesher != Mesher::none;
    View& view = views_[id];
    const Clipmap present = view.clipmap();
    view.follow(loader, next, residents_, meshes ? &block_types() : nullptr);
    meshed_.erase(id);
    if (meshes) meshed_.insert(id);
    choose_smooth_trees(id, false);
    if (present.wants_the_same_as(next)) return;
    exchange_chunks(id, present, next, false);
    reschedule_for(next);
}

void Streamer::exchange_chunks(LoaderId id, const Clipmap& present, const Clipmap& next, bool urgent) {
    next.for_each_beyond(present, [&](ChunkKey key) {
        ChunkWork* const work = residents_.want(key);
        if (work == nullptr) return;
        if (work->loader == LoaderId() || next.rank(key) < rank(*work)) work->loader = id;
        if (urgent) work->urgent = true;
    });
    present.for_each_beyond(next, [&](ChunkKey key) { residents_.release(key); });
}

void Streamer::prefetch(LoaderId id, View& view, const Clipmap& next) {
    if (view.prefetched.wants_the_same_as(next)) return;
    exchange_chunks(id, std::exchange(view.prefetched, next), next, true);
    reschedule_for(next);
}

/// Work goes by the loader that wanted it most urgently. Only if that one has left are all the others asked.
float Streamer::rank(ChunkWork& work) const {
    constexpr float unwanted = std::numeric_limits<float>::max();
    const auto rank_in = [&](const View& view) {
        return std::min(view.clipmap().wants(work.key) ? view.clipmap().rank(work.key) : unwanted,
                        view.prefetched.wants(work.key) ? view.prefetched.rank(work.key) : unwanted);
    };
    const auto own = views_.find(work.loader);
    float best = own == views_.end() ? unwanted : rank_in(own->second);
    if (best != unwanted) return best;
    for (const auto& [id, view] : views_) {
        if (rank_in(view) >= best) continue;
        best = rank_in(view);
        work.loader = id;
    }
    return best;
}

void Streamer::reschedule() {
    pipeline_->reschedule(residents_.take_new_work(), std::bind_front(&Streamer::rank, this));
    std::ignore = residents_.take_hurried();
    ranks_are_stale_ = false;
}

void Streamer::schedule_urgent() {
    pipeline_->hurry(residents_.take_hurried(), std::bind_front(&Streamer::rank, this));
    pipeline_->add(residents_.take_new_work(), std::bind_front(&Streamer::rank, this));
}

void Streamer::reschedule_for(const Clipmap& moved) {
    if (residents_.awaited() <= 4 * moved.chunk_count()) {
        reschedule();
        return;
    }
    pipeline_->add(residents_.take_new_work(), std::bind_front(&Streamer::rank, this));
    ranks_are_stale_ = true;
}

bool Streamer::outdate_neighbors(ChunkKey key, const std::vector<Box>& cells) {
    bool any_new_work = false;
    for_each_voxel(Box::cube({-1, -1, -1}, 3), [&](VoxelPos offset) {
        const ChunkKey beside{key.position + offset.vec(), key.level};
        const glm::ivec3 shift = offset.vec() * chunk_side;
        const auto was_read = [&](const Box& box) {
            return !intersection({box.min - shift, box.max - shift}, residents_.shown(beside)->neighbor_cells)
                        .empty();
        };
        if (beside == key || (residents_.current(beside) && std::ranges::none_of(cells, was_read))) return;
        // One of the finest level goes the way of an edit, so that its voxels stay at hand meanwhile.
        if (const Chunk* const voxels = key.level == 0 ? residents_.latest(beside.position) : nullptr) {
            residents_.replace(beside.position, *voxels);
        } else {
            any_new_work = residents_.refresh(beside) || any_new_work;
        }
    });
    return any_new_work;
}

void Streamer::show(WorkPointer work) {
    if (store_.take_new_materials()) block_types_.reset();
    for (const LoaderId id : meshed_) views_.at(id).note_arrival(*work, block_types());
    residents_.show(std::move(work));
}

std::size_t Streamer::show_edits(std::size_t limit) {
    const std::set<ChunkKey> reduced = terrain_.take_reduced();
    bool any_wanted = false;
    for (const ChunkKey key : reduced) {
        any_wanted = residents_.refresh(key) || any_wanted;
        any_wanted = (reads_neighbors_ && outdate_neighbors(key, {Box::cube({}, chunk_side)})) || any_wanted;
    }
    if (ranks_are_stale_) {
        reschedule();
    } else if (any_wanted) {
        schedule_urgent();
    }
    const std::vector<WorkPointer> edited = residents_.take_edited(limit);
    pipeline_->finish_now(edited);
    for (const WorkPointer& work : edited) show(work);
    keep_to_budget();
    return edited.size();
}

std::size_t Streamer::show_finished(std::size_t limit, const std::function<bool()>& has_time) {
    std::size_t count = 0;
    for (; count < limit; ++count) {
        if (count >= chunks_shown_untimed && has_time && !has_time()) break;
        WorkPointer work = pipeline_->take_finished();
        if (!work) break;
        show(std::move(work));
        pipeline_->add(residents_.take_new_work(),
                       [](const ChunkWork&) { return 0.0f; });  // It is all urgent.
        keep_to_budget();
    }
    share_spare_memory();
    return count;
}

void Streamer::load_first(const Box& chunks, int level) {
    for_each_voxel(chunks, [&](VoxelPos p) { residents_.hurry({ChunkPos::from(p.vec()), level}); });
    reschedule();
    for_each_voxel(chunks, [&](VoxelPos p) {
        const ChunkKey key{ChunkPos::from(p.vec()), level};
        while (residents_.wanted(key) && !residents_.current(key)) {
            pipeline_->wait_for_finished();
            show_finished();
        }
    });
}

bool Streamer::load_all(const std::function<bool(float)>& progress) {
    terrain_.reduce_all();
    retry_trees();
    show_edits();
    show_finished();
    std::size_t total = 0;
    float done = 0;
    const auto awaited = [&] {
        return residents_.awaited() + sum_over_smooth_trees(&SmoothTerrain::awaited);
    };
    // Smooth trees learn of chunks that came from the cache only when they advance.
    const auto has_work = [&] {
        if (awaited() == 0) advance_smooth_trees([] { return false; });
        return awaited() > 0;
    };
    while (has_work() || restore_detail()) {
        if (!has_work()) continue;
        total = std::max(total, awaited());
        if (residents_.awaited() > 0) {
            pipeline_->wait_for_finished();
            show_finished();
            advance_smooth_trees([] { return true; });
        } else {
            settle_smooth_trees(Box::world());
            keep_to_budget();
        }
        total = std::max(total, awaited());
        done = std::max(done, 1 - static_cast<float>(awaited()) / static_cast<float>(total));
        if (progress && !progress(done)) return false;
    }
    return true;
}

const BlockTypes& Streamer::block_types() {
    if (block_types_) return *block_types_;
    for (const LoaderId id : meshed_) views_.at(id).mesh_stage()->note_new_types();
    block_types_ = std::make_shared<const BlockTypes>(store_.scene().materials);
    return *block_types_;
}

MeshStage::Sources Streamer::mesh_sources(const View& view) {
    return {view.clipmap(), residents_, block_types(), jobs_};
}

void Streamer::brief_meshers() {
    for (const LoaderId id : meshed_) {
        block_types();
        for (const ChunkChange& change : residents_.changes().subspan(changes_briefed_))
            views_.at(id).mesh_stage()->note(change);
    }
    changes_briefed_ = residents_.changes().size();
}

/// Upkeep starts last, so that a worker is free for edited chunks first. It writes the journal, so it starts
/// even if a host's source has thrown.
std::span<const ChunkChange> Streamer::update(const UpdateBudget& budget) {
    try {
        advance(budget);
    } catch (...) {
        store_.wake_upkeep();
        throw;
    }
    store_.wake_upkeep();
    changes_briefed_ = 0;
    chunk_changes_ = residents_.take_changes();
    return chunk_changes_;
}

void Streamer::advance(const UpdateBudget& budget) {
    const Clock::time_point start = Clock::now();
    const auto elapsed = [&] {
        return std::chrono::duration_cast<std::chrono::microseconds>(Clock::now() - start);
    };
    const auto has_time = [&] { return elapsed() < budget.time; };
    store_.keep_up(has_time);
    catch_up();
    if (residents_.awaited() <= residents_.size() / caught_up) restore_detail();
    retry_trees();
    std::size_t room = budget.chunks - show_edits(budget.chunks);
    room -= show_finished(room, has_time);
    advance_smooth_trees(has_time);

    brief_meshers();
    // Meshing leaves half of the time to loading, if that needs it.
    const bool shares_time = !pipeline_->has_workers() && residents_.awaited() > 0;
    const auto may_mesh = [&] { return elapsed() < budget.time / (shares_time ? 2 : 1); };
    // Chunks that are about to be dropped have no room for their meshes.
    if (!next_detail_ || !over_budget()) {
        for (const LoaderId id : meshed_)
            views_.at(id).mesh_stage()->update(mesh_sources(views_.at(id)), budget.sections, may_mesh);
    }
    while (room > 0 && !pipeline_->has_workers() && pipeline_->run_one()) {
        room -= show_finished(room, has_time);
        if (!has_time()) break;
    }
    brief_meshers();
}

bool Streamer::ready(const Box& region, int level) const {
    return (level == 0 || !terrain_.reducing()) && all_chunks(residents_, region, level, &Residents::current);
}

Result<> Streamer::wait(const Box& region, int level) {
    catch_up();
    const auto covered = [&] { return all_chunks(residents_, region, level, &Residents::wanted); };
    // The budget may have room by now for what it once left out.
    if (!covered() && detail_ != DetailLimit()) load_all({});
    if (covered()) {
        if (level > 0) terrain_.reduce_all();
        show_edits();
        show_finished();
    }
    if (covered() && !ready(region, level)) load_first(chunks_meeting(region, level), level);
    if (covered()) {
        while (settle_smooth_trees(region)) continue;
        return {};
    }
    if (detail_.restricts(loaders()))
        return fail(ErrorCode::out_of_memory,
                    "the loaders do not cover all of the region at level {} within {}", level,
                    budget_in_words(memory_budget_));
    return fail("the loaders do not cover all of the region at level {}", level);
}

void Streamer::wait(const std::function<bool(float)>& progress) {
    catch_up();
    if (!load_all(progress)) return;
    smooth_models_.complete_next();
    brief_meshers();
    for (const LoaderId id : meshed_) views_.at(id).mesh_stage()->settle(mesh_sources(views_.at(id)));
}

Result<Snapshot> Streamer::snapshot(LoaderId id, int frame) {
    const Result<View*> found = view(id);
    if (!found) return pass_on(found);
    if (pipeline_->trees() == nullptr) return fail("the world was made with no trees, so it has no snapshot");
    catch_up();
    // This goes first, since it may change what is loaded.
    const Result<std::shared_ptr<const Accel>> smooth = smooth_accel(id);
    if (!smooth) return pass_on(smooth);
    const Result<std::shared_ptr<const Accel>> terrain = (*found)->terrain(residents_, *pipeline_->trees());
    if (!terrain) return pass_on(terrain);
    const Result<std::shared_ptr<const ModelLayer>> models = models_.layer(frame, jobs_);
    if (!models) return pass_on(models);
    const Scene& scene = store_.scene();
    const auto lacks_shapes = [&](const PlacedVolume& model) {
        return lacks_shapes_of(model, shapes_.get(), scene.textures);
    };
    // If memory runs out here, the next call starts afresh.
    if (std::exchange(shaped_build_, std::nullopt) != models_.builds() ||
        std::ranges::any_of(models_.with_new_materials(), lacks_shapes))
        shapes_ = BlockShapes::of(snapshot_from(*terrain, *models, shapes_), scene.materials, scene.textures);
    shaped_build_ = models_.builds();
    Snapshot blocks = snapshot_from(*terrain, *models, shapes_);
    if (!*smooth) return blocks;
    block_types();
    return with_smooth_trees(std::move(blocks), *smooth, smooth_models_.layer(*models, block_types_, jobs_),
                             block_types_);
}

void Streamer::report(WorldStats& stats) {
    catch_up();
    residents_.report(stats);
    stats.awaited += sum_over_smooth_trees(&SmoothTerrain::awaited);
    stats.loaded_bytes += sum_over_smooth_trees(&SmoothTerrain::bytes);
    pipeline_->report(stats);
    for (const LoaderId id : meshed_) views_.at(id).mesh_stage()->report(stats);
    const bool unbriefed = changes_briefed_ < residents_.changes().size() || !block_types_;
    stats.meshing = stats.meshing || (unbriefed && !meshed_.empty());
    stats.mesh_bytes = mesh_bytes();
    stats.memory_budget = memory_budget_;
    stats.detail_reduced = detail_.restricts(loaders());
}

}  // namespace karst
