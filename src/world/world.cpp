// The calls of `World` that only pass on to the store or the streamer. Those for files are in
// world_files.cpp, and those that read voxels in world_queries.cpp.
#include "karst/world/world.h"

#include "world/world_state.h"

namespace karst {
namespace {

bool can_be_replaced(const std::optional<save::GeneratorLabel>& generator) {
    return generator && generator->name.empty();
}

}  // namespace

const Scene& World::scene() const {
    return state_->store.scene();
}

const std::map<InstanceId, Body>& World::bodies() const {
    state_->store.settle();
    return state_->store.contents().bodies;
}

const std::map<JointId, Joint>& World::joints() const {
    state_->store.settle();
    return state_->store.contents().joints.all();
}

Result<MaterialId> World::add_material(Material material) {
    return state_->store.add_material(std::move(material));
}

Result<> World::set_material(MaterialId id, Material material) {
    return state_->store.set_material(id, std::move(material));
}

Models& World::models() {
    return state_->store.models();
}

Result<> World::set_motion(InstanceId id, const Motion& motion) {
    return state_->store.set_motion(id, motion);
}

Result<> World::set_motor(JointId id, const std::optional<Motor>& motor) {
    return state_->store.set_motor(id, motor);
}

Result<LoaderId> World::add_loader(const Loader& loader) {
    return state_->streamer.add_loader(loader);
}

Result<> World::set_loader(LoaderId id, const Loader& loader) {
    return state_->streamer.set_loader(id, loader);
}

Result<> World::move_loader(LoaderId id, glm::dvec3 position) {
    return state_->streamer.view(id).and_then([&](const View* view) {
        Loader loader = view->loader();
        loader.position = position;
        return set_loader(id, loader);
    });
}

Result<> World::remove_loader(LoaderId id) {
    return state_->streamer.remove_loader(id);
}

Result<> World::set_source(ChunkSource source) {
    return guarded([&] {
        require(can_be_replaced(state_->generator()), "the source of a world that can be saved is fixed");
        state_->terrain().set_source(std::move(source), false);
        state_->terrain().outdate_all();
        state_->streamer.remake_all();
        // What a reader gave is out of date too, though no loader has it.
        for (const ChunkPos position : state_->terrain().take_reads())
            state_->store.feed().note_reloaded(position);
    });
}

Result<> World::set_priority(int stage, int priority) {
    return state_->streamer.set_priority(stage, priority);
}

std::span<const ChunkChange> World::update(const UpdateBudget& budget) {
    return state_->streamer.update(budget);
}

bool World::ready(const Box& region, int level) const {
    return state_->streamer.ready(region, level);
}

Result<> World::wait(const Box& region, int level) {
    return state_->streamer.wait(region, level);
}

void World::wait(const std::function<bool(float)>& progress) {
    state_->streamer.wait(progress);
}

Result<Snapshot> World::snapshot(LoaderId id, int frame) {
    return state_->streamer.snapshot(id, frame);
}

Result<Meshes> World::meshes(LoaderId id) const {
    return state_->streamer.view(id).and_then([&](const View* view) -> Result<Meshes> {
        if (view->mesh_stage() == nullptr) return fail("loader number {} has no mesher", id.number);
        return view->mesh_stage()->meshes();
    });
}

WorldStats World::stats() const {
    WorldStats stats;
    state_->streamer.report(stats);
    const History& steps = state_->store.history();
    stats.undo_steps = steps.count(History::Direction::undo);
    stats.redo_steps = steps.count(History::Direction::redo);
    stats.undo_bytes = steps.bytes();
    stats.edit_bytes = state_->terrain().records().memory_bytes();
    return stats;
}

std::vector<Error> World::take_problems() {
    return state_->terrain().take_problems();
}

Edit World::edit() {
    return state_->store.edit();
}

Result<> World::commit(Edit& edit, const CommitOptions& options) {
    return state_->change([&] { state_->store.commit(edit, options); });
}

Result<bool> World::undo(AuthorId author) {
    return state_->change([&] { return state_->store.travel(author, History::Direction::undo); });
}

Result<bool> World::redo(AuthorId author) {
    return state_->change([&] { return state_->store.travel(author, History::Direction::redo); });
}

std::vector<const Change*> World::history(AuthorId author) const {
    return state_->store.history().steps(author);
}

ChangeCursor World::follow(const FollowOptions& options) {
    if (options.loading && can_be_replaced(state_->generator())) state_->terrain().note_reads();
    return state_->store.feed().follow(options);
}

std::uint64_t World::revision() const {
    state_->store.settle();
    return state_->store.contents().revision;
}

Result<> World::apply(const Change& change, std::optional<AuthorId> author) {
    return state_->change([&] { state_->store.apply(change, author); });
}

Result<std::vector<std::uint8_t>> World::export_commit() const {
    return guarded([&] { return state_->store.export_latest().encode(); });
}

Result<> World::import_commit(std::span<const std::uint8_t> bytes, std::optional<AuthorId> author) {
    return Change::decode(bytes).and_then([&](const Change& change) { return apply(change, author); });
}

GlobalId World::global_id(InstanceId id) const {
    const auto found = scene().models.instances().find(id);
    if (found == scene().models.instances().end() || found->second.transient) return {};
    return state_->store.contents().global_ids.of(id.number);
}

InstanceId World::find(GlobalId id) const {
    const InstanceId found{state_->store.contents().global_ids.number_of(id)};
    return scene().models.instances().contains(found) ? found : InstanceId();
}

GlobalId World::joint_global_id(JointId id) const {
    const auto found = joints().find(id);
    if (found == joints().end() || is_transient(found->second, scene().models)) return {};
    return state_->store.contents().global_ids.of(id.number);
}

JointId World::find_joint(GlobalId id) const {
    const JointId found{state_->store.contents().global_ids.number_of(id)};
    return joints().contains(found) ? found : JointId();
}

}  // namespace karst
