// A Lua state for a stranger's code. Lua is its C++ build, so its errors are exceptions and run destructors.
#pragma once

// Not <lua.hpp>, which asks for C linkage. On Debian 13 the C++ build does not have that.
#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>

#include <map>
#include <string>

#include "karst/script/scene_script.h"

namespace karst::script {

struct Editor;

/// What one run of a script keeps.
struct Run {
    const ScriptOptions& options;
    std::optional<std::filesystem::path> folder;  ///< Whose files it may read.
    std::chrono::steady_clock::time_point deadline = std::chrono::steady_clock::now() + options.time_limit;
    std::size_t memory = 0, expression_size = 0;
    MaterialTable materials{};
    // By `FileRequest::key`.
    std::map<std::string, field::Shape> stamps{};
    std::map<std::string, std::shared_ptr<const ModelSet>> model_files{};
    Editor* editor = nullptr;  ///< Null for a scene.
    Textures textures{};
};

using LuaState = std::unique_ptr<lua_State, void (*)(lua_State*)>;

/// Null if there is no memory. `run` must outlive it.
[[nodiscard]] LuaState make_state(Run& run);
/// Opens the harmless parts of Lua's libraries. May raise.
void open_libraries(lua_State* lua);

[[nodiscard]] Run& run_of(lua_State* lua);

/// Ends the script with its file, its line and this message.
[[noreturn]] void raise(lua_State* lua, const std::string& message);

/// The value, or else it raises the error.
template <class T>
T must(lua_State* lua, Result<T> result) {
    if (!result) raise(lua, result.error().message);
    if constexpr (!std::is_void_v<T>) return std::move(*result);
}

/// The file that a script names, if it may read it.
[[nodiscard]] std::filesystem::path allowed_file(lua_State* lua, const std::string& name);

/// Counts expression nodes, which live outside Lua's memory, and checks the time.
void charge(lua_State* lua, std::size_t nodes);

/// Makes reading a missing key of the table on top of the stack an error about that `kind` of name.
void refuse_unknown_names(lua_State* lua, const char* kind);

}  // namespace karst::script
