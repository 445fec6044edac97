// Tells formats apart by their content.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace karst {

enum class InputFormat : std::uint8_t {
    vox,
    qb,
    gox,
    binvox,
    nbt,
    mcstructure,
    mts,
    png,
    gltf,
    obj,
    ply,
    stl
};

inline constexpr std::size_t sniffed_bytes = 1 << 16;

/// The format of a file of `size` bytes that starts so. The extension, in lower case with its dot, only
/// decides where the content does not. Throws, and names a look-alike if it is one.
[[nodiscard]] InputFormat sniff(std::span<const std::uint8_t> start, std::uint64_t size,
                                std::string_view extension);

}  // namespace karst
