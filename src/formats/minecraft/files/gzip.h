// Unpacks the gzip around NBT files, and the zlib in Luanti's, within the limits on size.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

namespace karst {

struct Unpacked {
    std::shared_ptr<const void> owner;
    std::span<const std::uint8_t> bytes;
};

[[nodiscard]] bool is_gzip(std::span<const std::uint8_t> bytes);

/// Throws for damage, and past `limits::unpacked_bytes`.
[[nodiscard]] Unpacked gunzip(std::span<const std::uint8_t> packed);

/// No more than the first `count` bytes.
[[nodiscard]] Unpacked gunzip_start(std::span<const std::uint8_t> packed, std::size_t count);

/// Inflates a zlib stream that must hold at least `count` bytes, and returns that many. Throws for damage.
[[nodiscard]] Unpacked inflate_exactly(std::span<const std::uint8_t> packed, std::size_t count);

}  // namespace karst
