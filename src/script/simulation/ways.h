// Ways for edit scripts, which name places by whole voxels.
#pragma once

#include "karst/navigation/navigation.h"

namespace karst::script {

/// Keeps the navigation of the last agent, so that a script's later searches use what earlier ones found.
class Ways {
public:
    /// For a copy of a server's world, whose ground must be asked for. The server keeps only some of that up
    /// to date, so use it for one search.
    [[nodiscard]] static Ways in_copy();

    /// The feet are in the voxels that hold `from` and `to`, or up to two under them, or one above. It adds
    /// about the nanoseconds that it took to `work`.
    [[nodiscard]] Result<NavigationPath> find(World& world, const Agent& agent, glm::dvec3 from,
                                              glm::dvec3 to, std::optional<int> limit, double& work);

private:
    std::optional<Navigation> navigation_;
    bool asks_for_ground_ = false;
};

}  // namespace karst::script
