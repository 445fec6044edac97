#include "sandbox/document.h"

#include <fmt/core.h>

#include <fstream>
#include <iterator>
#include <random>
#include <ranges>
#include <sstream>

#include "command.h"
#include "karst/core/files.h"

namespace karst::app::sandbox {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_steps = 1000;
constexpr std::int64_t largest_drawing = 512;
constexpr std::chrono::milliseconds time_to_remesh{10};
constexpr const char* view_key = "karst.view";
constexpr const char* bodies_key = "karst.bodies";

/// The first part is the name to show, and the rest makes it unique.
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

Document::Document(World world, Source source)
    : world_(std::move(world)),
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
    must(world_.commit(edit));
}

std::string Document::name() const {
    const fs::path path = source_.input;
    return (source_.is_autosave ? path.stem().stem() : path.filename()).string();
}

Document::Shown Document::advance(int frame) {
    world_.update({.time = time_to_remesh});
    const LoaderId id = loader_.value_or(LoaderId());
    const Result<Snapshot> voxels = world_.snapshot(id, frame);
    Shown shown{voxels.value_or(shown_.voxels), world_.meshes(id).value_or(Meshes()), world_.stats(),
                world_.take_problems()};
    if (!voxels) shown.problems.push_back(voxels.error());
    return shown;
}

void Document::take(Shown shown) {
    problems_.insert(problems_.end(), shown.problems.begin(), shown.problems.end());
    meshed_ = shown.stats.awaited == 0 && !shown.meshes.chunks().empty() && (meshed_ || !shown.stats.meshing);
    shown_ = std::move(shown);
    streamed_ = true;
}

World& Document::world() {
    if (streaming_.valid()) take(streaming_.get());
    return world_;
}

