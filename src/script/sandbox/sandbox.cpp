// Enforces the limits through Lua's allocator and a hook that counts instructions. Only the base, math,
// string and table libraries are opened, and `prelude.lua` then removes or replaces their unsafe parts.
#include "script/sandbox/sandbox.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <utility>

namespace karst::script {
namespace {

constexpr std::size_t max_line = 2000, max_file_name = 4096;
constexpr int instructions_between_checks = 100;
// Work, in the unit of `WorkMeter`.
constexpr double instruction_work = 5, node_work = 20, line_work = 2000, path_work = 5000;
constexpr double object_work = 60, short_string_work = 200, string_byte_work = 0.25;
/// Lua keeps one copy of each string whose allocation is smaller than this.
constexpr std::size_t least_long_string = 66;

constexpr std::string_view prelude =
#include "prelude.inc"
    ;

/// Whether a table grows, or a short string is made anew, depends on hashes that Lua seeds differently on
/// each run. So only the other allocations are counted exactly. Tables grow by one item an instruction at
/// most.
void count_allocation(WorkMeter& meter, std::size_t kind, std::size_t size) {
    if (kind == LUA_TSTRING && size < least_long_string) {
        meter.add_inexact(short_string_work);
    } else if (kind == LUA_TSTRING) {
        meter.add(object_work + string_byte_work * static_cast<double>(size));
    } else if (kind == LUA_TTABLE || kind == LUA_TFUNCTION || kind == LUA_TUSERDATA) {
        meter.add(object_work);
    }
}

void* allocate(void* context, void* block, std::size_t old_size, std::size_t size) {
    Run& run = *static_cast<Run*>(context);
    const std::size_t others = run.memory - (block != nullptr ? old_size : 0);
    if (size == 0) {
        std::free(block);
        run.memory = others;
        return nullptr;
    }
    void* const moved = size <= run.options.memory_limit - others ? std::realloc(block, size) : nullptr;
    if (moved == nullptr) {
        // Lua now collects all garbage and asks again, which a script at the limit could cause without end.
        run.work.add_inexact(collection_work(run.memory));
        return nullptr;
    }
    run.memory = others + size;
    // For a new block, Lua gives the kind of object in place of the old size.
    if (block == nullptr) count_allocation(run.work, old_size, size);
    return moved;
}

void count_instructions(lua_State* lua, lua_Debug* /*event*/) {
    spend(lua, instructions_between_checks * instruction_work);
    if (const auto cause = run_of(lua).work.stalled()) raise(lua, ErrorCode::too_large, *cause);
}

int spend_for_prelude(lua_State* lua) {
    spend(lua, lua_tonumber(lua, 1));
    return 0;
}

void show_line(lua_State* lua, std::string_view line) {
    spend(lua, line_work + 4 * static_cast<double>(line.size()));
    Run& run = run_of(lua);
    const WorkMeter::Discount hosts_time(run.work, 0);
    if (run.options.print) run.options.print(line);
}

int print(lua_State* lua) {
    std::string line;
    for (int i = 1, count = lua_gettop(lua); i <= count && line.size() < max_line; ++i) {
        line += i > 1 ? "\t" : "";
        std::size_t length = 0;
        const char* const text = luaL_tolstring(lua, i, &length);
        line += std::string_view(text, strnlen(text, std::min(length, max_line)));
        lua_pop(lua, 1);
    }
    show_line(lua, line);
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

/// The Levenshtein distance, except that the same letters in another order count as one edit.
std::size_t edit_distance(std::string_view a, std::string_view b) {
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
    meter_libraries(lua);
    lua_register(lua, "print", print);
    if (luaL_loadbufferx(lua, prelude.data(), prelude.size(), "=karst", "t") != LUA_OK) lua_error(lua);
    lua_pushcfunction(lua, ordered_keys);
    lua_pushcfunction(lua, spend_for_prelude);
    lua_call(lua, 2, 0);
    lua_sethook(lua, count_instructions, LUA_MASKCOUNT, instructions_between_checks);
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

void raise(lua_State* lua, ErrorCode code, const std::string& message) {
    raise(lua, Error{message, code});
}

void raise(lua_State* lua, const Error& error) {
    if (error.code != ErrorCode::invalid_argument) run_of(lua).raised = error;
    raise(lua, error.message);
}

void warn(lua_State* lua, const std::string& message) {
    show_line(lua, "warning: " + message);
}

void announce_read(lua_State* lua, const std::filesystem::path& path) {
    Run& run = run_of(lua);
    const auto [entry, is_new] = run.announced.insert(path.lexically_normal());
    const WorkMeter::Discount hosts_time(run.work, 0);
    if (is_new && run.options.on_read) run.options.on_read(*entry);
}

std::optional<std::filesystem::path> file_in_folder(lua_State* lua, const std::string& name) {
    const std::optional<std::filesystem::path>& folder = run_of(lua).folder;
    if (!folder) return std::nullopt;
    spend(lua, path_work + 50 * static_cast<double>(name.size()));
    // Links are followed first, so that none leads out of the folder.
    std::error_code error;
    std::filesystem::path path = weakly_canonical(*folder / name, error);
    const std::filesystem::path relative = path.lexically_relative(*folder);
    if (error || relative.empty() || *relative.begin() == "..") return std::nullopt;
    return path;
}

std::filesystem::path allowed_file(lua_State* lua, const std::string& name) {
    if (!run_of(lua).folder) raise(lua, ErrorCode::denied, "a scene that is not a file cannot read files");
    if (name.size() > max_file_name)
        raise(lua, fmt::format("the name '{:.60}...' is too long for a file", name));
    const std::optional<std::filesystem::path> path = file_in_folder(lua, name);
    if (!path)
        raise(lua, ErrorCode::denied, fmt::format("'{}' is not in the script's folder or below it", name));
    announce_read(lua, *path);
    return *path;
}

void spend(lua_State* lua, double work) {
    WorkMeter& meter = run_of(lua).work;
    meter.add(work);
    if (const auto cause = meter.exceeded()) raise(lua, ErrorCode::too_large, *cause);
}

double collection_work(std::size_t bytes) {
    // Whole mebibytes, since the sizes of tables differ a little from run to run.
    return 0.5 * static_cast<double>(((bytes >> 20) + 1) << 20);
}

void charge(lua_State* lua, std::size_t nodes) {
    Run& run = run_of(lua);
    run.expression_size += nodes;
    if (run.expression_size > max_expression_size)
        raise(lua, ErrorCode::too_large, "the script makes too many shapes, fields and models");
    spend(lua, node_work * static_cast<double>(nodes));
}

void refuse_unknown_names(lua_State* lua, const char* kind) {
    lua_newtable(lua);
    lua_pushstring(lua, kind);
    lua_pushcclosure(lua, refuse_name, 1);
    lua_setfield(lua, -2, "__index");
    lua_setmetatable(lua, -2);
}

std::string suggestion(std::string_view unknown, const std::vector<std::string>& known) {
    constexpr std::size_t longest = 40;
    constexpr std::size_t most_listed = 12;
    const auto distance = [&](std::string_view name) -> std::size_t {
        return edit_distance(unknown.substr(0, longest), name.substr(0, longest));
    };
    const auto nearest = std::ranges::min_element(known, {}, distance);
    if (nearest == known.end()) return "";
    if (distance(*nearest) <= 2 + unknown.size() / 5) return fmt::format("; did you mean '{}'?", *nearest);
    return known.size() <= most_listed ? fmt::format("; expected one of: {}", fmt::join(known, ", ")) : "";
}

}  // namespace karst::script
