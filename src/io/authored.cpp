// Reads the light and the film of a `.vox` file. MagicaVoxel saves every setting, whether or not it was
// touched, so each is compared with the value that the editor starts with. Recent versions keep them in rOBJ
// chunks, and those before had a chunk for each topic. None of this is documented: the values are those of
// saved files.
#include "karst/io/authored.h"

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>
#include <glm/ext/vector_uint3_sized.hpp>
#include <glm/geometric.hpp>

#include "io/authored_cameras.h"
#include "io/vox_settings.h"
#include "karst/core/color.h"

namespace karst::io {
namespace {

// What MagicaVoxel starts with.
constexpr double untouched_intensity = 0.7, older_sun_intensity = 0.6;
constexpr double untouched_sun_area = 0.07, untouched_bloom_mix = 0.5;
constexpr glm::dvec3 untouched_sun_angles{50, 50, 0};
constexpr Srgb8 untouched_light_color{255, 255, 255}, untouched_floor_color{80, 80, 80};

// What those become, so that the editor's default light is about as bright as Karst's.
constexpr double untouched_irradiance = 3.3, untouched_sky_radiance = 0.3, untouched_bloom_share = 0.03;
/// ogt_vox gives about 43.5 degrees for an area of 1, which is taken as the sun's width.
constexpr double sun_radius_deg_per_area = 43.5 / 2;

bool was_changed(double value, double untouched) {
    return std::abs(value - untouched) > 1e-4;
}

/// The settings of one topic, such as the sun. What the file lacks or garbles has the value given for it.
class VoxTopic {
public:
    /// From the first chunk with this id and `_type`.
    VoxTopic(const ModelSet& content, std::string_view id, std::string_view type = {}) {
        for (const ForeignData& data : content.foreign) {
            values_ = vox_settings_in(data, id);
            if (values_ && values_->get("_type") == type) return;
        }
        values_.reset();
    }

    [[nodiscard]] VoxTopic or_older(const VoxTopic& older) const { return values_ ? *this : older; }

