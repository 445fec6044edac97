#include "sandbox/files/opening.h"

#include <algorithm>
#include <glm/common.hpp>

#include "karst/core/color.h"
#include "karst/render/best_view.h"
#include "karst/voxel/summary.h"
#include "rendering/render_input.h"

namespace karst::app::sandbox {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t largest_model = 1024;

/// For a scene that has none of its own.
void add_starter_colors(MaterialTable& materials) {
    constexpr std::array<std::pair<const char*, Srgb8>, 15> colors{{{"white", {236, 236, 230}},
                                                                    {"slate", {84, 90, 99}},
                                                                    {"black", {30, 30, 34}},
                                                                    {"red", {200, 56, 48}},
                                                                    {"orange", {232, 132, 44}},
                                                                    {"yellow", {240, 204, 68}},
                                                                    {"lime", {150, 196, 72}},
                                                                    {"green", {58, 132, 70}},
                                                                    {"teal", {48, 160, 156}},
                                                                    {"sky", {116, 180, 232}},
                                                                    {"blue", {52, 92, 188}},
                                                                    {"violet", {132, 84, 184}},
                                                                    {"pink", {236, 148, 176}},
                                                                    {"sand", {218, 196, 148}},
                                                                    {"brown", {120, 82, 52}}}};
    for (const auto& [name, color] : colors)
        static_cast<void>(materials.add({.name = name, .color = to_linear(color)}));
    static_cast<void>(
        materials.add({.name = "gold", .color = {1, 0.72f, 0.3f}, .metallic = 1, .roughness = 0.3f}));
    static_cast<void>(
        materials.add({.name = "glass", .color = {0.7f, 0.9f, 0.95f}, .opacity = Opacity::translucent}));
    static_cast<void>(materials.add({.name = "lamp", .color = {1, 0.8f, 0.5f}, .emission = {10, 8, 5}}));
}

Camera framing(const Volume& volume) {
    if (volume.bounds().empty()) return {{24, 16, 32}, {0, 0, 0}, 45};
    // Narrower than the window, whose sides have panels.
    Camera camera = frame_volume({.fov_deg = 40}, volume, {1, best_orbit(must(Snapshot::build(volume)))});
    camera.eye = glm::mix(camera.target, camera.eye, 1.1);
    return camera;
}

// The analyzer loses track of a unique_ptr that is returned in an aggregate.
// NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks)
/// Starts at the scene's camera, or else where all of a small world is in view.
Opened framed(const std::shared_ptr<World>& world, const std::optional<Box>& bounds,
              Document::Source source) {
    const bool small =
        bounds && std::max({bounds->size().x, bounds->size().y, bounds->size().z}) <= largest_model;
    const Box region = small ? *bounds : Box::cube({-64, -64, -64}, 128);
    std::optional<Camera> camera = world->scene().camera;
    // The edits of a joined world have not arrived yet, so all that is known of a small one is its box.
    if (!camera && source.is_joined && small && !region.empty()) camera = framing(corners_of(region));
    if (!camera) camera = framing(voxels_to_frame(*world, region));
    // A camera inside a room flies.
    const bool inside = bounds && bounds->contains(VoxelPos::from(glm::clamp(camera->eye, -1e9, 1e9)));
    const bool orbits = small && !inside && !source.is_minecraft;
    return {std::make_unique<Document>(world, std::move(source)), *camera, orbits};
}

Opened opened(World own, Document::Source source) {
    const auto world = std::make_shared<World>(std::move(own));
    if (const std::optional<Document::View> view = Document::stored_view(*world))
        return {std::make_unique<Document>(world, std::move(source)), view->camera, view->orbits};
    return framed(world, must(world->bounds()), std::move(source));
}

Opened with_remarks(Opened opened, const std::vector<std::string>& remarks) {
    opened.remarks.insert(opened.remarks.end(), remarks.begin(), remarks.end());
    return opened;
}

/// Of a save or a Minecraft world.
Opened open_world(const InputOptions& input, JobSystem* jobs, Document::Source source) {
    io::InputOptions options = for_library(input, jobs);
    options.save = {};
    options.on_read = [&](const fs::path& file) { source.files.push_back(file); };
    io::Input loaded = must(io::open(input.path, options));
    if (!loaded.world) throw std::runtime_error(input.path + ": it has changed while it was opened");
    source.is_minecraft = loaded.minecraft != nullptr;
    return opened(std::move(*loaded.world), std::move(source));
}

Opened open_save(const InputOptions& input, JobSystem* jobs) {
    const fs::path path = input.path;
    std::error_code ignored;
    const bool is_autosave = fs::equivalent(fs::absolute(path).parent_path(), autosave_folder(), ignored);
    std::vector<fs::path> files = is_autosave ? sources_of_autosave(path) : std::vector<fs::path>();
    files.push_back(path);
    Opened result =
        open_world(input, jobs, {.input = input.path, .is_autosave = is_autosave, .files = files});
    if (result.document->unsaved()) result.remarks.emplace_back("Your unsaved work was recovered.");
    return result;
}

}  // namespace

