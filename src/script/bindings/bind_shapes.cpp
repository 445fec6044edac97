// Lua bindings for shapes: the primitives, the boolean operations, and the methods that transform and paint a
// shape.
#include "field/shape_data.h"
#include "karst/field/variants.h"
#include "script/bindings/bindings.h"

namespace karst::script {
namespace {

using field::Shape;

// The most nodes that a tile or a scatter makes, roughly.
constexpr std::size_t layered_nodes = 4000;
// What each variant after the first adds to a scatter.
constexpr std::size_t variant_nodes = 500;

double number(lua_State* lua, int index) {
    return argument(lua, index).number();
}

Shape self(lua_State* lua) {
    return argument(lua, 1).shape();
}

void expect_at_most(lua_State* lua, int count) {
    if (lua_gettop(lua) > count) argument(lua, count + 1).expected("left out");
}

template <class Result, class... Parameters>
constexpr int arity_of(Result (* /*function*/)(Parameters...)) {
    return sizeof...(Parameters);
}

/// For a function whose arguments are all numbers.
template <auto function>
int primitive(lua_State* lua) {
    std::array<double, arity_of(function)> sizes{};
    expect_at_most(lua, sizes.size());
    for (int i = 0; i < std::ssize(sizes); ++i) sizes[i] = number(lua, i + 1);
    return push(lua, std::apply(function, sizes));
}

template <Shape (Shape::*method)(double, double, double) const, std::size_t nodes = 40>
int with_vector(lua_State* lua) {
    const Shape shape = self(lua);
    expect_at_most(lua, 4);
    const glm::dvec3 v{number(lua, 2), number(lua, 3), number(lua, 4)};
    return push(lua, (shape.*method)(v.x, v.y, v.z), nodes);
}

template <Shape (Shape::*method)(double) const>
int with_number(lua_State* lua) {
    expect_at_most(lua, 2);
    return push(lua, (self(lua).*method)(number(lua, 2)));
}

/// The arguments from `first` to `last`, which are shapes or lists of them.
std::vector<Shape> shapes_from(lua_State* lua, int first, int last) {
    std::vector<Shape> shapes;
    const auto add = [&](const Value& value) {
        charge(lua, 12);
        shapes.push_back(value.shape());
    };
    for (int i = first; i <= last; ++i) {
        if (const Value value = argument(lua, i); value.is_table()) {
            value.read_items(add);
        } else {
            add(value);
        }
    }
    return shapes;
}

int union_of(lua_State* lua) {
    return push(lua, field::union_of(shapes_from(lua, 1, lua_gettop(lua))));
}

int intersect(lua_State* lua) {
    Shape result = self(lua);
    for (const Shape& other : shapes_from(lua, 2, lua_gettop(lua))) result = field::intersect(result, other);
    return push(lua, result);
}

int subtract(lua_State* lua) {
    return push(lua, field::subtract(self(lua), field::union_of(shapes_from(lua, 2, lua_gettop(lua)))));
}

template <Shape (*function)(const Shape&, const Shape&, double)>
int smooth(lua_State* lua) {
    return push(lua, function(self(lua), argument(lua, 2).shape(), number(lua, 3)));
}

int scale(lua_State* lua) {
    return lua_gettop(lua) == 2 ? with_number<&Shape::scale>(lua) : with_vector<&Shape::scale>(lua);
}

int mirror(lua_State* lua) {
    const auto [x, y, z] = argument(lua, 2).axes();
    return push(lua, self(lua).mirror(x, y, z), 150);
}

int warp(lua_State* lua) {
    return push(lua,
                self(lua).warp(argument(lua, 2).field(), argument(lua, 3).field(), argument(lua, 4).field()));
}

int paint(lua_State* lua) {
    const MaterialId material = argument(lua, 2).material();
    field::Paint paint;
    argument(lua, 3).read_keys({{"inside", into(paint.inside)},
                                {"where", into(paint.where)},
                                {"above", into(paint.above)},
                                {"below", into(paint.below)},
                                {"depth", into(paint.depth)},
                                {"steeper_than", into(paint.steeper_than)},
                                {"flatter_than", into(paint.flatter_than)}});
    return push(lua, self(lua).paint(material, paint), 80);
}

int scatter(lua_State* lua) {
    field::Scatter options;
    argument(lua, 2).read_keys({{"ground", into(options.ground)},
                                {"lowest", into(options.lowest)},
                                {"highest", into(options.highest)},
                                {"spacing", into(options.spacing)},
                                {"chance", into(options.chance)},
                                {"min_scale", into(options.min_scale)},
                                {"max_scale", into(options.max_scale)},
                                {"random_turn", into(options.random_turn)},
                                {"seed", into(options.seed)}});
    const std::vector<Shape> variants = shapes_from(lua, 1, 1);
    // A save holds each list's own copy of the voxels, and so does the world that is opened from it.
    for (const Shape& variant : variants) {
        if (const std::optional<field::Voxels>& voxels = data_of(variant).voxels;
            voxels && variants.size() > 1)
            hold_memory(lua, voxels->fine->volume.memory_bytes() + voxels->coarse->volume.memory_bytes());
    }
    return push(lua, field::scatter(variants, options),
                layered_nodes - variant_nodes + variant_nodes * variants.size());
}

}  // namespace

void bind_shapes(lua_State* lua) {
    declare_type<Shape>(lua);
    lua_newtable(lua);
    add_functions(
        lua, {{"as", [](lua_State* l) { return push(l, self(l).as(argument(l, 2).material())); }},
              {"displace", [](lua_State* l) { return push(l, self(l).displace(argument(l, 2).field())); }},
              {"distance", [](lua_State* l) { return push(l, self(l).distance()); }},
              {"translate", with_vector<&Shape::translate>},
              {"rotate", with_vector<&Shape::rotate>},
              {"tile", with_vector<&Shape::tile, layered_nodes>},
              {"shell", with_number<&Shape::shell>},
              {"detail", with_number<&Shape::detail>},
              {"scale", scale},
              {"mirror", mirror},
              {"warp", warp},
              {"paint", paint}});
    refuse_unknown_names(lua, "method of a shape");
    lua_setfield(lua, -2, "__index");
    lua_pop(lua, 1);

    add_functions(
        lua,
        {{"heightfield", [](lua_State* l) { return push(l, field::heightfield(argument(l, 1).field())); }},
         {"implicit", [](lua_State* l) { return push(l, field::implicit(argument(l, 1).field())); }},
         {"sphere", primitive<field::sphere>},
         {"box", primitive<field::box>},
         {"cylinder", primitive<field::cylinder>},
         {"capsule", primitive<field::capsule>},
         {"cone", primitive<field::cone>},
         {"torus", primitive<field::torus>},
         {"plane", primitive<field::plane>},
         {"union", union_of},
         {"intersect", intersect},
         {"subtract", subtract},
         {"smooth_union", smooth<field::smooth_union>},
         {"smooth_intersect", smooth<field::smooth_intersect>},
         {"smooth_subtract", smooth<field::smooth_subtract>},
         {"scatter", scatter}});
}

}  // namespace karst::script
