#include "world/store/terrain.h"

#include <utility>

#include "save/codecs/material_codec.h"
#include "voxel/overlay.h"
#include "world/store/coarse.h"

namespace karst {
namespace {

using save::Key;

constexpr std::size_t max_problems = 1000;
constexpr std::chrono::seconds wait_after_failure{2};
constexpr std::chrono::milliseconds between_journals_in_a_pass{250};
// A model is one record, however little of it changes, and a brush changes it in each frame. After writing
// one, the journal rests for so many times as long as that took, up to a limit.
constexpr int rest_per_model_write = 20;
constexpr std::chrono::milliseconds longest_rest{750};
// A job then makes way for streaming.
constexpr int steps_per_job = 64;
constexpr std::size_t recent_chunk_bytes = 32 << 20;
constexpr std::size_t bytes_under_edits = 8 << 20;
// While upkeep lags, a chunk's further edits count as one, which bounds their memory.
constexpr std::size_t max_unmasked_edits = 16;

}  // namespace

void Terrain::set_source(RequestSource source, bool store_generated) {
    const std::scoped_lock lock(upkeep_mutex_, mutex_);
    source_ = std::make_shared<RequestSource>(std::move(source));
    recent_.reset();
    under_edits_.reset();
    store_generated_ = store_generated;
}

void Terrain::use(const CustomGenerator& generator) {
    extent_ = generator.extent;
    if (!extent_ && generator.finest_only) extent_ = {*generator.finest_only};
    prepare_ = generator.prepare;
    take_source_problems_ = generator.take_problems;
}

bool Terrain::prepare(ChunkKey key, bool may_work) {
    return !prepare_ || guarded([&] { return prepare_({key, &materials_}, may_work); }).value_or(true);
}

void Terrain::keep_recent_chunks() {
    const std::scoped_lock lock(mutex_);
    if (!recent_) recent_ = std::make_shared<ChunkMemo>(recent_chunk_bytes);
}

void Terrain::start_with(const MaterialTable& materials, std::size_t recorded) {
    materials_.reset(materials);
    const std::scoped_lock lock(mutex_);
    recorded_materials_ = materials_.snapshot();
    if (recorded == materials.size()) return;
    Records::Changes changes;
    add_material_records(changes, recorded_materials_);
    records_.put(std::move(changes));
    ++work_;
}

/// In the order of the file's ids.
void Terrain::add_material_records(Records::Changes& changes,
                                   std::shared_ptr<const MaterialTable> table) const {
    const Records::Value value = [table = std::move(table), from_file = records_.from_file()] {
        save::Writer out;
        out(table->size() - 1);
        for (std::size_t id = 1; id < table->size(); ++id)
            out((*table)[id < from_file.size() ? from_file[id] : static_cast<MaterialId>(id)]);
        return out.take();
    };
    for (int copy = 0; copy < save::vital_copies; ++copy)
        changes.emplace_back(Key{Key::materials, {copy, 0, 0}}, value);
}

Chunk Terrain::generated(ChunkKey key) {
    std::unique_lock lock(mutex_);
    const std::shared_ptr<const RequestSource> source = source_;
    const std::shared_ptr<ChunkMemo> recent = recent_;
    const bool stored = store_generated_;
    lock.unlock();
    const auto make = [&] { return (*source)({key, &materials_}); };
    if (!stored) return recent ? recent->get(key, 1, make) : make();
    if (std::optional<Chunk> known = records_.chunk(Key::of(key, Key::generated))) return std::move(*known);
    if (!*source) return {};
    Chunk made = make();
    records_.put({{Key::of(key, Key::generated), made}});
    ++work_;
    return made;
}

Chunk Terrain::generated_under_edits(ChunkKey key) {
    std::unique_lock lock(mutex_);
    if (!under_edits_) under_edits_ = std::make_shared<ChunkMemo>(bytes_under_edits);
    const std::shared_ptr<ChunkMemo> memo = under_edits_;
    lock.unlock();
    return memo->get(key, 1, [&] { return generated(key); });
}

std::optional<Chunk> Terrain::edited(ChunkKey key) {
    std::unique_lock lock(mutex_);
    const bool is_current = !source_moves_on || key.level > 0 || committed_.contains(key.position);
    lock.unlock();
    std::optional<Chunk> stored = records_.chunk(Key::of(key));
    if (is_current || !stored) return stored;
    std::optional<Chunk> mask;
    if (const auto damage = save::damage_in([&] { mask = records_.chunk({Key::edit_mask, key.position}); }))
        report({*damage, ErrorCode::damaged});
    lock.lock();
    // A commit meanwhile may have stored edits that the mask does not show yet.
    const bool is_newer = committed_.contains(key.position);
    lock.unlock();
    if (is_newer) return records_.chunk(Key::of(key));
    return mask ? rebased(*stored, *mask, generated(key), nullptr) : stored;
}

Chunk Terrain::read_for_edit(ChunkPos position) {
    std::optional<Chunk> stored = edited({position});
    return stored ? std::move(*stored) : generated_under_edits({position});
}

Chunk Terrain::read(ChunkKey key) {
    std::optional<Chunk> stored = edited(key);
    if (!stored) return generated(key);
    if (key.level == 0) return std::move(*stored);
    const CoarseChunk own{generated_under_edits(key), std::move(*stored)};
    const bool reads_neighbors = depends_on_neighbors(own);
    std::array<CoarseChunk, 6> neighbors;
    for (int face = 0; face < 6 && reads_neighbors; ++face) {
        const ChunkKey beside{key.position + face_normals[face], key.level};
        // A neighbour's damage is reported when it is read itself.
        static_cast<void>(save::damage_in([&] {
            const std::optional<Chunk> overlay = records_.chunk(Key::of(beside));
            if (overlay && differ_at_face(*overlay, {}, opposite_face(face)))
                neighbors[face] = {generated_under_edits(beside), *overlay};
        }));
    }
    return with_edits(own, neighbors, *materials_.snapshot());
}

Chunk Terrain::read_if_open(ChunkKey key) {
    // The first test keeps a stream of readers from holding off the close for good.
    require(!closing_, "the world is closed");
    const std::shared_lock reading(readers_mutex_);
    require(!closing_, "the world is closed");
    {
        // Before the read, so that none from a source that is being replaced is missed.
        const std::scoped_lock lock(mutex_);
        if (notes_reads_ && key.level == 0) reads_.insert(key.position);
    }
    return read(key);
}

void Terrain::note_reads() {
    const std::scoped_lock lock(mutex_);
    notes_reads_ = true;
}

std::set<ChunkPos> Terrain::take_reads() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(reads_, {});
}

