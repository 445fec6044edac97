#include "support/anvil_builder.h"

#include <lz4.h>
#include <xxhash.h>
#include <zip.h>
#include <zlib.h>

#include <algorithm>
#include <bit>
#include <fstream>
#include <set>
#include <sstream>

namespace karst::test {
namespace {

namespace fs = std::filesystem;

Nbt nbt_byte(int value) {
    return {1, big_endian(value, 1)};
}

/// One bit at a time.
Nbt packed_indices(const std::vector<int>& indices, int bits, bool is_padded) {
    std::vector<std::uint64_t> longs;
    int used = 64;
    for (const int index : indices) {
        if (is_padded && used + bits > 64) used = 64;
        for (int bit = 0; bit < bits; ++bit, ++used) {
            if (used == 64) {
                longs.push_back(0);
                used = 0;
            }
            longs.back() |= static_cast<std::uint64_t>(index >> bit & 1) << used;
        }
    }
    return Nbt::longs(longs);
}

int bits_for(const std::vector<std::string>& palette, int least) {
    return std::max(least, static_cast<int>(std::bit_width(palette.size() - 1)));
}

Nbt name_list(const std::vector<std::string>& names) {
    std::vector<Nbt> list;
    std::ranges::transform(names, std::back_inserter(list), Nbt::text);
    return Nbt::list(list);
}

Nbt legacy_section(int y, const std::vector<std::string>& blocks) {
    std::vector<int> ids;
    std::vector<int> high(2048);
    std::vector<int> variants(2048);
    for (int i = 0; i < 4096; ++i) {
        const bool is_air = blocks[i] == "minecraft:air";
        const int id = is_air ? 0 : std::stoi(blocks[i]);
        ids.push_back(id & 255);
        high[i / 2] |= id >> 8 << i % 2 * 4;
        variants[i / 2] |= (is_air ? 0 : std::stoi(blocks[i].substr(blocks[i].find(':') + 1))) << i % 2 * 4;
    }
    Nbt::Members members{{"Y", nbt_byte(y)}, {"Blocks", Nbt::bytes(ids)}, {"Data", Nbt::bytes(variants)}};
    if (std::ranges::max(high) > 0) members.emplace_back("Add", Nbt::bytes(high));
    return Nbt::compound(members);
}

Nbt section_of(const GameChunk& chunk, int y) {
    std::vector<std::string> blocks(4096, "minecraft:air");
    for (const auto& [p, block] : chunk.blocks) {
        if (p[1] >> 4 == y) blocks[p[0] + 16 * p[2] + 256 * (p[1] & 15)] = block;
    }
    if (chunk.version < mc_1_13) return legacy_section(y, blocks);
    std::vector<std::string> palette;
    const std::vector<int> indices = indices_of(blocks, palette);
    const Nbt data = packed_indices(indices, bits_for(palette, 4), chunk.version >= 2529);
    if (chunk.version < mc_1_18)
        return Nbt::compound({{"BlockStates", data}, {"Palette", state_list(palette)}, {"Y", nbt_byte(y)}});

    Nbt::Members states{{"palette", chunk.version >= mc_26 ? name_list(palette) : state_list(palette)}};
    if (palette.size() > 1) states.emplace_back("data", data);
    std::vector<std::string> cells(64);
    for (int i = 0; i < 64; ++i) cells[i] = chunk.biome({i % 4 * 4, 16 * y + i / 16 * 4, i / 4 % 4 * 4});
    std::vector<std::string> names;
    const std::vector<int> biome_indices = indices_of(cells, names);
    Nbt::Members biomes{{"palette", name_list(names)}};
    if (names.size() > 1)
        biomes.emplace_back("data", packed_indices(biome_indices, bits_for(names, 1), true));
    return Nbt::compound(
        {{"block_states", Nbt::compound(states)}, {"biomes", Nbt::compound(biomes)}, {"Y", nbt_byte(y)}});
}

/// As lz4-java's `LZ4BlockOutputStream` writes it, with blocks of 1 KiB.
std::string lz4_blocks(const std::string& bytes) {
    std::string out;
    for (std::size_t at = 0; at < bytes.size(); at += 1024) {
        const std::string plain = bytes.substr(at, 1024);
        std::string block(2048, 0);
        block.resize(LZ4_compress_default(plain.data(), block.data(), static_cast<int>(plain.size()), 2048));
        const bool is_stored = block.size() >= plain.size();
        if (is_stored) block = plain;
        out += is_stored ? "LZ4Block\x10" : "LZ4Block ";
        out += little_endian<std::uint32_t>({static_cast<std::uint32_t>(block.size()),
                                             static_cast<std::uint32_t>(plain.size()),
                                             XXH32(plain.data(), plain.size(), 0x9747B28C) & 0xFFFFFFF});
        out += block;
    }
    return out + "LZ4Block\x10" + std::string(12, 0);
}

}  // namespace

void GameChunk::fill(Triple low, Triple high, const std::string& block) {
    for (int y = low[1]; y < high[1]; ++y) {
        for (int row = low[2]; row < high[2]; ++row) {
            for (int column = low[0]; column < high[0]; ++column) blocks[{column, y, row}] = block;
        }
    }
}

std::string GameChunk::nbt() const {
    std::set<int> layers;
    for (const auto& [p, block] : blocks) layers.insert(p[1] >> 4);
    // One that holds only light comes first, as it does in the game.
    std::vector sections{Nbt::compound({{"Y", nbt_byte(-100)}, {"SkyLight", Nbt::bytes({0})}})};
    for (const int y : layers) sections.push_back(section_of(*this, y));
    Nbt::Members members = more;
    members.insert(members.end(), {{version < mc_1_18 ? "Sections" : "sections", Nbt::list(sections)},
                                   {"xPos", Nbt::int32(x)},
                                   {"zPos", Nbt::int32(z)}});
    if (version >= mc_1_13) members.emplace_back("Status", Nbt::text(status));
    if (version < mc_1_13) members.emplace_back("Biomes", Nbt::bytes(std::vector(256, legacy_biome)));
    if (version >= mc_1_13 && version < mc_1_18)
        members.emplace_back("Biomes", nbt_ints(std::vector(version < mc_1_15 ? 256 : 1024, legacy_biome)));
    if (version < mc_1_18) members = {{"Level", Nbt::compound(members)}};
    if (version != mc_1_2) members.emplace_back("DataVersion", Nbt::int32(version));
    return Nbt::compound(members).file();
}

std::string packed_chunk(const std::string& nbt, int compression) {
    if (compression == 1) return gzip(nbt);
    if (compression == 4) return lz4_blocks(nbt);
    if (compression != 2) return nbt;
    uLongf size = compressBound(nbt.size());
    std::string packed(size, 0);
    compress(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(nbt.data()),
             nbt.size());
    return packed.substr(0, size);
}

void add_to_region(std::string& region, int x, int z, int compression, const std::string& packed) {
    if (region.empty()) region.resize(8192);
    std::string stored = big_endian(std::ssize(packed) + 1, 4) + static_cast<char>(compression) + packed;
    stored.resize((stored.size() + 4095) / 4096 * 4096);
    region.replace(std::size_t{4} * ((x & 31) + 32 * (z & 31)), 4,
                   big_endian(std::ssize(region) / 4096, 3) + big_endian(std::ssize(stored) / 4096, 1));
    region += stored;
}

FileMap region_files(const std::vector<GameChunk>& chunks, const std::string& folder) {
    const auto name = [&](const char* start, int x, int z, const char* end) {
        return folder + start + std::to_string(x) + "." + std::to_string(z) + end;
    };
    FileMap files;
    for (const GameChunk& chunk : chunks) {
        std::string packed = packed_chunk(chunk.nbt(), chunk.compression & 127);
        if (chunk.compression >= 128) files[name("c.", chunk.x, chunk.z, ".mcc")].swap(packed);
        add_to_region(files[name("r.", chunk.x >> 5, chunk.z >> 5, ".mca")], chunk.x, chunk.z,
                      chunk.compression, packed);
    }
    return files;
}

std::string level_dat(const Nbt::Members& data) {
    return gzip(Nbt::compound({{"Data", Nbt::compound(data)}}).file());
}

Nbt nbt_doubles(const std::vector<double>& values) {
    std::vector<Nbt> list;
    list.reserve(values.size());
    for (const double value : values) list.push_back({6, big_endian(std::bit_cast<std::int64_t>(value), 8)});
    return Nbt::list(list);
}

Nbt nbt_ints(const std::vector<int>& values) {
    Nbt array{11, big_endian(std::ssize(values), 4)};
    for (const int value : values) array.payload += big_endian(value, 4);
    return array;
}

void write_files(const fs::path& folder, const FileMap& files) {
    for (const auto& [name, bytes] : files) {
        create_directories((folder / name).parent_path());
        std::ofstream(folder / name, std::ios::binary) << bytes;
    }
}

void write_zip(const fs::path& path, const FileMap& files) {
    zip_t* const archive = zip_open(path.c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr);
    for (const auto& [name, bytes] : files)
        zip_file_add(archive, name.c_str(), zip_source_buffer(archive, bytes.data(), bytes.size(), 0), 0);
    zip_close(archive);
}

FileMap read_files(const fs::path& folder) {
    FileMap files;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
        std::ostringstream bytes;
        if (entry.is_regular_file()) bytes << std::ifstream(entry.path(), std::ios::binary).rdbuf();
        files[entry.path().lexically_relative(folder).string()] = bytes.str();
    }
    return files;
}

}  // namespace karst::test
