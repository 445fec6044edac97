#include "formats/minecraft/anvil/saved_chunk.h"

#include <algorithm>
#include <cstring>

#include "formats/bad_file.h"
#include "formats/minecraft/files/nbt_scanner.h"

namespace karst::minecraft {
namespace {

using nbt::Type;

/// From this version on, an index never straddles two longs.
constexpr DataVersion first_with_padding = 2529;
constexpr std::uint8_t unknown_biome = 255;
constexpr std::size_t biomes_in_plan = 256, biomes_in_section = 64;
constexpr unsigned least_block_bits = 4, most_block_bits = 16;
constexpr std::size_t max_sections = 256 + 2, max_palette_entries = 1 << 16;

/// Takes the members that matter in one pass, since a chunk's version may come after its sections.
class ChunkParser {
public:
    ChunkParser(nbt::Bytes tags, SavedChunk& chunk) : in_(tags), chunk_(chunk) {}

    void read_root() {
        if (in_.type() != Type::compound) refuse("it is not NBT");
        in_.text();
        in_.members([&](Type type, std::string_view name) {
            if (type != Type::compound || name != "Level") {
                read_member(type, name);
                return;
            }
            in_.members([&](Type inner_type, std::string_view inner) { read_member(inner_type, inner); });
        });
    }

private:
    void read_member(Type type, std::string_view name) {
        if (type == Type::list && (name == "sections" || name == "Sections")) {
            read_sections();
            return;
        }
        const nbt::Tag tag = in_.value(type, name);
        if (name == "DataVersion") chunk_.version = tag.integer();
        if (name == "xPos") chunk_.place.x = static_cast<int>(tag.integer());
        if (name == "zPos") chunk_.place.z = static_cast<int>(tag.integer());
        if (name == "Biomes" && (type == Type::bytes || type == Type::int32s)) read_biomes(tag);
        if (name == "TileEntities" && type == Type::list) chunk_.block_entities = tag;
        if (name == "below_zero_retrogen" || name == "retrogen") chunk_.awaits_upgrade = true;
        if (name != "Status" && name != "status") return;
        const std::string_view status = tag.text().substr(tag.text().find(':') + 1);
        chunk_.is_finished = status == "full" || status == "fullchunk" || status == "postprocessed";
    }

    /// The game's own ids all fit in a byte.
    void read_biomes(const nbt::Tag& tag) {
        const nbt::Bytes ids = tag.array(tag.type);
        if (tag.type == Type::bytes) {
            chunk_.biomes.assign(ids.begin(), ids.end());
            return;
        }
        chunk_.biomes.resize(ids.size() / 4);
        for (std::size_t i = 0; i < chunk_.biomes.size(); ++i)
            chunk_.biomes[i] =
                (ids[4 * i] | ids[4 * i + 1] | ids[4 * i + 2]) == 0 ? ids[4 * i + 3] : unknown_biome;
    }

    void read_sections() {
        const Type element = in_.type();
        const std::size_t count = in_.count();
        if (count > 0 && element != Type::compound) refuse("its sections are not compounds");
        if (chunk_.sections.size() + count > max_sections)
            refuse("it has more than {} sections", max_sections);
        for (std::size_t i = 0; i < count; ++i) {
            SavedSection section;
            in_.members([&](Type type, std::string_view name) { read_section_member(type, name, section); });
            if (section.blocks.count > 0 || !section.ids.empty()) chunk_.sections.push_back(section);
        }
    }

    void read_section_member(Type type, std::string_view name, SavedSection& section) {
        if (type == Type::compound && (name == "block_states" || name == "biomes")) {
            read_paletted(name == "biomes" ? section.biomes : section.blocks);
        } else if (type == Type::list && name == "Palette") {
            read_palette(section.blocks);
        } else {
            take_section_value(in_.value(type, name), section);
        }
    }

    static void take_section_value(const nbt::Tag& tag, SavedSection& section) {
        const std::string_view name = tag.name;
        const auto array_of = [&](std::size_t size) {
            const nbt::Bytes bytes = tag.array(Type::bytes);
            if (bytes.size() != size)
                refuse("its '{}' has {} bytes, and should have {}", name, bytes.size(), size);
            return bytes;
        };
        if (name == "Y") section.y = static_cast<int>(std::clamp<std::int64_t>(tag.integer(), -1024, 1024));
        if (name == "BlockStates") section.blocks.data = tag.array(Type::int64s);
        if (name == "Blocks") section.ids = array_of(Section::voxel_count);
        if (name == "Add") section.high_bits = array_of(Section::voxel_count / 2);
        if (name == "Data") section.variants = array_of(Section::voxel_count / 2);
    }

