// Plans a series of pictures once, so that each can be staged apart from the others and still match them.
// docs/clusters.md is the guide. Call these on the world's thread.
#pragma once

#include <vector>

#include "karst/io/map.h"
#include "karst/io/staging.h"

namespace karst::io {

inline constexpr int max_shots = 100000;

struct SeriesOptions {
    int turns = 1;         ///< Views from all round, at equal angles. A preset's sun turns with the camera.
    bool animate = false;  ///< Whether each view shows all frames of the input's animation.
    /// A flight, with a picture for each camera and a sun that stands still. An animation loops as it goes.
    /// It takes the place of `StageOptions::camera`, and does not go with `turns`.
    std::vector<Camera> cameras{};
};

/// All that is decided for one picture.
struct Shot {
    Camera camera{};
    int frame = 0;
    Orbit light_view{};
    float headroom = 1;
    std::optional<Floor> floor{};
};

struct SeriesPlan {
    ImageSize size{};
    std::optional<int> samples{};  ///< If the author chose them.
    float exposure = 0;            ///< For `finish_picture`, as is the next.
    Finish finish{};
    std::vector<Shot> shots{};  ///< From 1 to `max_shots`.
};

/// One framing holds every frame from every side, and all get the same floor and strength of light. A single
/// shot is the picture of `stage_picture`. The size may be a poster's, up to `max_map_side`. Fails as
/// `stage_picture` does, and on a value out of range.
[[nodiscard]] Result<SeriesPlan> plan_series(Input& input, StageOptions options, const SeriesOptions& series);

/// Stages a shot of a plan that was made with the same input and options. Fails as `stage_picture` does.
[[nodiscard]] Result<Stage> stage_shot(Input& input, StageOptions options, const Shot& shot);

/// Readies any input for a map, and returns the light that suits it from `options.orbit`. A file, or a save
/// of an asset, is replaced by a world of its voxels, which is made with `world`. Fails as `Input::volume`
/// does.
[[nodiscard]] Result<LightSetup> stage_map(Input& input, const MapOptions& options,
                                           std::optional<LightPreset> preset, const WorldOptions& world = {});

}  // namespace karst::io
