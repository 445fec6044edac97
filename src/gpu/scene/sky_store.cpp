// Gives shaders the sun, the sky, the clouds and the fog. For a panorama, the host draws a small set of
// directions by brightness in each frame, and shaders pick among those. It also measures how much the light
// has changed, which limits history.
#include "gpu/scene/sky_store.h"

#include <glm/trigonometric.hpp>

#include "gpu/scene/atlas.h"
#include "render/shading/random.h"
#include "render/sky/noise_table.h"

namespace karst::gpu {
namespace {

using shading::pi;

constexpr int widest_panorama = 2048;

/// The texture is made anew, since the frame in flight may still read the last.
void load_texels(Commands& commands, glm::ivec2 size, std::span<const glm::vec4> texels,
                 SharedTexture& texture) {
    texture = std::make_shared<Texture>(
        commands.context(), Texture::Shape{VK_FORMAT_R32G32B32A32_SFLOAT, size, VK_IMAGE_USAGE_SAMPLED_BIT});
    commands.clear(texture);
    commands.upload(texture, 0, std::as_bytes(texels));
}

void load_table(Commands& commands, const shading::Table& table, SharedTexture& texture) {
    load_texels(commands, {table.width, table.height}, table.texels, texture);
}

/// Whether the two have the same `SkyModel`.
bool have_same_sky(const Lighting& a, const Lighting& b) {
    return a.sun == b.sun && a.sky == b.sky && a.clouds.cover == b.clouds.cover;
}

float relative_change(glm::vec3 now, glm::vec3 before) {
    return glm::distance(now, before) / std::max({glm::length(now), glm::length(before), 1e-20f});
}

}  // namespace

void SkyStore::load_panorama(Commands& commands, const EnvironmentSky& sky) {
    loaded_ = sky;
    environment_.reset();
    Image texels(1, 1);
    if (sky.radiance) {
        const glm::ivec2 size = glm::min(glm::ivec2(sky.radiance->width(), sky.radiance->height()),
                                         {widest_panorama, widest_panorama / 2});
        texels = resized(*sky.radiance, size);
        const Environment& environment =
            environment_.emplace(EnvironmentSky{std::make_shared<Image>(texels), sky.strength});
        for (int i = 0; i < size.x * size.y; ++i) {
            const glm::vec2 angles =
                (glm::vec2(i % size.x, i / size.x) + 0.5f) / glm::vec2(size) * glm::vec2(-2 * pi, pi);
            const glm::vec3 direction(std::sin(angles.y) * std::sin(angles.x), std::cos(angles.y),
                                      std::sin(angles.y) * std::cos(angles.x));
            texels.pixels()[i] = {glm::vec3(texels.pixels()[i]) * sky.strength,
                                  environment.towards(direction).density};
        }
    }
    panorama_mean_ = resized(texels, {1, 1}).at(0, 0);
    load_texels(commands, {texels.width(), texels.height()}, texels.pixels(), panorama_);
}

bool SkyStore::update_panorama(Commands& commands, const Lighting& lighting, FrameData& data) {
    const auto* const given = std::get_if<EnvironmentSky>(&lighting.sky);
    const EnvironmentSky sky = given != nullptr ? *given : EnvironmentSky();
    const bool reloads = !panorama_ || sky.radiance != loaded_.radiance || sky.strength != loaded_.strength;
    if (reloads) load_panorama(commands, sky);
    data.has_panorama = given != nullptr ? 1 : 0;
    data.panorama_turn = glm::fract(sky.rotation_deg / 360);
    const glm::vec2 turn(std::cos(2 * pi * data.panorama_turn), std::sin(2 * pi * data.panorama_turn));
    for (int i = 0; environment_ && i < sky_sample_count; ++i) {
        const LightSample sample =
            environment_->sample(shading::sobol_pair(i, shading::mix_bits(data.sample_index ^ data.seed)));
        const glm::vec3 d = sample.direction;
        data.sky_samples[i] = {d.x * turn.x + d.z * turn.y, d.y, d.z * turn.x - d.x * turn.y, sample.density};
    }
    return reloads;
}

float SkyStore::update(Commands& commands, const Lighting& lighting, double seconds, FrameData& data) {
    const bool reloads = update_panorama(commands, lighting, data);
    if (!noise_) load_table(commands, noise_table(), noise_);
    if (reloads || !have_same_sky(lighting, lighting_)) {
        // A panorama is an even sky to shaders that were compiled without it.
        model_ = SkyModel(lighting, panorama_mean_);
        load_table(commands, model_.air, air_);
    }
    const shading::Sky& sky = model_.sky;
    const float radius = glm::radians(lighting.sun.radius_deg);
    data.sun_direction = sky.sun;
    data.sun_heading = sky.heading;
    data.sun_depth = 2 * std::pow(std::sin(radius / 2), 2.0f);
    data.sun_irradiance = sky.irradiance;
    data.sun_radiance = sky.irradiance / (pi * std::pow(std::sin(radius), 2.0f));
    data.sky_ambient = sky.ambient;
    data.stars = sky.stars;

    drift_ += glm::dvec2(lighting.clouds.wind) * seconds;
    data.cloud_origin =
        in_cloud_space(lighting.clouds, glm::dvec3(data.anchor) - glm::dvec3(drift_.x, 0, drift_.y));
    data.cloud_scale = 1 / lighting.clouds.size;
    data.cloud_cover = sky.cover;
    data.overcast = sky.overcast;

    const Fog fog = bounded_fog(lighting.fog);
    data.fog_distance = fog.distance;
    data.fog_start = fog.start;
    data.fog_height = static_cast<float>(double{fog.height} - data.anchor.y);
    data.fog_falloff = fog.falloff;
    data.fog_blueness = fog.blueness;

    const glm::vec3 turn(std::cos(2 * pi * data.panorama_turn), std::sin(2 * pi * data.panorama_turn), 0);
    const std::array now{sky.sun,     data.sun_radiance,          sky.irradiance,
                         sky.ambient, glm::vec3(sky.cover, 1, 0), turn};
    // Fog lights nothing, and where the clouds are hardly matters, so those are the least of changes.
    float change = std::exchange(lighting_, lighting) != lighting ? 1e-6f : 0;
    for (std::size_t i = 0; i < now.size(); ++i) change = std::max(change, relative_change(now[i], last_[i]));
    last_ = now;
    return reloads ? 1 : change;
}

int SkyStore::features() const {
    return (lighting_.fog.distance > 0 ? fog_feature : 0) | (model_.has_detail() ? sky_detail_feature : 0) |
           (std::holds_alternative<EnvironmentSky>(lighting_.sky) ? panorama_feature : 0);
}

}  // namespace karst::gpu
