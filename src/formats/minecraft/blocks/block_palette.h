// Turns Minecraft's block states into materials.
#pragma once

#include <memory>
#include <set>

#include "formats/minecraft/blocks/block_table.h"
#include "karst/formats/voxel_file.h"

namespace karst::minecraft {

class ResourcePacks;
struct BakedModel;

/// As `BlockState::text`, but throws if that is absurdly long.
[[nodiscard]] std::string checked_text(const BlockState& state);

/// Makes the materials of the blocks that a file uses. All of it throws on bad input.
class BlockPalette {
public:
    /// The rules of `options.blocks`, if one is named, follow Karst's own. `file` must outlive the palette.
    /// Resource packs are read as blocks are asked for, so `options.on_allocate` is called for as long as the
    /// palette lives.
    BlockPalette(VoxelFile& file, const ReadOptions& options);
    BlockPalette(const BlockPalette&) = delete;
    BlockPalette& operator=(const BlockPalette&) = delete;
    ~BlockPalette();

    /// Air for empty space. Blocks of one `type` count as one in `VoxelFile::block_types`; by default it is
    /// the name.
    [[nodiscard]] MaterialId id_of(const BlockState& state, std::string_view type = {});

    [[nodiscard]] bool is_solid_cube(const BlockState& state);

    /// Whether the biome colours the block.
    [[nodiscard]] bool takes_tint(const BlockState& state);
    /// The state with the property `tint=rrggbb`, from which `id_of` makes a material in the biome's colour.
    /// It has no such property if the block takes no tint, or if the colour is that of plains. `biome` is as
    /// for `biome_color`.
    [[nodiscard]] BlockState tinted(BlockState state, std::string_view biome);

    /// The summary warnings that are new since the last call, such as of blocks that no rule knew.
    [[nodiscard]] std::vector<std::string> take_warnings();
    /// The different blocks that `id_of` was given.
    [[nodiscard]] int block_types() const { return static_cast<int>(types_.size()); }

    /// Puts the count of types and the warnings into the file.
    void finish();

private:
    /// What the tables say of a block.
    struct TableEntry {
        BlockState state;  ///< With the defaults of the properties that it lacked, and without its tint.
        std::optional<Srgb8> tint{};
        BlockAppearance look{};
        bool is_known = false;  ///< Whether a rule gave it a colour, by more than a guess.
    };

    [[nodiscard]] TableEntry look_up(const BlockState& state) const;
    /// All but its name.
    [[nodiscard]] Material material_of(TableEntry entry);
    /// Null if the tables give the block its look.
    [[nodiscard]] const BakedModel* pack_model_of(const TableEntry& entry);

    VoxelFile& file_;
    BlockTable user_table_;
    std::unique_ptr<ResourcePacks> packs_;  // Null if there are none.
    std::set<std::string> types_, unknown_;
    std::vector<std::string> newly_unknown_;
};

}  // namespace karst::minecraft
