// Materials, and the stamps that bring their own.
#include "karst/voxel/summary.h"
#include "script/bindings.h"

namespace karst::script {
namespace {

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
    return push_material(lua, declare(lua, std::move(m)));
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
