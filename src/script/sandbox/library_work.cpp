// Wraps the functions of Lua's standard library so that they count their work. Lua's hook sees a call of a C
// function as one instruction, however long it takes. The memory of a long result is counted where it is
// allocated, and the rest of the work here.
#include "script/sandbox/sandbox.h"

#include <algorithm>

namespace karst::script {
namespace {

constexpr double call_work = 20, value_work = 8, formatting_work = 150;

/// The work of a call, judged by its arguments before it runs. Bad ones are left for the function to refuse.
using Estimate = double (*)(lua_State*);

double length_at(lua_State* lua, int index) {
    return lua_type(lua, index) == LUA_TSTRING || lua_istable(lua, index)
               ? static_cast<double>(lua_rawlen(lua, index))
               : 0;
}

double number_at(lua_State* lua, int index, double otherwise) {
    int is_integer = 0;
    const lua_Integer value = lua_tointegerx(lua, index, &is_integer);
    return is_integer != 0 ? static_cast<double>(value) : otherwise;
}

double only_values(lua_State* /*lua*/) {
    return 0;
}

double scanning_first(lua_State* lua) {
    return length_at(lua, 1);
}

double parsing_first(lua_State* lua) {
    return 3 * length_at(lua, 1);
}

double formatting_one(lua_State* /*lua*/) {
    return formatting_work;
}

double formatting(lua_State* lua) {
    double work = parsing_first(lua);
    for (int i = 2; i <= lua_gettop(lua); ++i) work += formatting_work + length_at(lua, i) / 16;
    return work;
}

double repeating(lua_State* lua) {
    // More than fits in memory is refused at once, with a better message.
    const double count = std::max(number_at(lua, 2, 0), 0.0);
    return count > static_cast<double>(run_of(lua).options.memory_limit) ? 0 : 4 * count;
}

double joining(lua_State* lua) {
    const double first = number_at(lua, 3, 1);
    // It stops at the first gap, and a table cannot have more items than fit in memory.
    const double most = static_cast<double>(run_of(lua).options.memory_limit) / 16;
    const double count = std::clamp(number_at(lua, 4, length_at(lua, 1)) - first + 1, 0.0, most);
    return count * 30;
}

/// For `table.insert` and `table.remove`, which move all that follows a position, if they are given one.
template <int arguments_with_position>
double shifting(lua_State* lua) {
    if (lua_gettop(lua) < arguments_with_position) return 0;
    const double length = length_at(lua, 1);
    return value_work * std::clamp(length - number_at(lua, 2, length), 0.0, length);
}

/// Its upvalue is the original. Calling that directly leaves Lua's messages naming the script's call.
template <Estimate estimate>
int metered(lua_State* lua) {
    spend(lua, call_work + value_work * lua_gettop(lua) + estimate(lua));
    const int results = lua_tocfunction(lua, lua_upvalueindex(1))(lua);
    run_of(lua).work.add(value_work * results);
    return results;
}

void wrap(lua_State* lua, const char* library, std::initializer_list<const char*> names,
          lua_CFunction wrapper) {
    lua_getglobal(lua, library);
    for (const char* const name : names) {
        lua_getfield(lua, -1, name);
        lua_pushcclosure(lua, wrapper, 1);
        lua_setfield(lua, -2, name);
    }
    lua_pop(lua, 1);
}

}  // namespace

void meter_libraries(lua_State* lua) {
    wrap(lua, LUA_GNAME, {"assert", "select"}, metered<only_values>);
    wrap(lua, LUA_GNAME, {"tonumber"}, metered<parsing_first>);
    wrap(lua, LUA_GNAME, {"tostring"}, metered<formatting_one>);
    wrap(lua, LUA_MATHLIBNAME, {"max", "min"}, metered<only_values>);
    wrap(lua, LUA_STRLIBNAME, {"byte", "char", "sub"}, metered<only_values>);
    wrap(lua, LUA_STRLIBNAME, {"lower", "reverse", "upper"}, metered<scanning_first>);
    wrap(lua, LUA_STRLIBNAME, {"packsize", "unpack"}, metered<parsing_first>);
    wrap(lua, LUA_STRLIBNAME, {"format", "pack"}, metered<formatting>);
    wrap(lua, LUA_STRLIBNAME, {"rep"}, metered<repeating>);
    wrap(lua, LUA_TABLIBNAME, {"pack", "unpack"}, metered<only_values>);
    wrap(lua, LUA_TABLIBNAME, {"concat"}, metered<joining>);
    wrap(lua, LUA_TABLIBNAME, {"insert"}, metered<shifting<3>>);
    wrap(lua, LUA_TABLIBNAME, {"remove"}, metered<shifting<2>>);
}

}  // namespace karst::script
