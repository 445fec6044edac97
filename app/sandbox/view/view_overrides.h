// The renderer, time of day, fog and exposure that the user has chosen over the scene's own.
#pragma once

#include "karst/gpu/renderer.h"
#include "sandbox/editing/document.h"

namespace karst::app::sandbox {

enum class ViewMode : std::uint8_t {
    modelling,  ///< Plain shades, from the CPU.
    lit,        ///< One of the GPU's renderers.
    render,     ///< The picture that would be saved, from the CPU's path tracer.
};

/// How the user has changed the look of a scene. It is not part of the world, and is not saved.
struct ViewOverrides {
    ViewMode mode = ViewMode::lit;
    Mesher mesher = Mesher::none;  ///< None to trace rays.
    bool path_traced = false;      ///< Overrides `mesher`.
    DebugView view = DebugView::none;
    std::optional<float> hour, fog_distance;
    float exposure = 0;

    [[nodiscard]] RenderMethod method() const {
        if (path_traced) return RenderMethod::path;
        return mesher == Mesher::none ? RenderMethod::traced : RenderMethod::meshes;
    }
    [[nodiscard]] Lighting lighting(const Scene& scene) const;
    void reset_light() { *this = {mode, mesher, path_traced, view}; }
};

/// The time at which the sun stands where the scene has it. It rises at 6 and sets at 18.
[[nodiscard]] float hour_of(const Scene& scene);

/// The names that `karst render` takes, in the order of `Mesher`, `Quality` and `DebugView`.
inline constexpr std::array renderer_options{"traced", "blocks", "smooth", "smooth --mesh-on-gpu"};
inline constexpr std::array quality_names{"low", "medium", "high"};
inline constexpr std::array view_names{"none",    "levels", "steps",    "normals", "albedo",     "occlusion",
                                       "history", "sun",    "emitters", "bounces", "reflections"};

/// A line for a POSIX shell that makes this picture.
[[nodiscard]] std::string render_command_for(const Document& document, const ViewOverrides& look,
                                             const Camera& camera, const RenderSettings& render,
                                             int view_distance, int frame);

}  // namespace karst::app::sandbox
