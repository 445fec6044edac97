// The names that scripts see, and what their bindings share.
#pragma once

#include "script/bindings/arguments.h"

namespace karst::script {

// Each adds its names to the table on top of the stack.
void bind_fields(lua_State* lua);
void bind_shapes(lua_State* lua);
void bind_materials(lua_State* lua);
void bind_scene(lua_State* lua);
void bind_textures(lua_State* lua);
void bind_blocks(lua_State* lua);
void bind_trees(lua_State* lua);
void bind_models(lua_State* lua);
void bind_world(lua_State* lua);

/// A material is one value wherever it comes from, so that it can be a key of a table.
int push_material(lua_State* lua, MaterialId id);

/// Readers for `shape`, `boxes`, `turn` and `upside_down`. They must follow the one for textures.
[[nodiscard]] Value::Keys block_shape_keys(Material& material);

/// Reads one texture's name, or a table of them, into a name for each face. Loads the files named.
void read_face_textures(lua_State* lua, const Value& value, std::array<std::string, 6>& names);

using ModelIds = std::map<std::shared_ptr<const ModelSet>, ModelId>;

/// Where instances go, and the models that are there already.
struct Placer {
    Models& models;
    ModelIds& ids;
};

/// Places the instance that a table describes, with its children.
InstanceId place_model(lua_State* lua, const Value& value, Placer& placer);
/// Readers for `position`, `rotation` and `scale`.
[[nodiscard]] Value::Keys pose_keys(Pose& pose);

}  // namespace karst::script
