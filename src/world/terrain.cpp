#include "world/terrain.h"

#include "voxel/overlay.h"
#include "world/coarse.h"

namespace karst {
namespace {

using save::Key;

constexpr std::size_t max_problems = 1000;
constexpr std::chrono::seconds wait_after_failure{2};
// A job then makes way for streaming.
constexpr int steps_per_job = 64;

/// This entry in the list of outdated chunks says that the coarse overlays are those of "world/coarse.h". It
/// names no chunk, so a program that reduces by the earlier rule ignores it, and drops it when it writes.
constexpr save::ChunkList::value_type present_rule{max_level + 1, {}};

}  // namespace

void Terrain::set_source(ChunkSource source, bool store_generated) {
    const std::scoped_lock lock(upkeep_mutex_, mutex_);
    source_ = std::make_shared<ChunkSource>(std::move(source));
    store_generated_ = store_generated;
}

void Terrain::set_materials(std::shared_ptr<const MaterialTable> materials) {
    const std::scoped_lock lock(mutex_);
    materials_ = std::move(materials);
}

Chunk Terrain::generated(ChunkKey key) {
    std::unique_lock lock(mutex_);
    const std::shared_ptr<const ChunkSource> source = source_;
    const bool stored = store_generated_;
    lock.unlock();
    if (!stored) return (*source)(key);
    if (std::optional<Chunk> known = records_.chunk(Key::of(key, Key::generated))) return std::move(*known);
    if (!*source) return {};
    Chunk made = (*source)(key);
    records_.put({{Key::of(key, Key::generated), made}});
    generated_unsaved = true;
    has_work_ = true;
    return made;
}

Chunk Terrain::read(ChunkKey key) {
    std::optional<Chunk> edited = records_.chunk(Key::of(key));
    if (!edited) return generated(key);
    if (key.level == 0) return std::move(*edited);
    const CoarseChunk own{generated(key), std::move(*edited)};
    const bool reads_neighbors = depends_on_neighbors(own);
    std::array<CoarseChunk, 6> neighbors;
    for (int face = 0; face < 6 && reads_neighbors; ++face) {
        const ChunkKey beside{key.position + face_normals[face], key.level};
        // A neighbour's damage is reported when it is read itself.
        static_cast<void>(save::damage_in([&] {
            const std::optional<Chunk> overlay = records_.chunk(Key::of(beside));
            if (overlay && differ_at_face(*overlay, {}, opposite_face(face)))
                neighbors[face] = {generated(beside), *overlay};
        }));
    }
    return with_edits(own, neighbors, *materials());
}

std::shared_ptr<const MaterialTable> Terrain::materials() const {
    const std::scoped_lock lock(mutex_);
    return materials_;
}

void Terrain::commit(Records::Changes changes) {
    const std::scoped_lock lock(mutex_);
    for (const auto& [key, value] : changes) {
        if (key.kind == Key::edited) unreduced_.emplace(0, key.position);
    }
    records_.put(std::move(changes));
    has_work_ = true;
}

void Terrain::outdate(const save::ChunkList& chunks) {
    const std::scoped_lock lock(mutex_);
    for (const auto& [level, position] : chunks) {
        if (level < max_level && save::in_world({position, level})) unreduced_.emplace(level, position);
    }
}

void Terrain::outdate_all() {
    save::ChunkList edited;
    for (int level = 0; level < max_level; ++level) {
        for (const Key& key : records_.keys(Key::edited + level)) edited.emplace_back(level, key.position);
    }
    outdate(edited);
}

void Terrain::resume_upkeep(bool recovered_work) {
    has_work_ = recovered_work;
    bool by_present_rule = false;
    for (const Key& key : {Key{Key::unreduced}, save::outdated_by_repair}) {
        const auto chunks = records_.read(key, save::decode<save::ChunkList>).value_or(save::ChunkList());
        by_present_rule = by_present_rule || std::ranges::count(chunks, present_rule) > 0;
        outdate(chunks);
    }
    if (!by_present_rule) outdate_all();
}

void Terrain::reduce(ChunkKey key) {
    const std::optional<Chunk> stored = records_.chunk(Key::of(key));
    if (!stored) return;
    const ChunkKey parent = parent_of(key);
    const Chunk before = records_.chunk(Key::of(parent)).value_or(Chunk());
    const Chunk base = key.level > 0 && stored->empty() ? Chunk() : generated(key);
    const Chunk after = reduce_into(before, key, base, *stored, *materials());
    if (same_cells(before, after)) return;
    Records::Changes changes{{Key::of(parent), after}};
    std::vector changed{parent};
    for (int face = 0; face < 6; ++face) {
        const ChunkKey beside{parent.position + face_normals[face], parent.level};
        if (!save::in_world(beside) || !differ_at_face(before, after, face)) continue;
        changed.push_back(beside);
        // Only a chunk that has an overlay looks at those of its neighbours, so this one gets an empty one.
        static_cast<void>(save::damage_in([&] {
            if (!records_.chunk(Key::of(beside))) changes.emplace_back(Key::of(beside), Chunk());
        }));
    }
    const std::scoped_lock lock(mutex_);
    if (parent.level < max_level) unreduced_.emplace(parent.level, parent.position);
    reduced_.insert(changed.begin(), changed.end());
    records_.put(std::move(changes));
}

/// False at the end of a pass.
bool Terrain::reduce_next() {
    std::unique_lock lock(mutex_);
    const auto next = pass_ ? unreduced_.upper_bound(*pass_) : unreduced_.begin();
    pass_.reset();
    if (next == unreduced_.end()) return false;
    const Queue::value_type item = *next;
    pass_ = item;
    unreduced_.erase(next);
    postponed_.insert(item);
    lock.unlock();
    try {
        reduce({item.second, item.first});
        lock.lock();
        postponed_.erase(item);
    } catch (const std::exception& error) {
        report(error.what());
    } catch (...) {
        report("the source of chunks threw an exception");
    }
    return true;
}

void Terrain::reduce_all() {
    const std::scoped_lock upkeep(upkeep_mutex_);
    {
        const std::scoped_lock lock(mutex_);
        unreduced_.merge(postponed_);
        pass_.reset();
    }
    while (reduce_next()) {
    }
}

bool Terrain::reducing() const {
    const std::scoped_lock lock(mutex_);
    return !unreduced_.empty() || !reduced_.empty() || pass_.has_value();
}

std::set<ChunkKey> Terrain::take_reduced() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(reduced_, {});
}

