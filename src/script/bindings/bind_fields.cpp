// Lua bindings for fields: x, y and z, arithmetic through metamethods, the mathematical functions and noise.
#include "field/eval/tape.h"
#include "script/bindings/bindings.h"

namespace karst::script {
namespace {

using field::Field;

Field field_at(lua_State* lua, int index) {
    return argument(lua, index).field();
}

/// Pushes the result as a plain number if all the arguments were numbers, so that it can go wherever a number
/// can, and otherwise as a field.
int push_result(lua_State* lua, const Field& result, std::size_t nodes = 4) {
    for (int i = 1; i <= lua_gettop(lua); ++i) {
        if (lua_type(lua, i) != LUA_TNUMBER) return push(lua, result, nodes);
    }
    if (!result.error().empty()) raise(lua, std::string(result.error()));
    constexpr double folding_work = 1000;
    spend(lua, folding_work);
    const field::Tape tape = must(lua, field::lower(result, 0, {0, 0, &run_of(lua).materials}));
    const double value = tape.instructions[tape.material].range.low;
    if (value == std::floor(value) && std::abs(value) < 0x1p31) {
        lua_pushinteger(lua, static_cast<lua_Integer>(value));
    } else {
        lua_pushnumber(lua, value);
    }
    return 1;
}

template <Field (*function)(const Field&)>
int unary(lua_State* lua) {
    return push_result(lua, function(field_at(lua, 1)));
}

/// Takes two or more arguments, from the left.
template <Field (*function)(const Field&, const Field&)>
int binary(lua_State* lua) {
    Field result = field_at(lua, 1);
    const int count = std::max(lua_gettop(lua), 2);
    for (int i = 2; i <= count; ++i) result = function(result, field_at(lua, i));
    return push_result(lua, result, count);
}

template <Field (*function)(const Field&, const Field&, const Field&)>
int ternary(lua_State* lua) {
    return push_result(lua, function(field_at(lua, 1), field_at(lua, 2), field_at(lua, 3)), 12);
}

int power(lua_State* lua) {
    const Field base = field_at(lua, 1);
    const int exponent = argument(lua, 2).integer();
    if (exponent < 1 || exponent > 16) raise(lua, "a field's power must be a whole number from 1 to 16");
    Field result = base;
    for (int i = 1; i < exponent; ++i) result = result * base;
    return push(lua, result, exponent);
}

Field modulo(const Field& a, const Field& b) {
    return a - floor(a / b) * b;
}

int compare(lua_State* lua) {
    raise(
        lua,
        "a field has a different value at each point, so it cannot be compared; use if_negative, min or max");
}

int at(lua_State* lua) {
    return push(lua, field_at(lua, 1).at(field_at(lua, 2), field_at(lua, 3), field_at(lua, 4)));
}

template <Field (*function)(const field::Noise&)>
int noise(lua_State* lua) {
    field::Noise noise;
    argument(lua, 1).read_keys({{"size", into(noise.size)},
                                {"octaves", into(noise.octaves)},
                                {"gain", into(noise.gain)},
                                {"lacunarity", into(noise.lacunarity)},
                                {"cellular", into(noise.cellular)},
                                {"ridged", into(noise.ridged)},
                                {"seed", into(noise.seed)}});
    return push(lua, function(noise), std::size_t{30} * noise.octaves);
}

}  // namespace

void bind_fields(lua_State* lua) {
    declare_type<Field>(lua);
    add_functions(lua, {{"__add", binary<(field::operator+)>},
                        {"__sub", binary<(field::operator-)>},
                        {"__mul", binary<(field::operator*)>},
                        {"__div", binary<(field::operator/)>},
                        {"__unm", unary<(field::operator-)>},
                        {"__mod", binary<modulo>},
                        {"__pow", power},
                        {"__lt", compare},
                        {"__le", compare}});
    lua_newtable(lua);
    add_functions(lua, {{"at", at}});
    refuse_unknown_names(lua, "method of a field");
    lua_setfield(lua, -2, "__index");
    lua_pop(lua, 1);

    for (const auto& [name, axis] :
         {std::pair("x", field::x()), std::pair("y", field::y()), std::pair("z", field::z())}) {
        push(lua, axis);
        lua_setfield(lua, -2, name);
    }
    add_functions(lua, {{"abs", unary<field::abs>},
                        {"floor", unary<field::floor>},
                        {"sqrt", unary<field::sqrt>},
                        {"sin", unary<field::sin>},
                        {"cos", unary<field::cos>},
                        {"min", binary<field::min>},
                        {"max", binary<field::max>},
                        {"clamp", ternary<field::clamp>},
                        {"mix", ternary<field::mix>},
                        {"smoothstep", ternary<field::smoothstep>},
                        {"if_negative", ternary<field::if_negative>},
                        {"noise2", noise<field::noise2>},
                        {"noise3", noise<field::noise3>}});
}

}  // namespace karst::script
