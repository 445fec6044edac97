// A sandboxed Lua state for untrusted scripts, with limits on their work, their memory and the files that
// they read. Lua is its C++ build, so its errors are exceptions and run destructors.
#pragma once

// Not <lua.hpp>, which asks for C linkage. On Debian 13 the C++ build does not have that.
#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "karst/script/scene_script.h"
#include "script/limits/asset_memory.h"
#include "script/limits/work_meter.h"

namespace karst::script {

/// The most that `charge` allows in a scene, and between two calls of the world in an edit script.
inline constexpr std::size_t max_expression_size = 2'000'000;

struct Editor;
struct ModelAsset;

/// What one run of a script keeps.
struct Run {
    const ScriptOptions& options;
    std::optional<std::filesystem::path> folder;  ///< Whose files it may read.
    WorkMeter work{options.time_limit};
    AssetMemory assets{};
    std::size_t memory = 0;           ///< Lua's own.
    std::size_t expression_size = 0;  ///< Made since the start, or since the last call of the world.
    MaterialTable materials{};
    // By `FileRequest::key`.
    std::map<std::string, field::Shape> stamps{};
    std::map<std::string, std::shared_ptr<const ModelAsset>> model_files{};
    Editor* editor = nullptr;  ///< Null for a scene.
    Textures textures{};
    std::set<std::filesystem::path> announced{};  ///< Files that `ScriptOptions::on_read` was told of.
    std::set<MaterialId>
        overruled_materials{};                 ///< Those that a warning has said the world keeps as they are.
    std::set<std::string> checked_textures{};  ///< The world's, once compared with any file of their name.
    /// Models whose copies were placed. Those share their voxels, which must therefore stay counted.
    std::set<std::shared_ptr<const ModelSet>> placed_sets{};
    /// The code of what was raised, and its file and line if it is about another file. Scripts cannot catch
    /// errors, so whatever is raised ends the run.
    Error raised{.message = {}, .code = ErrorCode::script};
};

using LuaState = std::unique_ptr<lua_State, void (*)(lua_State*)>;

/// Null if there is no memory. `run` must outlive it.
[[nodiscard]] LuaState make_state(Run& run);
/// Opens the harmless parts of Lua's libraries. May raise.
void open_libraries(lua_State* lua);

[[nodiscard]] Run& run_of(lua_State* lua);

/// Ends the script with its file, its line and this message, as a mistake in the script.
[[noreturn]] void raise(lua_State* lua, const std::string& message);
/// The same for another cause, such as a limit.
[[noreturn]] void raise(lua_State* lua, ErrorCode code, const std::string& message);
/// The same for a call that failed. Its code and its file are kept, but a bad argument is the script's
/// mistake.
[[noreturn]] void raise(lua_State* lua, const Error& error);

/// The value, or else it raises the error.
template <class T>
T must(lua_State* lua, Result<T> result) {
    if (!result) raise(lua, result.error());
    if constexpr (!std::is_void_v<T>) return std::move(*result);
}

/// Gives a line to `ScriptOptions::print`, as a warning.
void warn(lua_State* lua, const std::string& message);

/// Tells `ScriptOptions::on_read` of a file, unless it has been told.
void announce_read(lua_State* lua, const std::filesystem::path& path);
/// The file that a script names, if it may read it.
[[nodiscard]] std::optional<std::filesystem::path> file_in_folder(lua_State* lua, const std::string& name);
/// The same, but it announces the file, or else raises.
[[nodiscard]] std::filesystem::path allowed_file(lua_State* lua, const std::string& name);

/// Counts work, in the unit of `WorkMeter`, and raises if the script has done too much.
void spend(lua_State* lua, double work);
/// The work of collecting all garbage from this many bytes of Lua's memory.
[[nodiscard]] double collection_work(std::size_t bytes);
/// Counts expression nodes, which live outside Lua's memory, and the work of making them.
void charge(lua_State* lua, std::size_t nodes);

/// Makes reading a missing key of the table on top of the stack an error about that `kind` of name.
void refuse_unknown_names(lua_State* lua, const char* kind);

/// A Lua function that lists the keys of a table: numbers, strings by their bytes, booleans, and then
/// materials as they were declared. Lua's own order follows addresses in memory. Other keys raise an error.
int ordered_keys(lua_State* lua);

/// Makes those of Lua's own functions whose work depends on their arguments count it. The libraries must be
/// open.
void meter_libraries(lua_State* lua);

/// "; did you mean 'NAME'?", for the nearest of `known`.
[[nodiscard]] std::string suggestion(std::string_view unknown, const std::vector<std::string>& known);

}  // namespace karst::script
