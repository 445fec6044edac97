// What the methods of an edit script's `world` share.
#pragma once

#include "script/bindings/bindings.h"
#include "script/editor.h"

namespace karst::script {

template <>
inline constexpr const char* type_name<Editor*> = "world";

using WorldMethod = int (*)(lua_State*, Editor&);

/// Runs a method at the discount for editing, with the world knowing all the script's materials.
int call_world(lua_State* lua, WorldMethod function);
template <WorldMethod function>
int method(lua_State* lua) {
    return call_world(lua, function);
}

void commit_edit(lua_State* lua, Editor& editor);
/// From three arguments.
[[nodiscard]] VoxelPos voxel_argument(lua_State* lua, int first);
[[nodiscard]] InstanceId instance_at(lua_State* lua, int index);
/// Notes a call for one voxel. Most are in the chunk of the last one, which the edit holds already.
VoxelPos touched(Editor& editor, VoxelPos p);
/// The first use in each commit copies the list of instances.
Models& models_of(lua_State* lua, Editor& editor);

/// Adds the methods for liquids, bodies, joints and ways to the table on top of the stack.
void bind_simulation(lua_State* lua);

}  // namespace karst::script
