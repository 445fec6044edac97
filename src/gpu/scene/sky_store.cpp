// Gives shaders the sun, the sky and the fog. For a panorama, the host draws a small set of directions by
// brightness in each frame, and shaders pick among those. It also measures how much the light has changed,
// which limits history.
#include "gpu/scene/sky_store.h"

#include <glm/trigonometric.hpp>

#include "gpu/scene/material_store.h"
#include "render/shading/atmosphere.h"
#include "render/shading/random.h"

namespace karst::gpu {
namespace {

using shading::pi;

constexpr int widest_panorama = 2048;

/// A panorama is an even sky to shaders that were compiled without it.
shading::Daylight gradient_of(const Lighting& lighting, glm::vec3 panorama_mean) {
    const glm::vec3 sun = glm::normalize(lighting.sun.direction);
    if (const auto* sky = std::get_if<DaylightSky>(&lighting.sky))
        return shading::make_daylight(sun, sky->strength);
    const auto* sky = std::get_if<UniformSky>(&lighting.sky);
    const glm::vec3 radiance = sky != nullptr ? sky->radiance : panorama_mean;
    return {sun, radiance, radiance, radiance, glm::vec3(0)};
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
    panorama_ =
        std::make_shared<Texture>(commands.context(), Texture::Shape{VK_FORMAT_R32G32B32A32_SFLOAT,
                                                                     {texels.width(), texels.height()},
                                                                     VK_IMAGE_USAGE_SAMPLED_BIT});
    commands.clear(panorama_);
    commands.upload(panorama_, 0, std::as_bytes(texels.pixels()));
}

float SkyStore::update(Commands& commands, const Lighting& lighting, FrameData& data) {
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

    const shading::Daylight gradient = gradient_of(lighting, panorama_mean_);
    const float radius = glm::radians(lighting.sun.radius_deg);
    const Fog& fog = lighting.fog;
    data.sun_direction = gradient.sun;
    data.sun_depth = 2 * std::pow(std::sin(radius / 2), 2.0f);
    data.sun_radiance = lighting.sun.irradiance / (pi * std::pow(std::sin(radius), 2.0f));
    data.zenith = gradient.zenith;
    data.horizon = gradient.horizon;
    data.land = gradient.land;
    data.glow = gradient.glow;
    data.fog_distance = fog.distance;
    data.fog_start = fog.start;
    data.fog_height = static_cast<float>(double{fog.height} - data.anchor.y);
    data.fog_falloff = fog.falloff;

    const std::array now{gradient.sun,     data.sun_radiance, lighting.sun.irradiance, gradient.zenith,
                         gradient.horizon, gradient.glow,     glm::vec3(turn, 0)};
    float change = reloads ? 1 : 0;
    for (std::size_t i = 0; i < now.size(); ++i) change = std::max(change, relative_change(now[i], last_[i]));
    last_ = now;
    // Fog lights nothing, so it is the least of changes.
    const glm::vec4 fog_now(fog.distance, fog.start, fog.height, fog.falloff);
    return std::exchange(last_fog_, fog_now) != fog_now ? std::max(change, 1e-6f) : change;
}

}  // namespace karst::gpu
