// Loads the input of `karst render`, and applies the options that change its materials.
#pragma once

#include "karst/io/document.h"
#include "karst/io/staging.h"
#include "rendering/options.h"

namespace karst::app {

/// The input of `karst render`, restyled, at each frame that is asked for.
struct RenderInput {
    io::Input input;  ///< A save that holds only an asset has that as its `file`.
    Scene scene;      ///< The input's. If it is loaded whole, it has the materials that the options ask for.
    io::Restyling restyling{};
    std::vector<int> frames{};
    /// One volume for each frame, or one for all. For a `streamed` world it holds only what the camera is
    /// framed by.
    std::vector<Volume> terrain{};
    bool streamed = false;  ///< Too large to load whole.
    bool tiled = false;     ///< Nothing is loaded, since `render_map` draws it.
    /// Whether --orbit takes the scene's camera around its target, in place of framing anything.
    bool circles_target = false;
    io::Authored authored{};                  ///< A file's own settings.
    std::optional<io::PictureSetup> setup{};  ///< A save's own. It takes the place of `authored`.
    float headroom = 1;  ///< For a preset's light, once there is a camera. It holds for all frames and views.

    [[nodiscard]] const Volume& terrain_at(std::size_t step) const { return terrain[step % terrain.size()]; }
};

/// A region's voxels, to frame a camera by. If they do not fit the world's memory budget, just its corners.
[[nodiscard]] Volume voxels_to_frame(World& world, const Box& region);

/// `jobs` must outlive the result.
[[nodiscard]] RenderInput load_render_input(const RenderOptions& options, JobSystem* jobs);

}  // namespace karst::app
