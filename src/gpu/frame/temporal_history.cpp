// Decides how many earlier frames the temporal filters may average. A camera that passes through a wall, or a
// large change of light, resets the history. A small change of light shortens it, and an edit shortens it
// nearby. It also sets what else moves from frame to frame: the jitter, the wind, ripples and the eye's
// adaptation.
#include "gpu/frame/temporal_history.h"

#include <glm/trigonometric.hpp>

#include "render/shading/random.h"
#include "voxel/has_level.h"

namespace karst::gpu {
namespace {

/// Frames of light that a pixel averages, and frames of the picture.
constexpr float longest_history = 96, longest_picture = 64, shortest_picture = 8;
/// History is cut so that it lags behind changing light by about this share.
constexpr float tolerated_lag = 0.3f;
/// An edit is taken to change the light within this many voxels.
constexpr double edit_influence = 192;
constexpr int frames_to_validate = 120;
constexpr double adaptation_seconds = 0.6, wind_seconds = 3;
/// The ripples are back where they began after this long, and so is the wind.
constexpr double ripple_seconds = 30 * wind_seconds;

Lens lens_of(const Camera& camera, const FrameData& data) {
    const Camera::Axes axes = camera.axes();
    const auto half_height = static_cast<float>(std::tan(glm::radians(camera.fov_deg) / 2));
    const bool parallel = camera.projection == Projection::orthographic;
    return {camera.eye - glm::dvec3(data.anchor),
            parallel ? static_cast<float>(glm::distance(camera.eye, camera.target)) : 0,
            axes.right,
            half_height * static_cast<float>(data.output_size.x) / static_cast<float>(data.output_size.y),
            axes.up,
            half_height,
            axes.forward,
            2 * half_height / static_cast<float>(data.size.y)};
}

/// Well beyond all voxels, so that a host's own things behind them are not cut off.
float far_plane_for(const Frame& frame) {
    const Box bounds = frame.voxels.bounds();
    const glm::dvec3 eye = frame.camera.eye;
    const glm::dvec3 furthest =
        glm::max(glm::abs(glm::dvec3(bounds.min.vec()) - eye), glm::abs(glm::dvec3(bounds.max.vec()) - eye));
    return static_cast<float>(1024 + 2 * std::max(bounds.empty() ? 0 : glm::length(furthest),
                                                  glm::distance(eye, frame.camera.target)));
}

/// What was seen on one side of a wall says nothing about the other. Liquids that join have no wall.
bool passes_a_wall(const Frame& frame, glm::dvec3 from) {
    const Snapshot voxels = frame.voxels.smoothed();
    const MaterialTable& materials = frame.scene.materials;
    const glm::dvec3 step = frame.camera.eye - from;
    const MaterialId medium = voxels.material_at(from);
    const Hit hit = voxels.trace({from, step, static_cast<float>(glm::length(step)), medium});
    const auto index_of = [&](MaterialId id) {
        return id < materials.size() ? joining_index(materials[id]) : 0;
    };
    const bool joins = hit.model == 0 && index_of(medium) != 0 && index_of(medium) == index_of(hit.material);
    return hit && hit.face != Face::none && !joins;
}

auto tied(const Camera& c) {
    return std::tie(c.eye, c.target, c.fov_deg, c.projection, c.aperture, c.focus_distance);
}

}  // namespace

void TemporalHistory::begin_frame(const RenderSettings& settings, FrameData& data) const {
    // Advancing the frame number past the lifetime of all entries empties the radiance cache.
    data.index += cut_ ? 2 * cache_lifetime : 1;
    data.sample_index = cut_ ? 0 : data.sample_index + 1;
    data.seed = shading::mix_bits(settings.seed + 1);
}

void TemporalHistory::follow_edits(const Box& edited, FrameData& data) {
    if (cut_ || data.index - data.changed_index > static_cast<int>(longest_history)) edited_ = {};
    if (!edited.empty() && !cut_) {
        edited_ = enclosing(edited_, edited);
        data.changed_index = data.index;
    }
    const double reach = edited_.empty() ? -1 : edit_influence;
    data.changed_low = glm::dvec3(edited_.min.vec()) - glm::dvec3(data.anchor) - reach;
    data.changed_high = glm::dvec3(edited_.max.vec()) - glm::dvec3(data.anchor) + reach;
}

void TemporalHistory::follow(const Frame& frame, const RenderSettings& settings, const SceneChanges& changes,
                             FrameData& data) {
    const Camera& camera = frame.camera;
    const bool view_or_light_changed =
        tied(camera) != tied(camera_) || changes.light > 0 || !changes.edited.empty();
    const bool anything_changed =
        view_or_light_changed || changes.trees || changes.models || changes.materials;
    if (settings.method == RenderMethod::path ? anything_changed : passes_a_wall(frame, camera_.eye))
        data.sample_index = 0;
    if (changes.light > tolerated_lag) {
        data.index += 2 * cache_lifetime;
        data.sample_index = 0;
    }
    calm_frames_ = view_or_light_changed ? 0 : calm_frames_ + 1;
    if (changes.drifts) calm_frames_ = std::min(calm_frames_, 2 * shortest_picture);
    still_frames_ = anything_changed || changes.drifts || data.has_overlay != 0 ? 0 : still_frames_ + 1;
    const bool scene_changed = changes.trees || changes.models || changes.materials || changes.light > 0;
    validation_frames_ = scene_changed ? frames_to_validate : std::max(validation_frames_ - 1, 0);
    if (cut_) validation_frames_ = 0;
    if (cut_) calm_frames_ = still_frames_ = longest_picture;
    history_limit_ = cut_ || changes.light > tolerated_lag
                         ? longest_history
                         : std::min({history_limit_ + 1, longest_history,
                                     1 + tolerated_lag / std::max(changes.light, 1e-9f)});
    follow_edits(changes.edited, data);

    data.lens = lens_of(camera, data);
    data.old_lens = lens_of(cut_ ? camera : camera_, data);
    data.far_plane = far_plane_for(frame);
    data.lens_radius = static_cast<float>(camera.aperture / 2);
    data.focus_distance = static_cast<float>(
        camera.focus_distance > 0 ? camera.focus_distance : glm::distance(camera.eye, camera.target));
    data.jitter = shading::sobol_pair(data.sample_index, data.seed) - 0.5f;
    const int turn = data.sample_index % (data.light_step * data.light_step);
    data.light_offset = {turn % data.light_step, (turn + turn / data.light_step) % data.light_step};
    data.history_limit = history_limit_;
    data.validates_history = validation_frames_ > 0 && settings.view < DebugView::sun ? 1 : 0;
    data.picture_limit = std::clamp(calm_frames_, shortest_picture, longest_picture);
    data.clamps_history =
        still_frames_ < 2 * shortest_picture || data.meadow_radius > 0 || data.has_overlay != 0 ? 1 : 0;

    seconds_ = std::fmod(seconds_ + frame.seconds, ripple_seconds);
    data.wind_phase = static_cast<float>(glm::fract(seconds_ / wind_seconds)) * 2 * shading::pi;
    data.ripple_phase =
        settings.method == RenderMethod::path ? 0 : static_cast<float>(seconds_ / ripple_seconds);
    data.least_adaptation = -settings.darken_stops;
    data.most_adaptation = settings.brighten_stops;
    // The first frames are noisy, so the exposure follows them at once, and adapts slowly only afterwards.
    early_frames_ = cut_ ? 0 : std::min(early_frames_ + 1, 4);
    const bool snaps = early_frames_ < 4 || settings.darken_stops + settings.brighten_stops == 0;
    data.adaptation_rate = snaps ? 1 : static_cast<float>(1 - std::exp(-frame.seconds / adaptation_seconds));
    camera_ = camera;
    cut_ = false;
}

}  // namespace karst::gpu
