#include "script/sandbox.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <utility>

namespace karst::script {
namespace {

constexpr std::size_t max_expression_size = 2'000'000;
constexpr std::size_t max_line = 2000;
constexpr int instructions_between_checks = 100;

// Left out are all that can catch the error of a limit, run code in a finalizer, or loop for long in C.
constexpr std::string_view prelude = R"(
    for _, name in ipairs{"collectgarbage", "dofile", "getmetatable", "load", "loadfile", "pcall", "rawset",
                          "setmetatable", "warn", "xpcall"} do _G[name] = nil end
    for _, name in ipairs{"dump", "find", "gmatch", "gsub", "match"} do string[name] = nil end
    table.move = nil
    local rep, error, type = string.rep, error, type
    function string.rep(text, count, separator)
        if text == "" and (separator or "") == "" then return "" end
        return rep(text, count, separator)
    end
    local sort = table.sort
    function table.sort(list, before)
        return sort(list, function(a, b) if before then return before(a, b) end return a < b end)
    end
    for _, name in ipairs{"insert", "remove", "sort"} do
        local original = table[name]
        table[name] = function(list, ...)
            if type(list) ~= "table" then error("table." .. name .. " needs a table", 2) end
            if #list > 1e7 then error("the list is too long", 2) end
            return original(list, ...)
        end
    end
)";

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

/// The edits that turn one into the other. The same letters in another order count as one.
std::size_t unlikeness(std::string_view a, std::string_view b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 1; j < row.size(); ++j) {
            diagonal = std::exchange(
                row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter == b[j - 1] ? 0 : 1)}));
        }
    }
    return std::ranges::is_permutation(a, b) ? 1 : row.back();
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
    lua_call(lua, 0, 0);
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

std::string suggestion(std::string_view unknown, const std::vector<std::string>& known) {
    constexpr std::size_t longest = 40;
    const auto nearest = std::ranges::min_element(known, {}, [&](std::string_view name) {
        return unlikeness(unknown.substr(0, longest), name.substr(0, longest));
    });
    return nearest == known.end() ? "" : fmt::format("; did you mean '{}'?", *nearest);
}

void refuse_unknown_names(lua_State* lua, const char* kind) {
    lua_newtable(lua);
    lua_pushstring(lua, kind);
    lua_pushcclosure(lua, refuse_name, 1);
    lua_setfield(lua, -2, "__index");
    lua_setmetatable(lua, -2);
}

}  // namespace karst::script
