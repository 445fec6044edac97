#include "world/store/store.h"

#include "brush/edit_buffer.h"
#include "field/gather.h"
#include "save/codecs/model_codec.h"
#include "voxel/graph/posing.h"
#include "world/store/content_records.h"
#include "world/store/merge_joints.h"
#include "world/store/merge_terrain.h"

namespace karst {
namespace {

using save::Key;

// Instances may move in every frame, and the journal need not follow so closely.
constexpr std::chrono::seconds between_stored_moves{1};
// The data of a larger region is read as it is, with no wait for a server.
constexpr int max_awaited_chunks = 1 << 15;

}  // namespace

Store::Store(save::SaveFile file, const WorldOptions& options)
    : jobs_(options.jobs),
      terrain_(std::make_shared<Terrain>(std::move(file), options.edit_bytes)),
      history_(options.undo_bytes),
      feed_(contents_.scene.models, [this] { settle(); }, std::bind_front(&Store::state_of, this)) {}

Store::~Store() {
    terrain_->close(false);
}

void Store::begin(save::Origin origin, RequestSource source) {
    terrain_->set_source(std::move(source), origin.generator && origin.generator->stores_every_chunk);
    contents_.scene = origin.scene;
    origin.scene.models = {};
    contents_.origin = std::make_shared<save::Origin>(std::move(origin));
    for (const auto& [id, model] : models().models()) contents_.global_ids.adopt(id.number, {0, id.number});
    for (const auto& [id, instance] : models().instances())
        contents_.global_ids.adopt(id.number, {0, id.number});
    data_positions_.emplace();
    terrain_->start_with(scene().materials, 0);
    shared_materials_ = terrain_->materials().snapshot();

    // The scene's models are no commit, but need the records of one.
    Change first;
    take_logged_changes(contents_, first);
    write_legend(first);
    Records::Changes records;
    for (int copy = 0; copy < save::vital_copies; ++copy)
        records.emplace_back(Key{Key::origin, {copy, 0, 0}}, contents_.origin);
    add_records(records, first, contents_, terrain_->records());
    store(std::move(records));
}

void Store::load(
    const std::function<std::pair<RequestSource, MaterialTable>(const save::Origin&)>& source_for) {
    contents_.origin = std::make_shared<save::Origin>(load_origin(*terrain_));
    const std::optional<save::GeneratorLabel>& generator = contents_.origin->generator;
    auto [source, host_materials] = source_for(*contents_.origin);
    terrain_->set_source(std::move(source), generator && generator->stores_every_chunk);
    const bool recovered = terrain_->records().with_file(std::mem_fn(&save::SaveFile::has_unsaved_work));
    terrain_->report_notices();
    load_contents(*terrain_, host_materials, contents_);
    shared_materials_ = terrain_->materials().snapshot();
    terrain_->resume_upkeep(recovered);
}

std::optional<Box> Store::generated_bounds() const {
    const std::optional<std::vector<Box>> extent = generated_extent();
    if (!extent) return std::nullopt;
    Box all;
    for (const Box& box : *extent) all = enclosing(all, box);
    return all;
}

std::optional<std::vector<Box>> Store::generated_extent() const {
    if (contents_.origin->generator) return terrain_->extent();
    const std::optional<Box> bounds = scene().shape.bounds();
    return bounds ? std::optional(std::vector{*bounds}) : std::nullopt;
}

std::vector<Chunk> Store::read(std::span<const ChunkPos> positions) {
    std::vector<Chunk> chunks(positions.size());
    std::vector<std::size_t> absent;
    for (std::size_t i = 0; i < positions.size(); ++i) {
        if (const Chunk* const loaded = loaded_chunk(positions[i])) {
            chunks[i] = *loaded;
        } else {
            absent.push_back(i);
        }
    }
    parallel_for(jobs_, absent.size(),
                 [&](std::size_t i) { chunks[absent[i]] = terrain_->read_for_edit(positions[absent[i]]); });
    take_new_materials();
    return chunks;
}

const VoxelSet& Store::data_positions() {
    if (data_positions_) return *data_positions_;
    VoxelSet positions;
    for (const Key& key : terrain_->records().keys(Key::voxel_data)) {
        if (Box::world().contains(key.voxel())) positions.insert(key.voxel());
    }
    return data_positions_.emplace(std::move(positions));
}

Result<MaterialId> Store::add_material(Material material) {
    Result<MaterialId> id = terrain_->materials().add(std::move(material));
    take_new_materials();
    return id;
}

bool Store::take_new_materials() {
    MaterialTable& table = contents_.scene.materials;
    const std::size_t known = table.size();
    const bool has_new = terrain_->materials().size() != known;
    if (has_new) terrain_->materials().complete(table);
    // These come second, so that no material is here without its pictures.
    for (const auto& picture : terrain_->materials().take_textures()) {
        if (contents_.scene.textures.insert(picture).second) new_textures_.insert(picture);
    }
    for (std::size_t id = known; id < table.size(); ++id)
        materials_before_.try_emplace(static_cast<MaterialId>(id));
    return has_new;
}

Result<> Store::set_material(MaterialId id, Material material) {
    MaterialTable& table = contents_.scene.materials;
    const std::optional<Material> before = id < table.size() ? std::optional(table[id]) : std::nullopt;
    return table.replace(id, std::move(material)).map([&] {
        terrain_->materials().disown(id);
        materials_before_.try_emplace(id, before);
        if (before && before->name != table[id].name) terrain_->materials().update(table);
    });
}

Result<> Store::set_motion(InstanceId id, const Motion& motion) {
    const auto found = contents_.bodies.find(id);
    const auto instance = models().instances().find(id);
    if (found == contents_.bodies.end() || instance == models().instances().end())
        return fail(ErrorCode::not_found, "instance {} is not a body", id.number);
    if (Result<> checked = Body{.motion = motion}.check(); !checked) return checked;
    found->second.motion = motion;
    contents_.log.note_moved(id, instance->second);
    return {};
}

Result<> Store::set_motor(JointId id, const std::optional<Motor>& motor) {
    const auto found = contents_.joints.all().find(id);
    if (found == contents_.joints.all().end())
        return fail(ErrorCode::not_found, "there is no joint number {}", id.number);
    if (found->second.options.motor == motor) return {};
    Joint changed = found->second;
    changed.options.motor = motor;
    return changed.check().map([&] {
        joints_before_.try_emplace(id, found->second);
        contents_.joints.set_motor(id, motor);
    });
}

void Store::note_materials(Change& change) {
    for (auto& [id, before] : std::exchange(materials_before_, {})) {
        if (before != scene().materials[id])
            change.materials[id] = {std::move(before), scene().materials[id]};
    }
    for (const auto& [name, picture] : std::exchange(new_textures_, {}))
        change.textures[name].after = picture;
}

void Store::settle() {
    take_new_materials();
    if (contents_.log.has_changes() || !materials_before_.empty() || !new_textures_.empty() ||
        !joints_before_.empty()) {
        Change change;
        for (const auto& [id, before] : std::exchange(joints_before_, {})) {
            if (const auto after = contents_.joints.find(id); after != before)
                change.joints[id] = {before, after};
        }
        take_logged_changes(contents_, change);
        follow_anchors(contents_, change);
        const bool is_only_looks = change.empty();
        note_materials(change);
        const auto is_sources = [&](const auto& entry) {
            return !entry.second.before && terrain_->materials().is_from_source(entry.first);
        };
        if (is_only_looks && std::ranges::all_of(change.materials, is_sources))
            change.author = generator_author;
        tell(publish(std::move(change)));
    }
    InstanceSet& moved = contents_.log.moved;
    if (moved.empty()) return;
    feed_.note_moved(moved.unsorted());
    drafts_->note_moved(moved.unsorted());
    if (std::exchange(contents_.log.moved_saved_one, false)) unstored_.add(moved.unsorted());
    moved.clear();
}

Change Store::state_of(std::span<const InstanceId> ids) const {
    Change change{.revision = contents_.revision};
    for (const InstanceId id : ids) {
        const auto instance = scene().models.instances().find(id);
        if (instance == scene().models.instances().end()) continue;
        const auto body = contents_.bodies.find(id);
        const Motion motion = body == contents_.bodies.end() ? Motion() : body->second.motion;
        change.moved.emplace_hint(change.moved.end(), id, InstanceState{instance->second.pose, motion});
        auto& names = change.legend.global_ids;
        if (!instance->second.transient)
            names.emplace_hint(names.end(), id.number, contents_.global_ids.of(id.number));
    }
    write_legend(change);
    return change;
}

Edit Store::edit() {
    EditSource source{.materials = {std::shared_ptr<const void>(), &scene().materials},  // It owns nothing.
                      .smooth = scene().smooth,
                      .seed = scene().seed,
                      .read =
                          [this](std::span<const ChunkPos> positions) {
                              if (before_edit_reads) before_edit_reads(positions);
                              return read(positions);
                          },
                      .revision = &contents_.revision,
                      .data_positions = [this]() -> const VoxelSet& { return data_positions(); },
                      .data_at = [this](VoxelPos p) { return terrain_->records().text(Key::of_data(p)); }};
    if (before_edit_reads) {
        source.before_data_in = [this](const Box& box) {
            if (voxel_count(chunks_meeting(box)) <= max_awaited_chunks)
                before_edit_reads(chunks_in(box, max_awaited_chunks));
        };
    }
    return {std::make_unique<EditBuffer>(std::move(source)), drafts_};
}

void Store::commit(Edit& edit, const CommitOptions& options) {
    require(edit.parts_ && edit.parts_->drafts == drafts_, "the edit is not of this world");
    Change wanted = edit.proposal();
    for (const auto& [id, body] : wanted.bodies) {
        if (!models().instances().contains(id) && !wanted.instances.contains(id))
            throw_error(ErrorCode::not_found, "there is no instance number {}", id.number);
    }
    if (!wanted.joints.empty()) {
        settle();
        check_edited_joints(wanted, contents_);
    }
    // Data by key alone is no step, since a game stores its score all the time.
    auto data = std::exchange(wanted.data, {});
    const EditBuffer& voxels = *edit.buffer();
    const bool is_step =
        voxels.stroked() || !wanted.empty() ||
        std::ranges::any_of(voxels.chunks(), [](const auto& entry) { return entry.second.changed(); });
    wanted.data = std::move(data);
    wanted.author = options.author;
    wanted.undoable = options.undoable.value_or(is_step);
    wanted.joins_last = options.join_last;

    const bool begins_stroke = !options.join_last && options.undoable.value_or(true);
    const std::shared_ptr<const Change> done = install(wanted, Merge::overwrite, begins_stroke, &voxels);
    if (wanted.undoable) {
        history_.push(done);
    } else if (begins_stroke && wanted.data.empty()) {
        history_.close_step(options.author);  // The stroke has met nothing yet.
    }
    tell(done);
    edit = this->edit();
}

void Store::tell(const std::shared_ptr<const Change>& change,
                 std::optional<History::Direction> direction) const {
    if (on_change) on_change(change, direction);
}

bool Store::travel(AuthorId author, History::Direction direction, const CheckChange& check) {
    const Change* const step = history_.next(author, direction);
    if (step == nullptr) return false;
    Change wanted = step->inverse();
    wanted.is_inverse = direction == History::Direction::undo;
    drop_transients(wanted);
    drop_unanchored_joints(wanted, scene().materials,
                           [&](VoxelPos p) { return read(std::array{chunk_of(p)})[0].ids.get(local_of(p)); });
    const std::shared_ptr<const Change> done = install(wanted, Merge::where_unchanged, true, nullptr, check);
    history_.turn(author, direction, done);
    tell(done, direction);
    return true;
}

std::shared_ptr<const Change> Store::install(const Change& wanted, Merge merge, bool begins_step,
                                             const EditBuffer* voxels, const CheckChange& check) {
    settle();
    Change done{.author = wanted.author,
                .undoable = wanted.undoable,
                .joins_last = wanted.joins_last,
                .is_inverse = wanted.is_inverse};
    ChunkEdits chunks =
        voxels != nullptr ? merge_voxels(*voxels, *this, done) : merge_voxels(wanted, merge, *this, done);
    merge_data(wanted, merge, chunks, *this, done);
    settle();  // Reading may have made the source add materials.
    merge_contents(wanted, merge, contents_, done, check);
    return publish(std::move(done), std::move(chunks), begins_step);
}

void Store::write_legend(Change& change) const {
    Change::Legend& legend = change.legend;
    legend.world = contents_.global_ids.origin();
    legend.table = shared_materials_;
    legend.smooth = scene().smooth;
    const auto name = [&](std::uint32_t number) {
        if (number != 0) legend.global_ids[number] = contents_.global_ids.of(number);
    };
    const auto name_instance = [&](InstanceId id, const std::optional<Instance>& instance) {
        if (!instance || instance->transient) return;
        name(id.number);
        name(instance->model.number);
        name(instance->parent.number);
    };
    for (const auto& [id, model] : change.models) name(id.number);
    for (const auto& [id, instance] : change.instances) {
        name_instance(id, instance.before);
        name_instance(id, instance.after);
    }
    // A joint is named unless one of its bodies is transient. One that is gone is in the change.
    const auto is_saved = [&](const JointEnd& end) {
        const auto found = scene().models.instances().find(end.body);
        if (found != scene().models.instances().end()) return !found->second.transient;
        return end.body == InstanceId() || legend.global_ids.contains(end.body.number);
    };
    const auto name_joint = [&](JointId id, const std::optional<Joint>& joint) {
        if (!joint || !std::ranges::all_of(joint->ends, is_saved)) return;
        name(id.number);
        for (const JointEnd& end : joint->ends) name(end.body.number);
    };
    for (const auto& [id, joint] : change.joints) {
        name_joint(id, joint.before);
        name_joint(id, joint.after);
    }
}

std::shared_ptr<const Change> Store::publish(Change change, ChunkEdits chunks, bool begins_step) {
    if (!change.materials.empty()) {
        shared_materials_ = std::make_shared<MaterialTable>(scene().materials);
        terrain_->materials().update(scene().materials);
    }
    write_legend(change);
    change.revision = change.empty() ? contents_.revision : ++contents_.revision;
    auto shared = std::make_shared<const Change>(std::move(change));
    if (begins_step) outbox_.begin_step();
    if (shared->empty()) return shared;

    Records::Changes records;
    for (const auto& [position, edit] : chunks) records.emplace_back(Key::of({position}), edit.after);
    add_records(records, *shared, contents_, terrain_->records());
    const bool with_materials = !shared->materials.empty();
    if (!records.empty() || with_materials)
        store(std::move(records), std::move(chunks), with_materials, shared->author != generator_author);
    for (const auto& [p, bytes] : shared->voxel_data) {
        if (!data_positions_) break;
        data_positions_->erase(p);
        if (!bytes.after.empty()) data_positions_->insert(p);
    }
    if (!shared->undoable && shared->joins_last) history_.note_broken_joints(*shared);
    if (!shared->undoable) history_.note_new_volumes(*shared);
    feed_.publish(shared);
    drafts_->note(*shared);
    outbox_.add(shared, !begins_step && !shared->undoable);
    return shared;
}

void Store::store(Records::Changes records, ChunkEdits chunks, bool with_materials, bool is_work) {
    records.emplace_back(Key{Key::counters},
                         save::encode(save::Counters{contents_.revision, contents_.log.last_number()}));
    terrain_->commit(std::move(records), std::move(chunks), with_materials ? shared_materials_ : nullptr,
                     is_work);
}

void Store::store_moves() {
    if (unstored_.empty()) return;
    Records::Changes records;
    for (const InstanceId id : unstored_.take()) {
        const auto found = models().instances().find(id);
        if (found != models().instances().end() && !found->second.transient)
            add_instance_records(records, contents_, id, terrain_->records());
    }
    store(std::move(records));
    stored_at_ = Clock::now();
}

void Store::keep_up(const std::function<bool()>& has_time) {
    settle();
    if (Clock::now() - stored_at_ >= between_stored_moves) store_moves();
    if (jobs_ != nullptr && jobs_->worker_count() > 0) return;
    while (terrain_->keep_up() && has_time()) {
    }
}

void Store::wake_upkeep() {
    if (jobs_ != nullptr && jobs_->worker_count() > 0) terrain_->keep_up_on(*jobs_);
}

void Store::prepare_to_write() {
    settle();
    store_moves();
}

bool Store::unsaved() {
    settle();
    return terrain_->unsaved() || !unstored_.empty();
}

}  // namespace karst
