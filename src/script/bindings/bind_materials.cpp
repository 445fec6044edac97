// Lua bindings for `material`, and for `stamp`, which reads a voxel file as a shape and imports its
// materials.
#include <fmt/format.h>

#include "karst/voxel/summary.h"
#include "script/bindings/bindings.h"
#include "script/editor.h"
#include "script/files/material_import.h"

namespace karst::script {
namespace {

/// The keys that a script gave for a material, and whose values `kept` does not have.
std::vector<std::string_view> overruled_keys(const Value& given, const Material& wanted,
                                             const Material& kept) {
    std::vector<std::string_view> keys;
    const auto compare = [&](const char* key, auto... members) {
        if (given.has(key) && ((wanted.*members != kept.*members) || ...)) keys.emplace_back(key);
    };
    compare("texture", &Material::textures);
    compare("texture_span", &Material::texture_span);
    compare("color", &Material::color);
    compare("variation", &Material::variation);
    compare("foliage", &Material::foliage);
    compare("emission", &Material::emission);
    compare("texture_glow", &Material::texture_glow);
    compare("metallic", &Material::metallic);
    compare("roughness", &Material::roughness);
    compare("opacity", &Material::opacity);
    compare("transmission", &Material::transmission);
    compare("ior", &Material::ior);
    compare("tint_depth", &Material::tint_depth);
    compare("cloudiness", &Material::cloudiness);
    compare("ripples", &Material::ripples);
    compare("ripple_length", &Material::ripple_length);
    compare("backlight", &Material::backlight);
    compare("state", &Material::state);
    compare("density", &Material::density);
    compare("friction", &Material::friction);
    compare("viscosity", &Material::viscosity);
    compare("endless", &Material::endless);
    compare("strength", &Material::strength);
    compare("hides_own_faces", &Material::hides_own_faces);
    compare("shape", &Material::shape, &Material::boxes);
    compare("boxes", &Material::shape, &Material::boxes);
    return keys;
}

/// In an edit script, a material whose name the world has is that material.
MaterialId declare(lua_State* lua, const Value& given, Material material) {
    Run& run = run_of(lua);
    const std::optional<MaterialId> known =
        run.editor != nullptr ? must(lua, run.editor->look_for(material.name, run.materials)) : std::nullopt;
    if (!known) {
        hold_memory(lua, memory_of(material));
        return must(lua, run.materials.add(std::move(material)));
    }
    const auto keys = overruled_keys(given, material, run.materials[*known]);
    if (!keys.empty() && run.overruled_materials.insert(*known).second)
        warn(lua, fmt::format("the world has a material '{}' already, which keeps its own {}; a new material "
                              "needs a new name",
                              material.name, fmt::join(keys, ", ")));
    return *known;
}

int material(lua_State* lua) {
    const MaterialTable& table = run_of(lua).materials;
    Material m;
    for (std::size_t n = table.size(); m.name.empty() || table.find(m.name); ++n) {
        spend(lua, 200);
        m.name = fmt::format("material-{}", n);
    }
    std::optional<bool> hides_own_faces;
    Value::Keys keys{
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
        {"texture_glow", into(m.texture_glow)},
        {"metallic", into(m.metallic)},
        {"roughness", into(m.roughness)},
        {"opacity", choice_into(m.opacity, {"opaque", "cut_out", "translucent"})},
        {"transmission", into(m.transmission)},
        {"ior", into(m.ior)},
        {"tint_depth", into(m.tint_depth)},
        {"cloudiness", into(m.cloudiness)},
        {"ripples", into(m.ripples)},
        {"ripple_length", into(m.ripple_length)},
        {"backlight", into(m.backlight)},
        {"state", choice_into(m.state, {"solid", "liquid", "passable"})},
        {"density", into(m.density)},
        {"friction", into(m.friction)},
        {"viscosity", into(m.viscosity)},
        {"endless", into(m.endless)},
        {"strength", into(m.strength)},
        {"hides_own_faces", into(hides_own_faces)}};
    std::ranges::move(block_shape_keys(m), std::back_inserter(keys));
    const Value given = argument(lua, 1);
    given.read_keys(keys);
    m.hides_own_faces = hides_own_faces.value_or(m.opacity != Opacity::cut_out);
    return push_material(lua, declare(lua, given, std::move(m)));
}

field::Shape load_stamp(lua_State* lua, const FileRequest& request) {
    const WorkMeter::Discount reading(run_of(lua).work, reading_share);
    const FileContents contents = read_requested(lua, request);
    if (const std::size_t placed = contents.placed.instances().size(); placed > 0)
        warn(lua, fmt::format("{}: a stamp leaves out its placed models ({}); model() keeps them",
                              request.name, placed));
    const Volume original = flatten_within_limits(lua, contents.voxels);
    hold_memory(lua, original.memory_bytes() + request.key.size());
    MaterialImport materials(lua, request, contents);
    std::vector<MaterialId> ids(contents.voxels.materials.size(), air);
    VolumeSummary summary = summarize(original, contents.voxels.materials);
    summary.voxels_by_id.merge(summary.shared_by_liquid);
    for (const auto& [id, voxels] : summary.voxels_by_id) ids[id] = materials.id_for(id);
    return field::stamp(original.remapped(ids));
}

int stamp(lua_State* lua) {
    const FileRequest request = file_request(lua);
    auto& stamps = run_of(lua).stamps;
    if (!stamps.contains(request.key)) stamps.emplace(request.key, load_stamp(lua, request));
    return push(lua, stamps.at(request.key));
}

int material_name(lua_State* lua) {
    lua_pushstring(lua, run_of(lua).materials[argument(lua, 1).material()].name.c_str());
    return 1;
}

}  // namespace

int push_material(lua_State* lua, MaterialId id) {
    luaL_checkstack(lua, 3, nullptr);
    luaL_getsubtable(lua, LUA_REGISTRYINDEX, "materials by id");
    if (lua_rawgeti(lua, -1, id) == LUA_TNIL) {
        lua_pop(lua, 1);
        push_object(lua, MaterialHandle{id});
        lua_pushvalue(lua, -1);
        lua_rawseti(lua, -3, id);
    }
    lua_remove(lua, -2);
    return 1;
}

void bind_materials(lua_State* lua) {
    declare_type<MaterialHandle>(lua);
    add_functions(lua, {{"__tostring", material_name}});
    lua_pop(lua, 1);
    add_functions(lua, {{"material", material}, {"stamp", stamp}});
    push_material(lua, air);
    lua_setfield(lua, -2, "air");
}

}  // namespace karst::script
