#include "script/sandbox.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include "script/key_order.h"
#include "script/suggestion.h"

namespace karst::script {
namespace {

constexpr std::size_t max_expression_size = 2'000'000;
constexpr std::size_t max_line = 2000;
constexpr int instructions_between_checks = 100;

constexpr std::string_view prelude =
#include "prelude.inc"
    ;

void* allocate(void* context, void* block, std::size_t old_size, std::size_t size) {
    Run& run = *static_cast<Run*>(context);
    const std::size_t others = run.memory - (block != nullptr ? old_size : 0);
    if (size == 0) {
        std::free(block);
        run.memory = others;
        return nullptr;
    }
    void* const moved = size <= run.options.memory_limit - others ? std::realloc(block, size) : nullptr;
    if (moved != nullptr) run.memory = others + size;
    return moved;
}

int print(lua_State* lua) {
    std::string line;
    for (int i = 1, count = lua_gettop(lua); i <= count && line.size() < max_line; ++i) {
        line += i > 1 ? "\t" : "";
        line += std::string_view(luaL_tolstring(lua, i, nullptr)).substr(0, max_line);
        lua_pop(lua, 1);
    }
    if (run_of(lua).options.print) run_of(lua).options.print(line);
    return 0;
}

int refuse_name(lua_State* lua) {
    const std::string name = luaL_tolstring(lua, 2, nullptr);
    std::vector<std::string> known;
    for (lua_pushnil(lua); lua_next(lua, 1) != 0; lua_pop(lua, 1)) {
        if (lua_type(lua, -2) == LUA_TSTRING) known.emplace_back(lua_tostring(lua, -2));
    }
    std::ranges::sort(known);
    for (const char* const withheld :
         {"io", "os", "debug", "require", "package", "load", "dofile", "pcall", "setmetatable"}) {
        if (name == withheld) raise(lua, fmt::format("'{}' is not available to scripts", name));
    }
    raise(lua, fmt::format("unknown {} '{:.60}'{}", lua_tostring(lua, lua_upvalueindex(1)), name,
                           suggestion(name, known)));
}

}  // namespace

LuaState make_state(Run& run) {
    return {lua_newstate(allocate, &run), lua_close};
}

void open_libraries(lua_State* lua) {
    luaL_requiref(lua, LUA_GNAME, luaopen_base, 1);
    luaL_requiref(lua, LUA_MATHLIBNAME, luaopen_math, 1);
    lua_getfield(lua, -1, "randomseed");
    lua_pushinteger(lua, run_of(lua).options.seed);
    lua_call(lua, 1, 0);
    luaL_requiref(lua, LUA_STRLIBNAME, luaopen_string, 1);
    luaL_requiref(lua, LUA_TABLIBNAME, luaopen_table, 1);
    lua_pop(lua, 4);
    lua_register(lua, "print", print);
    if (luaL_loadbufferx(lua, prelude.data(), prelude.size(), "=karst", "t") != LUA_OK) lua_error(lua);
    lua_pushcfunction(lua, ordered_keys);
    lua_call(lua, 1, 0);
    lua_sethook(
        lua, [](lua_State* state, lua_Debug* /*event*/) { charge(state, 0); }, LUA_MASKCOUNT,
        instructions_between_checks);
}

Run& run_of(lua_State* lua) {
    void* run = nullptr;
    lua_getallocf(lua, &run);
    return *static_cast<Run*>(run);
}

void raise(lua_State* lua, const std::string& message) {
    lua_Debug frame{};
    for (int level = 0; lua_getstack(lua, level, &frame) != 0 && frame.currentline <= 0; ++level)
        lua_getinfo(lua, "Sl", &frame);
    const std::string place =
        frame.currentline > 0
            ? fmt::format("{}:{}: ", static_cast<const char*>(frame.short_src), frame.currentline)
            : "";
    lua_pushstring(lua, (place + message).c_str());
    lua_error(lua);
    std::abort();  // Not reached, but lua_error is not declared so.
}

std::filesystem::path allowed_file(lua_State* lua, const std::string& name) {
    const std::optional<std::filesystem::path>& folder = run_of(lua).folder;
    if (!folder) raise(lua, "a scene that is not a file cannot read files");
    // Links are followed first, so that none leads out of the folder.
    std::error_code error;
    std::filesystem::path path = weakly_canonical(*folder / name, error);
    const std::filesystem::path relative = path.lexically_relative(*folder);
    if (error || relative.empty() || *relative.begin() == "..")
        raise(lua, fmt::format("'{}' is not in the script's folder or below it", name));
    if (run_of(lua).options.on_read) run_of(lua).options.on_read(path);
    return path;
}

void charge(lua_State* lua, std::size_t nodes) {
    Run& run = run_of(lua);
    run.expression_size += nodes;
    if (run.expression_size > max_expression_size)
        raise(lua, "the script makes too many shapes, fields and models");
    if (std::chrono::steady_clock::now() > run.deadline) {
        raise(lua, fmt::format("the script ran for more than {} s; is this loop endless?",
                               std::chrono::duration<double>(run.options.time_limit).count()));
    }
}

void refuse_unknown_names(lua_State* lua, const char* kind) {
    lua_newtable(lua);
    lua_pushstring(lua, kind);
    lua_pushcclosure(lua, refuse_name, 1);
    lua_setfield(lua, -2, "__index");
    lua_setmetatable(lua, -2);
}

}  // namespace karst::script
