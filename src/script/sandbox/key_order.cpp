// Sorts a table's keys for the prelude's `pairs` and `next`, so that a script makes the same world on every
// run.
#include "script/sandbox/sandbox.h"

#include <algorithm>
#include <bit>

#include "script/bindings/arguments.h"

namespace karst::script {
namespace {

constexpr double listing_work = 50, comparing_work = 8;

struct Key {
    enum class Kind : std::uint8_t { number, text, boolean, material };

    Kind kind;
    double number = 0;
    lua_Integer whole = 0;  // Tells apart integers that round to one double.
    std::string_view text{};
    lua_Integer found_at = 0;

    friend auto operator<=>(const Key&, const Key&) = default;
};

Key key_on_top(lua_State* lua) {
    switch (lua_type(lua, -1)) {
        case LUA_TNUMBER: return {Key::Kind::number, lua_tonumber(lua, -1), lua_tointeger(lua, -1)};
        case LUA_TSTRING:
            return {.kind = Key::Kind::text, .text = {lua_tostring(lua, -1), lua_rawlen(lua, -1)}};
        case LUA_TBOOLEAN: return {.kind = Key::Kind::boolean, .whole = lua_toboolean(lua, -1)};
        default: break;
    }
    const auto* const material =
        static_cast<MaterialHandle*>(luaL_testudata(lua, -1, type_name<MaterialHandle>));
    if (material == nullptr)
        raise(lua, "only numbers, strings, booleans and materials have an order as keys");
    return {.kind = Key::Kind::material, .whole = material->id};
}

}  // namespace

int ordered_keys(lua_State* lua) {
    if (!lua_istable(lua, 1)) raise(lua, "pairs and next need a table");
    lua_settop(lua, 1);
    constexpr int as_found = 2;
    lua_newtable(lua);
    std::vector<Key> keys;
    for (lua_pushnil(lua); lua_next(lua, 1) != 0;) {
        lua_pop(lua, 1);
        keys.push_back(key_on_top(lua));
        keys.back().found_at = std::ssize(keys);
        lua_pushvalue(lua, -1);
        lua_rawseti(lua, as_found, keys.back().found_at);
    }
    // The comparisons that a sort makes depend on Lua's order, so their usual number is counted in advance.
    double bytes = 0;
    for (const Key& key : keys) bytes += static_cast<double>(key.text.size());
    const auto count_of_keys = static_cast<double>(keys.size());
    spend(lua, listing_work * (1 + count_of_keys) + static_cast<double>(std::bit_width(keys.size())) *
                                                        (comparing_work * count_of_keys + bytes / 16));
    std::ranges::sort(keys);
    lua_newtable(lua);
    lua_Integer count = 0;
    for (const Key& key : keys) {
        lua_rawgeti(lua, as_found, key.found_at);
        lua_rawseti(lua, -2, ++count);
    }
    return 1;
}

}  // namespace karst::script
