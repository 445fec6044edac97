// Turns the block states of a section into voxels: tinted by their biomes, and with their liquids.
#pragma once

#include <unordered_map>

#include "formats/minecraft/anvil/block_catalog.h"
#include "formats/minecraft/anvil/saved_chunk.h"

namespace karst::minecraft {

/// A section whose blocks are states, and not yet materials.
struct DraftSection {
    std::vector<StateId> states;  ///< Some may be unused, or equal.
    Section::Values
        indices;  ///< Into those. With only one state they mean nothing, unless `set` is to be called.

    void set(int index, StateId state);
};

/// A builder's number for a biome.
using BiomeId = std::uint16_t;

struct SectionBiomes {
    /// All that `at` may give. It is called before `at`, and only for a section that has something to tint.
    std::function<const std::vector<BiomeId>&()> all;
    std::function<BiomeId(glm::ivec3 offset)> at;
};

/// The sections of `Chunk::ids`, `liquid` and `fill`.
using BuiltSection = std::array<Section, 3>;

/// One thread at a time may use it. It asks the catalogue, which takes a lock, only about what is new to it.
class SectionBuilder {
public:
    explicit SectionBuilder(BlockCatalog& catalog) : catalog_(catalog) {}

    /// Throws if an index is outside the palette. It changes the draft.
    [[nodiscard]] BuiltSection build(DraftSection& draft, const SectionBiomes& biomes,
                                     const MaterialSink& sink);

    [[nodiscard]] BiomeId biome_named(std::string_view name);
    [[nodiscard]] BlockCatalog::Traits traits_of(StateId id);

private:
    /// A block, and the water that it stands in.
    struct Entry {
        StateId block = air, water = air;
        friend bool operator==(Entry, Entry) = default;
    };
    struct Known {
        std::optional<BlockCatalog::Traits> traits;
        std::optional<LiquidCell> cell;
    };

    [[nodiscard]] Known& known(StateId id);
    [[nodiscard]] StateId tinted(StateId id, BiomeId biome);
    [[nodiscard]] Entry tinted(Entry entry, BiomeId biome) {
        return {tinted(entry.block, biome), tinted(entry.water, biome)};
    }
    void tint(DraftSection& draft, const SectionBiomes& biomes);
    void find_cells(const DraftSection& draft, const MaterialSink& sink);
    [[nodiscard]] Section channel(const DraftSection& draft, std::uint16_t LiquidCell::* part);

    BlockCatalog& catalog_;
    std::vector<Known> known_;  // By state.
    std::unordered_map<std::uint32_t, StateId> tinted_;
    std::map<std::string, BiomeId, std::less<>> biome_ids_;
    std::vector<std::string> biome_names_;

    // Of the section that is being built. The first two are by the draft's indices.
    std::vector<Entry> entries_;
    std::vector<LiquidCell> cells_;
    std::vector<std::uint16_t> values_, value_indices_;
};

}  // namespace karst::minecraft
