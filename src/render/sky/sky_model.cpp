// Makes the table of each kind of sky, and averages its clouds.
#include "render/sky/sky_model.h"

#include <algorithm>

#include "render/shading/sampling.h"
#include "render/sky/atmosphere.h"
#include "render/sky/noise_table.h"

namespace karst {
namespace {

shading::Table scaled_table(shading::Table table, float factor) {
    for (glm::vec4& texel : table.texels) texel *= factor;
    return table;
}

/// Moonlight scatters as sunlight does, but the eye sees it as blue. The sky is as bright wherever the moon
/// is.
shading::Table moonlit_air(float moon_height) {
    constexpr glm::vec3 mean(0.006f, 0.0105f, 0.027f);
    shading::Table table = scatter_sunlight(moon_height);
    const float own_mean = shading::luminance(mean_overhead(table));
    for (glm::vec4& texel : table.texels)
        texel = {mean * std::pow(shading::luminance(texel) / own_mean, 0.8f), 0};
    return table;
}

/// The mean of the clouds that eyes all over the ground would see.
glm::vec4 mean_clouds(const shading::Sky& sky) {
    constexpr int rays = 512;
    glm::vec4 sum(0);
    float presence = 0;
    for (int i = 0; i < rays; ++i) {
        const glm::vec3 local = shading::cosine_direction(shading::sobol_pair(i, shading::mix_bits(1)));
        const glm::vec2 spot = shading::cloud_period * shading::sobol_pair(i, shading::mix_bits(2));
        sum += shading::cloud_light(noise_table(), sky.cover, {spot.x, 0, spot.y},
                                    {local.x, local.z, local.y}, 0.5f, sky.sun, sky.irradiance, sky.ambient);
        presence += shading::cloud_presence(local.z);
    }
    return sum / presence;
}

}  // namespace

SkyModel::SkyModel(const Lighting& lighting, glm::vec3 panorama_mean) : sky{} {
    sky.sun = glm::normalize(lighting.sun.direction);
    const glm::vec2 level(sky.sun.x, sky.sun.z);
    sky.heading = glm::length(level) > 1e-6f ? glm::normalize(level) : glm::vec2(1, 0);
    sky.irradiance = lighting.sun.irradiance;
    if (const auto* day = std::get_if<DaylightSky>(&lighting.sky)) {
        air = scaled_table(scatter_sunlight(sky.sun.y), day->strength);
        sky.stars = day->strength * glm::smoothstep(0.03f, 0.2f, -sky.sun.y);
    } else if (const auto* night = std::get_if<NightSky>(&lighting.sky)) {
        air = scaled_table(moonlit_air(sky.sun.y), night->strength);
        sky.stars = night->strength;
    } else {
        const auto* const even = std::get_if<UniformSky>(&lighting.sky);
        air.texels = {glm::vec4(even != nullptr ? even->radiance : panorama_mean, 0)};
    }
    sky.ambient = air.texels.size() > 1 ? mean_overhead(air) : glm::vec3(air.texels[0]);
    sky.cover = lighting.clouds.cover;
    if (sky.cover == 0 || std::holds_alternative<EnvironmentSky>(lighting.sky)) return;
    sky.overcast = mean_clouds(sky);
    // Under a closed layer the haze at the horizon is as grey as the clouds.
    const glm::vec4 grey(glm::vec3(sky.overcast) / std::max(sky.overcast.a, 0.1f), 0);
    for (glm::vec4& texel : air.texels) texel = glm::mix(texel, grey, 0.9f * std::pow(sky.cover, 4.0f));
}

Fog bounded_fog(Fog fog) {
    constexpr float shortest = 1e-4f;
    constexpr float highest = 1e15f;
    if (fog.distance > 0) fog.distance = std::max(fog.distance, shortest);
    if (fog.falloff > 0) fog.falloff = std::max(fog.falloff, shortest);
    fog.height = std::clamp(fog.height, -highest, highest);
    return fog;
}

glm::vec3 in_cloud_space(const Clouds& clouds, glm::dvec3 point) {
    const glm::dvec3 p =
        (point - glm::dvec3(clouds.offset.x, clouds.height, clouds.offset.y)) / double{clouds.size};
    const auto wrap = [](double x) {
        return x - shading::cloud_period * std::floor(x / shading::cloud_period);
    };
    return {wrap(p.x), p.y, wrap(p.z)};
}

}  // namespace karst
