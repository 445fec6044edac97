// Follows the chunks of a view. A chunk that comes, goes or changes makes the sections next to that stale, in
// itself and in its neighbours, and a job then makes those again.
#include "world/view/smooth_terrain.h"

#include <algorithm>
#include <utility>

#include "voxel/cells.h"

namespace karst {
namespace {

constexpr Box offsets_around = Box::cube({-1, -1, -1}, 3);

/// The sections of the chunk at `offset` whose trees depend on some cells of the middle one.
SectionMask sections_reading(const Box& cells, glm::ivec3 offset) {
    const Box near = grown(cells, smooth_tree_margin);
    const glm::ivec3 shift = offset * chunk_side;
    SectionMask sections = 0;
    for_each_cell(intersection({near.min - shift, near.max - shift}, Box::cube({}, chunk_side)), section_side,
                  [&](VoxelPos p) { sections |= SectionMask{1} << child_index(p.x, p.y, p.z, 4); });
    return sections;
}

SectionMask sections_touching_chunk(glm::ivec3 offset) {
    return sections_reading(Box::cube({}, chunk_side), offset);
}

/// Adds a box around the bricks that differ, for each section that has some.
void add_differences(const Channel& a, const Channel& b, std::vector<Box>& boxes) {
    for (int s = 0; s < 64; ++s) {
        if (a.section(s).shares(b.section(s))) continue;
        Section::Values before;
        Section::Values after;
        a.section(s).unpack(before);
        b.section(s).unpack(after);
        Box box;
        for (int first = 0; first < Section::voxel_count; first += 64) {
            if (!std::equal(&before[first], &before[first] + 64, &after[first]))
                box =
                    enclosing(box, Box::cube(section_box({}, s).min + Section::offset_of(first), brick_side));
        }
        if (!box.empty()) boxes.push_back(box);
    }
}

/// Whether two versions of a chunk have the same solid voxels, and the same distances to them.
bool has_same_ground(const Chunk& a, const Chunk& b, const BlockTypes& types) {
    const auto alike = [&](MaterialId x, MaterialId y) {
        return x == y || (types[x].state != MatterState::solid && types[y].state != MatterState::solid);
    };
    for (int s = 0; s < 64; ++s) {
        if (a.ids.section(s).shares(b.ids.section(s))) continue;
        Section::Values before;
        Section::Values after;
        a.ids.section(s).unpack(before);
        b.ids.section(s).unpack(after);
        if (!std::ranges::equal(before, after, alike)) return false;
    }
    std::vector<Box> moved;
    add_differences(a.nearness, b.nearness, moved);
    return moved.empty();
}

}  // namespace

SmoothTerrain::SmoothTerrain(std::shared_ptr<TreePool> pool, const Residents& residents)
    : pool_(std::move(pool)),
      queue_(std::make_shared<SmoothQueue>(pool_)),
      terrain_(pool_, true),
      arrivals_seen_(residents.arrivals().version()) {}

SmoothTerrain::~SmoothTerrain() {
    for (const auto& [key, entry] : entries_) {
        if (entry.job) entry.job->cancelled = true;
    }
}

template <class Visit>
void SmoothTerrain::for_each_around(ChunkKey key, Visit visit) {
    for_each_voxel(offsets_around, [&](VoxelPos offset) {
        const auto found = entries_.find({key.position + offset.vec(), key.level});
        if (found != entries_.end()) visit(found->first, found->second, offset.vec());
    });
}

void SmoothTerrain::follow(const Clipmap& next, const Residents& residents) {
    const Clipmap before = std::exchange(clipmap_, next);
    terrain_.drop_latest();
    terrain_.chunks().set_windows(next.levels());
    before.for_each_beyond(next, [&](ChunkKey key) { remove(key); });
    queue_->drop_cancelled();
    next.for_each_beyond(before, [&](ChunkKey key) { take_chunk(key, residents); });
    // Some may have been waiting for a neighbour that is no longer wanted.
    for (const ChunkKey key : awaited_) list(key, entries_.at(key));

    // With another top level, or another middle, other chunks block light.
    const auto show_chunk = [&](ChunkKey key) { show(key, residents); };
    next.for_each_beyond(before.top_level() == next.top_level() ? before : Clipmap(), show_chunk);
    const auto show_finest = [&](VoxelPos p) { show_chunk({ChunkPos::from(p.vec())}); };
    for_each_voxel_beyond(before.nearby(), next.nearby(), show_finest);
    for_each_voxel_beyond(next.nearby(), before.nearby(), show_finest);
}

void SmoothTerrain::take_types(const Sources& sources) {
    if (sources.types == types_) return;
    bool differ = false;
    for (std::size_t id = 0; id < material_count_; ++id)
        differ = differ || (*types_)[static_cast<MaterialId>(id)].state !=
                               (*sources.types)[static_cast<MaterialId>(id)].state;
    if (differ) {
        for (auto& [key, entry] : entries_) outdate(key, entry, all_sections);
    }
    types_ = sources.types;
    material_count_ = sources.material_count;
}

void SmoothTerrain::take_chunk(ChunkKey key, const Residents& residents) {
    const ChunkWork* const work = clipmap_.wants(key) ? residents.shown(key) : nullptr;
    if (work == nullptr) return;
    const auto [found, is_new] = entries_.try_emplace(key);
    Entry& own = found->second;
    std::vector<Box> changed;
    bool is_flow = false;
    if (!is_new) {
        add_differences(own.chunk.liquid, work->chunk.liquid, changed);
        add_differences(own.chunk.fill, work->chunk.fill, changed);
        // A flood changes many chunks in every tick, so its trees wait for the workers, and stall no frame.
        is_flow = !changed.empty() && types_ && has_same_ground(own.chunk, work->chunk, *types_);
        add_differences(own.chunk.ids, work->chunk.ids, changed);
        add_differences(own.chunk.nearness, work->chunk.nearness, changed);
    }
    own.chunk = work->chunk;
    if (is_new) {
        for_each_around(key, [&](ChunkKey other, Entry& entry, glm::ivec3 offset) {
            outdate(other, entry, sections_touching_chunk(offset));
            if (other == key) return;
            ++entry.neighbors;
            ++own.neighbors;
        });
    } else if (!changed.empty()) {
        for_each_around(key, [&](ChunkKey other, Entry& entry, glm::ivec3 offset) {
            SectionMask sections = 0;
            for (const Box& cells : changed) sections |= sections_reading(cells, offset);
            if (sections == 0) return;
            outdate(other, entry, sections);
            if (work->is_edit && !is_flow && entry.built) edited_.push_back(other);
        });
    }
    if (!own.built || changed.empty()) show(key, residents);
}

void SmoothTerrain::remove(ChunkKey key) {
    const auto found = entries_.find(key);
    if (found == entries_.end()) return;
    const Entry& own = found->second;
    if (own.job) own.job->cancelled = true;
    tree_bytes_ -= own.tree ? own.tree->bytes : 0;
    awaited_.erase(key);
    roomless_.erase(key);
    entries_.erase(found);
    for_each_around(key, [&](ChunkKey other, Entry& entry, glm::ivec3 offset) {
        --entry.neighbors;
        outdate(other, entry, sections_touching_chunk(offset));
    });
}

void SmoothTerrain::outdate(ChunkKey key, Entry& entry, SectionMask sections) {
    if (entry.stale == 0) awaited_.insert(key);
    entry.stale |= sections;
    list(key, entry);
}

void SmoothTerrain::list(ChunkKey key, Entry& entry) {
    if (!entry.listed) listed_.push_back(key);
    entry.listed = true;
}

bool SmoothTerrain::has_all_neighbors(ChunkKey key, const Entry& entry) const {
    const Box around = Box::cube(VoxelPos::from(key.position.vec() - 1), 3);
    return entry.neighbors + 1 ==
           static_cast<int>(voxel_count(intersection(around, clipmap_.chunks(key.level))));
}

std::shared_ptr<SmoothJob> SmoothTerrain::make_job(ChunkKey key, Entry& entry) {
    auto job = std::make_shared<SmoothJob>();
    job->key = key;
    for_each_around(key, [&](ChunkKey /*other*/, const Entry& around, glm::ivec3 offset) {
        job->chunks[neighbor_index(offset)] = around.chunk;
    });
    job->stale = std::exchange(entry.stale, 0) | (entry.lacked_room ? all_sections : 0);
    job->previous = entry.tree;
    job->types = types_;
    if (entry.job) {
        entry.job->cancelled = true;
        job->stale |= entry.job->stale;
    }
    entry.job = job;
    return job;
}

void SmoothTerrain::build_now(std::span<const ChunkKey> keys, const Sources& sources) {
    std::vector<std::shared_ptr<SmoothJob>> jobs;
    for (const ChunkKey key : keys) {
        if (!awaited_.contains(key)) continue;
        std::shared_ptr<SmoothJob> job = make_job(key, entries_.at(key));
        if (job->is_trivial()) {
            finish(*job, sources.residents);
        } else {
            jobs.push_back(std::move(job));
        }
    }
    if (jobs.empty()) return;
    queue_->drop_cancelled();
    parallel_for(sources.jobs, jobs.size(), [&](std::size_t i) { jobs[i]->run(*pool_); });
    // One that failed throws, so all the others go first.
    std::ranges::partition(jobs, [](const std::shared_ptr<SmoothJob>& job) { return !job->thrown; });
    for (const std::shared_ptr<SmoothJob>& job : jobs) finish(*job, sources.residents);
}

void SmoothTerrain::finish(const SmoothJob& job, const Residents& residents) {
    if (job.cancelled) return;
    Entry& entry = entries_.at(job.key);
    entry.job.reset();
    if (job.thrown) {
        outdate(job.key, entry, job.stale);
        std::rethrow_exception(job.thrown);
    }
    tree_bytes_ -= entry.tree ? entry.tree->bytes : 0;
    entry.lacked_room = job.result && !job.result->stored;
    entry.tree = entry.lacked_room ? std::nullopt : job.result;
    tree_bytes_ += entry.tree ? entry.tree->bytes : 0;
    entry.built = true;
    if (entry.lacked_room) roomless_.insert(job.key);
    if (entry.stale == 0) {
        awaited_.erase(job.key);
    } else {
        list(job.key, entry);
    }
    show(job.key, residents);
}

void SmoothTerrain::show(ChunkKey key, const Residents& residents) {
    if (!clipmap_.wants(key)) return;
    const auto found = entries_.find(key);
    const ChunkWork* const work = found != entries_.end() ? residents.shown(key) : nullptr;
    const PooledTree* best = nullptr;
    if (work != nullptr && work->source) {
        const Entry& entry = found->second;
        if (work->tree.stored && (entry.built || clipmap_.blocks_light(key))) best = &work->tree;
        if (entry.tree) best = &*entry.tree;
    }
    if (best != nullptr) {
        terrain_.chunks().put(*best);
    } else {
        terrain_.chunks().put_gap(key, clipmap_.blocks_light(key));
    }
}

void SmoothTerrain::catch_up(const Sources& sources) {
    const Residents& residents = sources.residents;
    take_types(sources);
    if (!roomless_.empty() && pool_->has_room_again()) {
        for (const ChunkKey key : std::exchange(roomless_, {})) outdate(key, entries_.at(key), all_sections);
    }
    if (const auto arrived = residents.arrivals().since(arrivals_seen_)) {
        for (const ChunkKey key : *arrived) take_chunk(key, residents);
    } else {
        clipmap_.for_each_beyond({}, [&](ChunkKey key) { take_chunk(key, residents); });
    }
    arrivals_seen_ = residents.arrivals().version();
    while (const std::shared_ptr<SmoothJob> job = queue_->take_finished()) finish(*job, residents);

    std::vector<ChunkKey> edited = std::exchange(edited_, {});
    std::ranges::sort(edited);
    build_now({edited.begin(), std::ranges::unique(edited).begin()}, sources);

    for (const ChunkKey key : std::exchange(listed_, {})) {
        const auto found = entries_.find(key);
        if (found == entries_.end()) continue;
        Entry& entry = found->second;
        entry.listed = false;
        if (entry.stale == 0 || entry.job || !has_all_neighbors(key, entry)) continue;
        std::shared_ptr<SmoothJob> job = make_job(key, entry);
        if (job->is_trivial()) {
            finish(*job, residents);
        } else {
            queue_->add(std::move(job));
        }
    }
    queue_->wake(sources.jobs);
}

void SmoothTerrain::advance(const Sources& sources, const std::function<bool()>& has_time) {
    catch_up(sources);
    if (sources.jobs != nullptr && sources.jobs->worker_count() > 0) return;
    while (queue_->run_one() && has_time()) continue;
    catch_up(sources);
}

bool SmoothTerrain::settle(const Sources& sources, const Box& region) {
    catch_up(sources);
    std::vector<ChunkKey> keys;
    std::ranges::copy_if(awaited_, std::back_inserter(keys),
                         [&](ChunkKey key) { return !intersection(key.box(), region).empty(); });
    // Coarse ones go first, since they are the last to be given up if the budget runs out.
    std::ranges::sort(keys, {}, [](ChunkKey key) { return std::pair(-key.level, key.position); });
    // A share of them, so that listing them again for each batch costs little.
    constexpr std::size_t least_batch = 32;
    keys.resize(std::min(keys.size(), std::max(least_batch, keys.size() / 64)));
    build_now(keys, sources);
    return !keys.empty();
}

std::size_t SmoothTerrain::bytes() const {
    constexpr std::size_t map_node_bytes = 48;
    return tree_bytes_ + entries_.size() * (sizeof(Entry) + map_node_bytes);
}

}  // namespace karst
