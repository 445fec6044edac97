// Writes Minecraft's regions, straight from the wiki's "Region file format" and "Chunk format" and with none
// of Karst's code.
#pragma once

#include <filesystem>
#include <functional>
#include <map>

#include "support/file_builders.h"

namespace karst::test {

/// The `DataVersion`s of some releases. The first had none.
inline constexpr int mc_1_2 = 0, mc_1_12 = 1343, mc_1_13 = 1631, mc_1_15 = 2230, mc_1_16 = 2586,
                     mc_1_18 = 2975, mc_26 = 5000;

struct GameChunk {
    int x = 0, z = 0;
    int version = mc_1_18;
    /// By x, y and z, of which x and z count from the chunk's corner. Before 1.13 a block is "ID:VARIANT".
    std::map<Triple, std::string> blocks{};
    /// From 1.18: the biome of the 4x4x4 blocks at a corner.
    std::function<std::string(Triple)> biome = [](Triple) { return "minecraft:plains"; };
    int legacy_biome = 1;
    std::string status = "minecraft:full";
    Nbt::Members more{};
    /// 1 is gzip, 2 zlib, 3 none and 4 LZ4. With 128 more, the chunk lies in a file of its own.
    int compression = 2;

    /// Sets the blocks from `low` up to, but not with, `high`.
    void fill(Triple low, Triple high, const std::string& block);
    [[nodiscard]] std::string nbt() const;
};

/// Contents by name, with `/` between folders.
using FileMap = std::map<std::string, std::string>;

[[nodiscard]] std::string packed_chunk(const std::string& nbt, int compression);
/// Puts a chunk into the bytes of a region, which may be empty.
void add_to_region(std::string& region, int x, int z, int compression, const std::string& packed);
/// The regions, and any files of single chunks, with `folder` before their names.
[[nodiscard]] FileMap region_files(const std::vector<GameChunk>& chunks,
                                   const std::string& folder = "region/");
/// A `level.dat` with these in its `Data`.
[[nodiscard]] std::string level_dat(const Nbt::Members& data);
[[nodiscard]] Nbt nbt_doubles(const std::vector<double>& values);
[[nodiscard]] Nbt nbt_ints(const std::vector<int>& values);

void write_files(const std::filesystem::path& folder, const FileMap& files);
void write_zip(const std::filesystem::path& path, const FileMap& files);
/// All the files under a folder, and each folder as an empty one.
[[nodiscard]] FileMap read_files(const std::filesystem::path& folder);

}  // namespace karst::test
