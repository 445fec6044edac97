// Fields and shapes. Each call raises the error that the library would pass on in its result.
#include "bindings/binding.h"
#include "karst/field/shape.h"

namespace karst::python {
namespace {

using field::Field;
using field::Shape;

template <class Value>
Value checked(Value value) {
    if (!value.error().empty()) throw Exception(ErrorCode::invalid_argument, std::string(value.error()));
    return value;
}

template <class Value, class... Args>
auto checking(Value (*function)(Args...)) {
    return [function](Args... args) { return checked(function(args...)); };
}

template <class Value, class... Args>
auto checking(Value (Value::*method)(Args...) const) {
    return [method](const Value& self, Args... args) { return checked((self.*method)(args...)); };
}

void bind_fields(nb::module_& module) {
    nb::class_<Field>(module, "Field")
        .def_static("constant", [](double value) { return checked(Field(value)); })
        .def_static("axes", [] { return std::tuple(field::x(), field::y(), field::z()); })
        .def_static("noise",
                    [](bool is_3d, double size, int octaves, double gain, double lacunarity, bool cellular,
                       bool ridged, std::uint32_t seed) {
                        const field::Noise noise{size, octaves, gain, lacunarity, cellular, ridged, seed};
                        return checked(is_3d ? field::noise3(noise) : field::noise2(noise));
                    })
        .def("add", [](const Field& a, const Field& b) { return checked(a + b); })
        .def("subtract", [](const Field& a, const Field& b) { return checked(a - b); })
        .def("multiply", [](const Field& a, const Field& b) { return checked(a * b); })
        .def("divide", [](const Field& a, const Field& b) { return checked(a / b); })
        .def("min", checking(field::min))
        .def("max", checking(field::max))
        .def("abs", checking(field::abs))
        .def("floor", checking(field::floor))
        .def("sqrt", checking(field::sqrt))
        .def("sin", checking(field::sin))
        .def("cos", checking(field::cos));
}

}  // namespace

void bind_shapes(nb::module_& module) {
    using namespace nb::literals;
    using Optional = const std::optional<Field>&;
    bind_fields(module);
    nb::class_<Shape>(module, "Shape")
        .def(nb::init<>())
        .def_static("sphere", checking(field::sphere))
        .def_static("box", checking(field::box))
        .def_static("cylinder", checking(field::cylinder))
        .def_static("capsule", checking(field::capsule))
        .def_static("cone", checking(field::cone))
        .def_static("torus", checking(field::torus))
        .def_static("plane", checking(field::plane))
        .def_static("heightfield", checking(field::heightfield))
        .def_static("implicit", checking(field::implicit))
        .def_static("union_of", checking(field::union_of))
        .def("intersect", checking(field::intersect))
        .def("subtract", checking(field::subtract))
        .def("smooth_union", checking(field::smooth_union))
        .def("made_of", checking(&Shape::as))
        .def("translate", checking(nb::overload_cast<double, double, double>(&Shape::translate, nb::const_)))
        .def("rotate", checking(&Shape::rotate))
        .def("scale", checking(nb::overload_cast<double, double, double>(&Shape::scale, nb::const_)))
        .def("mirror", checking(&Shape::mirror))
        .def("tile", checking(&Shape::tile))
        .def("shell", checking(&Shape::shell))
        .def("displace", checking(&Shape::displace))
        .def(
            "paint",
            [](const Shape& self, MaterialId id, const std::optional<Shape>& inside, Optional where,
               Optional above, Optional below,
               Optional depth) { return checked(self.paint(id, {inside, where, above, below, depth})); },
            "id"_a, "inside"_a.none(), "where"_a.none(), "above"_a.none(), "below"_a.none(), "depth"_a.none())
        .def("bounds", &Shape::bounds);
}

}  // namespace karst::python
