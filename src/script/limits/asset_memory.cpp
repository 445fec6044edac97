#include "script/limits/asset_memory.h"

#include <unordered_set>

#include "field/shape_data.h"
#include "script/bindings/arguments.h"
#include "voxel/graph/posing.h"
#include "voxel/texture_names.h"

namespace karst::script {
namespace {

constexpr const char* tracked_shapes = "tracked shapes";
/// With its arguments, and the heap's own bytes.
constexpr std::size_t node_bytes = 160;
/// Every entry counts for at least this, which bounds their number.
constexpr std::size_t least_entry_bytes = 256;
constexpr double node_visit_work = 100;

void collect_garbage(lua_State* lua) {
    Run& run = run_of(lua);
    lua_gc(lua, LUA_GCCOLLECT);
    spend(lua, collection_work(run.memory) + 10 * static_cast<double>(run.assets.entries.size()));
    std::erase_if(run.assets.entries, [&](const AssetMemory::Entry& entry) {
        const bool gone = entry.owner.expired();
        if (gone) run.assets.owned -= entry.bytes;
        return gone;
    });
}

/// Leaves the list of tracked values on the stack. Lua takes each out of it before it destroys that value.
void push_tracked(lua_State* lua) {
    luaL_checkstack(lua, 6, nullptr);
    if (luaL_getsubtable(lua, LUA_REGISTRYINDEX, tracked_shapes) != 0) return;
    lua_newtable(lua);
    lua_pushliteral(lua, "v");
    lua_setfield(lua, -2, "__mode");
    lua_setmetatable(lua, -2);
}

}  // namespace

void require_memory(lua_State* lua, std::size_t bytes) {
    const Run& run = run_of(lua);
    const std::size_t limit = run.options.asset_memory_limit;
    const auto fits = [&] { return bytes <= limit && run.assets.total() <= limit - bytes; };
    if (fits()) return;
    collect_garbage(lua);
    if (fits()) return;
    raise(lua, ErrorCode::too_large,
          run.assets.edit > limit / 2
              ? fmt::format("the uncommitted edits need more than {} MiB; call world:commit() more often",
                            limit >> 20)
              : fmt::format("the script's textures, voxels, models and shapes need more than {} MiB",
                            limit >> 20));
}

void hold_memory(lua_State* lua, std::size_t bytes) {
    require_memory(lua, bytes);
    run_of(lua).assets.lasting += bytes;
}

void hold_memory(lua_State* lua, std::size_t bytes, const std::shared_ptr<const void>& owner) {
    bytes += least_entry_bytes;
    require_memory(lua, bytes);
    AssetMemory& assets = run_of(lua).assets;
    assets.entries.push_back({owner, bytes});
    assets.owned += bytes;
}

void track_shape(lua_State* lua) {
    push_tracked(lua);
    lua_pushvalue(lua, -2);
    lua_rawsetp(lua, -2, lua_touserdata(lua, -1));
    lua_pop(lua, 1);
}

void measure_shapes(lua_State* lua) {
    collect_garbage(lua);
    std::unordered_set<const field::Node*> seen;
    std::vector<const field::Node*> pending;
    const auto reach = [&](const field::Field& value) {
        if (const field::Node* const node = node_of(value).get(); seen.insert(node).second)
            pending.push_back(node);
    };
    push_tracked(lua);
    for (lua_pushnil(lua); lua_next(lua, -2) != 0; lua_pop(lua, 1)) {
        if (const void* const value = luaL_testudata(lua, -1, type_name<field::Field>)) {
            reach(*static_cast<const field::Field*>(value));
            continue;
        }
        const field::ShapeData& shape = data_of(*static_cast<const field::Shape*>(lua_touserdata(lua, -1)));
        for (const field::Field* const part : {&shape.distance, &shape.material, &shape.nearest_material,
                                               &shape.solid_distance, &shape.fluid_distance})
            reach(*part);
    }
    lua_pop(lua, 1);
    while (!pending.empty()) {
        const field::Node* const node = pending.back();
        pending.pop_back();
        std::ranges::for_each(node->arguments, reach);
    }
    run_of(lua).assets.shapes = seen.size() * node_bytes;
    spend(lua, static_cast<double>(seen.size()) * node_visit_work);
    require_memory(lua, 0);
}

std::size_t memory_of(const Material& material) {
    std::size_t bytes = sizeof material + 2 * material.name.size() + std::span(material.boxes).size_bytes();
    bytes += std::span(material.faces).size_bytes();
    for_each_texture_name(material, [&](const std::string& texture) { bytes += texture.size(); });
    return bytes;
}

std::size_t memory_of(const MaterialTable& materials) {
    std::size_t bytes = 0;
    for (std::size_t id = 0; id < materials.size(); ++id)
        bytes += memory_of(materials[static_cast<MaterialId>(id)]);
    return bytes;
}

std::size_t memory_of_copy(const ModelSet& model) {
    std::size_t bytes = memory_of(model.materials) + std::span(model.canvases).size_bytes();
    for (const auto& entry : model.textures) bytes += sizeof entry + entry.first.size();
    for (const Instance& node : model.nodes) bytes += sizeof node + own_heap_bytes(node);
    for (const auto& entry : model.layers) bytes += sizeof entry + entry.second.name.size();
    for (const ForeignData& kept : model.foreign) bytes += sizeof kept + kept.bytes.size();
    for (const Volume& volume : model.models)
        bytes += sizeof volume + 2 * sizeof(Chunk) * volume.chunk_positions().size();
    return bytes;
}

}  // namespace karst::script
