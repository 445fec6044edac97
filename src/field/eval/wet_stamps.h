// A tape gives one number for each voxel. So that a stamp can bring its liquids, each kind of voxel in it
// that is partly full or shares a liquid gets a code, from the ids that no material has. The codes pass
// through unions, transforms and scatters as materials do, and are turned back at the end.
#pragma once

#include <map>

#include "field/graph/node.h"
#include "voxel/liquid_cells.h"

namespace karst::field {

class WetStamps {
public:
    /// The ids from `first_free` on are no materials.
    explicit WetStamps(std::size_t first_free) : first_free_(first_free) {}

    /// With codes in place of its wet voxels, for as long as this lives. Once the codes have run out, further
    /// kinds of voxel lose their liquid.
    [[nodiscard]] const Stamp* coded(const Stamp& stamp);

    [[nodiscard]] bool empty() const { return cells_.empty(); }
    [[nodiscard]] bool is_code(int id) const {
        return id <= first_code && first_code - id < std::ssize(cells_);
    }
    /// An id that is no code gives a dry voxel.
    [[nodiscard]] LiquidCell cell_of(MaterialId id) const {
        return is_code(id) ? cells_[first_code - id] : LiquidCell{id};
    }
    [[nodiscard]] Chunk decoded(const Chunk& chunk) const;

private:
    /// They count down. A brush adds 1 to every id, so the last is not used.
    static constexpr int first_code = 0xFFFE;

    MaterialId code_for(LiquidCell cell);

    std::size_t first_free_;
    std::vector<LiquidCell> cells_;
    std::map<std::tuple<MaterialId, MaterialId, std::uint16_t>, MaterialId> codes_;
    std::map<const Stamp*, std::optional<Stamp>> stamps_;  // Nothing for one that has no wet voxel.
};

}  // namespace karst::field