void Terrain::commit(Records::Changes changes, ChunkEdits edits,
                     std::shared_ptr<const MaterialTable> materials, bool is_work) {
    const std::scoped_lock lock(mutex_);
    if (materials) {
        add_material_records(changes, materials);
        recorded_materials_ = std::move(materials);
    }
    for (const auto& [key, value] : changes) {
        if (reduces_ && key.kind == Key::edited) unreduced_.emplace(0, key.position);
        if (source_moves_on && key.kind == Key::edited) committed_.insert(key.position);
    }
    if (!reduces_) edits.clear();
    for (auto& [position, edit] : edits) {
        std::vector<ChunkEdit>& list = unmasked_[position];
        if (list.size() < max_unmasked_edits) {
            list.push_back(std::move(edit));
        } else {
            list.back() = {list.back().before, std::move(edit.after),
                           list.back().is_inverse || edit.is_inverse};
        }
    }
    records_.put(std::move(changes));
    if (is_work) ++work_;
}

Records::Batch Terrain::batch_to_write(bool saves) {
    std::unique_lock lock(mutex_);
    Records::Batch batch = records_.unwritten();
    save::ChunkList outdated(unreduced_.begin(), unreduced_.end());
    outdated.insert(outdated.end(), postponed_.begin(), postponed_.end());
    const std::shared_ptr<const MaterialTable> recorded = recorded_materials_;
    const auto unmasked = std::exchange(unmasked_, {});
    lock.unlock();
    // Chunks in the batch may have materials that the source has added, and the store has yet to hear of.
    if (materials_.size() > recorded->size()) {
        const auto all = std::make_shared<MaterialTable>(*recorded);
        materials_.complete(*all);
        add_material_records(batch.changes, all);
    }
    // A chunk and its mask must reach the disk together.
    for (const auto& [position, edits] : unmasked) {
        batch.changes.emplace_back(Key{Key::edit_mask, position}, mask_with(position, edits, std::nullopt));
        records_.put({batch.changes.back()});
    }
    outdated.push_back(present_rule);
    batch.changes.emplace_back(Key{Key::unreduced}, save::encode(outdated));
    if (saves) batch.changes.emplace_back(save::outdated_by_repair, save::Bytes());
    return batch;
}

