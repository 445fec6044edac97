// The voxels around a chunk as one uniform grid, for block meshing and flood light.
#pragma once

#include <memory>

#include "karst/mesh/block_types.h"
#include "karst/mesh/surroundings.h"

namespace karst {

/// The box of the sections in a mask, which must not be empty.
[[nodiscard]] Box bounds_of(SectionMask sections);

/// The mask of the sections in a box. Those outside the chunk are left out.
[[nodiscard]] SectionMask sections_in(const Box& sections);

/// The ids and liquids of the 27 chunks around one, as its own level has them.
class Vicinity {
public:
    /// Chunks of other levels are resampled as they are drawn, so that no crack opens between the two: a cell
    /// over finer ones is the most open of them. That is done only for the sections that touch the chosen
    /// ones, and for all above those.
    Vicinity(const Surroundings& surroundings, const BlockTypes& types, SectionMask sections);

    /// A section, counted from the middle chunk's first. Each coordinate is from -4 to 7.
    [[nodiscard]] const Section& section(glm::ivec3 place) const {
        return chunks_[index_of(place >> 2)].section(child_index(place.x, place.y, place.z, 0));
    }

    /// The same for `Chunk::liquid` and `Chunk::fill`. They are 0 in chunks of other levels.
    [[nodiscard]] const Section& liquid(glm::ivec3 place) const { return of_levels(&Levels::liquid, place); }
    [[nodiscard]] const Section& fill(glm::ivec3 place) const { return of_levels(&Levels::fill, place); }

    /// Whether some cell is partly full of a liquid, or shares one: in any of the chunks, or in one section.
    [[nodiscard]] bool has_levels() const { return levels_ != nullptr; }
    [[nodiscard]] bool has_levels(glm::ivec3 place) const {
        return has_levels() && !(liquid(place).is(0) && fill(place).is(0));
    }

private:
    struct Levels {
        Channel liquid, fill;
    };

    [[nodiscard]] const Section& of_levels(Channel Levels::* channel, glm::ivec3 place) const {
        if (!has_levels()) return zeros_;
        return ((*levels_)[index_of(place >> 2)].*channel).section(child_index(place.x, place.y, place.z, 0));
    }

    static int index_of(glm::ivec3 offset) { return 13 + offset.x + 3 * offset.z + 9 * offset.y; }

    std::array<Channel, 27> chunks_;
    std::unique_ptr<std::array<Levels, 27>> levels_;  // Null if no chunk has any.
    Section zeros_;
};

}  // namespace karst
