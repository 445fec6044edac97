#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "karst/mesh/block_quad.h"
#include "karst/voxel/material.h"

namespace karst {

/// All that meshes depend on in a `ShapeFace`. Lengths are in `mesh_steps`, within the cell.
struct BlockFace {
    std::uint16_t index;  ///< In `Material::faces`.
    std::uint8_t side;    ///< The `Face` that points exactly its way, or `Face::none` if it is tilted.
    bool reaches_out;     ///< Of its cell.
    std::uint16_t plane;  ///< Along the axis of its side.
    std::array<std::array<std::uint16_t, 2>, 4> corners;  ///< Along the u and v of its side.

    friend bool operator==(const BlockFace&, const BlockFace&) = default;
};

/// All that light and meshes depend on in a material.
struct BlockType {
    Opacity opacity = Opacity::opaque;
    MatterState state = MatterState::solid;
    bool cube = true;
    bool hides_own_faces = true;
    bool occludes = true;  ///< An opaque cube: it hides the faces against it, and stops light.
    bool dims = false;     ///< A cube of liquid or leaves: light loses one more level in it.
    LightLevels glow{};
    std::vector<BlockQuad> faces{};  ///< Unless it is a cube: its outside, in the cell at the origin.
    /// If its material has `faces`: those that can be seen. The finest level has them in place of the above.
    std::optional<std::vector<BlockFace>> model{};
    /// Translucent liquids have their index of refraction here, and no face lies between two that share it.
    float joining_index = 0;

    friend bool operator==(const BlockType&, const BlockType&) = default;
};

/// A table of materials, prepared for the meshers. While two are equal, so are their meshes.
/// It copies what it needs and never changes, so any number of threads may use it.
class BlockTypes {
public:
    explicit BlockTypes(const MaterialTable& materials);

    /// An unknown id is an opaque cube.
    [[nodiscard]] const BlockType& operator[](MaterialId id) const {
        return types_[std::min<std::size_t>(id, types_.size() - 1)];
    }

    friend bool operator==(const BlockTypes&, const BlockTypes&) = default;

private:
    std::vector<BlockType> types_;  // Ends with exactly one plain cube.
};

}  // namespace karst
