#include "karst/world/world.h"

#include "core/fail.h"
#include "core/machine_memory.h"
#include "field/gather.h"
#include "voxel/cells.h"
#include "world/world_state.h"

namespace karst {
namespace {

using Clock = std::chrono::steady_clock;

// Models may move in every frame, and the journal need not follow so closely.
constexpr std::chrono::seconds between_stored_models{1};

// A loader in flight always awaits some chunks. With fewer than one in this many, loading has caught up.
constexpr std::size_t caught_up = 16;

ChunkSource reader_of(Terrain* terrain) {
    return [terrain](ChunkKey key) {
        try {
            return terrain->read(key);
        } catch (const Exception& failure) {
            terrain->report(failure.what());
            throw;
        }
    };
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

World::State::State(save::SaveFile file, WorldOptions options)
    : jobs(options.jobs),
      memory_budget(options.memory_bytes != 0 ? options.memory_bytes : default_memory_budget()),
      terrain(std::make_shared<Terrain>(std::move(file), options.edit_bytes)),
      residents(reader_of(terrain.get()), options.cache_bytes),
      history(options.undo_bytes) {
    options.memory_bytes = memory_budget;
    pipeline = std::make_shared<Pipeline>(std::move(options));
}

World::State::~State() {
    pipeline->stop();
    terrain->close(false);
}

Result<World::State::View*> World::State::view(LoaderId id) {
    const auto found = views.find(id.number);
    if (found == views.end()) return fail("there is no loader number {}", id.number);
    return &found->second;
}

void World::State::follow(LoaderId id, const Loader& loader) {
    const Clipmap next = must(Clipmap::around(detail.applied_to(loader)));
    follow_with_meshes(id, loader.mesher, next);
    View& view = views[id.number];
    view.loader = loader;
    const bool afresh = !view.meshes.is_for(loader.mesher, next.top_level());
    if (afresh) view.meshes = MeshEstimate(loader.mesher, next.top_level());
    if (loader.mesher != Mesher::none) {
        next.for_each_beyond(afresh ? Clipmap() : view.clipmap, [&](ChunkKey key) {
            if (const ChunkWork* const work = residents.shown(key))
                view.meshes.put(key, work->chunk.ids, present_block_types());
        });
    }
    move(view, next);
}

void World::State::move(View& view, const Clipmap& next) {
    if (view.clipmap.wants_the_same_as(next)) return;
    next.for_each_beyond(view.clipmap, [&](ChunkKey key) { residents.want(key); });
    view.clipmap.for_each_beyond(next, [&](ChunkKey key) {
        view.meshes.remove(key);
        residents.release(key);
    });
    view.clipmap = next;
    view.snapshot = {};
    view.snapshot_version = 0;
    reschedule();
}

void World::State::prefetch(View& view, const Clipmap& next) {
    if (view.prefetched.wants_the_same_as(next)) return;
    next.for_each_beyond(view.prefetched, [&](ChunkKey key) {
        residents.want(key);
        residents.hurry(key);
    });
    view.prefetched.for_each_beyond(next, [&](ChunkKey key) { residents.release(key); });
    view.prefetched = next;
    reschedule();
}

void World::State::show(WorkPointer work) {
    for (auto& [number, view] : views) {
        if (view.loader.mesher != Mesher::none && view.clipmap.wants(work->key))
            view.meshes.put(work->key, work->chunk.ids, present_block_types());
    }
    residents.show(std::move(work));
}

void World::State::reschedule() {
    pipeline->reschedule(residents.take_new_work(), [&](ChunkKey key) {
        float rank = std::numeric_limits<float>::max();
        for (const auto& [number, view] : views) {
            if (view.clipmap.wants(key)) rank = std::min(rank, view.clipmap.rank(key));
            if (view.prefetched.wants(key)) rank = std::min(rank, view.prefetched.rank(key));
        }
        return rank;
    });
}

std::size_t World::State::show_edits(std::size_t limit) {
    const std::set<ChunkKey> reduced = terrain->take_reduced();
    bool any_wanted = false;
    for (const ChunkKey key : reduced) any_wanted = residents.refresh(key) || any_wanted;
    if (any_wanted) reschedule();
    const std::vector<WorkPointer> edited = residents.take_edited(limit);
    pipeline->finish_now(edited);
    for (const WorkPointer& work : edited) show(work);
    keep_to_budget();
    return edited.size();
}

std::size_t World::State::show_finished(std::size_t limit) {
    std::size_t count = 0;
    for (; count < limit; ++count) {
        WorkPointer work = pipeline->take_finished();
        if (!work) break;
        show(std::move(work));
        pipeline->add_urgent(residents.take_new_work());
        keep_to_budget();
    }
    share_spare_memory();
    return count;
}

void World::State::load_first(const Box& chunks, int level) {
    for_each_voxel(chunks, [&](VoxelPos p) { residents.hurry({ChunkPos::from(p.vec()), level}); });
    reschedule();
    for_each_voxel(chunks, [&](VoxelPos p) {
        const ChunkKey key{ChunkPos::from(p.vec()), level};
        while (residents.wanted(key) && !residents.current(key)) {
            pipeline->wait_for_finished();
            show_finished();
        }
    });
}

bool World::State::load_all(const std::function<bool(float)>& progress) {
    terrain->reduce_all();
    retry_trees();
    show_edits();
    show_finished();
    std::size_t total = 0;
    float done = 0;
    while (residents.awaited() > 0 || restore_detail()) {
        if (residents.awaited() == 0) continue;
        total = std::max(total, residents.awaited());
        pipeline->wait_for_finished();
        show_finished();
        done = std::max(done, 1 - static_cast<float>(residents.awaited()) / static_cast<float>(total));
        if (progress && !progress(done)) return false;
    }
    return true;
}

World::World(World&&) noexcept = default;

const Scene& World::scene() const {
    return state_->scene;
}

Models& World::models() {
    return state_->scene.models;
}

Result<LoaderId> World::add_loader(const Loader& loader) {
    if (const Result<Clipmap> clipmap = Clipmap::around(loader); !clipmap) return pass_on(clipmap);
    const LoaderId id{++state_->last_loader};
    state_->follow(id, loader);
    state_->share_spare_memory();
    return id;
}

Result<> World::set_loader(LoaderId id, const Loader& loader) {
    const auto view = state_->view(id);
    if (!view) return pass_on(view);
    if (const Result<Clipmap> clipmap = Clipmap::around(loader); !clipmap) return pass_on(clipmap);
    state_->follow(id, loader);
    state_->share_spare_memory();
    return {};
}

Result<> World::move_loader(LoaderId id, glm::dvec3 position) {
    const auto view = state_->view(id);
    if (!view) return pass_on(view);
    Loader loader = (*view)->loader;
    loader.position = position;
    return set_loader(id, loader);
}

Result<> World::remove_loader(LoaderId id) {
    const auto view = state_->view(id);
    if (!view) return pass_on(view);
    state_->move(**view, {});
    state_->prefetch(**view, {});
    state_->views.erase(id.number);
    state_->mesh_stages.erase(id.number);
    return {};
}

Result<> World::set_source(ChunkSource source) {
    return guarded([&]() -> Result<> {
        if (!state_->generator || !state_->generator->name.empty())
            return fail("the source of a world that can be saved is fixed");
        state_->terrain->set_source(std::move(source), false);
        state_->terrain->outdate_all();
        state_->residents.remake_all();
        state_->reschedule();
        return {};
    });
}

Result<> World::set_priority(int stage, int priority) {
    if (stage < 0 || stage >= state_->pipeline->stage_count()) return fail("there is no stage {}", stage);
    state_->pipeline->set_priority(stage, priority);
    return {};
}

std::span<const ChunkChange> World::update(const UpdateBudget& budget) {
    const Clock::time_point start = Clock::now();
    const auto elapsed = [&] {
        return std::chrono::duration_cast<std::chrono::microseconds>(Clock::now() - start);
    };
    const auto has_time = [&] { return elapsed() < budget.time; };
    if (start - state_->stored_at >= between_stored_models) state_->store();
    if (state_->pipeline->has_workers()) {
        state_->terrain->keep_up_on(*state_->jobs);
    } else {
        while (state_->terrain->keep_up() && has_time()) {
        }
    }
    if (state_->residents.awaited() <= state_->residents.size() / caught_up) state_->restore_detail();
    state_->retry_trees();
    std::size_t room = budget.chunks - state_->show_edits(budget.chunks);
    room -= state_->show_finished(room);
    // Meshing leaves half of the time to loading, if that needs it.
    const bool shares_time = !state_->pipeline->has_workers() && state_->residents.awaited() > 0;
    state_->update_meshes(budget.sections, [&] { return elapsed() < budget.time / (shares_time ? 2 : 1); });
    while (room > 0 && !state_->pipeline->has_workers() && state_->pipeline->run_one()) {
        room -= state_->show_finished(room);
        if (!has_time()) break;
    }
    state_->brief_meshers();
    state_->changes_briefed = 0;
    state_->changes = state_->residents.take_changes();
    return state_->changes;
}

bool World::ready(const Box& region, int level) const {
    return (level == 0 || !state_->terrain->reducing()) &&
           all_chunks(state_->residents, region, level, &Residents::current);
}

Result<> World::wait(const Box& region, int level) {
    const auto covered = [&] { return all_chunks(state_->residents, region, level, &Residents::wanted); };
    // The budget may have room by now for what it once left out.
    if (!covered() && state_->detail != DetailLimit()) state_->load_all({});
    if (covered()) {
        if (level > 0) state_->terrain->reduce_all();
        state_->show_edits();
        state_->show_finished();
    }
    if (covered() && !ready(region, level)) state_->load_first(chunks_meeting(region, level), level);
    if (covered()) return {};
    if (state_->detail.restricts(state_->loaders()))
        return fail("the loaders do not cover all of the region at level {} within {}", level,
                    budget_in_words(state_->memory_budget));
    return fail("the loaders do not cover all of the region at level {}", level);
}

void World::wait(const std::function<bool(float)>& progress) {
    if (state_->load_all(progress)) state_->settle_meshes();
}

}  // namespace karst