Records::Batch Terrain::batch_to_write(bool saves) {
    std::unique_lock lock(mutex_);
    Records::Batch batch = records_.unwritten();
    save::ChunkList outdated(unreduced_.begin(), unreduced_.end());
    outdated.insert(outdated.end(), postponed_.begin(), postponed_.end());
    lock.unlock();
    outdated.push_back(present_rule);
    batch.changes.emplace_back(Key{Key::unreduced}, save::encode(outdated));
    if (saves) batch.changes.emplace_back(save::outdated_by_repair, save::Bytes());
    return batch;
}

void Terrain::write(const Records::Write& how, bool saves) {
    const std::scoped_lock upkeep(upkeep_mutex_);
    if (saves || has_work_) records_.write(batch_to_write(saves), how);
    report_notices();
}

void Terrain::write_copy(const Records::Write& how) {
    const std::scoped_lock upkeep(upkeep_mutex_);
    const std::vector<save::Record> records = records_.sealed(batch_to_write(true));
    records_.with_file([&](save::SaveFile& file) { how(file, records); });
    report_notices();
}

void Terrain::report_notices() {
    for (const std::string& notice : records_.with_file(std::mem_fn(&save::SaveFile::take_notices)))
        report(notice);
}

/// Needs `mutex_`.
bool Terrain::journal_due() const {
    return has_work_ && records_.wants_journal() && Clock::now() >= next_journal_;
}

bool Terrain::keep_up() {
    const std::scoped_lock upkeep(upkeep_mutex_);
    std::unique_lock lock(mutex_);
    if (closed_) return false;
    const bool in_pass = pass_.has_value();
    // Between passes, so that a pass of any length finds its edits safe already.
    if (in_pass || !journal_due()) {
        lock.unlock();
        return reduce_next() || in_pass;
    }
    lock.unlock();
    try {
        records_.write(batch_to_write(false), &save::SaveFile::write_journal);
    } catch (const std::exception& error) {
        report(error.what());
        lock.lock();
        next_journal_ = Clock::now() + wait_after_failure;
        lock.unlock();
    }
    reduce_next();
    return true;
}

void Terrain::keep_up_on(JobSystem& jobs) {
    {
        const std::scoped_lock lock(mutex_);
        if (unreduced_.empty() && !pass_ && !journal_due()) return;
    }
    if (job_started_.exchange(true)) return;
    try {
        jobs.submit([self = shared_from_this()] {
            for (int step = 0; step < steps_per_job && self->keep_up();) ++step;
            self->job_started_ = false;
        });
    } catch (...) {
        job_started_ = false;
        throw;
    }
}

void Terrain::close(bool discard_journal) {
    const std::scoped_lock lock(upkeep_mutex_, mutex_);
    closed_ = true;
    source_.reset();
    records_.with_file([&](save::SaveFile& file) {
        if (discard_journal) file.discard_journal();
        file = {};
    });
}

void Terrain::report(const std::string& problem) {
    const std::scoped_lock lock(mutex_);
    if (problems_.size() < max_problems && std::ranges::count(problems_, problem, &Error::message) == 0)
        problems_.push_back({problem});
}

std::vector<Error> Terrain::take_problems() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(problems_, {});
}

}  // namespace karst