void Document::stream(const Loader& loader, int frame) {
    if (streaming_.valid() && streaming_.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
        return;
    static_cast<void>(world());
    if (!loader_) loader_ = must(world_.add_loader(loader));
    frame_ = frame;
    streaming_ = std::async(std::launch::async, [this, loader, frame, id = *loader_] {
        must(world_.set_loader(id, loader));
        return advance(frame);
    });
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
    std::vector<Volume> stages;
    for (const Step& step : done_) {
        const auto* const stroke = std::get_if<Voxels>(&step);
        if (stroke != nullptr && stroke->drawing) stages.push_back(*stroke->drawing);
    }
    stages.push_back(std::move(*now));
    return stages;
}

/// Shows the change at once.
void Document::changed() {
    ++revision_;
    unsaved_ = true;
    store_view();
    if (world_.path().empty() && !autosave_failed_) {
        try {
            must(world_.save_as(new_autosave(name())));
            write_source_list(world_.path(), source_.files);
        } catch (const std::exception& error) {
            autosave_failed_ = true;
            problems_.push_back({fmt::format("There is no autosave, so save soon: {}", error.what())});
        }
    }
    if (loader_) take(advance(frame_));
}

void Document::note(Step step) {
    const bool joins = std::exchange(joins_, true) && !done_.empty() && done_.back().index() == step.index();
    if (!joins) done_.push_back(std::move(step));
    if (done_.size() > most_steps) done_.erase(done_.begin());
    undone_.clear();
    changed();
}

bool Document::changes_voxels(const std::function<void()>& act) {
    const auto mark = [&] {
        const WorldStats stats = world().stats();
        return std::tuple(stats.undo_steps, stats.redo_steps, stats.undo_bytes);
    };
    const auto before = mark();
    act();
    return mark() != before;
}

void Document::commit(Edit& edit) {
    if (edit.empty()) return;  // A click that changes nothing is not worth a step, nor unsaved work.
    const bool joins = joins_ && !done_.empty() && std::holds_alternative<Voxels>(done_.back());
    Voxels step{joins ? std::nullopt : drawing()};
    // A step that pushes an older one of its size out of the undo memory shows only in the second.
    if (changes_voxels([&] { must(world_.commit(edit, {.join_last = joins})); }) ||
        (has_file_ && !unsaved_ && world_.unsaved()))
        note(std::move(step));
    // Drawings go when the world forgets their strokes, so that its undo budget bounds them too.
    std::size_t strokes = 0;
    const std::size_t remembered = world().stats().undo_steps;
    for (Step& done : done_ | std::views::reverse) {
        auto* const stroke = std::get_if<Voxels>(&done);
        if (stroke != nullptr && ++strokes > remembered) stroke->drawing.reset();
    }
}

void Document::begin_play() {
    before_play_ = Played{world().models(), must(world().data(bodies_key))};
    begin_step();
}

void Document::play(const std::function<void(bool)>& act) {
    const std::shared_ptr<const void> models = world().models().version();
    const bool dug = changes_voxels([&] { act(!before_play_ && std::get<Played>(done_.back()).has_voxels); });
    if (!dug && models == world_.models().version()) return;
    unsaved_ = true;
    if (before_play_) {
        before_play_->has_voxels = dug;
        note(std::exchange(before_play_, {}).value_or(Played()));
    } else if (dug) {
        std::get<Played>(done_.back()).has_voxels = true;
        changed();
    }
}

void Document::exchange_data(const std::string& key, std::string& other) {
    std::string bytes = must(world().data(key));
    Edit edit = world_.edit();
    edit.set_data(key, other);
    must(world_.commit(edit));
    other = std::move(bytes);
}

void Document::change_data(const std::string& key, std::string bytes) {
    exchange_data(key, bytes);
    begin_step();
    note(Data{key, std::move(bytes)});
}

void Document::change_models(const std::function<void(Models&)>& change) {
    Models changed = world().models();
    change(changed);
    must(Snapshot().with_models(changed, frame_, shown_.voxels));
    note(std::exchange(world_.models(), std::move(changed)));
}

void Document::change_material(MaterialId id, Material material) {
    Material before = scene().materials[id];
    must(world().set_material(id, std::move(material)));
    note(std::pair(id, std::move(before)));
}

MaterialId Document::add_material(Material material) {
    const MaterialId id = must(world().add_material(std::move(material)));
    changed();
    return id;
}

bool Document::replay(std::vector<Step>& from, std::vector<Step>& to, bool backwards) {
    if (from.empty()) return false;
    Step& step = from.back();
    auto* const played = std::get_if<Played>(&step);
    if (auto* const models = std::get_if<Models>(&step)) {
        std::swap(*models, world().models());
    } else if (auto* const swatch = std::get_if<std::pair<MaterialId, Material>>(&step)) {
        Material other = scene().materials[swatch->first];
        must(world().set_material(swatch->first, swatch->second));
        swatch->second = std::move(other);
    } else if (auto* const data = std::get_if<Data>(&step)) {
        exchange_data(data->key, data->bytes);
    } else if ((played == nullptr || played->has_voxels) &&
               !must(backwards ? world().undo() : world().redo())) {
        // The world has forgotten it, for lack of room.
        from.clear();
        return false;
    }
    if (played != nullptr) {
        exchange_data(bodies_key, played->bodies);
        std::swap(played->models, world_.models());
    }
    to.push_back(std::move(step));
    from.pop_back();
    joins_ = false;
    changed();
    return true;
}

void Document::save() {
    store_view();
    must(world().save());
    unsaved_ = false;
}

void Document::save_as(const fs::path& path, bool replace) {
    const fs::path autosave = has_file_ ? fs::path() : world().path();
    store_view();
    must(world().save_as(path, {.replace = replace}));
    std::error_code ignored;
    if (!autosave.empty() && !fs::equivalent(autosave, path, ignored)) remove_autosave(autosave);
    source_.files.push_back(path);
    source_ = {.input = path.string(), .files = std::move(source_.files)};
    has_file_ = true;
    unsaved_ = false;
}

void Document::discard() {
    const fs::path autosave = has_file_ ? fs::path() : world().path();
    world().discard_and_close();
    if (!autosave.empty()) remove_autosave(autosave);
}

}  // namespace karst::app::sandbox
