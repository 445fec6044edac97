// Each `Value` carries a name for errors, such as "argument 2 of sphere", which grows as tables are read.
// Reading counts towards the script's limit on work.
#include "script/bindings/arguments.h"

#include <fmt/format.h>

#include <cmath>

#include "karst/core/color.h"
#include "script/editor.h"
#include "script/sandbox/sandbox.h"

namespace karst::script {
namespace {

/// The work of reading one argument, key or item, most of which is making its name for errors.
constexpr double reading_work = 150;

template <class T>
int push_valid(lua_State* lua, const T& value, std::size_t nodes) {
    if (!value.error().empty()) raise(lua, std::string(value.error()));
    charge(lua, nodes);
    push_object(lua, value);
    if (run_of(lua).editor != nullptr) track_shape(lua);
    return 1;
}

}  // namespace

int push(lua_State* lua, const field::Field& value, std::size_t nodes) {
    return push_valid(lua, value, nodes);
}

int push(lua_State* lua, const field::Shape& value, std::size_t nodes) {
    return push_valid(lua, value, nodes);
}

Value argument(lua_State* lua, int index) {
    spend(lua, reading_work);
    lua_Debug call{};
    lua_getstack(lua, 0, &call);
    lua_getinfo(lua, "n", &call);
    const int shown = std::string_view(call.namewhat) == "method" ? index - 1 : index;
    const char* const function = call.name != nullptr ? call.name : "the function";
    return {
        lua, index,
        lua_istable(lua, index) && index == 1 ? function : fmt::format("argument {} of {}", shown, function)};
}

void add_functions(lua_State* lua, Functions functions) {
    for (const auto& [name, function] : functions) {
        lua_pushcfunction(lua, function);
        lua_setfield(lua, -2, name);
    }
}

void Value::call(std::initializer_list<int> arguments, const Reader& reader) const {
    if (!lua_isfunction(lua_, index_)) expected("a function");
    spend(lua_, reading_work);
    lua_pushvalue(lua_, index_);
    for (const int number : arguments) lua_pushinteger(lua_, number);
    lua_call(lua_, static_cast<int>(arguments.size()), 1);
    reader(Value(lua_, -1, "the result of " + name_));
    lua_pop(lua_, 1);
}

void Value::expected(const std::string& what) const {
    std::string found = given() ? fmt::format("a {}", luaL_typename(lua_, index_)) : "missing";
    if (lua_isuserdata(lua_, index_) != 0 && luaL_getmetafield(lua_, index_, "__name") == LUA_TSTRING)
        found = fmt::format("a {}", lua_tostring(lua_, -1));
    if (lua_type(lua_, index_) == LUA_TSTRING) found = fmt::format("'{:.40}'", lua_tostring(lua_, index_));
    if (lua_type(lua_, index_) == LUA_TNUMBER) {
        found = std::isnan(lua_tonumber(lua_, index_)) ? "NaN" : fmt::to_string(lua_tonumber(lua_, index_));
    }
    raise(lua_, fmt::format("{} must be {}, but is {}", name_, what, found));
}

double Value::number() const {
    if (lua_type(lua_, index_) != LUA_TNUMBER || !std::isfinite(lua_tonumber(lua_, index_)))
        expected("a finite number");
    return lua_tonumber(lua_, index_);
}

int Value::integer() const {
    const double value = number();
    if (value != std::floor(value) || std::abs(value) > std::numeric_limits<int>::max())
        expected("a whole number below 2^31");
    return static_cast<int>(value);
}

bool Value::boolean() const {
    if (!lua_isboolean(lua_, index_)) expected("true or false");
    return !is_false();
}

std::string Value::text() const {
    if (lua_type(lua_, index_) != LUA_TSTRING) expected("a string");
    spend(lua_, static_cast<double>(lua_rawlen(lua_, index_)) / 4);
    return {lua_tostring(lua_, index_), lua_rawlen(lua_, index_)};
}

int Value::choice(const std::vector<std::string>& names) const {
    const auto found = std::ranges::find(names, text());
    if (found == names.end()) expected(fmt::format("one of '{}'", fmt::join(names, "', '")));
    return static_cast<int>(found - names.begin());
}

glm::dvec3 Value::vector() const {
    if (!is_table() || lua_rawlen(lua_, index_) != 3) expected("a list of three numbers");
    glm::dvec3 vector(0);
    int axis = 0;
    read_items([&](const Value& item) { vector[axis++] = item.number(); });
    return vector;
}

Box Value::region() const {
    if (!is_table() || lua_rawlen(lua_, index_) != 6) expected("a region: {x0, y0, z0, x1, y1, z1}");
    std::vector<int> n;
    read_items([&](const Value& item) { n.push_back(item.integer()); });
    return {{n[0], n[1], n[2]}, {n[3], n[4], n[5]}};
}

bool Value::has(const char* key) const {
    const bool found = lua_getfield(lua_, index_, key) != LUA_TNIL;
    lua_pop(lua_, 1);
    return found;
}

std::array<bool, 3> Value::axes() const {
    const std::string letters = text();
    if (letters.empty() || letters.find_first_not_of("xyz") != std::string::npos)
        expected("axes, such as 'x' or 'xz'");
    const auto has = [&](char axis) { return letters.find(axis) != std::string::npos; };
    return {has('x'), has('y'), has('z')};
}

int Value::quarter_turns() const {
    if (integer() % 90 != 0) expected("a multiple of 90");
    return integer() / 90 & 3;
}

glm::vec3 Value::color() const {
    const auto narrow = [](double value) { return static_cast<float>(std::clamp(value, -1e30, 1e30)); };
    if (lua_type(lua_, index_) == LUA_TNUMBER) return glm::vec3(narrow(number()));
    if (is_table()) {
        const glm::dvec3 linear = vector();
        return {narrow(linear.r), narrow(linear.g), narrow(linear.b)};
    }
    const auto srgb = parse_srgb8(lua_type(lua_, index_) == LUA_TSTRING ? text() : "");
    if (!srgb) expected("a colour, as \"#rrggbb\" or {r, g, b}");
    return to_linear(*srgb);
}

field::Field Value::field() const {
    return lua_type(lua_, index_) == LUA_TNUMBER ? field::Field(number()) : object<field::Field>();
}

MaterialId Value::material() const {
    if (!is_text()) return object<MaterialHandle>().id;
    MaterialTable& materials = run_of(lua_).materials;
    const Editor* const editor = run_of(lua_).editor;
    const std::optional<MaterialId> id =
        editor != nullptr ? must(lua_, editor->look_for(text(), materials)) : materials.find(text());
    if (id) return *id;
    std::vector<std::string> known(materials.size());
    for (std::size_t i = 0; i < known.size(); ++i) known[i] = materials[static_cast<MaterialId>(i)].name;
    raise(lua_, fmt::format("unknown material '{:.60}'{}", text(), suggestion(text(), known)));
}

void Value::read_keys(const Keys& readers) const {
    if (!is_table()) expected("a table, in braces");
    spend(lua_, reading_work * static_cast<double>(readers.size()));
    std::vector<std::string> known;
    known.reserve(readers.size());
    for (const auto& reader : readers) known.push_back(reader.first);
    for (lua_pushnil(lua_); lua_next(lua_, index_) != 0; lua_pop(lua_, 1)) {
        if (lua_type(lua_, -2) != LUA_TSTRING)
            raise(lua_, fmt::format("{} takes names with its values, such as {} = ...", name_, known[0]));
        const std::string key = lua_tostring(lua_, -2);
        if (std::ranges::count(known, key) == 0)
            raise(lua_, fmt::format("unknown key '{:.60}' in {}{}", key, name_, suggestion(key, known)));
    }
    for (const auto& [key, reader] : readers) {
        if (lua_getfield(lua_, index_, key.c_str()) != LUA_TNIL)
            reader({lua_, -1, fmt::format("{}.{}", name_, key)});
        lua_pop(lua_, 1);
    }
}

void Value::read_items(const Reader& reader) const {
    if (!is_table()) expected("a list, in braces");
    const auto count = static_cast<lua_Integer>(lua_rawlen(lua_, index_));
    if (lua_pushnil(lua_); lua_next(lua_, index_) != 0) {
        if (count == 0) expected("a list, such as { {...}, {...} }, with no names at its top");
        lua_pop(lua_, 2);
    }
    for (lua_Integer i = 1; i <= count; ++i) {
        spend(lua_, reading_work);
        lua_rawgeti(lua_, index_, i);
        reader({lua_, -1, fmt::format("item {} of {}", i, name_)});
        lua_pop(lua_, 1);
    }
}

}  // namespace karst::script
