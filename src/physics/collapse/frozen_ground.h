// The terrain as it was at one moment, for a search that lasts over several updates.
#pragma once

#include <set>

#include "karst/world/world.h"
#include "physics/bodies/section_bits.h"

namespace karst::physics::collapse {

/// It reads the world's sections when they are first needed, and is told what they were before they change.
/// So a search sees one world from start to end, and edits never make it start again.
class FrozenGround {
public:
    /// It is among the `watchers` for as long as it lives.
    FrozenGround(const World& world, std::vector<FrozenGround*>& watchers);
    FrozenGround(const FrozenGround&) = delete;
    FrozenGround& operator=(const FrozenGround&) = delete;
    ~FrozenGround();

    /// Null where nothing is loaded. It stays valid.
    [[nodiscard]] const SectionBits* solid(SectionPos section);
    /// Air where nothing is loaded.
    [[nodiscard]] Section ids(SectionPos section) const;

    /// Voxels that weigh and bear alike.
    struct Matter {
        double density = 0, strength = 0;  ///< Less for a block that does not fill its voxel.
        SectionBits voxels{};
    };
    /// A section's solids. It stays valid.
    [[nodiscard]] const std::vector<Matter>& matter(SectionPos section);

    /// Whether the section's whole chunk is solid.
    [[nodiscard]] bool is_bedrock(SectionPos section);
    /// The section's voxels under which all is solid, straight down to bedrock or to what is not loaded.
    [[nodiscard]] SectionBits footing(SectionPos section);
    /// Whether there is something solid straight under the middle of a box, as far down as is loaded.
    [[nodiscard]] bool has_ground_under(const Box& box);
    /// A chunk at which that had to stop, and which a loader is about to load.
    std::optional<ChunkPos> awaited_ground;

    /// For a section that the feed shows to have changed in more than its liquid. `unsettling` has the voxels
    /// that may now hold something up, or that an undo has taken away.
    void note_change(SectionPos section, const Section& before, const SectionBits& unsettling);

    /// The sections that have changed. The reader may clear it.
    std::set<SectionPos> changed;
    /// The voxels that are, or touch, unsettling ones. What was found out about them may no longer hold.
    SparseBits stale;

private:
    struct Cell {
        Section ids;
        std::optional<SectionBits> solid{};
        std::vector<Matter> matter{};
    };

    const World& world_;
    std::vector<FrozenGround*>& watchers_;
    std::map<SectionPos, Cell> cells_;
    std::map<ChunkPos, bool> bedrock_;
};

}  // namespace karst::physics::collapse
