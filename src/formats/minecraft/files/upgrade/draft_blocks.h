// Blocks whose state is not whole until their neighbours are known. Java Edition before 1.13, Bedrock Edition
// and Luanti do not save how fences, panes, stairs and the like join.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <string>

#include "formats/minecraft/blocks/block_palette.h"

namespace karst::minecraft {

/// Numbers the states of a draft: a volume whose ids are not yet materials. All of it throws on bad input.
class DraftBlocks {
public:
    /// The kinds of block that depend on their neighbours.
    enum class Family : std::uint8_t {
        other,
        fence,
        wall,
        pane,
        stairs,
        two_halves,
        chest,
        wire,
        tripwire,
        chorus
    };

    struct Block {
        BlockState state;
        std::string type;  ///< As `BlockPalette::id_of` takes it.
        Family family = Family::other;
        bool is_solid = false;  ///< Whether fences and panes reach out to it.
        int facing = -1;        ///< An index into `compass`, if it has one.
    };

    using MaterialOf = std::function<MaterialId(const BlockState&, std::string_view type)>;

    /// `palette` must outlive it.
    explicit DraftBlocks(BlockPalette& palette) : palette_(palette), blocks_(1) {}

    /// The id of a state in the draft, which is air for empty space.
    [[nodiscard]] MaterialId id_of(const BlockState& state, std::string_view type = {});
    /// The reference lasts as long as this object.
    [[nodiscard]] const Block& operator[](MaterialId id) const { return blocks_[id]; }

    /// Replaces the block at `p`, if there is one, by what `change` makes of its state.
    void amend(Volume& draft, VoxelPos p, const std::function<BlockState(const BlockState&)>& change);

    /// Gives each block the properties that it lacks and its neighbours decide, and then its material: by
    /// default the palette's. Only the states that are left in the end become materials.
    [[nodiscard]] Volume finish(const Volume& draft, const MaterialOf& material_of = {});

private:
    BlockPalette& palette_;
    std::deque<Block> blocks_;
    std::map<std::pair<std::string, std::string>, MaterialId> ids_;
};

}  // namespace karst::minecraft
