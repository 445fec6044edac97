// Packs a section in which some voxels have more in their palette entries than a material: those that are
// wet, and those of the smooth surface's shell.
#pragma once

#include <bitset>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "karst/voxel/chunk.h"
#include "trace/tree/leaf_materials.h"

namespace karst {

/// The level of a voxel with these values in its chunk's channels. It has none unless the voxel is wet.
[[nodiscard]] LiquidLevel liquid_level_of(MaterialId id, MaterialId shared, std::uint16_t fill);

/// It is packed as any other, with a spare id for each distinct entry, and its palette is then rewritten.
class FlaggedSection {
public:
    /// It starts with the wet voxels of section `s` flagged.
    FlaggedSection(const Chunk& chunk, int s);

    [[nodiscard]] bool has_flags() const { return !flagged_.empty(); }
    /// Gives the voxel at a `Section::index_of` this entry in place of any other, with `wet_flag` if it has a
    /// level.
    void flag(int index, std::int32_t entry, LiquidLevel level);

    /// As `append_section`, for one that `has_flags`. It may be called once.
    void append_to(std::vector<std::int32_t>& words);

private:
    struct Flagged {
        std::int32_t entry = 0, liquid = 0;  // As "tree_words.h" lays them out.
        friend bool operator==(const Flagged&, const Flagged&) = default;
    };

    MaterialId take_id_for(Flagged flagged);
    MaterialId id_for(Flagged wanted);
    /// Gives the voxels of each layer, or of its part in a brick, a sheet if all have one liquid alone.
    void find_sheets();

    Section::Values ids_{};
    std::bitset<material_bits + 1> is_material_;
    std::vector<Flagged> flagged_;  // By spare id. The entries of other ids are 0.
    std::unordered_map<std::int64_t, MaterialId> spare_ids_;
    MaterialId last_id_ = air;  // Neighbours mostly have the same one.
    bool is_wet_ = false;
};

/// As `append_section`. Returns false, and appends nothing, if section `s` has no wet voxel.
bool append_wet_section(std::vector<std::int32_t>& words, const Chunk& chunk, int s);

}  // namespace karst
