// Trees and bushes, grown from a seed.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "karst/field/shape.h"

namespace karst::field {

enum class TreeForm : std::uint8_t {
    broadleaf,  ///< A trunk that forks into branches, under a round crown.
    conifer,    ///< A straight trunk with tiers of drooping boughs.
    bush,       ///< A dome of leaves that stands on the ground.
};

struct Tree {
    TreeForm form = TreeForm::broadleaf;
    double height = 40;  ///< In voxels, from 3 to 256.
    /// Of the crown, from 3 to 256. By default it is 0.8 of the height for a broadleaf, 0.45 for a conifer,
    /// and 1.5 for a bush.
    std::optional<double> width{};
    double fullness = 0.7;  ///< From 0 for a thin and ragged crown to 1 for a dense one.
    MaterialId bark = 1;
    /// Each clump of leaves takes one of these: the first ones mostly low in the crown, and the last ones
    /// high. With none, the tree is bare.
    std::vector<MaterialId> leaves{1};
    std::uint32_t seed = 0;  ///< Each seed grows another tree, which is the same on every machine.
};

/// A tree in one piece, which stands on the origin. Its trunk goes on below that by a tenth of its height,
/// so that it meets sloping ground. Like a `stamp`, it is made of voxels and has no distance. Levels whose
/// cells are 4 voxels or wider show a crown with no gaps.
[[nodiscard]] Shape tree(const Tree& options);

}  // namespace karst::field
