// The palette of a Java Edition file, of any version.
#pragma once

#include <optional>
#include <vector>

#include "formats/minecraft/files/nbt.h"
#include "formats/minecraft/files/upgrade/draft_blocks.h"
#include "formats/minecraft/files/upgrade/upgrade.h"

namespace karst::minecraft {

/// The state that an entry of a palette stands for, not yet upgraded.
[[nodiscard]] BlockState saved_state(const nbt::Tag& entry);

/// Only the entries that are used become materials. All of it throws on bad input.
class FilePalette {
public:
    /// `states` is a list of states, or Sponge's compound of indices by state. Without a `version` the states
    /// tell whether they are from before 1.13, and otherwise it is `assumed`.
    FilePalette(BlockPalette& palette, const nbt::Tag& states, std::optional<DataVersion> version,
                DataVersion assumed = unknown_version);

    /// The id to build with. It need not be a material until `finish`.
    [[nodiscard]] MaterialId operator()(std::uint64_t index);

    /// Completes the state of the block at `p` from its entity, if the version kept a part of it there.
    void add_block_entity(Volume& blocks, VoxelPos p, const nbt::Tag& entity);

    [[nodiscard]] Volume finish(Volume blocks);

private:
    struct Entry {
        nbt::Tag state;
        std::optional<MaterialId> id;
    };

    void set(std::int64_t index, const nbt::Tag& state);

    BlockPalette& palette_;
    DraftBlocks draft_;
    std::vector<Entry> entries_;
    DataVersion version_;
};

}  // namespace karst::minecraft
