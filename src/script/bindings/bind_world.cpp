// Lua bindings for the `world` of an edit script: brushes, single voxels, models, data and undo. Changes
// gather in one `Edit` until they are committed, and each call counts towards the limits on work and memory.
#include "brush/edit_buffer.h"
#include "script/bindings/world_methods.h"
#include "voxel/cells.h"
#include "voxel/graph/posing.h"

namespace karst::script {

/// Shared, so that its memory counts for as long as the script keeps it.
using SharedClip = std::shared_ptr<const Clip>;
template <>
inline constexpr const char* type_name<SharedClip> = "clip";

namespace {

// Work, before the discount for editing.
constexpr double brushed_chunk_work = 50'000, changed_voxel_work = 2;

/// Counts a call that reads or writes the chunks in a box. One that is too large fails by itself.
void touch(lua_State* lua, const Box& box) {
    const double chunks = std::min(voxel_count(chunks_meeting(box)), 32768.0);
    run_of(lua).editor->unmeasured_chunks += chunks;
    spend(lua, brushed_chunk_work * chunks);
}

field::Shape brush_shape(lua_State* lua) {
    field::Shape shape = argument(lua, 2).shape();
    const Box box = shape.bounds().value_or(Box());
    touch(lua, box);
    // A block's name must stand for the states that the brush has yet to meet too.
    if (Editor& editor = *run_of(lua).editor; editor.knows_blocks()) {
        must(lua, guarded([&] { buffer_of(editor.edit).load(chunks_in(box)); }));
        editor.adopt_materials(run_of(lua).materials);
    }
    return shape;
}

/// In a world from Minecraft, the name of a block without a state stands for all its states.
void add_materials(lua_State* lua, const Value& value, std::vector<MaterialId>& ids) {
    ids.push_back(value.material());
    const Run& run = run_of(lua);
    if (!value.is_text() || !run.editor->knows_blocks()) return;
    const std::string start = run.materials[ids.back()].name + '[';
    spend(lua, static_cast<double>(run.materials.size()));
    for (std::size_t id = 1; id < run.materials.size(); ++id) {
        if (run.materials[static_cast<MaterialId>(id)].name.starts_with(start))
            ids.push_back(static_cast<MaterialId>(id));
    }
}

/// Reads the options at `index`, if there are any: a brush's, and `more`.
Brush brush_at(lua_State* lua, int index, Value::Keys more = {}) {
    Brush brush;
    const auto list_into = [lua](std::vector<MaterialId>& ids) {
        return [lua, &ids](const Value& value) {
            const auto add = [&](const Value& item) { add_materials(lua, item, ids); };
            value.is_table() ? value.read_items(add) : add(value);
        };
    };
    bool none = false;
    const auto read_only = [&](const Value& value) {
        list_into(brush.only)(value);
        none = brush.only.empty();
    };
    more.insert(more.end(), {{"strength", into(brush.strength)},
                             {"softness", into(brush.softness)},
                             {"seed", into(brush.seed)},
                             {"only", read_only},
                             {"except", list_into(brush.except)}});
    if (lua_gettop(lua) > index) argument(lua, index + 1).expected("left out");
    if (argument(lua, index).given()) argument(lua, index).read_keys(more);
    if (none) brush.only = brush.except = {air};  // To a `Brush`, an empty list would mean all.
    return brush;
}

/// Pushes what a brush changed, as { added = { NAME = count }, removed = { ... }, removed_data = { ... } }.
int push_tally(lua_State* lua, const Result<Tally>& result) {
    const Tally tally = must(lua, result);
    const MaterialTable& materials = run_of(lua).editor->world.scene().materials;
    lua_newtable(lua);
    for (const auto& [key, counts] :
         {std::pair("added", &tally.added), std::pair("removed", &tally.removed)}) {
        lua_newtable(lua);
        for (const auto& [id, count] : *counts) {
            spend(lua, changed_voxel_work * static_cast<double>(count));
            lua_pushinteger(lua, count);
            lua_setfield(lua, -2, (id < materials.size() ? materials[id].name : std::to_string(id)).c_str());
        }
        lua_setfield(lua, -2, key);
    }
    lua_newtable(lua);
    lua_Integer count = 0;
    for (const auto& [p, bytes] : tally.removed_data) {
        lua_newtable(lua);
        for (int axis = 0; axis < 3; ++axis) {
            lua_pushinteger(lua, p.vec()[axis]);
            lua_rawseti(lua, -2, axis + 1);
        }
        lua_pushlstring(lua, bytes.data(), bytes.size());
        lua_rawseti(lua, -2, 4);
        lua_rawseti(lua, -2, ++count);
    }
    lua_setfield(lua, -2, "removed_data");
    return 1;
}

template <Result<Tally> (VoxelEdit::*brush)(const field::Shape&, const Brush&)>
int with_shape(lua_State* lua, Editor& editor) {
    const field::Shape shape = brush_shape(lua);
    return push_tally(lua, (editor.edit.*brush)(shape, brush_at(lua, 3)));
}

template <Result<Tally> (VoxelEdit::*brush)(const field::Shape&, double, const Brush&)>
int with_height(lua_State* lua, Editor& editor) {
    const field::Shape shape = brush_shape(lua);
    return push_tally(lua, (editor.edit.*brush)(shape, argument(lua, 3).number(), brush_at(lua, 4)));
}

int paint(lua_State* lua, Editor& editor) {
    const field::Shape shape = brush_shape(lua);
    return push_tally(lua, editor.edit.paint(shape, argument(lua, 3).material(), brush_at(lua, 4)));
}

int replace(lua_State* lua, Editor& editor) {
    const field::Shape shape = brush_shape(lua);
    std::vector<MaterialId> from;
    add_materials(lua, argument(lua, 3), from);
    const MaterialId to = argument(lua, 4).material();
    Brush brush = brush_at(lua, 5);
    if (from.size() == 1) return push_tally(lua, editor.edit.replace(shape, from[0], to, brush));
    if (!brush.only.empty())
        std::erase_if(from, [&](MaterialId id) { return std::ranges::count(brush.only, id) == 0; });
    if (from.empty()) from = brush.except = {air};
    brush.only = from;
    return push_tally(lua, editor.edit.add(shape.as(to), brush));
}

int flatten(lua_State* lua, Editor& editor) {
    const field::Shape shape = brush_shape(lua);
    const Value level = argument(lua, 3);
    const glm::dvec3 point = level.is_table() ? level.vector() : glm::dvec3(0, level.number(), 0);
    glm::dvec3 normal(0, 1, 0);
    const Brush brush = brush_at(lua, 4, {{"normal", into(normal)}});
    return push_tally(lua, editor.edit.flatten(shape, point, normal, brush));
}

int flood(lua_State* lua, Editor& editor) {
    const VoxelPos start = voxel_argument(lua, 2);
    const MaterialId material = argument(lua, 5).material();
    FloodOptions options;
    const auto read_region = [&](const Value& list) { options.within = list.region(); };
    if (argument(lua, 6).given()) argument(lua, 6).read_keys({{"within", read_region}});
    // How far it will spread is not known, so it counts as a few chunks, and each flood is measured.
    touch(lua, Box::cube({}, 2 * chunk_side));
    editor.unmeasured_chunks += 4096;
    return push_tally(lua, editor.edit.flood(start, material, options));
}

int copy(lua_State* lua, Editor& editor) {
    const Box box{voxel_argument(lua, 2), voxel_argument(lua, 5)};
    if (box.empty()) raise(lua, "copy: each maximum must be above its minimum");
    touch(lua, box);
    const SharedClip clip = std::make_shared<Clip>(must(lua, editor.edit.copy(box)));
    hold_memory(lua, clip->voxels.memory_bytes(), clip);
    return push_object(lua, clip);
}

int paste(lua_State* lua, Editor& editor) {
    const Value given = argument(lua, 2);
    const Clip& clip = *given.object<SharedClip>();
    touch(lua, {{}, VoxelPos::from(clip.size)});
    const VoxelPos corner = voxel_argument(lua, 3);
    PasteOptions options;
    options.brush =
        brush_at(lua, 6,
                 {{"turn", [&](const Value& value) { options.quarter_turns = value.quarter_turns(); }},
                  {"mirror", [&](const Value& value) { options.mirror = value.axes(); }},
                  {"with_air", into(options.with_air)}});
    return push_tally(lua, editor.edit.paste(clip, corner, options));
}

int get(lua_State* lua, Editor& editor) {
    const MaterialId id = must(lua, editor.edit.get(touched(editor, voxel_argument(lua, 2))));
    if (id >= editor.world.scene().materials.size())
        raise(lua, fmt::format("the world has no material for id {}", id));
    return push_material(lua, id);
}

int set(lua_State* lua, Editor& editor) {
    const VoxelPos p = touched(editor, voxel_argument(lua, 2));
    must(lua, editor.edit.set(p, argument(lua, 5).material()));
    return 0;
}

int place(lua_State* lua, Editor& editor) {
    Placer placer{models_of(lua, editor), editor.model_ids};
    lua_pushinteger(lua, place_model(lua, argument(lua, 2), placer).number);
    return 1;
}

void set_vector(lua_State* lua, const char* key, glm::dvec3 vector) {
    lua_newtable(lua);
    for (int axis = 0; axis < 3; ++axis) {
        lua_pushnumber(lua, vector[axis]);
        lua_rawseti(lua, -2, axis + 1);
    }
    lua_setfield(lua, -2, key);
}

/// Pushes the placed models, as { { id = NUMBER, name = TEXT, position = {x, y, z}, rotation = ..., scale =
/// ... }, ... }.
int instances(lua_State* lua, Editor& editor) {
    lua_newtable(lua);
    lua_Integer count = 0;
    for (const auto& [id, instance] :
         (editor.has_models ? editor.models() : editor.world.models()).instances()) {
        lua_newtable(lua);
        lua_pushinteger(lua, id.number);
        lua_setfield(lua, -2, "id");
        lua_pushlstring(lua, instance.name.data(), instance.name.size());
        lua_setfield(lua, -2, "name");
        set_vector(lua, "position", instance.pose.position);
        set_vector(lua, "rotation", degrees_of(rotation_axes(instance.pose.rotation)));
        set_vector(lua, "scale", instance.pose.scale);
        lua_rawseti(lua, -2, ++count);
    }
    return 1;
}

int move(lua_State* lua, Editor& editor) {
    Models& models = models_of(lua, editor);
    const InstanceId id = instance_at(lua, 2);
    Pose pose = models.instances().contains(id) ? models.instances().at(id).pose : Pose();
    argument(lua, 3).read_keys(pose_keys(pose));
    must(lua, models.move(id, pose));
    return 0;
}

int remove(lua_State* lua, Editor& editor) {
    must(lua, models_of(lua, editor).remove(instance_at(lua, 2)));
    return 0;
}

int set_data(lua_State* lua, Editor& editor) {
    const int last = lua_type(lua, 2) == LUA_TNUMBER ? 5 : 3;
    std::string bytes = argument(lua, last).given() ? argument(lua, last).text() : "";
    // Data counts as a part of a chunk, by its size. A key may be as long as a value.
    editor.unmeasured_chunks += static_cast<double>(256 + bytes.size() + lua_rawlen(lua, 2)) / 65536;
    if (last == 5) {
        must(lua, editor.edit.set_data_at(voxel_argument(lua, 2), std::move(bytes)));
    } else {
        const std::string key = argument(lua, 2).text();
        if (editor.server != nullptr && editor.server->keeps_key && editor.server->keeps_key(key))
            argument(lua, 2).expected("a key that is not the server's own");
        editor.edit.set_data(key, std::move(bytes));
    }
    return 0;
}

int data(lua_State* lua, Editor& editor) {
    std::string bytes;
    if (lua_type(lua, 2) != LUA_TNUMBER) {
        bytes = must(lua, editor.world.data(argument(lua, 2).text()));
    } else if (const VoxelPos p = voxel_argument(lua, 2); Box::world().contains(p)) {
        bytes = must(lua, editor.world.data_in(Box::cube(p, 1)))[p];
    }
    if (bytes.empty()) lua_pushnil(lua);
    if (!bytes.empty()) lua_pushlstring(lua, bytes.data(), bytes.size());
    return 1;
}

int commit(lua_State* lua, Editor& editor) {
    commit_edit(lua, editor);
    return 0;
}

template <Result<bool> (World::*step)(AuthorId)>
int undo_or_redo(lua_State* lua, Editor& editor) {
    commit_edit(lua, editor);
    lua_pushboolean(lua, must(lua, (editor.world.*step)({})) ? 1 : 0);
    // The step may have taken away a model that the script can place again.
    const Models& models = editor.world.models();
    std::erase_if(editor.model_ids,
                  [&](const auto& entry) { return !models.models().contains(entry.second); });
    commit_edit(lua, editor);
    return 1;
}

}  // namespace

void bind_world(lua_State* lua) {
    declare_type<SharedClip>(lua);
    declare_type<Editor*>(lua);
    lua_newtable(lua);
    add_functions(lua, {{"add", method<with_shape<&Edit::add>>},
                        {"carve", method<with_shape<&Edit::carve>>},
                        {"smooth", method<with_shape<&Edit::smooth>>},
                        {"raise", method<with_height<&Edit::raise>>},
                        {"lower", method<with_height<&Edit::lower>>},
                        {"paint", method<paint>},
                        {"replace", method<replace>},
                        {"flatten", method<flatten>},
                        {"flood", method<flood>},
                        {"copy", method<copy>},
                        {"paste", method<paste>},
                        {"get", method<get>},
                        {"set", method<set>},
                        {"place_model", method<place>},
                        {"placed_models", method<instances>},
                        {"move_model", method<move>},
                        {"remove_model", method<remove>},
                        {"get_data", method<data>},
                        {"set_data", method<set_data>},
                        {"commit", method<commit>},
                        {"undo", method<undo_or_redo<&World::undo>>},
                        {"redo", method<undo_or_redo<&World::redo>>}});
    bind_simulation(lua);
    refuse_unknown_names(lua, "method of the world");
    lua_setfield(lua, -2, "__index");
    lua_pop(lua, 2);
    push_object(lua, run_of(lua).editor);
    lua_setfield(lua, -2, "world");
}

}  // namespace karst::script
