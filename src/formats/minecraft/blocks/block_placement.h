// Turns a block's boxes from how the table draws them to how its state says that they stand.
#pragma once

#include "formats/minecraft/blocks/block_rules.h"

namespace karst::minecraft {

struct PlacedBlock {
    std::vector<BlockBox> boxes{};  ///< With the arms. A cube or a cross has none.
    std::vector<BlockBox> paint{};
    int axis = 1;  ///< That of the faces which count as top and bottom.
};

/// Throws if the block has too many boxes.
[[nodiscard]] PlacedBlock place_block(const BlockAppearance& look, const BlockState& state);

}  // namespace karst::minecraft
