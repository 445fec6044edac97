// The ways in which a region packs a chunk (Minecraft wiki, "Region file format").
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

struct libdeflate_decompressor;

namespace karst::minecraft {

/// Real chunks have about 100 KiB, and those full of written books a few MiB.
inline constexpr std::size_t max_chunk_bytes = 32 << 20;

/// One thread at a time may use it.
class ChunkUnpacker {
public:
    ChunkUnpacker();

    /// The NBT of a chunk of that type of compression. It lies in `room`, which grows as needed. Throws for
    /// damage, for an unknown type, and past `max_chunk_bytes`.
    [[nodiscard]] std::span<const std::uint8_t> unpack(int compression, std::span<const std::uint8_t> packed,
                                                       std::vector<std::uint8_t>& room);

private:
    std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> inflater_;
};

}  // namespace karst::minecraft
