#include <glm/common.hpp>

#include "karst/voxel/summary.h"
#include "script/arguments.h"

namespace karst::script {
namespace {

template <class Enum>
Value::Reader choice_into(Enum& target, std::vector<std::string> names) {
    return [&target, names = std::move(names)](const Value& value) {
        target = static_cast<Enum>(value.choice(names));
    };
}

/// In an edit script, a material whose name the world has is that material.
MaterialId declare(lua_State* lua, Material material) {
    Run& run = run_of(lua);
    const std::optional<MaterialId> known = run.materials.find(material.name);
    return known && run.editor != nullptr ? *known : must(lua, run.materials.add(std::move(material)));
}

int material(lua_State* lua) {
    const MaterialTable& table = run_of(lua).materials;
    Material m;
    for (std::size_t n = table.size(); m.name.empty() || table.find(m.name); ++n)
        m.name = fmt::format("material-{}", n);
    std::optional<bool> hides_own_faces;
    std::vector<std::pair<std::string, Value::Reader>> keys{
        {"name", [&](const Value& value) { m.name = value.text().substr(0, 200); }},
        {"texture",
         [&](const Value& value) {
             read_face_textures(lua, value, m.textures);
             m.color = glm::vec3(1);
         }},
        {"texture_span", into(m.texture_span)},
        {"color", into(m.color)},
        {"variation", into(m.variation)},
        {"foliage",
         [&](const Value& value) {
             value.read_keys({{"grass", into(m.foliage.grass)}, {"flowers", into(m.foliage.flowers)}});
         }},
        {"emission", into(m.emission)},
        {"metallic", into(m.metallic)},
        {"roughness", into(m.roughness)},
        {"opacity", choice_into(m.opacity, {"opaque", "cut_out", "translucent"})},
        {"transmission", into(m.transmission)},
        {"ior", into(m.ior)},
        {"tint_depth", into(m.tint_depth)},
        {"cloudiness", into(m.cloudiness)},
        {"state", choice_into(m.state, {"solid", "liquid", "passable"})},
        {"density", into(m.density)},
        {"friction", into(m.friction)},
        {"hides_own_faces", into(hides_own_faces)}};
    std::ranges::move(block_shape_keys(m), std::back_inserter(keys));
    argument(lua, 1).read_keys(keys);
    m.hides_own_faces = hides_own_faces.value_or(m.opacity != Opacity::cut_out);
    return push_object(lua, MaterialHandle{declare(lua, std::move(m))});
}

/// The file's materials join the scene's, named "FILE/NAME". Read again with other options, it is "FILE#2".
field::Shape load_stamp(lua_State* lua, const FileRequest& request) {
    const ReadingPause pause(lua);
    const ModelSet content = read_requested(lua, request);
    const Volume original = must(lua, content.flatten());
    const auto earlier = std::ranges::count_if(run_of(lua).stamps, [&](const auto& entry) {
        return entry.first.starts_with(request.path.string() + '\n');
    });
    const std::string name = earlier == 0 ? request.name : fmt::format("{}#{}", request.name, earlier + 1);
    std::vector<MaterialId> ids(content.materials.size(), air);
    for (const auto& [id, voxels] : summarize(original, content.materials).voxels_by_id) {
        Material copy = content.materials[id];
        copy.name = fmt::format("{}/{}", name, copy.name);
        ids[id] = declare(lua, std::move(copy));
    }
    return field::stamp(original.remapped(ids));
}

int stamp(lua_State* lua) {
    const FileRequest request = file_request(lua);
    auto& stamps = run_of(lua).stamps;
    if (!stamps.contains(request.key)) stamps.emplace(request.key, load_stamp(lua, request));
    return push(lua, stamps.at(request.key));
}

int same_material(lua_State* lua) {
    lua_pushboolean(lua, argument(lua, 1).material() == argument(lua, 2).material() ? 1 : 0);
    return 1;
}

int material_name(lua_State* lua) {
    lua_pushstring(lua, run_of(lua).materials[argument(lua, 1).material()].name.c_str());
    return 1;
}

void read_sun(const Value& value, Sun& sun) {
    if (value.is_false()) {
        sun.irradiance = glm::vec3(0);
        return;
    }
    value.read_keys(
        {{"direction",
          [&](const Value& direction) { sun = Sun::daylight(glm::clamp(direction.vector(), -1e15, 1e15)); }},
         {"irradiance", into(sun.irradiance)},
         {"radius", into(sun.radius_deg)}});
}

void read_sky(const Value& value, Lighting& lighting) {
    std::optional<glm::vec3> color;
    float strength = value.is_false() ? 0 : 1;
    if (!value.is_false()) value.read_keys({{"color", into(color)}, {"strength", into(strength)}});
    lighting.sky = DaylightSky{strength};
    if (color) lighting.sky = UniformSky{*color * strength};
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

int scene(lua_State* lua) {
    Scene scene;
    ModelIds model_ids;
    Placer placer{scene.models, model_ids};
    Fog& fog = scene.lighting.fog;
    argument(lua, 1).read_keys(
        {{"shape", into(scene.shape)},
         {"models",
          [&](const Value& list) {
              list.read_items([&](const Value& item) { place_model(lua, item, placer); });
          }},
         {"sun", [&](const Value& value) { read_sun(value, scene.lighting.sun); }},
         {"sky", [&](const Value& value) { read_sky(value, scene.lighting); }},
         {"fog",
          [&](const Value& value) {
              value.read_keys({{"distance", into(fog.distance)},
                               {"start", into(fog.start)},
                               {"height", into(fog.height)},
                               {"falloff", into(fog.falloff)}});
          }},
         {"camera", [&](const Value& value) { read_camera(value, scene.camera.emplace()); }},
         {"exposure", into(scene.exposure)},
         {"smooth", into(scene.smooth)},
         {"voxel_size", into(scene.voxel_size)}});
    must(lua, scene.lighting.check());
    if (scene.camera) must(lua, scene.camera->check());
    const glm::dvec3 reach = glm::abs(scene.camera.value_or(Camera()).eye);
    if (std::max({reach.x, reach.y, reach.z}) > world_limit)
        raise(lua, "scene.camera.eye is outside the world, which ends at +-2^30");
    if (scene.voxel_size <= 0) raise(lua, "scene.voxel_size must be above 0");
    if (std::abs(scene.exposure) > 30) raise(lua, "scene.exposure must be from -30 to 30");
    charge(lua, 40);
    return push_object(lua, std::move(scene));
}

}  // namespace

void bind_scene(lua_State* lua) {
    declare_type<MaterialHandle>(lua);
    add_functions(lua, {{"__eq", same_material}, {"__tostring", material_name}});
    declare_type<Scene>(lua);
    lua_pop(lua, 2);
    add_functions(lua, {{"material", material}, {"stamp", stamp}, {"scene", scene}});
    lua_pushinteger(lua, run_of(lua).options.seed);
    lua_setfield(lua, -2, "seed");
}

}  // namespace karst::script
