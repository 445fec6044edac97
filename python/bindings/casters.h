// Python sees vectors, voxels and boxes as tuples.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "karst/core/box.h"

namespace karst::python {

/// Text from a file or a message, which need not be valid UTF-8. Python sees bad bytes as escapes.
struct Text {
    std::string bytes;
};

}  // namespace karst::python

// nanobind fixes the names of a caster's members.
// NOLINTBEGIN(readability-identifier-naming)
namespace nanobind::detail {

/// For a type that is made of `x`, `y` and `z`.
template <class Triple, class Part>
struct TripleCaster {
    using Parts = make_caster<std::tuple<Part, Part, Part>>;
    NB_TYPE_CASTER(Triple, Parts::Name)

    bool from_python(handle source, std::uint8_t flags, cleanup_list* cleanup) noexcept {
        Parts parts;
        if (!parts.from_python(source, flags, cleanup)) return false;
        value = std::make_from_tuple<Triple>(parts.operator std::tuple<Part, Part, Part>());
        return true;
    }
    static handle from_cpp(const Triple& triple, rv_policy policy, cleanup_list* cleanup) noexcept {
        return Parts::from_cpp(std::tuple(triple.x, triple.y, triple.z), policy, cleanup);
    }
};

template <class Part>
struct type_caster<glm::vec<3, Part>> : TripleCaster<glm::vec<3, Part>, Part> {};
template <>
struct type_caster<karst::VoxelPos> : TripleCaster<karst::VoxelPos, std::int32_t> {};

template <>
struct type_caster<karst::Box> {
    using Corners = std::pair<karst::VoxelPos, karst::VoxelPos>;
    NB_TYPE_CASTER(karst::Box, make_caster<Corners>::Name)

    bool from_python(handle source, std::uint8_t flags, cleanup_list* cleanup) noexcept {
        make_caster<Corners> corners;
        if (!corners.from_python(source, flags, cleanup)) return false;
        std::tie(value.min, value.max) = corners.operator Corners();
        return true;
    }
    static handle from_cpp(const karst::Box& box, rv_policy policy, cleanup_list* cleanup) noexcept {
        return make_caster<Corners>::from_cpp(Corners(box.min, box.max), policy, cleanup);
    }
};

template <>
struct type_caster<karst::python::Text> {
    NB_TYPE_CASTER(karst::python::Text, const_name("str"))

    static handle from_cpp(const karst::python::Text& text, rv_policy /*policy*/,
                           cleanup_list* /*cleanup*/) noexcept {
        return PyUnicode_DecodeUTF8(text.bytes.data(), std::ssize(text.bytes), "backslashreplace");
    }
};

}  // namespace nanobind::detail
// NOLINTEND(readability-identifier-naming)
