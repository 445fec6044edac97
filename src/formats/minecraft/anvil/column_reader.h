// Turns the game's chunks into Karst's.
#pragma once

#include "formats/minecraft/anvil/column.h"
#include "formats/minecraft/anvil/section_builder.h"

namespace karst::minecraft {

/// Is told of each of the game's chunks that is left out because it cannot be read, and why.
using OnDamage = std::function<void(PlanPos chunk, const Region&, const Error&)>;

/// One thread at a time may use it. It keeps its buffers and what it has learnt from the catalogue, so a
/// thread should use the same one again.
class ColumnReader {
public:
    /// The first two must outlive it.
    ColumnReader(const Regions& regions, BlockCatalog& catalog, Heights heights, OnDamage on_damage)
        : regions_(regions),
          catalog_(catalog),
          heights_(heights),
          on_damage_(std::move(on_damage)),
          builder_(catalog) {}

    /// A column of the finest level. Chunks that are damaged or unfinished are holes.
    [[nodiscard]] Column read(PlanPos place, const MaterialSink& sink);

private:
    static constexpr int across = 1 << column_shift;

    struct Slot {
        std::vector<std::uint8_t> room;
        SavedChunk chunk;
        bool is_there = false;
    };
    /// The three channels of each chunk of a column, by its y.
    using Layers = std::map<int, std::array<Channel::Sections, 3>>;

    void load(Slot& slot, RegionFile& file, PlanPos chunk);
    void add_sections(int slot, Layers& layers, const MaterialSink& sink);
    void fill_draft(const SavedChunk& chunk, const SavedSection& section);
    void fill_legacy_draft(const SavedChunk& chunk, const SavedSection& section, VoxelPos corner);
    [[nodiscard]] StateId legacy_state_at(VoxelPos p);
    [[nodiscard]] StateId legacy_state_of(unsigned code);
    [[nodiscard]] const std::vector<BiomeId>& biomes_of_layer(int section_y);
    [[nodiscard]] BiomeId biome_at(VoxelPos p);
    [[nodiscard]] BiomeId legacy_biome(std::uint8_t id);

    const Regions& regions_;
    BlockCatalog& catalog_;
    Heights heights_;
    OnDamage on_damage_;
    ChunkUnpacker unpacker_;
    SectionBuilder builder_;
    DraftSection draft_;

    // Of the column that is being read.
    PlanPos first_chunk_{};
    std::array<Slot, std::size_t{across} * across> slots_;
    std::map<PlanPos, Slot> beyond_;  // Chunks of other columns, which fences and the like reach out to.
    struct Layer {
        std::vector<BiomeId> biomes;  // All that occur in it.
        std::array<const SavedSection*, std::size_t{across} * across> sections{};
        std::array<std::vector<BiomeId>, std::size_t{across} * across> palettes;
    };
    std::map<int, Layer> layers_;

    // What the catalogue has said.
    struct HashText : std::hash<std::string_view> {
        using is_transparent = void;
    };
    using StatesByBytes = std::unordered_map<std::string, StateId, HashText, std::equal_to<>>;
    std::map<DataVersion, StatesByBytes> states_;
    std::vector<std::optional<StateId>> legacy_states_;  // By code.
    std::vector<std::uint16_t> legacy_indices_;  // By code: 1 more than its place in the draft's palette.
    std::array<std::optional<BiomeId>, 256> legacy_biomes_{};
};

}  // namespace karst::minecraft
