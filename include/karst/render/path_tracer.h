// The CPU path tracer: the reference for all of Karst's pictures. docs/rendering.md states its model.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "karst/core/image.h"
#include "karst/core/jobs.h"
#include "karst/render/image_size.h"
#include "karst/scene/camera.h"
#include "karst/scene/floor.h"
#include "karst/scene/lighting.h"
#include "karst/trace/snapshot.h"
#include "karst/voxel/material.h"

namespace karst {

/// The place of a picture within a larger one.
struct PictureWindow {
    ImageSize whole{};     ///< Up to 65,536 pixels on a side, however many that makes in all.
    glm::ivec2 corner{0};  ///< The window's top left pixel.
};

struct PathOptions {
    ImageSize size{};
    /// The picture costs what this many paths for each pixel would, up to 2^20. Noisy pixels get up to eight
    /// times as many, and plain ones as few as an eighth.
    int samples = 64;
    std::uint32_t seed = 0;
    /// Smooths the noise, and keeps the sum of the light. Without it each pixel is unbiased. A finished
    /// picture is denoised by Open Image Denoise, if Karst was built with that.
    bool denoise = false;
    /// The sky still gives light, but where it would be seen the picture is clear.
    bool transparent = false;
    /// An endless floor under the lowest voxel. It bounces light, and is unseen but for its shadows.
    /// It is left out if the eye is below it.
    bool ground = false;
    JobSystem* jobs = nullptr;  ///< Borrowed. The picture does not depend on it.
    /// Told the share that is done, by one thread at a time. Returning false cancels `path_trace`, and
    /// pauses a `PathTracer`. Other threads go on meanwhile, so it must not call the tracer.
    std::function<bool(float)> progress{};
    Textures textures{};
    /// An endless floor that is seen, in place of `ground`. It is left out if the eye is below it.
    std::optional<Floor> floor{};
    /// Whether the materials' grass and flowers are shown...
    bool foliage = true;
    /// ...and the metres to a voxel, which set their size. This is `Scene::voxel_size`.
    double voxel_size = 1;
    /// Traces only `size` pixels of a larger picture, which is what the camera sees.
    std::optional<PictureWindow> window{};
};

/// A picture of linear radiance; `tone_map` readies it for a screen. Ids that `materials` lacks are grey.
/// Fails if an argument is out of range, or if cancelled. Any number of threads may call it at once.
[[nodiscard]] Result<Image> path_trace(const Snapshot& voxels, const MaterialTable& materials,
                                       const Lighting& lighting, const Camera& camera,
                                       const PathOptions& options = {});

/// Makes the picture of `path_trace` a step at a time, so that a host can show it as it improves. The
/// finished picture is the same however the steps fall. Only one thread may use a tracer at a time.
class PathTracer {
public:
    /// Lists the lamps, and traces nothing yet. It keeps copies of its arguments, but `options.jobs` must
    /// outlive it. Fails if an argument is out of range.
    [[nodiscard]] static Result<PathTracer> create(const Snapshot& voxels, const MaterialTable& materials,
                                                   const Lighting& lighting, const Camera& camera,
                                                   const PathOptions& options = {});
    PathTracer(PathTracer&&) noexcept;
    PathTracer& operator=(PathTracer&&) noexcept;
    ~PathTracer();

    /// Traces paths on the caller and the workers, and returns whether the picture is finished. It returns
    /// early once `time` is up or `PathOptions::progress` returns false, and the next call goes on from
    /// there. Each thread ends the 8,000 or so paths that it has begun: some milliseconds, or seconds in a
    /// dense cloud.
    bool refine(std::chrono::microseconds time = std::chrono::microseconds::max());

    /// The share of the work that is done, from 0 to 1.
    [[nodiscard]] float progress() const;

    /// The radiance so far. A pixel that has no path yet is 0 in all four channels. With
    /// `PathOptions::denoise`, each call runs the denoiser: until the picture is finished, Karst's own.
    [[nodiscard]] Image picture() const;

    /// Starts again with another view of the same scene, which is quicker than making a new tracer. It plants
    /// any grass anew. The light is the same as a new one's, but the noise may differ. Of more lamps than it
    /// can list, it keeps those near the first eye. Fails, and changes nothing, if the camera is out of
    /// range.
    [[nodiscard]] Result<> restart(const Camera& camera);

private:
    class State;
    explicit PathTracer(std::unique_ptr<State> state);
    std::unique_ptr<State> state_;
};

}  // namespace karst
