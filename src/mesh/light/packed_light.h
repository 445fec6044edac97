// The light of a chunk as it is kept between rounds of meshing, for `Meshes::light`.
#pragma once

#include <memory>
#include <vector>

#include "karst/mesh/light.h"

namespace karst {

/// It never changes, and copies share their memory. It starts dark.
class PackedLight {
public:
    /// A copy in which `sections` are replaced. Those that are not `open` become dark, and the others take
    /// their levels from `light`, or are under the open sky if that is null.
    [[nodiscard]] PackedLight with(SectionMask sections, SectionMask open, const ChunkLight* light) const;

    [[nodiscard]] LightLevels get(LocalPos p) const;
    /// Whether every cell has these levels.
    [[nodiscard]] bool is(LightLevels levels) const { return !mixed_ && fill_ == levels; }

private:
    struct Mixed;

    std::shared_ptr<const Mixed> mixed_;
    LightLevels fill_;
};

}  // namespace karst
