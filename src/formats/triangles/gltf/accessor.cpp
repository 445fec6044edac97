// Converts little-endian components to doubles, and finds sparse elements by binary search.
#include "formats/triangles/gltf/accessor.h"

#include <algorithm>
#include <bit>

#include "formats/bad_file.h"

namespace karst::triangles::gltf {
namespace {

double read_component(std::span<const std::uint8_t> bytes, ComponentType type, bool normalized) {
    using enum ComponentType;
    const std::size_t size = size_of(type);
    std::uint32_t word = 0;
    for (std::size_t i = 0; i < size; ++i) word |= std::uint32_t{bytes[i]} << 8 * i;
    if (type == float32) return std::bit_cast<float>(word);
    const auto range = static_cast<double>(std::uint64_t{1} << 8 * size);
    if (type == uint8 || type == uint16 || type == uint32) return normalized ? word / (range - 1) : word;
    const double value = word >= range / 2 ? word - range : word;
    return normalized ? std::max(value / (range / 2 - 1), -1.0) : value;
}

/// The place of an element among the sparse ones, or their count if it is not there.
std::size_t sparse_place_of(const Accessor::Sparse& sparse, std::size_t index) {
    for (std::size_t low = 0, high = sparse.count; low < high;) {
        const std::size_t middle = (low + high) / 2;
        const double found = read_component(sparse.indices.subspan(middle * size_of(sparse.index_type)),
                                            sparse.index_type, false);
        if (found == static_cast<double>(index)) return middle;
        if (found < static_cast<double>(index)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return sparse.count;
}

}  // namespace

ComponentType component_type(std::size_t code) {
    using enum ComponentType;
    for (const ComponentType type : {int8, uint8, int16, uint16, uint32, float32}) {
        if (code == static_cast<std::size_t>(type)) return type;
    }
    refuse("an accessor has the unknown component type {}", code);
}

std::size_t size_of(ComponentType type) {
    if (type <= ComponentType::uint8) return 1;
    return type <= ComponentType::uint16 ? 2 : 4;
}

glm::dvec4 Accessor::at(std::size_t index, std::size_t first) const {
    if (index >= count) refuse("element {} of an accessor is used, but it has {}", index, count);
    const std::size_t size = size_of(type);
    std::span<const std::uint8_t> element = dense.empty() ? dense : dense.subspan(index * stride);
    if (const std::size_t place = sparse_place_of(sparse, index); place < sparse.count)
        element = sparse.values.subspan(place * width * size);
    glm::dvec4 values(0);
    for (int i = 0; i < 4 && first + i < width && !element.empty(); ++i)
        values[i] = read_component(element.subspan((first + i) * size), type, normalized);
    return values;
}

std::size_t as_index(double value) {
    if (value >= 0 && value <= 0xFFFFFFFF) return static_cast<std::size_t>(value);
    refuse("an index is {}", value);
}

}  // namespace karst::triangles::gltf
