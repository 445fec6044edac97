// Reads the typed elements of a glTF accessor: dense, sparse or both, and normalised or not.
#pragma once

#include <cstdint>
#include <glm/vec4.hpp>
#include <span>

namespace karst::triangles::gltf {

/// The numbers are glTF's. `int32` occurs only in Draco streams.
enum class ComponentType : std::uint16_t { int8 = 5120, uint8, int16, uint16, int32, uint32, float32 };

/// Throws if an accessor may not have that number.
[[nodiscard]] ComponentType component_type(std::size_t code);
[[nodiscard]] std::size_t size_of(ComponentType type);

/// Elements of up to 16 numbers each. Whoever makes one checks that its bytes hold all the elements.
struct Accessor {
    /// Elements that replace dense ones. Their indices rise.
    struct Sparse {
        std::size_t count = 0;
        ComponentType index_type = ComponentType::uint8;
        std::span<const std::uint8_t> indices{}, values{};
    };

    std::size_t count = 0, width = 0;
    ComponentType type = ComponentType::float32;
    bool normalized = false;
    std::size_t stride = 0;
    std::span<const std::uint8_t> dense{};  ///< Empty means all zeros.
    Sparse sparse{};

    /// Four numbers of an element from `first` on. Those that it lacks are 0. Throws if there is no such
    /// element.
    [[nodiscard]] glm::dvec4 at(std::size_t index, std::size_t first = 0) const;
};

/// A number from an accessor that is used as an index. Throws if it cannot be one.
[[nodiscard]] std::size_t as_index(double value);

}  // namespace karst::triangles::gltf
