// Converts values between Lua and C++. A wrong one raises an error that says what was wanted.
#pragma once

#include <fmt/core.h>

#include <new>

#include "script/sandbox/sandbox.h"

namespace karst::script {

struct MaterialHandle {
    MaterialId id;
};

/// What the Lua function `model` loads or makes.
struct ModelAsset {
    /// One of the models that were placed in a saved world. Its instance has no ids yet.
    struct Part {
        std::shared_ptr<const ModelSet> set;  ///< Null for a group.
        Instance instance;
        std::optional<std::size_t> parent;  ///< An earlier part.
        int depth = 1;
    };

    std::shared_ptr<const ModelSet> set;
    std::vector<Part> parts{};
};

struct ModelHandle {
    std::shared_ptr<const ModelAsset> asset;
};

template <class T>
inline constexpr const char* type_name = nullptr;
template <>
inline constexpr const char* type_name<field::Field> = "field";
template <>
inline constexpr const char* type_name<field::Shape> = "shape";
template <>
inline constexpr const char* type_name<MaterialHandle> = "material";
template <>
inline constexpr const char* type_name<ModelHandle> = "model";
template <>
inline constexpr const char* type_name<Scene> = "scene";

/// Leaves the type's metatable on the stack.
template <class T>
void declare_type(lua_State* lua) {
    luaL_newmetatable(lua, type_name<T>);
    lua_pushcfunction(lua, [](lua_State* state) {
        static_cast<T*>(lua_touserdata(state, 1))->~T();
        return 0;
    });
    lua_setfield(lua, -2, "__gc");
}

template <class T>
int push_object(lua_State* lua, T value) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the value may be a pointer.
    new (lua_newuserdatauv(lua, sizeof(T), 0)) T(std::move(value));
    luaL_setmetatable(lua, type_name<T>);
    return 1;
}

/// These raise the value's error, if it has one. `nodes` is about how many it added.
int push(lua_State* lua, const field::Field& value, std::size_t nodes = 4);
int push(lua_State* lua, const field::Shape& value, std::size_t nodes = 40);

/// A value on Lua's stack, and what errors call it.
class Value {
public:
    Value(lua_State* lua, int index, std::string name)
        : lua_(lua), index_(lua_absindex(lua, index)), name_(std::move(name)) {}

    [[nodiscard]] bool given() const { return !lua_isnoneornil(lua_, index_); }
    [[nodiscard]] bool is_false() const {
        return lua_isboolean(lua_, index_) && lua_toboolean(lua_, index_) == 0;
    }
    [[nodiscard]] bool is_table() const { return lua_istable(lua_, index_); }

    /// Whether a table has a value under this key.
    [[nodiscard]] bool has(const char* key) const;

    [[nodiscard]] bool is_text() const { return lua_type(lua_, index_) == LUA_TSTRING; }

    [[nodiscard]] double number() const;
    [[nodiscard]] int integer() const;
    [[nodiscard]] bool boolean() const;
    [[nodiscard]] std::string text() const;
    /// The index of the text among `names`.
    [[nodiscard]] int choice(const std::vector<std::string>& names) const;
    [[nodiscard]] glm::dvec3 vector() const;
    /// From {x0, y0, z0, x1, y1, z1}.
    [[nodiscard]] Box region() const;
    /// From text such as "xz".
    [[nodiscard]] std::array<bool, 3> axes() const;
    /// From degrees, which must be a multiple of 90. The result is from 0 to 3.
    [[nodiscard]] int quarter_turns() const;
    /// sRGB text, a linear {r, g, b}, or one number for all three.
    [[nodiscard]] glm::vec3 color() const;
    /// A field, or a number as a constant field.
    [[nodiscard]] field::Field field() const;
    [[nodiscard]] field::Shape shape() const { return object<field::Shape>(); }
    /// A material, or the name of one.
    [[nodiscard]] MaterialId material() const;

    template <class T>
    [[nodiscard]] const T& object() const {
        const void* const found = luaL_testudata(lua_, index_, type_name<T>);
        if (found == nullptr) expected(fmt::format("a {}", type_name<T>));
        return *static_cast<const T*>(found);
    }

    using Reader = std::function<void(const Value&)>;
    using Keys = std::vector<std::pair<std::string, Reader>>;
    /// Gives each key of a table to its reader, in the readers' order. An unknown key is an error.
    void read_keys(const Keys& readers) const;
    /// Gives each item of a list to `reader`.
    void read_items(const Reader& reader) const;

    /// Calls a function with whole numbers, and gives its result to `reader`.
    void call(std::initializer_list<int> arguments, const Reader& reader) const;

    [[noreturn]] void expected(const std::string& what) const;

private:
    lua_State* lua_;
    int index_;
    std::string name_;
};

/// An argument of the running function, counted from 1.
[[nodiscard]] Value argument(lua_State* lua, int index);

/// A reader that stores a value, converted as the type of `target` asks.
template <class T>
Value::Reader into(T& target) {
    return [&target](const Value& value) {
        if constexpr (std::is_same_v<T, bool>) {
            target = value.boolean();
        } else if constexpr (std::is_integral_v<T>) {
            target = value.integer();
        } else if constexpr (std::is_floating_point_v<T>) {
            target = static_cast<T>(std::clamp(value.number(), -1e30, 1e30));
        } else if constexpr (std::is_same_v<T, glm::vec3>) {
            target = value.color();
        } else if constexpr (std::is_same_v<T, glm::dvec3>) {
            target = value.vector();
        } else if constexpr (std::is_same_v<T, field::Field>) {
            target = value.field();
        } else if constexpr (std::is_same_v<T, field::Shape>) {
            target = value.shape();
        } else {
            into(target.emplace())(value);
        }
    };
}

/// A reader that stores the place of a text among `names`.
template <class Enum>
Value::Reader choice_into(Enum& target, std::vector<std::string> names) {
    return [&target, names = std::move(names)](const Value& value) {
        target = static_cast<Enum>(value.choice(names));
    };
}

using Functions = std::initializer_list<std::pair<const char*, lua_CFunction>>;
/// Adds functions to the table on top of the stack.
void add_functions(lua_State* lua, Functions functions);

}  // namespace karst::script
