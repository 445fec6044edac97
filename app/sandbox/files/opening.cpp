#include "sandbox/files/opening.h"

#include <algorithm>
#include <glm/common.hpp>

#include "karst/core/color.h"
#include "karst/render/best_view.h"
#include "karst/render/metering.h"
#include "karst/voxel/asset_edit.h"
#include "karst/voxel/summary.h"
#include "rendering/render_input.h"
#include "sandbox/editing/palette.h"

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
    if (!camera && source.is_joined && small && !region.empty()) camera = framing(io::corners_of(region));
    if (!camera) camera = framing(voxels_to_frame(*world, region));
    // A camera inside a room flies.
    const bool inside = bounds && bounds->contains(VoxelPos::from(glm::clamp(camera->eye, -1e9, 1e9)));
    const bool orbits = small && !inside && !source.is_minecraft;
    return {std::make_unique<Document>(world, std::move(source)), *camera, orbits};
}

/// How an asset is first shown: as `karst render` would show its file.
struct Staging {
    Camera camera;
    Box bounds;
    Lighting lighting;
    io::PictureSetup picture;
};

Staging staging_of(const ModelSet& asset) {
    // One that is too large to flatten can still be edited, so it must open.
    Volume voxels =
        without_invisible(asset.flatten(asset.frames().first).value_or(Volume()), asset.materials);
    const Result<Snapshot> snapshot = Snapshot::build(voxels);
    if (!snapshot) voxels = {};
    const Camera camera = framing(voxels);
    const io::Authored authored = io::authored_settings({.content = asset});
    const float headroom = light_headroom(snapshot.value_or(Snapshot()),
                                          {.materials = asset.materials, .textures = asset.textures}, camera);
    const LightSetup light =
        io::light_of_file(authored, Orbit::towards(camera.eye - camera.target), headroom);
    return {camera,
            voxels.bounds(),
            light.lighting,
            {light.exposure, light.finish, light.floor_color, authored.cameras}};
}

Opened open_asset(ModelSet asset, Document::Source source, const WorldOptions& options) {
    const Staging staging = staging_of(asset);
    Scene scene = must(io::scene_of_asset(std::move(asset)));
    scene.lighting = staging.lighting;
    source.picture = staging.picture;
    const auto world =
        std::make_shared<World>(must(World::create(std::move(scene), options), source.input + ": "));
    return {std::make_unique<Document>(world, std::move(source)), staging.camera, true, {}, staging.bounds};
}

/// Wide enough to reach under a camera that shows all of the model.
void add_ground(Scene& scene, const Box& model) {
    constexpr int depth = 4;
    const int margin =
        static_cast<int>(std::clamp(2.5 * glm::length(glm::dvec3(model.size())), 32.0, 2048.0));
    Material ground{.name = "ground", .color = {0.16f, 0.22f, 0.1f}};
    while (scene.materials.find(ground.name)) ground.name += '+';
    const Box slab{model.min - glm::ivec3(margin, depth, margin),
                   {model.max.x + margin, model.min.y, model.max.z + margin}};
    scene.shape = field::union_of({field::box_of(slab).as(must(scene.materials.add(ground))), scene.shape});
}

Opened open_terrain(const ModelSet& asset, int frame, Document::Source source, const WorldOptions& options,
                    bool has_ground = false) {
    const Volume volume = must(asset.flatten(frame), source.input + ": ");
    Scene scene{.shape = field::stamp(volume), .materials = asset.materials, .textures = asset.textures};
    if (scene.materials.size() == 1) add_starter_colors(scene.materials);
    if (has_ground) add_ground(scene, volume.bounds());
    const Camera camera = framing(without_invisible(volume, scene.materials));
    // As `karst render` has it: the top and one side that the camera sees are lit.
    scene.lighting.sun =
        Sun::daylight(Orbit{Orbit::towards(camera.eye - camera.target).yaw_deg - 62, 46}.direction());
    const auto world =
        std::make_shared<World>(must(World::create(std::move(scene), options), source.input + ": "));
    return {std::make_unique<Document>(world, std::move(source)), camera, true};
}