    [[nodiscard]] std::string_view text(std::string_view key, std::string_view older_key = {}) const {
        if (!values_) return {};
        return values_->get(key, older_key.empty() ? std::string_view() : values_->get(older_key));
    }
    [[nodiscard]] double intensity() const {
        return std::clamp(finite_number_or(text("_i", "_I"), untouched_intensity), 0.0, 100.0);
    }
    [[nodiscard]] Srgb8 color(std::string_view key, std::string_view older_key, Srgb8 otherwise) const {
        const std::optional<glm::dvec3> channels = finite_numbers<3>(text(key, older_key));
        if (!channels) return otherwise;
        const glm::u8vec3 bytes(glm::round(glm::clamp(*channels, 0.0, 255.0)));
        return {bytes.r, bytes.g, bytes.b};
    }
    [[nodiscard]] Srgb8 light_color() const { return color("_k", "_color", untouched_light_color); }
    /// Its colour times its intensity, scaled so that the untouched light is `untouched`.
    [[nodiscard]] glm::vec3 light(double untouched) const {
        return to_linear(light_color()) * static_cast<float>(untouched * intensity() / untouched_intensity);
    }

private:
    std::optional<VoxDictionary> values_;
};

VoxTopic sun_topic(const ModelSet& content) {
    return VoxTopic(content, "rOBJ", "_inf").or_older({content, "rLIT", "inf"});
}

std::optional<Sun> authored_sun(const ModelSet& content) {
    const VoxTopic sun = sun_topic(content);
    const glm::dvec3 angles = finite_numbers<2>(sun.text("_angle")).value_or(untouched_sun_angles);
    const double area = finite_number_or(sun.text("_area"), untouched_sun_area);
    const bool is_dimmed_or_raised = was_changed(sun.intensity(), untouched_intensity) &&
                                     was_changed(sun.intensity(), older_sun_intensity);
    if (!is_dimmed_or_raised && sun.light_color() == untouched_light_color &&
        !was_changed(glm::distance(angles, untouched_sun_angles), 0) &&
        !was_changed(area, untouched_sun_area))
        return std::nullopt;
    // The angles are the elevation and then the azimuth, which is taken to turn as a camera's yaw does.
    const Orbit place{std::remainder(angles.y, 360), std::clamp(angles.x, -90.0, 90.0)};
    return Sun{place.direction(), sun.light(untouched_irradiance),
               static_cast<float>(std::clamp(area * sun_radius_deg_per_area, 0.05, 45.0))};
}

std::optional<glm::vec3> authored_sky(const ModelSet& content) {
    // The other modes light the model with an atmosphere, or with a panorama that is not in the file.
    if (finite_number_or(VoxTopic(content, "rOBJ", "_env").text("_mode"), 0) != 0) return std::nullopt;
    const VoxTopic sky = VoxTopic(content, "rOBJ", "_uni").or_older({content, "rLIT", "uni"});
    if (!was_changed(sky.intensity(), untouched_intensity) && sky.light_color() == untouched_light_color)
        return std::nullopt;
    return sky.light(untouched_sky_radiance);
}

std::optional<glm::vec3> authored_floor(const ModelSet& content) {
    const VoxTopic ground = VoxTopic(content, "rOBJ", "_ground").or_older({content, "rDIS"});
    const bool is_hidden =
        ground.text("_enable") == "0" || VoxTopic(content, "rOBJ", "_setting").text("_ground") == "0";
    const Srgb8 color = ground.color("_color", "_gd_color", untouched_floor_color);
    if (is_hidden || color == untouched_floor_color) return std::nullopt;
    return to_linear(color);
}

/// The curve was off in the versions that had no `_cell` setting. A file that began in one of those and was
/// saved by a later one keeps that, and is known by its dimmer sun.
bool starts_with_aces(const ModelSet& content) {
    const VoxTopic display(content, "rOBJ", "_setting");
    const bool is_older = !display.text("_ground").empty() && display.text("_cell").empty();
    return !is_older && was_changed(sun_topic(content).intensity(), older_sun_intensity);
}

void read_authored_film(const ModelSet& content, Authored& authored) {
    const VoxTopic film = VoxTopic(content, "rOBJ", "_film").or_older({content, "rLEN"});
    // `_expo` is a factor. The older `_exp` starts at 0, and is taken as what is added to a factor of 1.
    const double factor = finite_number_or(film.text("_expo"), 1 + finite_number_or(film.text("_exp"), 0));
    if (factor > 0 && was_changed(factor, 1))
        authored.exposure = static_cast<float>(std::clamp(std::log2(factor), -10.0, 10.0));

    const double vignette = std::clamp(finite_number_or(film.text("_vig"), 0), 0.0, 1.0);
    if (was_changed(vignette, 0)) authored.vignette = static_cast<float>(vignette);

    const bool untouched_aces = starts_with_aces(content);
    if (film.text("_aces") == (untouched_aces ? "0" : "1")) authored.aces = !untouched_aces;

    const VoxTopic bloom = VoxTopic(content, "rOBJ", "_bloom").or_older({content, "POST", "bloom"});
    const double mix = std::clamp(finite_number_or(bloom.text("_mix"), untouched_bloom_mix), 0.0, 1.0);
    if (was_changed(mix, untouched_bloom_mix))
        authored.bloom = static_cast<float>(untouched_bloom_share * mix / untouched_bloom_mix);
}

}  // namespace

Authored authored_settings(const VoxelFile& file) {
    const ModelSet& content = file.content;
    Authored authored{
        .sun = authored_sun(content), .sky = authored_sky(content), .floor = authored_floor(content)};
    read_authored_film(content, authored);
    read_authored_cameras(content, authored);
    return authored;
}

}  // namespace karst::io
