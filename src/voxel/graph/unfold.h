// Files whose nodes may have several parents, as .vox files and saves of format 1 do.
#pragma once

#include <functional>

#include "karst/voxel/model.h"

namespace karst {

struct SharedNode {
    Instance node{};                        ///< With no parent. Its keys may be in any order.
    std::vector<std::uint32_t> children{};  ///< Indices into the same list.
    /// Keeps it apart from its parent, and keeps a lone key from becoming its pose.
    bool is_exact = false;
};

/// The tree under node 0, for `ModelSet::nodes`: a shared node is copied for each way that leads to it. An
/// only child that has nothing but volumes or children becomes one with its parent, and a root that only
/// holds the others is left out. `on_allocate` is first told how many bytes that takes, and may throw. Throws
/// `damaged` for a cycle or a missing node, and `too_large` before it has done the work.
[[nodiscard]] std::vector<Instance> unfold(std::vector<SharedNode> graph,
                                           const std::function<void(std::uint64_t)>& on_allocate);

}  // namespace karst
