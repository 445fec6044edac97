// The limit on what a script keeps outside Lua's own memory: textures, voxels, models, shapes and edits.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

struct lua_State;

namespace karst {
struct Material;
class MaterialTable;
struct ModelSet;
}  // namespace karst

namespace karst::script {

struct AssetMemory {
    struct Entry {
        std::weak_ptr<const void> owner;
        std::size_t bytes;
    };

    [[nodiscard]] std::size_t total() const { return lasting + owned + shapes + edit; }

    std::vector<Entry> entries{};  ///< Some owners may be gone, until memory runs short.
    std::size_t owned = 0;         ///< The sum of the entries.
    std::size_t lasting = 0;       ///< What stays until the script ends.
    std::size_t shapes = 0;        ///< An edit script's shapes and fields, as last measured.
    std::size_t edit = 0;          ///< Its uncommitted changes, likewise.
};

/// Raises unless there is room for this many more bytes, once the garbage is collected.
void require_memory(lua_State* lua, std::size_t bytes);
/// As `require_memory`, and then counts the bytes until the script ends.
void hold_memory(lua_State* lua, std::size_t bytes);
/// As `require_memory`, and then counts the bytes for as long as `owner` lives.
void hold_memory(lua_State* lua, std::size_t bytes, const std::shared_ptr<const void>& owner);

/// Notes the shape or field on top of the stack for `measure_shapes`, without keeping it alive.
void track_shape(lua_State* lua);
/// Sets `AssetMemory::shapes` by the nodes that can still be reached. Shapes share nodes, so only a walk over
/// them all can tell. Raises if they are too many.
void measure_shapes(lua_State* lua);

/// Roughly, the bytes of a material in a table, and of a whole table.
[[nodiscard]] std::size_t memory_of(const Material& material);
[[nodiscard]] std::size_t memory_of(const MaterialTable& materials);
/// Roughly, the bytes that a copy of a model takes. It shares the voxels, so they are left out.
[[nodiscard]] std::size_t memory_of_copy(const ModelSet& model);

}  // namespace karst::script
