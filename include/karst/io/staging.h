// Finds the camera, the light and the floor that show an input well, as `karst render` does by default.
// docs/files.md is the guide. Call these on the world's thread.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "karst/io/authored.h"
#include "karst/io/input.h"
#include "karst/render/image_size.h"
#include "karst/scene/floor.h"
#include "karst/scene/presets.h"

namespace karst::io {

/// What is left empty comes from the input, if its author chose it, and is otherwise chosen to suit it.
struct StageOptions {
    std::optional<ImageSize> size{};
    std::optional<Box> region{};  ///< Only these voxels.
    /// Of animations. A picture of a named frame may be one of a set, so its light ignores the palette.
    std::optional<int> frame{};
    std::optional<Camera> camera{};  ///< It goes before the next two.
    std::optional<Orbit> orbit{};    ///< Frames the voxels from this side.
    bool orthographic = false;
    std::optional<LightPreset> preset{};
    std::optional<Orbit>
        light_view{};  ///< The view that a preset's sun is placed for. By default the camera's.
    std::optional<float> headroom{};  ///< For `light_setup`. By default it is measured, where that suits.
    bool floor = true;                ///< False leaves out the floor that a model or a preset would get.
    std::optional<glm::vec3> floor_color{};      ///< Linear. It gives a floor to all that is loaded whole.
    bool transparent = false;                    ///< Whether the picture will be cut out from its backdrop.
    int view_distance = Loader().view_distance;  ///< For a world that is too large to load whole.
    JobSystem* jobs = nullptr;                   ///< Borrowed for the call.
    /// Told the share of such a world that is loaded. Returning false cancels, with an error.
    std::function<bool(float)> progress{};
};

/// The arguments of `path_trace` and `finish_picture`. It does not refer to the input.
struct Stage {
    Snapshot voxels{};
    Scene scene{};  ///< With the light, the exposure and the finish to use.
    Camera camera{};
    std::optional<Floor> floor{};
    ImageSize size{};
    std::optional<int> samples{};  ///< If the author chose them.
    float headroom = 1;            ///< That the light was made with.
    Volume outline{};              ///< What the floor lies under, as from `union_of_frames`.
    bool framed = false;           ///< Whether the camera was placed to show the outline.
};

/// A world that has no end, or is too large, is loaded around the camera, in levels. Fails on a value out of
/// range, and as `Input::volume` does.
[[nodiscard]] Result<Stage> stage_picture(Input& input, const StageOptions& options = {});

// The parts of that, for a host that has more options.

/// The `Framing::fill` of a model.
inline constexpr double model_fill = 0.92;
/// What an endless scene is framed by, if it has no camera.
inline constexpr Box around_origin = Box::cube({-64, -64, -64}, 128);

/// The studio, with all that a file's author changed. `headroom` is as for `light_setup`, and counts only if
/// the author left the light alone.
[[nodiscard]] LightSetup light_of_file(const Authored& authored, Orbit view, float headroom);
/// For a part or a map of a Minecraft world.
[[nodiscard]] LightSetup minecraft_daylight(Orbit view);
/// A part or a map of a Minecraft world is shown as a model is: framed, and with no haze or clouds.
void stage_cut_out(Scene& scene);

/// Whether a box is too wide to be loaded whole for a picture.
[[nodiscard]] bool is_wide(const Box& box);
/// Whether it is worth trying to load the world whole for a picture. Fails as `World::bounds` does.
[[nodiscard]] Result<bool> is_small(World& world);

/// A voxel at each corner of the box, which is enough to frame a camera by.
[[nodiscard]] Volume corners_of(const Box& box);
/// What to frame a camera by: all the `terrain`, which may not be empty, in one volume, with a voxel at each
/// corner of each of the scene's models at each frame. Fails as `Models::at_frame` does.
[[nodiscard]] Result<Volume> union_of_frames(std::span<const Volume> terrain, const Scene& scene,
                                             std::span<const int> frames);
/// Rings of voxels around the space that a volume sweeps out as it turns about an upright axis.
[[nodiscard]] Volume swept_around(const Volume& volume, glm::dvec3 pivot);

}  // namespace karst::io
