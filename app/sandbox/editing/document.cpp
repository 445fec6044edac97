// Streaming runs one `World::update` at a time on a background thread. Only one thread may use a world, so
// every change first goes through `world()`, which waits for that step to end.
#include "sandbox/editing/document.h"

#include <fmt/core.h>

#include <cassert>
#include <sstream>

#include "command.h"
#include "input.h"

namespace karst::app::sandbox {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::milliseconds time_to_remesh{10};
constexpr const char* view_key = "karst.view";

/// Whether a change holds only the notes that a server or a simulation keeps for itself.
bool is_bookkeeping(const Change& change) {
    const auto is_note = [](const auto& entry) {
        return (entry.first.starts_with("karst.") && entry.first != io::picture_setup_key) ||
               entry.first.starts_with("server.");
    };
    if (change.undoable || change.is_inverse || change.data.empty() || !change.voxels.empty() ||
        !std::ranges::all_of(change.data, is_note))
        return false;
    Change rest = change;
    rest.data.clear();
    return rest.empty();
}

}  // namespace

Document::Document(std::shared_ptr<World> world, Source source)
    : owner_(std::move(world)),
      world_(*owner_),
      changes_(world_.follow()),
      source_(std::move(source)),
      has_file_(!world_.path().empty() && !source_.is_autosave),
      unsaved_(source_.is_autosave || (has_file_ && world_.unsaved())) {
    read_contents();
}

void Document::read_contents() {
    asset_ = source_.has_terrain ? nullptr : io::asset_of(world_).value_or(nullptr);
    root_ = asset_ ? std::ranges::find(scene().models.instances(), false,
                                       [](const auto& entry) { return entry.second.transient; })
                         ->first
                   : InstanceId();
    // One that is damaged is as good as none, and the rest of the world must still open.
    picture_ = io::picture_setup_of(world_).value_or(std::nullopt);
}

std::optional<Document::View> Document::stored_view(World& world) {
    std::istringstream numbers(world.data(view_key).value_or(""));
    View view;
    Camera& c = view.camera;
    numbers >> c.eye.x >> c.eye.y >> c.eye.z >> c.target.x >> c.target.y >> c.target.z >> c.fov_deg >>
        view.orbits;
    return numbers && c.check() ? std::optional(view) : std::nullopt;
}

void Document::store_view() {
    const Camera& c = view_.camera;
    Edit edit = world().edit();
    edit.set_data(view_key, fmt::format("{} {} {} {} {} {} {} {:d}", c.eye.x, c.eye.y, c.eye.z, c.target.x,
                                        c.target.y, c.target.z, c.fov_deg, view_.orbits));
    must(world_.commit(edit, {.undoable = false}));
    std::ignore = changes_.read();  // Where the user looks is no change of theirs.
}

std::string Document::name() const {
    if (joined()) return "Shared world";
    if (source_.vox) return source_.vox->path.filename().string();
    const fs::path path = source_.input;
    return (source_.is_autosave ? path.stem().stem() : name_of_input(path)).string();
}

OutputRule Document::output_rule(OutputRule::Replace replace) const {
    OutputRule rule(replace);
    for (const fs::path& file : source_.files) rule.add_input(file);
    return rule;
}

Document::StreamedView Document::advance(int frame) {
    const bool has_new_chunks = !world_.update({.time = time_to_remesh}).empty();
    const LoaderId id = loader_.value_or(LoaderId());
    const Result<Snapshot> voxels = world_.snapshot(id, frame);
    StreamedView shown{voxels.value_or(shown_.voxels),
                       world_.meshes(id).value_or(Meshes()),
                       world_.stats(),
                       world_.take_problems(),
                       frame,
                       has_new_chunks};
    if (!voxels) shown.problems.push_back(voxels.error());
    return shown;
}

void Document::take(StreamedView shown) {
    problems_.insert(problems_.end(), shown.problems.begin(), shown.problems.end());
    meshed_ = shown.stats.awaited == 0 && !shown.meshes.chunks().empty() && (meshed_ || !shown.stats.meshing);
    if (std::exchange(has_unshown_changes_, false) || !streamed_ || shown.has_new_chunks ||
        shown.frame != shown_.frame)
        ++version_;
    shown_ = std::move(shown);
    streamed_ = true;
}

