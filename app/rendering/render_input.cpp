// Decides how much of an input to load. Files and small worlds are loaded whole. A world that is endless,
// over the memory budget or Minecraft's is streamed, left for tiles, or for sprites cut down to a cube.
#include "rendering/render_input.h"

#include <fmt/core.h>

#include <glm/common.hpp>

#include "command.h"
#include "karst/voxel/summary.h"
#include "rendering/camera.h"
#include "rendering/map_picture.h"
#include "rendering/restyling.h"
#include "terminal.h"

namespace karst::app {
namespace {

constexpr int most_frames = 10000;
// Sprites have no levels of detail.
constexpr int farthest_sprites = 256, nearest_sprites = 32;

/// Nothing if the voxels, with what it takes to draw them, do not fit the world's memory budget.
std::optional<Volume> volume_to_draw(World& world, const Box& region, Mesher mesher) {
    Result<Volume> volume = world.volume(region, {.skip_damaged = true, .drawn_with = mesher});
    if (!volume && volume.error().code == ErrorCode::out_of_memory) return std::nullopt;
    return must(std::move(volume));
}

/// The mesher whose memory cost is nearest to that of the chosen renderer. Sprites keep about as much for
/// each face as a mesh of blocks does, and smooth trees as much as a smooth mesh.
Mesher costs_like(const RenderOptions& options, const Scene& scene) {
    if (options.traces_smooth(scene)) return Mesher::smooth;
    return options.draws_sprites() ? Mesher::blocks : options.mesher();
}

std::vector<int> frames_of(const RenderInput& source, const RenderOptions& options) {
    if (!options.animates()) return {options.input.frame};
    const std::optional<VoxelFile>& file = source.input.file;
    const int count = file ? file->content.frame_count() : source.scene.models.frame_count();
    if (count > most_frames)
        throw std::runtime_error(fmt::format("{}: it has {} frames, but at most {} can be rendered at once",
                                             options.input.path, count, most_frames));
    if (count == 1 && options.motion.animate) warn(options.input.path + ": it has only one frame");
    std::vector<int> frames(count);
    for (int i = 0; i < count; ++i) frames[i] = i + (file ? file->content.frames().first : 0);
    return frames;
}

/// The middle of the cube that sprites show of a world that is too large.
glm::dvec3 middle_for_sprites(const RenderInput& source, const RenderOptions& options) {
    const Camera camera = source.scene.camera.value_or(Camera());
    if (source.input.minecraft) return options.view.target.value_or(camera.target);
    if (needs_framing(options.view, source)) return glm::dvec3(0);
    if (options.turns() > 1) throw UsageError("a turntable of sprites of so large a world needs --region");
    return options.view.eye.value_or(camera.eye);
}

Box cube_around(glm::dvec3 middle, int reach) {
    const double limit = world_limit - reach;
    return Box::cube(VoxelPos::from(glm::clamp(middle, -limit, limit)) - glm::ivec3(reach), 2 * reach);
}

/// Loads the cube that sprites show of a large world, halving it until it fits the memory budget.
Volume part_for_sprites(World& world, RenderInput& source, const RenderOptions& options) {
    std::optional<Volume> voxels;
    Box box;
    int reach = std::min(options.view.view_distance, farthest_sprites);
    if (needs_framing(options.view, source)) reach = io::around_origin.max.x;
    do {
        box = cube_around(middle_for_sprites(source, options), reach);
        voxels = volume_to_draw(world, box, costs_like(options, world.scene()));
        reach /= 2;
    } while (!voxels && reach >= nearest_sprites);
    if (!voxels) {
        // Asking once more gives the refusal that any other region would get.
        InputOptions part = options.input;
        part.region = box;
        return load_volume(source.input, part, costs_like(options, world.scene()));
    }
    warn(fmt::format("{}: sprites show only a part of so large a world, --region {},{},{},{},{},{}",
                     options.input.path, box.min.x, box.min.y, box.min.z, box.max.x, box.max.y, box.max.z));
    warn_of_problems(world);
    return std::move(*voxels);
}

/// Whether it could be drawn in tiles. If only an option keeps it from that, a note says so.
bool takes_tiles(World& world, const RenderOptions& options) {
    if (!is_map_view(options) || (!options.input.region && !must(world.bounds()))) return false;
    const char* const obstacle = obstacle_to_tiles(options);
    if (obstacle != nullptr && !options.input.region && !options.draws_sprites()) {
        note(fmt::format("{}: a map of the whole world cannot go with {}, so this shows a part",
                         options.input.path, obstacle));
    }
    return obstacle == nullptr;
}

/// Loads a region whole, unless it is large and can be drawn in tiles.
void load_region(World& world, const Box& region, const RenderOptions& options, RenderInput& source) {
    const Mesher mesher = costs_like(options, world.scene());
    if (!takes_tiles(world, options)) {
        source.terrain[0] = load_volume(source.input, options.input, mesher);
        return;
    }
    // A Minecraft world's maps all look alike, whatever their size.
    std::optional<Volume> voxels = io::is_wide(region) || has_minecraft_blocks(source.input)
                                       ? std::nullopt
                                       : volume_to_draw(world, region, mesher);
    source.tiled = !voxels;
    if (!voxels) return;
    warn_of_problems(world);
    source.terrain[0] = std::move(*voxels);
}

/// Loads the world whole if it is small and fits its memory budget. Otherwise it is tiled or streamed.
void load_world(World& world, const RenderOptions& options, RenderInput& source) {
    Volume& terrain = source.terrain.emplace_back();
    if (options.input.region) {
        load_region(world, *options.input.region, options, source);
        return;
    }
    const bool is_minecraft_map =
        has_minecraft_blocks(source.input) && is_map_view(options) && obstacle_to_tiles(options) == nullptr;
    const bool small = !source.input.minecraft && !is_minecraft_map && must(io::is_small(world));
    if (small) {
        if (std::optional<Volume> whole =
                volume_to_draw(world, Box::world(), costs_like(options, world.scene()))) {
            warn_of_problems(world);
            terrain = std::move(*whole);
            return;
        }
    }
    source.tiled = takes_tiles(world, options);
    if (source.tiled) return;
    source.streamed = !options.draws_sprites();
    if (options.draws_sprites()) {
        terrain = part_for_sprites(world, source, options);
    } else if (small) {
        warn(options.input.path + ": it does not fit the memory budget whole, so it is coarser further away");
        terrain = io::corners_of(must(world.bounds()).value_or(io::around_origin));
    } else if (source.input.minecraft && source.scene.camera) {
        source.circles_target = true;
    } else if (needs_framing(options.view, source)) {
        terrain = voxels_to_frame(world, io::around_origin);
    }
}

/// Restyles what is loaded whole. Any other world is restyled as it loads, but unless it may add materials,
/// a wrong name is refused at once.
void apply_restyling(RenderInput& source) {
    if (source.streamed || source.tiled) {
        Scene trial = source.scene;
        if (!source.input.minecraft) restyle_or_throw(trial, {}, source.restyling);
        return;
    }
    for (const std::string& warning : restyle_or_throw(source.scene, source.terrain, source.restyling))
        warn(warning);
    // Barriers would otherwise decide the framing.
    for (Volume& terrain : source.terrain) terrain = without_invisible(terrain, source.scene.materials);
}

/// The file's camera that the options name. With none, the author's own view, unless they ask for another.
std::optional<Camera> camera_of_file(const io::Authored& authored, const RenderOptions& options) {
    const ViewOptions& view = options.view;
    if (view.file_camera && *view.file_camera >= authored.cameras.size()) {
        throw std::runtime_error(fmt::format("{}: --camera is {}, but it has {} cameras, which count from 0",
                                             options.input.path, *view.file_camera, authored.cameras.size()));
    }
    if (view.file_camera) return authored.cameras[*view.file_camera];
    const bool framed = view.given_orbit() || view.eye || view.target || view.fov_deg || view.orthographic ||
                        view.perspective || options.input.region || options.writes_series();
    if (!authored.camera || framed || options.method == Method::sprites) return std::nullopt;
    return authored.cameras[*authored.camera];
}

/// Takes a save's picture setup, and has a save of an asset stand for that asset's file.
void load_document(RenderInput& source, World& world) {
    io::Input& input = source.input;
    const Result<std::optional<io::PictureSetup>> setup = io::picture_setup_of(world);
    if (!setup) warn(fmt::format("{}: {}", input.path.string(), setup.error().message));
    source.setup = setup.value_or(std::nullopt);
    if (!must(io::unwrap_asset(input))) return;
    Scene of_file = input.scene();
    source.scene.materials = std::move(of_file.materials);
    source.scene.textures = std::move(of_file.textures);
    source.scene.models = {};
    if (!source.setup) source.scene.lighting = of_file.lighting;
}

/// The setup's camera that the options name, or else its last view. As with a scene's camera, each option
/// changes only its own part.
std::optional<Camera> camera_of_setup(const io::PictureSetup& setup, const io::Authored& of_file,
                                      const RenderOptions& options) {
    if (options.view.file_camera)
        return camera_of_file({.cameras = setup.cameras.empty() ? of_file.cameras : setup.cameras}, options);
    if (!setup.camera || options.method == Method::sprites) return std::nullopt;
    Camera camera = *setup.camera;
    // From another place, the author's distance would put nothing in focus.
    if (options.view.given_orbit() || options.view.eye) camera.focus_distance = 0;
    return camera;
}

}  // namespace

Volume voxels_to_frame(World& world, const Box& region) {
    std::optional<Volume> voxels = volume_to_draw(world, region, Mesher::none);
    return voxels ? without_invisible(*voxels, world.scene().materials) : io::corners_of(region);
}

RenderInput load_render_input(const RenderOptions& options, JobSystem* jobs) {
    RenderInput source{load_input(options.input, jobs), {}};
    io::Input& input = source.input;
    source.scene = input.scene();
    if (input.world && input.kind == io::InputKind::save) load_document(source, *input.world);
    source.restyling = restyling_for(options, input);
    source.frames = frames_of(source, options);
    if (input.file) source.authored = io::authored_settings(*input.file);
    const std::optional<Camera> camera = source.setup
                                             ? camera_of_setup(*source.setup, source.authored, options)
                                             : camera_of_file(source.authored, options);
    if (camera) source.scene.camera = camera;
    if (demands_tiles(options)) {
        check_that_it_ends(input, options.input);
        source.tiled = true;
    } else if (input.world) {
        if (input.minecraft && options.input.region) io::stage_cut_out(source.scene);
        load_world(*input.world, options, source);
        // Reading may have added some.
        source.scene.materials = input.world->scene().materials;
        source.scene.textures = input.world->scene().textures;
    } else {
        for (const int frame : source.frames)
            source.terrain.push_back(must(input.volume(options.input.region, frame)));
    }
    if (source.tiled && input.minecraft) io::stage_cut_out(source.scene);
    apply_restyling(source);
    return source;
}

}  // namespace karst::app
