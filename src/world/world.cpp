#include "karst/world/world.h"

#include <map>

#include "core/fail.h"
#include "voxel/cells.h"
#include "world/clipmap.h"
#include "world/pipeline.h"
#include "world/residents.h"

namespace karst {

class World::State {
public:
    struct View {
        Clipmap clipmap;
        Snapshot snapshot;
        std::uint64_t snapshot_version = 0;  // Of `residents`; 0 if it is out of date.
    };

    State(ChunkSource source, WorldOptions options)
        : residents(std::move(source), options.cache_bytes),
          pipeline(std::make_shared<Pipeline>(std::move(options))) {}
    State(const State&) = delete;
    State& operator=(const State&) = delete;
    ~State() { pipeline->stop(); }

    Result<View*> view(LoaderId id) {
        const auto found = views.find(id.number);
        if (found == views.end()) return fail("there is no loader number {}", id.number);
        return &found->second;
    }

    void move(View& view, const Clipmap& next) {
        if (view.clipmap.wants_the_same_as(next)) return;
        next.for_each_beyond(view.clipmap, [&](ChunkKey key) { residents.want(key); });
        view.clipmap.for_each_beyond(next, [&](ChunkKey key) { residents.release(key); });
        view = {next, {}, 0};
        reschedule();
    }

    void reschedule() {
        pipeline->reschedule(residents.take_new_work(), [&](ChunkKey key) {
            float rank = std::numeric_limits<float>::max();
            for (const auto& [number, view] : views) {
                if (view.clipmap.wants(key)) rank = std::min(rank, view.clipmap.rank(key));
            }
            return rank;
        });
    }

    /// Returns how many it showed.
    std::size_t show_finished(std::size_t limit = std::numeric_limits<std::size_t>::max()) {
        std::size_t count = 0;
        for (; count < limit; ++count) {
            WorkPointer work = pipeline->take_finished();
            if (!work) break;
            residents.show(std::move(work));
        }
        return count;
    }

    /// Whether `holds(ChunkKey)` for each chunk that meets a region, or false if they cannot all be wanted.
    template <class Holds>
    [[nodiscard]] bool all_chunks(const Box& region, int level, Holds holds) const {
        if (level < 0 || level > max_level) return false;
        const Box chunks = chunks_meeting(region, level);
        if (voxel_count(chunks) > static_cast<double>(residents.size())) return false;
        bool all = true;
        for_each_voxel(chunks,
                       [&](VoxelPos p) { all = all && holds(ChunkKey{ChunkPos::from(p.vec()), level}); });
        return all;
    }

    Residents residents;
    std::shared_ptr<Pipeline> pipeline;
    std::map<std::uint32_t, View> views;
    std::uint32_t last_loader = 0;
    std::vector<ChunkChange> changes;
};

World::World(ChunkSource source, WorldOptions options)
    : state_(std::make_unique<State>(std::move(source), std::move(options))) {}
World::World(World&&) noexcept = default;
World& World::operator=(World&&) noexcept = default;
World::~World() = default;

Result<LoaderId> World::add_loader(const Loader& loader) {
    const Result<Clipmap> clipmap = Clipmap::around(loader);
    if (!clipmap) return pass_on(clipmap);
    state_->move(state_->views[++state_->last_loader], *clipmap);
    return LoaderId{state_->last_loader};
}

Result<> World::set_loader(LoaderId id, const Loader& loader) {
    const auto view = state_->view(id);
    if (!view) return pass_on(view);
    const Result<Clipmap> clipmap = Clipmap::around(loader);
    if (!clipmap) return pass_on(clipmap);
    state_->move(**view, *clipmap);
    return {};
}

Result<> World::remove_loader(LoaderId id) {
    const auto view = state_->view(id);
    if (!view) return pass_on(view);
    state_->move(**view, {});
    state_->views.erase(id.number);
    return {};
}

void World::set_source(ChunkSource source) {
    state_->residents.set_source(std::move(source));
    state_->reschedule();
}

Result<> World::set_priority(int stage, int priority) {
    if (stage < 0 || stage >= state_->pipeline->stage_count()) return fail("there is no stage {}", stage);
    state_->pipeline->set_priority(stage, priority);
    return {};
}

std::span<const ChunkChange> World::update(const UpdateBudget& budget) {
    const auto start = std::chrono::steady_clock::now();
    const auto elapsed = [&] {
        return std::chrono::duration_cast<std::chrono::microseconds>(std::chrono::steady_clock::now() -
                                                                     start);
    };
    std::size_t room = budget.chunks - state_->show_finished(budget.chunks);
    while (room > 0 && !state_->pipeline->has_workers() && state_->pipeline->run_one()) {
        room -= state_->show_finished(room);
        if (elapsed() >= budget.time) break;
    }
    state_->changes = state_->residents.take_changes();
    return state_->changes;
}

bool World::ready(const Box& region, int level) const {
    return state_->all_chunks(region, level, [&](ChunkKey key) { return state_->residents.current(key); });
}

Result<> World::wait(const Box& region, int level) {
    if (!state_->all_chunks(region, level, [&](ChunkKey key) { return state_->residents.wanted(key); })) {
        return fail("the loaders do not cover all of the region at level {}", level);
    }
    if (ready(region, level)) return {};
    for_each_voxel(chunks_meeting(region, level),
                   [&](VoxelPos p) { state_->residents.hurry({ChunkPos::from(p.vec()), level}); });
    state_->reschedule();
    for_each_voxel(chunks_meeting(region, level), [&](VoxelPos p) {
        while (!state_->residents.current({ChunkPos::from(p.vec()), level})) {
            state_->pipeline->wait_for_finished();
            state_->show_finished();
        }
    });
    return {};
}

void World::wait(const std::function<bool(float)>& progress) {
    const auto total = static_cast<float>(state_->residents.awaited());
    while (state_->residents.awaited() > 0) {
        state_->pipeline->wait_for_finished();
        state_->show_finished();
        if (progress && !progress(1 - static_cast<float>(state_->residents.awaited()) / total)) return;
    }
}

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

std::optional<MaterialId> World::get(VoxelPos p) const {
    const Chunk* const found = chunk({chunk_of(p)});
    return found != nullptr ? std::optional(found->ids.get(local_of(p))) : std::nullopt;
}

Result<Snapshot> World::snapshot(LoaderId id) {
    const auto found = state_->view(id);
    if (!found) return pass_on(found);
    if (state_->pipeline->trees() == nullptr)
        return fail("the world was made with no trees, so it has no snapshot");
    State::View& view = **found;
    if (view.snapshot_version == state_->residents.version()) return view.snapshot;
    std::vector<const PooledTree*> trees;
    std::vector<ChunkKey> awaited;
    view.clipmap.for_each_beyond({}, [&](ChunkKey key) {
        if (const ChunkWork* const work = state_->residents.shown(key); work != nullptr && work->source) {
            trees.push_back(&work->tree);
        } else if (key.level == 0 || key.level == view.clipmap.top_level()) {
            awaited.push_back(key);
        }
    });
    Result<Snapshot> snapshot = state_->pipeline->trees()->snapshot(std::move(trees), awaited);
    if (snapshot) view = {view.clipmap, *snapshot, state_->residents.version()};
    return snapshot;
}

WorldStats World::stats() const {
    WorldStats stats;
    state_->residents.report(stats);
    state_->pipeline->report(stats);
    return stats;
}

}  // namespace karst