World& Document::world() {
    if (streaming_.valid()) take(streaming_.get());
    return world_;
}

void Document::settle() const {
    if (streaming_.valid()) streaming_.wait();
}

void Document::stream(const Loader& loader, int frame) {
    if (streaming_.valid() && streaming_.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
        return;
    static_cast<void>(world());
    if (!loader_) loader_ = must(world_.add_loader(loader));
    frame_ = frame;
    const auto step = [this, loader, frame, id = *loader_] {
        must(world_.set_loader(id, loader));
        return advance(frame);
    };
    // A step that adds materials changes the scene, which this thread reads all through the frame.
    if (source_.is_minecraft) {
        take(step());
    } else {
        streaming_ = std::async(std::launch::async, step);
    }
}

void Document::show_frame(int frame) {
    std::ignore = world();
    frame_ = frame;
    if (loader_ && shown_.frame != frame) take(advance(frame));
}

Volume Document::terrain_around(const Box& box) {
    Volume volume;
    if (box.empty()) return volume;
    std::ignore = world();
    const auto as_chunk = [](VoxelPos p) { return VoxelPos::from(chunk_of(p).vec()); };
    for_each_voxel({as_chunk(box.min), as_chunk(box.max - glm::ivec3(1)) + glm::ivec3(1)}, [&](VoxelPos p) {
        const ChunkPos position = ChunkPos::from(p.vec());
        // One that is loaded costs no time, and shares its memory.
        const Chunk* const loaded = world_.current_chunk(position);
        volume.set_chunk(position, loaded != nullptr
                                       ? *loaded
                                       : must(world_.volume(Box::cube(voxel_at(position), chunk_side),
                                                            {.skip_damaged = true}))
                                             .chunk(position));
    });
    return volume;
}

bool Document::read_changes() {
    std::vector<std::shared_ptr<const Change>> changes = changes_.read();
    std::erase_if(changes, [](const auto& change) { return change->author == generator_author; });
    if (shared()) std::erase_if(changes, [](const auto& change) { return is_bookkeeping(*change); });
    if (changes.empty()) return false;
    has_unshown_changes_ = true;
    if (!std::exchange(unsaved_, !joined()) && source_.vox) note_autosave();
    has_new_step_ = has_new_step_ || std::ranges::any_of(changes, &Change::undoable);
    const auto is_commit = [](const std::shared_ptr<const Change>& change) { return change->moved.empty(); };
    if (!std::ranges::any_of(changes, is_commit)) return false;
    ++revision_;
    read_contents();
    return true;
}

void Document::start_autosave() {
    must(world_.save_as(new_autosave(name())));
    note_autosave();
}

void Document::note_autosave() {
    assert(!has_file_);
    if (!world_.path().empty()) write_notes(world_.path(), {source_.files, source_.vox, !unsaved_});
}

void Document::begin_hosting() {
    assert(!shared());
    if (source_.is_minecraft)
        throw std::runtime_error(
            "Other players do not have this Minecraft world. Export it as .karst, and host that.");
    if (world().path().empty()) {
        store_view();
        start_autosave();
    }
    hosted_ = true;
}

void Document::take_shared_changes() {
    std::ignore = world();
    read_changes();
    if (has_file_) unsaved_ = world_.unsaved();
}

void Document::check_unlocked() const {
    if (locked()) throw std::runtime_error(lock_);
}

void Document::show_change() {
    if (!read_changes()) return;
    if (!joined()) store_view();
    if (!joined() && world_.path().empty() && !autosave_failed_) {
        try {
            start_autosave();
        } catch (const std::exception& error) {
            autosave_failed_ = true;
            problems_.push_back({fmt::format("There is no autosave, so save soon: {}", error.what())});
        }
    }
    if (loader_) take(advance(frame_));
}

void Document::commit_step(Edit& edit) {
    check_unlocked();
    must(world().commit(edit, {.join_last = joins_, .undoable = true}));
    joins_ = true;
    show_change();
}

void Document::commit(Edit& edit) {
    if (!edit.empty())
        commit_step(edit);  // A click that changes nothing is not worth a step, nor unsaved work.
}

void Document::commit_aside(Edit& edit) {
    must(world().commit(edit, {.undoable = false}));
    show_change();
}

void Document::begin_play() {
    assert(!shared());
    begin_step();
    Edit edit = world().edit();
    for (const auto& [id, body] : world_.bodies()) edit.set_body(id, body);
    if (edit.empty()) return;
    must(world_.commit(edit));
    joins_ = true;
    std::ignore = changes_.read();  // It has changed nothing.
}

void Document::play(const std::function<void(bool)>& act) {
    check_unlocked();
    std::ignore = world();
    has_new_step_ = false;
    act(joins_ && !shared());
    show_change();
    joins_ = joins_ || has_new_step_;
}

void Document::change_picture(const io::PictureSetup& picture, const Lighting& lighting) {
    Edit edit = world().edit();
    must(io::set_picture_setup(edit, picture));
    if (lighting != scene().lighting) edit.set_lighting(lighting);
    commit_step(edit);
}

void Document::change_models(const std::function<void(Models&)>& change) {
    Edit edit = world().edit();
    change(edit.models());
    std::ignore = must(edit.models().at_frame(frame_));  // What cannot be shown is refused.
    commit(edit);
}

void Document::change_model(ModelId id, const std::function<void(ModelSet&)>& change) {
    Edit edit = world().edit();
    const std::shared_ptr<const ModelSet> before = scene().models.models().at(id);
    ModelSet model = *before;
    change(model);
    if (model == *before) return;
    must(edit.models().set(id, std::move(model)));
    commit(edit);
}

MaterialId Document::add_material(Material material) {
    check_unlocked();
    const MaterialId id = must(world().add_material(std::move(material)));
    show_change();
    return id;
}

bool Document::undo() {
    check_unlocked();
    const bool had_step = must(world().undo());
    begin_step();
    show_change();
    return had_step;
}

bool Document::redo() {
    check_unlocked();
    const bool had_step = must(world().redo());
    begin_step();
    show_change();
    return had_step;
}

void Document::save() {
    store_view();
    must(world().save());
    unsaved_ = false;
}

void Document::save_as(const fs::path& path, bool replace) {
    must(output_rule(OutputRule::Replace::anything).check_folder(path.parent_path()));
    const fs::path autosave = has_file_ ? fs::path() : world().path();
    store_view();
    must(world().save_as(path, {.replace = replace}));
    std::error_code ignored;
    if (!autosave.empty() && !fs::equivalent(autosave, path, ignored)) remove_autosave(autosave);
    source_.files.push_back(path);
    source_ = {.input = path.string(),
               .is_minecraft = source_.is_minecraft,
               .files = std::move(source_.files),
               .picture = std::move(source_.picture)};
    has_file_ = true;
    unsaved_ = false;
}

void Document::save_as_vox(const fs::path& path, bool replace, bool holds_all) {
    assert(asset_ && !joined());
    if (hosted_ && has_file_)
        throw std::runtime_error(
            "Your guests' work goes to the .karst file. Export a .vox, or stop hosting.");
    std::ignore = must(write_vox(path, *asset_, {.replace = replace}));
    // Further work must not go to the journal of a file that it no longer belongs to.
    if (has_file_) must(world().save_as(new_autosave(path.filename().string())));
    if (std::ranges::count(source_.files, path) == 0) source_.files.push_back(path);
    source_ = {.input = path.string(),
               .is_voxel_file = true,
               .files = std::move(source_.files),
               .vox = VoxFile{path, fs::last_write_time(path)},
               .picture = std::move(source_.picture)};
    has_file_ = false;
    unsaved_ = !holds_all;
    settle();
    note_autosave();
}

void Document::mark_unsaved() {
    unsaved_ = true;
    if (world().path().empty()) start_autosave();
}

void Document::discard() {
    const fs::path autosave = has_file_ ? fs::path() : world().path();
    if (unsaved_ || !autosave.empty()) world().discard_and_close();
    if (!autosave.empty()) remove_autosave(autosave);
}

}  // namespace karst::app::sandbox
