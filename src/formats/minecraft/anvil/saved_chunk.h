// The parts of a chunk's NBT that hold its terrain, in any version (Minecraft wiki, "Chunk format"). They are
// views of the bytes. All of it throws on bad input.
#pragma once

#include "formats/minecraft/anvil/regions.h"
#include "formats/minecraft/files/nbt.h"
#include "formats/minecraft/files/upgrade/upgrade.h"
#include "karst/voxel/section.h"

namespace karst::minecraft {

/// A palette, and for each cell an index into it. With one entry it needs no data.
struct Paletted {
    std::size_t first = 0, count = 0;  ///< Among `SavedChunk::entries`.
    nbt::Bytes data{};                 ///< Big-endian longs.
};

struct SavedSection {
    int y = 0;  ///< In sections.
    Paletted blocks{}, biomes{};
    /// Before 1.13: a byte of each block's id, and half a byte each of its high bits and of its variant.
    nbt::Bytes ids{}, high_bits{}, variants{};

    /// For such a section: 16 times a block's id, plus its variant. `cell` is x + 16 z + 256 y.
    [[nodiscard]] unsigned legacy_code(int cell) const {
        const auto half_byte = [&](nbt::Bytes bytes) {
            return bytes.empty() ? 0u : bytes[cell / 2] >> cell % 2 * 4 & 15u;
        };
        return half_byte(high_bits) << 12 | unsigned{ids[cell]} << 4 | half_byte(variants);
    }
    /// All of those, in the order of `Values`.
    void unpack_codes(Section::Values& codes) const;
};

struct SavedChunk {
    DataVersion version = 0;      ///< 0 before 1.9.
    bool is_finished = true;      ///< False while the game is still generating it.
    bool awaits_upgrade = false;  ///< Whether it is from before 1.18, and has yet to get its layers below 0.
    PlanPos place{};              ///< Where it says that it is.
    std::vector<SavedSection> sections{};  ///< Those that have blocks, if only air.
    std::vector<nbt::Tag> entries{};
    /// Before 1.18: numeric ids, for each block of the ground plan up to 1.14, and then for each cube of
    /// 4x4x4.
    std::vector<std::uint8_t> biomes{};
    nbt::Tag block_entities{};  ///< Before 1.18.

    /// Replaces all of this, and keeps its memory.
    void parse(nbt::Bytes tags);

    /// Null if there is none.
    [[nodiscard]] const SavedSection* section_at(int y) const;
    /// The palette index of each block of a section that has a palette of several, in the order of `Values`.
    /// They are not checked against the palette.
    void unpack_blocks(const SavedSection& section, Section::Values& indices) const;
    /// The entry of a section's palette of biomes at a block. Only the low four bits of each coordinate
    /// count.
    [[nodiscard]] static std::size_t biome_index(const SavedSection& section, int x, int y, int z);
    /// Before 1.18: the id of the biome at a block. Only the low four bits of x and z count.
    [[nodiscard]] std::uint8_t legacy_biome(int x, int y, int z) const;
    /// All that it gives within a section, and perhaps more.
    [[nodiscard]] std::span<const std::uint8_t> legacy_biomes(int section_y) const;
};

}  // namespace karst::minecraft
