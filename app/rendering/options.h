// The options of `karst render`. What the user did not give is left empty, so that the scene can supply it.
#pragma once

#include <optional>

#include "input.h"
#include "karst/io/restyle.h"
#include "karst/render/passes.h"
#include "karst/render/path_tracer.h"
#include "karst/scene/presets.h"
#include "karst/sprite/look_map.h"

namespace karst::app {

enum class Device : std::uint8_t { automatic, cpu, gpu };

enum class Method : std::uint8_t { path, traced, blocks, smooth, sprites };

struct SpriteChoices {
    std::optional<LookKind> look;
    std::string bitmap_folder;
    std::optional<bool> shading;
    std::optional<int> sorter;  ///< None, sort or buffer.
    bool outline = false;
    std::optional<glm::vec3> outline_color;
};

struct MotionOptions {
    std::optional<int> turntable;
    bool animate = false, sheet = false;
    std::optional<double> fps;
    int padding = 0;
    bool normal_map = false;
};

/// These mirror `RenderSettings`, which a build without Vulkan lacks.
struct RealTimeOptions {
    std::optional<int> frames, quality, view;
    std::optional<float> scale;
    bool mesh_on_gpu = false, auto_exposure = false, timings = false;
};

struct ViewOptions {
    std::optional<double> fov_deg, aperture, focus_distance;
    bool orthographic = false, perspective = false;
    int view_distance = 65536;
    std::optional<glm::dvec3> eye, target;
    std::optional<Orbit> orbit;
    std::optional<std::size_t> file_camera;
    bool isometric = false, top = false, print = false;
    double zoom = 1;

    [[nodiscard]] bool is_parallel() const { return orthographic || isometric || top; }
    /// Of --orbit, with the pitch of --isometric or --top. Nothing if none of the three is given.
    [[nodiscard]] std::optional<Orbit> given_orbit() const;
};

struct LightOptions {
    std::optional<LightPreset> preset;
    std::optional<glm::dvec3> sun_direction;
    std::optional<glm::vec3> sun_irradiance, sky_radiance;
    std::optional<float> sun_radius_deg;
    bool no_sun = false;
    std::optional<float> fog_distance, cloud_cover;
    std::string environment;
    float environment_rotation_deg = 0, sky_strength = 1;
    std::optional<glm::vec3> floor_color;
    bool no_floor = false;

    /// Whether they say what the sun or the sky is, and do not just adjust it.
    [[nodiscard]] bool names_light() const {
        return sun_direction || sun_irradiance || no_sun || sky_radiance || !environment.empty();
    }
};

struct FinishOptions {
    std::optional<float> bloom, vignette, contrast;
    std::optional<ToneCurve> curve;
};

struct RenderOptions {
    InputOptions input;
    ViewOptions view;
    LightOptions light;
    FinishOptions finish;
    io::Restyling restyling;
    MotionOptions motion;
    SpriteChoices sprites;
    Method method = Method::path;
    bool smooth = false;  ///< Whatever the scene says.
    PathOptions path;
    std::optional<double> scale;  ///< Pixels to a voxel, for sprites and for a picture in tiles.
    bool samples_given = false, size_given = false;
    RealTimeOptions real_time;
    std::optional<SurfacePass> pass;  ///< Nothing for colour.
    Device device = Device::automatic;
    std::optional<int> gpu;  ///< With it, `device` is never automatic.
    std::optional<bool> denoise;
    std::optional<glm::vec3> background;
    float exposure = 0;

    [[nodiscard]] bool in_real_time() const { return method != Method::path && method != Method::sprites; }
    /// A pass is made from rays, whatever the renderer.
    [[nodiscard]] bool draws_sprites() const { return method == Method::sprites && !pass; }
    [[nodiscard]] bool writes_gif() const;
    [[nodiscard]] bool animates() const {
        return motion.animate || (!motion.turntable && !input.frame_given && (motion.sheet || writes_gif()));
    }
    [[nodiscard]] bool writes_series() const {
        return motion.animate || motion.turntable || motion.sheet || writes_gif();
    }
    [[nodiscard]] int turns() const { return motion.turntable.value_or(1); }
    [[nodiscard]] Mesher mesher() const;
    /// Whether rays meet the smooth surface. A pass shows what its renderer would.
    [[nodiscard]] bool traces_smooth(const Scene& scene) const;
};

/// Options that fill `options`, which must outlive them.
[[nodiscard]] std::vector<OptionGroup> render_options(RenderOptions& options);

/// Throws `UsageError` for options that contradict each other.
void check_together(const RenderOptions& options);

/// Parses the value of --recolor, "FROM=TO". Throws `UsageError`.
[[nodiscard]] io::MaterialChange parse_recolor(const std::string& text);
/// Parses the value of --material, "WHICH:KEY=VALUE,...". Throws `UsageError`.
[[nodiscard]] io::MaterialChange parse_material_change(const std::string& text);

}  // namespace karst::app
