// Stages one picture in four steps: load the voxels, place the camera, light them, and arrange them for rays.
#include "karst/io/staging.h"

#include "io/naming.h"
#include "karst/io/document.h"
#include "karst/render/best_view.h"
#include "karst/render/metering.h"
#include "karst/voxel/summary.h"

namespace karst::io {
namespace {

// Smooth trees take far more memory than the trees of blocks.
constexpr int smooth_chunks_across = 12;

/// Failures throw.
class Stager {
public:
    Stager(Input& input, const StageOptions& options)
        : options_(options), frame_(options.frame.value_or(0)), scene_(input.scene()) {
        if (input.file) load_file(*input.file);
        if (input.world) load_world(*input.world, input.minecraft != nullptr);
        terrain_ = without_invisible(terrain_, scene_.materials);
    }

    Stage stage() {
        Stage stage{.size = options_.size.value_or(setup_ ? setup_->size : ImageSize())};
        must(stage.size.check());
        if (setup_) stage.samples = setup_->samples;
        const Snapshot blocks = posed(must(Snapshot::build(terrain_, options_.jobs)));
        const Volume outline = must(union_of_frames({&terrain_, 1}, scene_, {&frame_, 1}));
        stage.camera = camera_for(outline, blocks, stage.size);
        must(stage.camera.check());
        stage.outline = outline;
        stage.framed = needs_framing();
        stage.headroom = headroom_for(stage.camera, blocks);
        const LightSetup light = light_for(stage.camera, stage.headroom);
        stage.floor = floor_under(outline.bounds(), stage.camera, light);
        if (streamed_ != nullptr) {
            stage.voxels = load_around(*streamed_, stage.camera.eye);
        } else {
            stage.voxels =
                scene_.smooth ? posed(must(Snapshot::build_smooth(terrain_, scene_.materials, options_.jobs)))
                              : blocks;
        }
        stage.voxels = stage.voxels.with_shapes(scene_.materials, scene_.textures);
        stage.scene = scene_;
        stage.scene.lighting = light.lighting;
        stage.scene.exposure = light.exposure;
        stage.scene.finish = light.finish;
        // A vignette would darken a cut-out model, and not what is put behind it.
        if (options_.transparent) stage.scene.finish.vignette = 0;
        return stage;
    }

private:
    void load_file(const VoxelFile& file) {
        authored_ = authored_settings(file);
        terrain_ = must(file.content.flatten(frame_));
        if (options_.region) terrain_ = terrain_.cropped(*options_.region);
        if (!setup_ && authored_->camera && !options_.orbit && !options_.orthographic && !options_.region)
            scene_.camera = authored_->cameras[*authored_->camera];
    }

    void load_world(World& world, bool is_minecraft) {
        setup_ = picture_setup_of(world).value_or(std::nullopt);
        if (setup_ && setup_->camera) {
            scene_.camera = setup_->camera;
            // From another place, the author's distance would put nothing in focus.
            if (options_.orbit) scene_.camera->focus_distance = 0;
        }
        if (const std::shared_ptr<const ModelSet> asset = must(asset_of(world))) {
            scene_.materials = asset->materials;
            scene_.textures = visible_textures(&asset->textures, scene_.textures);
            scene_.models = {};
            load_file({.content = *asset});
            return;
        }
        is_cut_out_ = is_minecraft && options_.region;
        if (is_cut_out_) stage_cut_out(scene_);
        if (options_.region) {
            terrain_ = must(world.volume(*options_.region, loading()));
        } else {
            load_all_or_stream(world, is_minecraft);
        }
        take_materials(world);
    }

    void load_all_or_stream(World& world, bool is_minecraft) {
        const bool small = !is_minecraft && must(is_small(world));
        if (small) {
            Result<Volume> whole = world.volume(Box::world(), loading());
            if (whole || whole.error().code != ErrorCode::out_of_memory) {
                terrain_ = must(std::move(whole));
                return;
            }
        }
        streamed_ = &world;
        circles_target_ = is_minecraft && scene_.camera;
        if (small) {
            terrain_ = corners_of(must(world.bounds()).value_or(around_origin));
        } else if (needs_framing()) {
            terrain_ =
                world.volume(around_origin, {.skip_damaged = true}).value_or(corners_of(around_origin));
        }
    }

    [[nodiscard]] VolumeOptions loading() const {
        return {.skip_damaged = true, .drawn_with = scene_.smooth ? Mesher::smooth : Mesher::none};
    }

