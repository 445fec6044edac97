// Streaming runs one `World::update` at a time on a background thread. Only one thread may use a world, so
// every change first goes through `world()`, which waits for that step to end.
#include "sandbox/editing/document.h"

#include <fmt/core.h>

#include <cassert>
#include <fstream>
#include <iterator>
#include <random>
#include <ranges>
#include <sstream>

#include "command.h"
#include "input.h"
#include "karst/core/files.h"

namespace karst::app::sandbox {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t largest_drawing = 512;
constexpr std::chrono::milliseconds time_to_remesh{10};
constexpr const char* view_key = "karst.view";

/// A path for a new autosave: the name to show, and a random number that makes it unique.
fs::path new_autosave(const std::string& name) {
    fs::create_directories(autosave_folder());
    return autosave_folder() / fmt::format("{}.{:08x}.karst", fs::path(name).stem().string().substr(0, 100),
                                           std::random_device()());
}

/// It lists the files that an autosave came from, so that they stay safe from exports after a recovery.
fs::path source_list_of(fs::path autosave) {
    return autosave += "-sources";
}

void write_source_list(const fs::path& autosave, const std::vector<fs::path>& files) {
    std::ofstream list(source_list_of(autosave));
    for (const fs::path& file : files) list << fs::absolute(file) << '\n';
}

/// Whether a change holds only the notes that a server or a simulation keeps for itself.
bool is_bookkeeping(const Change& change) {
    const auto is_note = [](const auto& entry) {
        return entry.first.starts_with("karst.") || entry.first.starts_with("server.");
    };
    if (change.undoable || change.is_inverse || change.data.empty() || !change.voxels.empty() ||
        !std::ranges::all_of(change.data, is_note))
        return false;
    Change rest = change;
    rest.data.clear();
    return rest.empty();
}

}  // namespace

std::vector<fs::path> sources_of_autosave(const fs::path& autosave) {
    std::ifstream list(source_list_of(autosave));
    return {std::istream_iterator<fs::path>(list), std::istream_iterator<fs::path>()};
}

void remove_autosave(const fs::path& autosave) {
    std::error_code ignored;
    fs::remove(autosave, ignored);
    fs::remove(source_list_of(autosave), ignored);
}

fs::path autosave_folder() {
    return user_folder() / "autosave";
}

Document::Document(std::shared_ptr<World> world, Source source)
    : owner_(std::move(world)),
      world_(*owner_),
      changes_(world_.follow()),
      source_(std::move(source)),
      has_file_(!world_.path().empty() && !source_.is_autosave),
      unsaved_(source_.is_autosave || (has_file_ && world_.unsaved())) {}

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
    const fs::path path = source_.input;
    return (source_.is_autosave ? path.stem().stem() : name_of_input(path)).string();
}

OutputRule Document::output_rule(OutputRule::Replace replace) const {
    OutputRule rule(replace);
    for (const fs::path& file : source_.files) rule.add_input(file);
    return rule;
}

Document::StreamedView Document::advance(int frame) {
    world_.update({.time = time_to_remesh});
    const LoaderId id = loader_.value_or(LoaderId());
    const Result<Snapshot> voxels = world_.snapshot(id, frame);
    StreamedView shown{voxels.value_or(shown_.voxels), world_.meshes(id).value_or(Meshes()), world_.stats(),
                       world_.take_problems()};
    if (!voxels) shown.problems.push_back(voxels.error());
    return shown;
}

void Document::take(StreamedView shown) {
    problems_.insert(problems_.end(), shown.problems.begin(), shown.problems.end());
    meshed_ = shown.stats.awaited == 0 && !shown.meshes.chunks().empty() && (meshed_ || !shown.stats.meshing);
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

std::optional<Volume> Document::drawing() {
    if (drawing_revision_ != revision_) drawing_ = gather_drawing();
    drawing_revision_ = revision_;
    return drawing_;
}

std::optional<Volume> Document::gather_drawing() {
    const std::optional<Box> box = must(world().bounds());
    if (!box || std::max({box->size().x, box->size().y, box->size().z}) > largest_drawing)
        return std::nullopt;
    Volume volume;
    if (box->empty()) return volume;
    const auto as_chunk = [](VoxelPos p) { return VoxelPos::from(chunk_of(p).vec()); };
    for_each_voxel({as_chunk(box->min), as_chunk(box->max - glm::ivec3(1)) + glm::ivec3(1)}, [&](VoxelPos p) {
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

std::vector<Volume> Document::history() {
    std::optional<Volume> now = drawing();
    if (!now) return {};
    std::vector<Volume> stages{std::move(*now)};
    for (const Change* const step : world().history() | std::views::reverse) {
        if (step->voxels.empty()) continue;
        Volume before = stages.back();
        step->inverse().apply_to(before);
        stages.push_back(std::move(before));
    }
    std::ranges::reverse(stages);
    return stages;
}

bool Document::read_changes() {
    std::vector<std::shared_ptr<const Change>> changes = changes_.read();
    std::erase_if(changes, [](const auto& change) { return change->author == generator_author; });
    if (shared()) std::erase_if(changes, [](const auto& change) { return is_bookkeeping(*change); });
    if (changes.empty()) return false;
    unsaved_ = !joined();
    has_new_step_ = has_new_step_ || std::ranges::any_of(changes, &Change::undoable);
    const auto is_commit = [](const std::shared_ptr<const Change>& change) { return change->moved.empty(); };
    if (!std::ranges::any_of(changes, is_commit)) return false;
    ++revision_;
    return true;
}

void Document::start_autosave() {
    must(world_.save_as(new_autosave(name())));
    write_source_list(world_.path(), source_.files);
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

void Document::change_data(const std::string& key, std::string bytes) {
    Edit edit = world().edit();
    edit.set_data(key, std::move(bytes));
    begin_step();
    if (!joined()) {
        commit_step(edit);
        return;
    }
    // The window's own data stays on this computer, and the steps of undo are the server's.
    must(world_.commit(edit, {.undoable = false}));
    ++revision_;
}

void Document::change_models(const std::function<void(Models&)>& change) {
    Edit edit = world().edit();
    change(edit.models());
    must(Snapshot().with_models(edit.models(), frame_, shown_.voxels));
    commit(edit);
}

void Document::change_material(MaterialId id, Material material) {
    Edit edit = world().edit();
    edit.set_material(id, std::move(material));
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
    source_ = {
        .input = path.string(), .is_minecraft = source_.is_minecraft, .files = std::move(source_.files)};
    has_file_ = true;
    unsaved_ = false;
}

void Document::discard() {
    const fs::path autosave = has_file_ ? fs::path() : world().path();
    if (unsaved_ || !autosave.empty()) world().discard_and_close();
    if (!autosave.empty()) remove_autosave(autosave);
}

}  // namespace karst::app::sandbox
