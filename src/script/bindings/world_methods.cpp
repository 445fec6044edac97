#include "script/bindings/world_methods.h"

namespace karst::script {
namespace {

// Work, before the discount for editing.
constexpr double world_call_work = 1000, commit_work = 1e6, instance_work = 200;

/// Measures the edit's memory and the script's shapes, once enough has happened to be worth the walk over
/// them.
void measure_memory(lua_State* lua, Editor& editor) {
    Run& run = run_of(lua);
    editor.unmeasured_nodes += std::exchange(run.expression_size, 0);
    if (editor.unmeasured_nodes > max_expression_size) {
        editor.unmeasured_nodes = 0;
        measure_shapes(lua);
    }
    if (editor.unmeasured_chunks > static_cast<double>(256 + (run.assets.edit >> 17))) {
        editor.unmeasured_chunks = 0;
        run.assets.edit = editor.edit.memory_bytes();
        require_memory(lua, 0);
    }
}

}  // namespace

int call_world(lua_State* lua, WorldMethod function) {
    if (luaL_testudata(lua, 1, type_name<Editor*>) == nullptr)
        raise(lua, "call the world with a colon, as in world:add(shape)");
    Run& run = run_of(lua);
    const WorkMeter::Discount editing(run.work, editing_share);
    spend(lua, world_call_work);
    must(lua, run.editor->share(run.materials));
    const int results = function(lua, *run.editor);
    run.editor->adopt_materials(run.materials);
    measure_memory(lua, *run.editor);
    return results;
}

void commit_edit(lua_State* lua, Editor& editor) {
    spend(lua, commit_work + instance_work * static_cast<double>(editor.world.models().instances().size()));
    must(lua, editor.commit());
    run_of(lua).assets.edit = 0;
}

VoxelPos voxel_argument(lua_State* lua, int first) {
    return {argument(lua, first).integer(), argument(lua, first + 1).integer(),
            argument(lua, first + 2).integer()};
}

InstanceId instance_at(lua_State* lua, int index) {
    return {static_cast<std::uint32_t>(argument(lua, index).integer())};
}

VoxelPos touched(Editor& editor, VoxelPos p) {
    if (std::exchange(editor.last_chunk, chunk_of(p)) != chunk_of(p)) ++editor.unmeasured_chunks;
    return p;
}

Models& models_of(lua_State* lua, Editor& editor) {
    if (!editor.has_models) spend(lua, 100 * static_cast<double>(editor.world.models().instances().size()));
    return editor.models();
}

}  // namespace karst::script
