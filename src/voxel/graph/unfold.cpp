#include "voxel/graph/unfold.h"

#include <algorithm>
#include <ranges>
#include <span>

#include "core/fail.h"
#include "voxel/graph/posing.h"

namespace karst {
namespace {

constexpr double max_unfolded_bytes = 1 << 30;

/// Of two keys for one frame, the first stays.
template <class T>
void sort_keys(std::vector<Keyframe<T>>& keys) {
    std::ranges::stable_sort(keys, {}, &Keyframe<T>::frame);
    keys.erase(std::ranges::unique(keys, {}, &Keyframe<T>::frame).begin(), keys.end());
}

/// The nodes' indices, parents first. It peels off nodes that have no parent left, which those in a cycle
/// never reach (Kahn's algorithm).
std::vector<std::size_t> parents_first(std::span<const SharedNode> graph) {
    std::vector<std::size_t> parents(graph.size());
    for (const SharedNode& shared : graph) {
        for (const std::uint32_t child : shared.children) {
            if (child >= graph.size())
                throw_error(ErrorCode::damaged, "the scene graph names node {}, which is missing", child);
            ++parents[child];
        }
    }
    std::vector<std::size_t> order;
    for (std::size_t i = 0; i < parents.size(); ++i) {
        if (parents[i] == 0) order.push_back(i);
    }
    for (std::size_t i = 0; i < order.size(); ++i) {
        for (const std::uint32_t child : graph[order[i]].children) {
            if (--parents[child] == 0) order.push_back(child);
        }
    }
    if (order.size() != graph.size()) throw_error(ErrorCode::damaged, "the scene graph has a cycle");
    return order;
}

/// In doubles, since a chain of shared nodes doubles the count at each link.
struct TreeSize {
    double nodes = 0, bytes = 0;
};

TreeSize unfolded_size(std::span<const SharedNode> graph) {
    std::vector<TreeSize> sizes(graph.size());
    const std::vector<std::size_t> order = parents_first(graph);
    for (const std::size_t i : std::views::reverse(order)) {
        sizes[i] = {1, static_cast<double>(sizeof(Instance) + own_heap_bytes(graph[i].node))};
        for (const std::uint32_t child : graph[i].children) {
            sizes[i].nodes += sizes[child].nodes;
            sizes[i].bytes += sizes[child].bytes;
        }
    }
    return sizes[0];
}

/// Whether it has no name or layer, is visible and not locked, and does not move.
bool is_bare(const Instance& node) {
    return node.name.empty() && !node.hidden && !node.locked && node.layer == -1 && node.poses.empty() &&
           node.pose == Pose();
}

bool can_merge(const SharedNode& child) {
    return !child.is_exact && is_bare(child.node);
}

}  // namespace

std::vector<Instance> unfold(std::vector<SharedNode> graph,
                             const std::function<void(std::uint64_t)>& on_allocate) {
    if (graph.empty()) return {};
    for (auto& [node, children, is_exact] : graph) {
        sort_keys(node.poses);
        sort_keys(node.models);
        if (!is_exact && node.poses.size() == 1 && node.poses[0].frame == 0)
            node.pose = std::exchange(node.poses, {})[0].value;
    }
    // A .vox has two nodes for each that is left.
    const TreeSize size = unfolded_size(graph);
    if (size.nodes > 2 * max_graph_nodes || size.bytes > max_unfolded_bytes)
        throw_error(ErrorCode::too_large, "the scene graph unfolds to more than {} nodes or 1 GiB",
                    max_graph_nodes);
    on_allocate(static_cast<std::uint64_t>(size.bytes));

    std::vector<Instance> nodes;
    std::vector<std::pair<std::uint32_t, InstanceId>> pending{{}};  // Each with its parent.
    while (!pending.empty()) {
        const auto [index, parent] = pending.back();
        pending.pop_back();
        const SharedNode* last = &graph[index];
        Instance node = last->node;
        node.parent = parent;
        while (node.models.empty() && last->children.size() == 1 && can_merge(graph[last->children[0]])) {
            last = &graph[last->children[0]];
            node.models = last->node.models;
            node.playback.loops_models = last->node.playback.loops_models;
        }
        if (index != 0 || !is_bare(node) || !node.models.empty()) nodes.push_back(std::move(node));
        const InstanceId id{static_cast<std::uint32_t>(nodes.size())};
        for (const std::uint32_t child : std::views::reverse(last->children)) pending.emplace_back(child, id);
    }
    return nodes;
}

}  // namespace karst
