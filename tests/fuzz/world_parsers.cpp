// The parsers of a Minecraft world.
#include <stdexcept>

#include "formats/minecraft/anvil/column_reader.h"
#include "formats/minecraft/anvil/level_info.h"
#include "fuzz/parsers.h"
#include "support/anvil_builder.h"
#include "support/scratch_folder.h"

namespace karst::test {
namespace {

using namespace minecraft;

const ScratchFolder& world_folder() {
    static const ScratchFolder scratch;
    return scratch;
}

std::vector<GameChunk> sample_chunks() {
    std::vector<GameChunk> chunks{
        {0, 0, mc_1_12, {{{15, 1, 1}, "85:0"}, {{2, 1, 1}, "2:0"}, {{3, 1, 1}, "26:0"}}}};
    chunks[0].more = {{"TileEntities", Nbt::list({Nbt::compound({{"x", Nbt::int32(3)},
                                                                 {"y", Nbt::int32(1)},
                                                                 {"z", Nbt::int32(1)},
                                                                 {"color", Nbt::int32(2)}})})}};
    for (const int version : {mc_1_15, mc_1_18, mc_26}) {
        GameChunk& chunk = chunks.emplace_back(
            GameChunk{0, 0, version, {{{0, 0, 0}, "water[level=2]"}, {{8, 0, 0}, "kelp"}}});
        for (int i = 0; i < (version == mc_1_15 ? 16 : 1); ++i)
            chunk.blocks[{i, 1, 0}] = "oak_leaves[distance=" + std::to_string(i) + "]";
        chunk.biome = [](Triple p) { return p[0] < 8 ? "plains" : "swamp"; };
    }
    return chunks;
}

/// Reads the first column. A good one has only materials that were handed over.
std::string read_region(const std::filesystem::path& top) {
    const auto tree = std::make_shared<const FileTree>(top, FileTree::Links::inside);
    const Regions regions(tree,
                          {{{}, {"r.0.0.mca", tree->status("r.0.0.mca").value_or(FileTree::Status())}}});
    BlockCatalog catalog({});
    std::string error;
    MaterialId last = air;
    ColumnReader reader(regions, catalog, {},
                        [&](PlanPos, const Region&, const Error& cause) { error = cause.message; });
    for (const auto& [y, chunk] :
         reader.read({}, [&](const Material&, const Textures&) { return ++last; }).chunks) {
        chunk.for_each_section({}, [&](VoxelPos, const Section& section) {
            section.for_each_nonzero([&](int, MaterialId id) {
                if (id > last) throw std::logic_error("a voxel has no material");
            });
        });
    }
    return error;
}

std::string run_region(const std::string& input) {
    world_folder().write("r.0.0.mca", input);
    return read_region(world_folder() / "");
}

/// The first byte is the type of compression.
std::string run_game_chunk(const std::string& input) {
    std::string region;
    if (!input.empty()) add_to_region(region, 0, 0, static_cast<std::uint8_t>(input[0]), input.substr(1));
    return run_region(region);
}

std::vector<std::string> game_chunk_seeds() {
    std::vector<std::string> seeds;
    // Padding makes them count as long, and so keeps the test of all truncations short.
    for (const GameChunk& chunk : sample_chunks()) seeds.push_back('\3' + chunk.nbt() + std::string(2000, 0));
    seeds.push_back('\4' + packed_chunk(sample_chunks().back().nbt(), 4));
    return seeds;
}

std::vector<std::string> level_seeds() {
    const Nbt player = Nbt::compound({{"Pos", nbt_doubles({1, 2, 3})},
                                      {"Dimension", Nbt::int32(-1)},
                                      {"Rotation", Nbt::list({{5, "abcd"}})}});
    const Nbt data = Nbt::compound({{"Player", player},
                                    {"LevelName", Nbt::text("a")},
                                    {"singleplayer_uuid", nbt_ints({1, 2, 3, 4})},
                                    {"spawn", Nbt::compound({{"pos", nbt_ints({1, 2, 3})}})}});
    return {Nbt::compound({{"Data", data}}).file()};
}

std::string run_level(const std::string& input) {
    world_folder().write("level.dat", input);
    return read_level_info({world_folder() / "", FileTree::Links::inside}, "").warning.value_or("");
}

}  // namespace

std::vector<Parser> world_parsers() {
    const auto region_seeds = [] {
        return std::vector{region_files({sample_chunks().back()}, "").at("r.0.0.mca")};
    };
    return {{"region", region_seeds, run_region},
            {"game_chunk", game_chunk_seeds, run_game_chunk},
            {"level", level_seeds, run_level}};
}

}  // namespace karst::test
