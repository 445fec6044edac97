// The first picture is staged as a lone one is. Its camera is then framed again, by all the frames together.
#include "karst/io/series.h"

#include <glm/mat3x3.hpp>
#include <glm/trigonometric.hpp>
#include <numeric>

#include "core/fail.h"
#include "core/ranges.h"
#include "karst/io/document.h"
#include "karst/io/tiles.h"
#include "karst/voxel/summary.h"

namespace karst::io {
namespace {

Camera turned_about(Camera camera, glm::dvec3 pivot, double degrees) {
    if (degrees == 0) return camera;
    const double sine = std::sin(glm::radians(degrees));
    const double cosine = std::cos(glm::radians(degrees));
    const glm::dmat3 turn({cosine, 0, -sine}, {0, 1, 0}, {sine, 0, cosine});
    camera.eye = pivot + turn * (camera.eye - pivot);
    camera.target = pivot + turn * (camera.target - pivot);
    return camera;
}

Orbit view_from(const Camera& camera) {
    return Orbit::towards(camera.eye - camera.target);
}

/// `stage_picture` for any size of a poster. Only the shape of the picture matters to it.
Stage stage_at_any_size(Input& input, StageOptions options) {
    constexpr int shrinking = 8;
    const std::optional<ImageSize> size = options.size;
    if (size && !size->check()) {
        must(TileGrid{*size}.check());
        options.size = {(size->width + shrinking - 1) / shrinking,
                        (size->height + shrinking - 1) / shrinking};
    }
    Stage stage = must(stage_picture(input, options));
    stage.size = size.value_or(stage.size);
    return stage;
}

/// `asset` is null for a world that is more than an asset.
std::vector<int> animation_frames(const Input& input, const ModelSet* asset) {
    const int count = asset != nullptr ? asset->frame_count() : input.scene().models.frame_count();
    must(check_range("the number of frames", count, 1, max_shots));
    std::vector<int> frames(count);
    std::iota(frames.begin(), frames.end(), asset != nullptr ? asset->frames().first : 0);
    return frames;
}

Volume outline_of_frames(const Stage& first, const ModelSet* asset, std::span<const int> frames,
                         const StageOptions& options) {
    if (frames.size() == 1) return first.outline;
    if (asset == nullptr) return must(union_of_frames({&first.outline, 1}, first.scene, frames));
    std::array<Volume, 2> pair{first.outline};
    for (const int frame : frames) {
        if (options.progress && !options.progress(0))
            throw_error(ErrorCode::cancelled, "the framing was cancelled");
        pair[1] = without_invisible(must(asset->flatten(frame)), first.scene.materials);
        if (options.region) pair[1] = pair[1].cropped(*options.region);
        pair[0] = must(union_of_frames(pair, first.scene, {}));
    }
    return pair[0];
}

void check_series(const StageOptions& options, const SeriesOptions& series) {
    must(check_range("the number of turns", series.turns, 1, max_shots));
    require(series.cameras.empty() || series.turns == 1, "a flight cannot also be a turntable");
    require(!series.animate || !options.frame, "an animation shows every frame, so none can be named");
    for (const Camera& camera : series.cameras) must(camera.check());
}

/// `shared` has the first camera, and what all shots have in common.
std::vector<Shot> list_shots(Shot shared, glm::dvec3 pivot, std::span<const int> frames,
                             const SeriesOptions& series) {
    const bool flies = !series.cameras.empty();
    const std::size_t count = flies ? series.cameras.size() : frames.size() * series.turns;
    if (count > max_shots)
        throw_error(ErrorCode::too_large, "the series has {} pictures, but may have {}", count, max_shots);
    std::vector<Shot> shots(count, shared);
    for (std::size_t i = 0; i < count; ++i) {
        Shot& shot = shots[i];
        const std::size_t turn = i / frames.size();
        const double degrees = 360.0 * static_cast<double>(turn) / series.turns;
        shot.camera = flies ? series.cameras[i] : turned_about(shared.camera, pivot, degrees);
        shot.frame = frames[i % frames.size()];
        shot.light_view = view_from(flies ? shared.camera : shot.camera);
        if (shot.floor && shot.camera.eye.y < shot.floor->height) shot.floor.reset();
    }
    return shots;
}

SeriesPlan make_plan(Input& input, StageOptions& options, const SeriesOptions& series) {
    check_series(options, series);
    if (!series.cameras.empty()) options.camera = series.cameras[0];
    const std::shared_ptr<const ModelSet> in_world = input.world ? must(asset_of(*input.world)) : nullptr;
    const ModelSet* const asset = input.file ? &input.file->content : in_world.get();
    const std::vector<int> frames =
        series.animate ? animation_frames(input, asset) : std::vector{options.frame.value_or(0)};
    const Stage first = stage_at_any_size(input, options);
    const Volume outline = outline_of_frames(first, asset, frames, options);
    const Box box = outline.bounds();

    Shot shared{.camera = first.camera, .headroom = first.headroom, .floor = first.floor};
    if (shared.floor) shared.floor->height = box.min.y;
    SeriesPlan plan{.size = first.size,
                    .samples = first.samples,
                    .exposure = first.scene.exposure,
                    .finish = first.scene.finish};
    glm::dvec3 pivot = first.camera.target;
    if (first.framed) pivot = glm::dvec3(box.min.vec()) + glm::dvec3(box.size()) * glm::dvec3(0.5, 0, 0.5);
    if (first.framed && (frames.size() > 1 || series.turns > 1)) {
        shared.camera = frame_volume(first.camera, series.turns > 1 ? swept_around(outline, pivot) : outline,
                                     {.aspect = 1.0 * plan.size.width / plan.size.height,
                                      .orbit = view_from(first.camera),
                                      .fill = model_fill});
    }
    plan.shots = list_shots(shared, pivot, frames, series);
    return plan;
}

/// It also unwraps a save of an asset.
LightSetup map_light(Input& input, Orbit view, std::optional<LightPreset> preset) {
    Scene scene = input.scene();
    if (input.minecraft) stage_cut_out(scene);
    std::optional<PictureSetup> setup;
    if (input.world) {
        setup = picture_setup_of(*input.world).value_or(std::nullopt);
        must(unwrap_asset(input));
    }
    if (preset) {
        LightSetup light = light_setup(*preset, view);
        light.lighting.clouds = scene.lighting.clouds;
        return light;
    }
    if (setup) return {scene.lighting, setup->exposure, setup->finish};
    if (input.file) return light_of_file(authored_settings(*input.file), view, 1);
    if (input.minecraft) return minecraft_daylight(view);
    return {scene.lighting, scene.exposure, scene.finish};
}

}  // namespace

Result<SeriesPlan> plan_series(Input& input, StageOptions options, const SeriesOptions& series) {
    return guarded([&] { return make_plan(input, options, series); });
}

Result<Stage> stage_shot(Input& input, StageOptions options, const Shot& shot) {
    options.camera = shot.camera;
    options.frame = shot.frame;
    options.light_view = shot.light_view;
    options.headroom = shot.headroom;
    return guarded([&] {
        Stage stage = stage_at_any_size(input, options);
        stage.floor = shot.floor;
        return stage;
    });
}

Result<LightSetup> stage_map(Input& input, const MapOptions& options, std::optional<LightPreset> preset,
                             const WorldOptions& world) {
    return guarded([&] {
        LightSetup light = map_light(input, options.orbit, preset);
        // The terrain does not fill the picture, and its backdrop is plain.
        light.finish.vignette = 0;
        if (input.file) {
            input.world =
                must(World::create(must(input.volume(options.region, options.frame)), input.scene(), world));
            input.file.reset();
        }
        return light;
    });
}

}  // namespace karst::io
