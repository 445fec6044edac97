// Which voxels of the terrain are whose rubble.
#pragma once

#include "karst/world/world.h"
#include "physics/bodies/section_bits.h"

namespace karst::physics::collapse {

/// Each section has layers, oldest first: the rubble that has settled there, and what has been built in its
/// place since. A layer counts only while its step is in its author's history, so undo and redo need no
/// notice. Rubble that is only dug away keeps its author, since an undo may bring it back.
class RubbleLayers {
public:
    struct Layer {
        AuthorId author;
        std::uint64_t revision;  ///< Of the change that made its voxels solid...
        Section ids;             ///< ...and their section after that.
        SectionBits voxels;
        bool is_rubble;
    };

    explicit RubbleLayers(const World& world) : world_(world) {}

    /// If it `may_be_redo`, then what is like its author's rubble is taken for that.
    void add(SectionPos section, Layer layer, bool may_be_redo);
    /// For voxels that were built by a change which no undo takes back.
    void forget(SectionPos section, const SectionBits& voxels);

    /// An author whose undo would take one of these voxels away as rubble.
    [[nodiscard]] std::optional<AuthorId> owner_of_any(const SparseBits& voxels) const;

private:
    /// Those of its voxels that a step in the history has put there.
    [[nodiscard]] SectionBits in_history(SectionPos section, const Layer& layer) const;

    const World& world_;
    std::map<SectionPos, std::vector<Layer>> layers_;
};

}  // namespace karst::physics::collapse