Opened open_input(InputOptions input, JobSystem* jobs) {
    const WorldOptions options{.jobs = jobs, .memory_bytes = input.memory_bytes};
    if (io::kind_of(input.path) == io::InputKind::save)
        return with_remarks(open_save(input, jobs), idle_options_for_world(input, true));
    if (io::kind_of(input.path) == io::InputKind::minecraft)
        return open_world(input, jobs, {.input = input.path, .reading_words = input.reading_words});
    std::vector<fs::path> files{input.path};
    input.on_read = [&](const fs::path& file) { files.push_back(file); };
    const std::string prefix = input.path + ": ";
    if (std::optional<Scene> scene = load_scene(input)) {
        if (scene->materials.size() <= 2) add_starter_colors(scene->materials);
        return with_remarks(opened(must(World::create(std::move(*scene), options), prefix),
                                   {.input = input.path, .seed = input.seed, .files = files}),
                            idle_options_for_world(input, false));
    }
    io::Input loaded{input.path, io::InputKind::file, read_file(input, jobs)};
    VoxelFile& file = *loaded.file;
    const Volume volume = must(loaded.volume());
    Scene scene = loaded.scene();
    scene.shape = field::stamp(volume);
    const Camera camera = framing(without_invisible(volume, scene.materials));
    // As `karst render` has it: the top and one side that the camera sees are lit.
    scene.lighting.sun =
        Sun::daylight(Orbit{Orbit::towards(camera.eye - camera.target).yaw_deg - 62, 46}.direction());
    if (!file.left_out.empty()) file.warnings.push_back(left_out_line(file));
    if (must(file.content.at_frame()).size() > 1)
        file.warnings.emplace_back("Its objects are one volume here, without their names or layers.");
    if (file.content.frame_count() > 1)
        file.warnings.emplace_back("This is its first frame. Placed as a model, it plays.");
    const auto world = std::make_shared<World>(must(World::create(std::move(scene), options), prefix));
    return {std::make_unique<Document>(world, Document::Source{.input = input.path,
                                                               .is_voxel_file = true,
                                                               .reading_words = input.reading_words,
                                                               .files = files}),
            camera, true, std::move(file.warnings)};
}

Opened open_joined(const std::shared_ptr<World>& world, const std::optional<Box>& bounds) {
    return framed(world, bounds, {.is_joined = true});
}

// NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)

std::vector<fs::path> abandoned_autosaves() {
    std::vector<fs::path> found;
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(autosave_folder(), ignored)) {
        if (entry.path().extension() == ".karst" && open_saved_world(entry.path()))
            found.push_back(entry.path());
    }
    std::ranges::sort(found, std::greater(),
                      [&](const fs::path& path) { return fs::last_write_time(path, ignored); });
    return found;
}

ModelSet standing_model(ModelSet model) {
    const Box box = must(model.flatten()).bounds();
    if (box.empty()) throw std::runtime_error("The model has no voxels.");
    const glm::dvec3 foot(box.min.x + box.size().x / 2, box.min.y, box.min.z + box.size().z / 2);
    for (Instance& node : model.nodes) {
        if (node.parent == InstanceId()) node.pose.position -= foot;
    }
    return model;
}

}  // namespace karst::app::sandbox
