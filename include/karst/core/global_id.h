#pragma once

#include <compare>
#include <cstdint>

namespace karst {

/// Names a model or an instance in every world that has it. A `ModelId` or an `InstanceId` is only one
/// world's number for it, and two worlds that each place something may pick the same number. A default one is
/// null.
struct GlobalId {
    /// A random number of the world that made it, new each time that one is opened. It is 0 for what came
    /// with a scene, so that worlds made from the same scene agree.
    std::uint64_t origin = 0;
    std::uint32_t number = 0;  ///< Its id there.

    friend auto operator<=>(GlobalId, GlobalId) = default;
};

}  // namespace karst