void Terrain::write_locked(const Records::Write& how, bool saves) {
    const std::uint64_t work = work_;
    if (saves || unsaved()) records_.write(batch_to_write(saves), how);
    if (saves) saved_work_ = work;
    report_notices();
}

void Terrain::write(const Records::Write& how, bool saves) {
    const std::scoped_lock upkeep(upkeep_mutex_);
    serve_save_request();  // It was asked for earlier, and of the file that the world had then.
    write_locked(how, saves);
}

void Terrain::serve_save_request() {
    std::unique_lock lock(mutex_);
    std::vector<std::promise<Result<>>> requests = std::exchange(save_requests_, {});
    lock.unlock();
    if (requests.empty()) return;
    Result<> done;
    try {
        records_.list_file_keys();
        done = guarded([&] { write_locked(&save::SaveFile::save, true); });
    } catch (const std::bad_alloc&) {
        done = fail(ErrorCode::out_of_memory, "there is not enough memory to save the world");
    }
    if (!done) report(done.error());
    for (auto& request : requests) request.set_value(done);
}

std::shared_future<Result<>> Terrain::save_on(JobSystem& jobs) {
    std::unique_lock lock(mutex_);
    std::shared_future<Result<>> result = save_requests_.emplace_back().get_future();
    lock.unlock();
    jobs.submit([self = shared_from_this()] {
        const std::scoped_lock upkeep(self->upkeep_mutex_);
        self->serve_save_request();
    });
    return result;
}

void Terrain::write_copy(const Records::Write& how) {
    const std::scoped_lock upkeep(upkeep_mutex_);
    const std::vector<save::Record> records = records_.sealed(batch_to_write(true));
    records_.with_file([&](save::SaveFile& file) { how(file, records); });
    report_notices();
}

void Terrain::report_notices() {
    for (const std::string& notice : records_.with_file(std::mem_fn(&save::SaveFile::take_notices)))
        report({notice, ErrorCode::conflict, records_.path()});
}

/// Needs `mutex_`.
bool Terrain::journal_due() const {
    return unsaved() && records_.wants_journal() && Clock::now() >= next_journal_;
}

bool Terrain::keep_up() {
    const std::scoped_lock upkeep(upkeep_mutex_);
    serve_save_request();  // Its own job may be far behind this one.
    std::unique_lock lock(mutex_);
    if (closed_) return false;
    const bool in_pass = pass_.has_value();
    // The journal is written before each pass, and now and then during a long one.
    if (!journal_due() || (in_pass && Clock::now() < journal_written_ + between_journals_in_a_pass)) {
        lock.unlock();
        return reduce_next() || in_pass;
    }
    lock.unlock();
    try {
        const Clock::time_point start = Clock::now();
        const Records::Batch batch = batch_to_write(false);
        records_.write(batch, &save::SaveFile::write_journal);
        if (std::ranges::any_of(batch.changes,
                                [](const auto& entry) { return entry.first.kind == Key::model; })) {
            const Clock::time_point end = Clock::now();
            const std::scoped_lock resting(mutex_);
            next_journal_ =
                end + std::min<Clock::duration>((end - start) * rest_per_model_write, longest_rest);
        }
    } catch (const std::exception& error) {
        const auto* const failure = dynamic_cast<const Exception*>(&error);
        report(failure != nullptr ? failure->error : Error{error.what(), ErrorCode::out_of_memory});
        lock.lock();
        next_journal_ = Clock::now() + wait_after_failure;
        lock.unlock();
    }
    journal_written_ = Clock::now();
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
    closing_ = true;
    const std::scoped_lock readers(readers_mutex_);
    const std::scoped_lock upkeep(upkeep_mutex_);
    serve_save_request();
    const std::scoped_lock lock(mutex_);
    closed_ = true;
    source_.reset();
    prepare_ = {};
    block_named = {};
    is_unexplored = {};
    take_source_problems_ = {};
    records_.with_file([&](save::SaveFile& file) {
        if (discard_journal) file.discard_journal();
        file = {};
    });
}

void Terrain::report(Error problem) {
    const std::scoped_lock lock(mutex_);
    if (problems_.size() < max_problems &&
        std::ranges::count(problems_, problem.message, &Error::message) == 0)
        problems_.push_back(std::move(problem));
}

std::vector<Error> Terrain::take_problems() {
    if (take_source_problems_) {
        for (Error& problem : take_source_problems_()) report(std::move(problem));
    }
    const std::scoped_lock lock(mutex_);
    return std::exchange(problems_, {});
}

}  // namespace karst
