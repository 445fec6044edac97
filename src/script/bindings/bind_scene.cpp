// The Lua binding for `scene`, which gathers a shape, models, light and a camera into the `Scene` that a
// script returns.
#include <glm/common.hpp>

#include "karst/scene/presets.h"
#include "script/bindings/bindings.h"

namespace karst::script {
namespace {

/// Returns whether it says how bright the sun is.
bool read_sun(const Value& value, Sun& sun) {
    if (value.is_false()) {
        sun.irradiance = glm::vec3(0);
        return true;
    }
    value.read_keys(
        {{"direction",
          [&](const Value& direction) { sun = Sun::daylight(glm::clamp(direction.vector(), -1e15, 1e15)); }},
         {"irradiance", into(sun.irradiance)},
         {"radius", into(sun.radius_deg)}});
    return value.has("irradiance");
}

void read_sky(const Value& value, Lighting& lighting) {
    std::optional<glm::vec3> color;
    float strength = value.is_false() ? 0 : 1;
    bool night = false;
    if (!value.is_false())
        value.read_keys({{"color", into(color)}, {"strength", into(strength)}, {"night", into(night)}});
    lighting.sky = DaylightSky{strength};
    if (night) lighting.sky = NightSky{strength};
    if (color) lighting.sky = UniformSky{*color * strength};
}

void read_fog(const Value& value, Fog& fog) {
    value.read_keys({{"distance", into(fog.distance)},
                     {"start", into(fog.start)},
                     {"height", into(fog.height)},
                     {"falloff", into(fog.falloff)},
                     {"blueness", into(fog.blueness)}});
}

void read_clouds(const Value& value, Clouds& clouds) {
    glm::dvec3 offset(0);
    glm::dvec3 wind(0);
    clouds.cover = 0.35f;
    value.read_keys({{"cover", into(clouds.cover)},
                     {"height", into(clouds.height)},
                     {"size", into(clouds.size)},
                     {"offset", into(offset)},
                     {"wind", into(wind)}});
    const auto level = [](glm::dvec3 v) { return glm::vec2(glm::clamp(glm::dvec2(v.x, v.z), -1e15, 1e15)); };
    clouds.offset = level(offset);
    clouds.wind = level(wind);
}

void read_camera(const Value& value, Camera& camera) {
    camera.fov_deg = 60;
    value.read_keys({{"eye", into(camera.eye)},
                     {"target", into(camera.target)},
                     {"fov", into(camera.fov_deg)},
                     {"projection", choice_into(camera.projection, {"perspective", "orthographic"})},
                     {"aperture", into(camera.aperture)},
                     {"focus", into(camera.focus_distance)}});
}

void read_finish(const Value& value, Finish& finish) {
    value.read_keys({{"bloom", into(finish.bloom)},
                     {"vignette", into(finish.vignette)},
                     {"contrast", into(finish.contrast)},
                     {"tone", choice_into(finish.curve, {"filmic", "aces", "reinhard", "linear"})}});
}

int scene(lua_State* lua) {
    Scene scene;
    ModelIds model_ids;
    Placer placer{scene.models, model_ids};
    bool sun_has_light = false;
    argument(lua, 1).read_keys(
        {{"shape", into(scene.shape)},
         {"models",
          [&](const Value& list) {
              list.read_items([&](const Value& item) { place_model(lua, item, placer); });
          }},
         {"sun", [&](const Value& value) { sun_has_light = read_sun(value, scene.lighting.sun); }},
         {"sky", [&](const Value& value) { read_sky(value, scene.lighting); }},
         {"fog", [&](const Value& value) { read_fog(value, scene.lighting.fog); }},
         {"clouds", [&](const Value& value) { read_clouds(value, scene.lighting.clouds); }},
         {"camera", [&](const Value& value) { read_camera(value, scene.camera.emplace()); }},
         {"exposure", into(scene.exposure)},
         {"finish", [&](const Value& value) { read_finish(value, scene.finish); }},
         {"smooth", into(scene.smooth)},
         {"voxel_size", into(scene.voxel_size)}});
    if (std::holds_alternative<NightSky>(scene.lighting.sky) && !sun_has_light)
        scene.lighting.sun.irradiance = light_setup(LightPreset::night).lighting.sun.irradiance;
    must(lua, scene.lighting.check());
    must(lua, scene.finish.check());
    if (scene.camera) must(lua, scene.camera->check());
    const glm::dvec3 reach = glm::abs(scene.camera.value_or(Camera()).eye);
    if (std::max({reach.x, reach.y, reach.z}) > world_limit)
        raise(lua, "scene.camera.eye is outside the world, which ends at +-2^30");
    if (scene.voxel_size <= 0) raise(lua, "scene.voxel_size must be above 0");
    if (std::abs(scene.exposure) > 30) raise(lua, "scene.exposure must be from -30 to 30");
    charge(lua, 40);
    if (const std::size_t instances = scene.models.instances().size(); instances > 0)
        hold_memory(lua, instances * 2 * sizeof(Instance));
    return push_object(lua, std::move(scene));
}

}  // namespace

void bind_scene(lua_State* lua) {
    declare_type<Scene>(lua);
    lua_pop(lua, 1);
    add_functions(lua, {{"scene", scene}});
    lua_pushinteger(lua, run_of(lua).options.seed);
    lua_setfield(lua, -2, "seed");
}

}  // namespace karst::script