Opened opened(World own, Document::Source source) {
    const auto world = std::make_shared<World>(std::move(own));
    source.picture = {world->scene().exposure, world->scene().finish, {}, {}, world->scene().camera};
    if (const std::shared_ptr<const ModelSet> asset = must(io::asset_of(*world));
        asset && !world->path().empty()) {
        const Staging staging = staging_of(*asset);
        const Document::View view =
            Document::stored_view(*world).value_or(Document::View{staging.camera, true});
        source.picture = staging.picture;
        return {std::make_unique<Document>(world, std::move(source)),
                view.camera,
                view.orbits,
                {},
                staging.bounds};
    }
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
    AutosaveNotes notes = is_autosave ? notes_of(path) : AutosaveNotes();
    notes.files.push_back(path);
    Opened result =
        open_world(input, jobs,
                   {.input = input.path, .is_autosave = is_autosave, .files = notes.files, .vox = notes.vox});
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
    std::error_code ignored;
    if (input.path == "empty" && !fs::exists(input.path, ignored)) {
        ModelSet page = ModelSet::of({}, starter_palette());
        page.nodes[0].name = "object 1";
        return with_remarks(open_asset(std::move(page), {.input = input.path}, options),
                            idle_options_for_world(input, false));
    }
    std::vector<fs::path> files{input.path};
    input.on_read = [&](const fs::path& file) { files.push_back(file); };
    const std::string prefix = input.path + ": ";
    if (std::optional<Scene> scene = load_scene(input)) {
        if (scene->materials.size() <= 2) add_starter_colors(scene->materials);
        return with_remarks(opened(must(World::create(std::move(*scene), options), prefix),
                                   {.input = input.path, .seed = input.seed, .files = files}),
                            idle_options_for_world(input, false));
    }
    // The time comes first, so that a change during the reading counts as a change.
    const fs::file_time_type time = fs::last_write_time(input.path, ignored);
    VoxelFile file = read_file(input, jobs);
    Document::Source source{
        .input = input.path, .is_voxel_file = true, .reading_words = input.reading_words, .files = files};
    if (file.format.starts_with("MagicaVoxel")) {
        source.vox = {input.path, time};
    } else if (!file.left_out.empty()) {
        file.warnings.push_back(left_out_line(file));
    }
    // Builds and landscapes are for walking in.
    const bool is_terrain = file.kind == FileKind::minecraft || file.kind == FileKind::height_map;
    return with_remarks(is_terrain ? open_terrain(file.content, 0, std::move(source), options)
                                   : open_asset(std::move(file.content), std::move(source), options),
                        file.warnings);
}

Opened open_as_terrain(const Document* document, const InputOptions& input, JobSystem* jobs) {
    const WorldOptions options{.jobs = jobs, .memory_bytes = input.memory_bytes};
    if (document == nullptr) return open_terrain({}, 0, {.input = "empty"}, options);
    const int frame = must(locate(document->scene().models, document->root(), {}, document->frame())).frame;
    return open_terrain(
        *document->asset(), frame,
        {.input = fs::path(document->name()).stem().string() + "-world", .files = document->source().files},
        options, true);
}

Opened open_joined(const std::shared_ptr<World>& world, const std::optional<Box>& bounds) {
    return framed(world, bounds,
                  {.is_joined = true,
                   .has_terrain = !bounds || !bounds->empty(),
                   .picture = {world->scene().exposure, world->scene().finish}});
}

Opened stage_joined_asset(Document& document) {
    const Staging staging = staging_of(*document.asset());
    document.set_default_picture(staging.picture);
    return {nullptr, staging.camera, true, {}, staging.bounds};
}

// NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)

Result<World> open_without_terrain(const fs::path& save) {
    const auto only_air = [](const std::string& name, const std::string& /*settings*/) {
        return CustomGenerator{.name = name, .version = 1, .source = [](ChunkKey) { return Chunk(); }};
    };
    return World::open(save, {.find_generator = only_air});
}

std::vector<fs::path> abandoned_autosaves() {
    std::vector<fs::path> found;
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(autosave_folder(), ignored)) {
        if (entry.path().extension() == ".karst" && open_without_terrain(entry.path()))
            found.push_back(entry.path());
    }
    std::erase_if(found, [](const fs::path& path) {
        if (!notes_of(path).is_saved) return false;
        if (Result<World> world = open_without_terrain(path)) world->discard_and_close();
        remove_autosave(path);
        return true;
    });
    std::ranges::sort(found, std::greater(),
                      [&](const fs::path& path) { return fs::last_write_time(path, ignored); });
    return found;
}

}  // namespace karst::app::sandbox