    /// Reading a world may add some.
    void take_materials(const World& world) {
        scene_.materials = world.scene().materials;
        scene_.textures = world.scene().textures;
    }

    Snapshot load_around(World& world, glm::dvec3 eye) {
        Loader loader{.position = eye, .view_distance = options_.view_distance, .smooth_rays = scene_.smooth};
        if (scene_.smooth) loader.chunks_across = smooth_chunks_across;
        // This brings an old save's coarse levels up to date, so that the budget only meets their final
        // sizes.
        world.wait();
        const LoaderId id = must(world.add_loader(loader));
        const auto remove = [id](World* loaded) { static_cast<void>(loaded->remove_loader(id)); };
        const std::unique_ptr<World, decltype(remove)> removal(&world, remove);
        bool goes_on = true;
        world.wait([&](float done) { return goes_on = !options_.progress || options_.progress(done); });
        if (!goes_on) throw Exception(ErrorCode::cancelled, "the loading was cancelled");
        take_materials(world);
        return must(world.snapshot(id, frame_)).smoothed();
    }

    [[nodiscard]] Snapshot posed(const Snapshot& terrain) const {
        return must(terrain.with_models(scene_.models, frame_, {}, options_.jobs));
    }

    [[nodiscard]] bool needs_framing() const {
        return !options_.camera && !circles_target_ && (!scene_.camera || options_.orbit);
    }

    [[nodiscard]] Camera camera_for(const Volume& outline, const Snapshot& blocks, ImageSize size) const {
        if (options_.camera) return *options_.camera;
        Camera camera = scene_.camera.value_or(Camera());
        if (options_.orthographic) camera.projection = Projection::orthographic;
        if (needs_framing()) {
            return frame_volume(camera, outline,
                                {.aspect = 1.0 * size.width / size.height,
                                 .orbit = options_.orbit ? *options_.orbit : best_orbit(blocks),
                                 .fill = model_fill});
        }
        if (options_.orbit)
            camera.eye =
                camera.target + options_.orbit->direction() * glm::distance(camera.eye, camera.target);
        return camera;
    }

    [[nodiscard]] float headroom_for(const Camera& camera, const Snapshot& blocks) const {
        if (options_.headroom) return *options_.headroom;
        // A picture that may be one of a set must be lit as the others are.
        const bool adapts = !options_.transparent && !options_.camera && !options_.frame &&
                            !options_.floor_color && (streamed_ == nullptr || needs_framing());
        return adapts ? light_headroom(blocks, scene_, camera) : 1;
    }

    [[nodiscard]] LightSetup light_for(const Camera& camera, float headroom) const {
        const Orbit view = options_.light_view.value_or(Orbit::towards(camera.eye - camera.target));
        if (options_.preset) {
            LightSetup light = light_setup(*options_.preset, view, headroom);
            light.lighting.fog = scene_.lighting.fog;
            light.lighting.clouds = scene_.lighting.clouds;
            return light;
        }
        if (setup_) return {scene_.lighting, setup_->exposure, setup_->finish};
        if (authored_) return light_of_file(*authored_, view, headroom);
        if (is_cut_out_) return minecraft_daylight(view);
        return {scene_.lighting, scene_.exposure, scene_.finish};
    }

    [[nodiscard]] std::optional<Floor> floor_under(const Box& bounds, const Camera& camera,
                                                   const LightSetup& light) const {
        if (streamed_ != nullptr || bounds.empty() || camera.eye.y < bounds.min.y) return std::nullopt;
        std::optional<glm::vec3> color = setup_ ? setup_->floor : std::nullopt;
        if (options_.preset || (authored_ && !setup_)) color = light.floor_color;
        if (!options_.floor || options_.transparent) color.reset();
        if (options_.floor_color) color = options_.floor_color;
        if (!color) return std::nullopt;
        return Floor{*color, bounds.min.y};
    }

    const StageOptions& options_;
    int frame_;
    Scene scene_;
    Volume terrain_;                     // Of a streamed world, only what the camera is framed by.
    std::optional<Authored> authored_;   // Set for a file, and for a world that is only an asset.
    std::optional<PictureSetup> setup_;  // It takes the place of `authored_`.
    World* streamed_ = nullptr;          // Set if the world is too large to load whole.
    bool circles_target_ = false;        // Whether an orbit takes the scene's camera around its target.
    bool is_cut_out_ = false;            // Whether it is a part of a Minecraft world.
};

}  // namespace

Result<Stage> stage_picture(Input& input, const StageOptions& options) {
    return guarded([&] { return Stager(input, options).stage(); });
}

}  // namespace karst::io