    void read_paletted(Paletted& cells) {
        in_.members([&](Type type, std::string_view name) {
            if (type == Type::list && name == "palette") {
                read_palette(cells);
                return;
            }
            const nbt::Tag tag = in_.value(type, name);
            if (name == "data") cells.data = tag.array(Type::int64s);
        });
    }

    void read_palette(Paletted& cells) {
        const Type element = in_.type();
        cells.first = chunk_.entries.size();
        cells.count = in_.count();
        if (cells.count > 0 && element != Type::compound && element != Type::text)
            refuse("a palette has neither states nor names");
        if (cells.count > std::size_t{2} * Section::voxel_count ||
            cells.first + cells.count > 4 * max_palette_entries)
            refuse("a palette has {} entries, which is too many", cells.count);
        for (std::size_t i = 0; i < cells.count; ++i) chunk_.entries.push_back(in_.value(element, "palette"));
    }

    nbt::Scanner in_;
    SavedChunk& chunk_;
};

std::uint64_t long_at(nbt::Bytes data, std::size_t index) {
    // Compilers know this form as one load and a swap of bytes.
    const std::uint8_t* const b = data.subspan(8 * index, 8).data();
    using Long = std::uint64_t;
    return Long{b[0]} << 56 | Long{b[1]} << 48 | Long{b[2]} << 40 | Long{b[3]} << 32 | Long{b[4]} << 24 |
           Long{b[5]} << 16 | Long{b[6]} << 8 | b[7];
}

constexpr std::size_t longs_for(std::size_t cells, unsigned bits, bool is_padded) {
    return is_padded ? (cells + 64 / bits - 1) / (64 / bits) : cells * bits / 64;
}

/// With room for the spare indices of the last long.
using RowOrder = std::array<std::uint16_t, Section::voxel_count + 16>;

void to_bricks(const RowOrder& rows, Section::Values& values) {
    for (int row = 0; row < section_side * section_side; ++row) {
        std::uint16_t* const first = &values[Section::index_of(0, row / section_side, row)];
        for (int x = 0; x < section_side; x += brick_side)
            std::memcpy(first + Section::index_of(x, 0, 0), &rows[row * section_side + x],
                        brick_side * sizeof(std::uint16_t));
    }
}

template <unsigned Bits>
void unpack_padded(nbt::Bytes data, RowOrder& out) {
    constexpr std::size_t per_long = 64 / Bits;
    for (std::size_t i = 0; i < longs_for(Section::voxel_count, Bits, true); ++i) {
        const std::uint64_t word = long_at(data, i);
        for (std::size_t k = 0; k < per_long; ++k)
            out[i * per_long + k] = word >> k * Bits & ((1u << Bits) - 1);
    }
}

void unpack_any(nbt::Bytes data, unsigned bits, bool is_padded, RowOrder& out) {
    std::size_t next = 0;
    std::uint64_t word = 0;
    unsigned held = 0;
    for (std::uint16_t& index : std::span(out).first(Section::voxel_count)) {
        std::uint64_t value = word;
        if (held >= bits) {
            word >>= bits;
            held -= bits;
        } else {
            const unsigned kept = is_padded ? 0 : held;
            word = long_at(data, next++);
            value = (is_padded ? 0 : value) | word << kept;
            word >>= bits - kept;
            held = 64 - (bits - kept);
        }
        index = static_cast<std::uint16_t>(value & ((1u << bits) - 1));
    }
}

/// Most sections have indices of four bits, and then each long is one row along x.
void unpack_nibbles(nbt::Bytes data, Section::Values& indices) {
    for (int row = 0; row < section_side * section_side; ++row) {
        const std::uint64_t word = long_at(data, row);
        std::uint16_t* const first = &indices[Section::index_of(0, row / section_side, row)];
        for (int x = 0; x < section_side; x += brick_side) {
            std::uint64_t four = word >> 4 * x & 0xFFFF;
            four = (four | four << 24) & 0x000000FF000000FF;
            four = (four | four << 12) & 0x000F000F000F000F;
            static_assert(std::endian::native == std::endian::little);
            std::memcpy(first + Section::index_of(x, 0, 0), &four, sizeof four);
        }
    }
}

}  // namespace

void SavedSection::unpack_codes(Section::Values& codes) const {
    RowOrder rows;
    for (int cell = 0; cell < Section::voxel_count; ++cell)
        rows[cell] = static_cast<std::uint16_t>(ids[cell] << 4);
    const auto add_halves = [&](nbt::Bytes bytes, int shift) {
        for (std::size_t i = 0; i < bytes.size(); ++i) {
            rows[2 * i] = static_cast<std::uint16_t>(rows[2 * i] | (bytes[i] & 15) << shift);
            rows[2 * i + 1] = static_cast<std::uint16_t>(rows[2 * i + 1] | bytes[i] >> 4 << shift);
        }
    };
    add_halves(variants, 0);
    add_halves(high_bits, 12);
    to_bricks(rows, codes);
}

void SavedChunk::parse(nbt::Bytes tags) {
    sections.clear();
    entries.clear();
    biomes.clear();
    *this = {.sections = std::move(sections), .entries = std::move(entries), .biomes = std::move(biomes)};
    ChunkParser(tags, *this).read_root();
}

const SavedSection* SavedChunk::section_at(int y) const {
    const auto found = std::ranges::find(sections, y, &SavedSection::y);
    return found == sections.end() ? nullptr : &*found;
}

void SavedChunk::unpack_blocks(const SavedSection& section, Section::Values& indices) const {
    const nbt::Bytes data = section.blocks.data;
    const bool is_padded = version >= first_with_padding;
    // Some editors use more bits than the palette needs, which the length then tells.
    unsigned bits =
        std::max(least_block_bits, static_cast<unsigned>(std::bit_width(section.blocks.count - 1)));
    while (bits <= most_block_bits && 8 * longs_for(Section::voxel_count, bits, is_padded) != data.size())
        ++bits;
    if (bits > most_block_bits)
        refuse("a section has {} longs of blocks, which fits no palette of {}", data.size() / 8,
               section.blocks.count);
    if (bits == 4) {
        unpack_nibbles(data, indices);
        return;
    }
    RowOrder rows;
    if (is_padded && bits == 5) {
        unpack_padded<5>(data, rows);
    } else {
        unpack_any(data, bits, is_padded, rows);
    }
    to_bricks(rows, indices);
}

std::size_t SavedChunk::biome_index(const SavedSection& section, int x, int y, int z) {
    if (section.biomes.count <= 1) return 0;
    const auto bits = static_cast<unsigned>(std::bit_width(section.biomes.count - 1));
    // From 26.4 each block has a biome. Even the fewest longs for that are more than the most for 4x4x4
    // cells.
    const bool has_each_block = section.biomes.data.size() >= Section::voxel_count / 8;
    const std::size_t cell =
        has_each_block ? (x & 15) | (z & 15) << 4 | (y & 15) << 8 : child_index(x, y, z, 2);
    const std::size_t word = cell / (64 / bits);
    // The blocks are worth showing even if their biomes are damaged.
    if (8 * word >= section.biomes.data.size()) return 0;
    const std::size_t index =
        long_at(section.biomes.data, word) >> cell % (64 / bits) * bits & ((1u << bits) - 1);
    return index < section.biomes.count ? index : 0;
}

std::span<const std::uint8_t> SavedChunk::legacy_biomes(int section_y) const {
    if (biomes.size() < biomes_in_section) return {&unknown_biome, 1};
    if (biomes.size() == biomes_in_plan) return biomes;
    const std::size_t section =
        std::min<std::size_t>(std::max(section_y, 0), biomes.size() / biomes_in_section - 1);
    return std::span(biomes).subspan(section * biomes_in_section, biomes_in_section);
}

std::uint8_t SavedChunk::legacy_biome(int x, int y, int z) const {
    const std::span<const std::uint8_t> ids = legacy_biomes(y >> game_chunk_shift);
    if (ids.size() == biomes_in_plan) return ids[(x & 15) + 16 * (z & 15)];
    return ids.size() == biomes_in_section ? ids[child_index(x, y, z, 2)] : ids[0];
}

}  // namespace karst::minecraft
