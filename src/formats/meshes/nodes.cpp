#include "formats/meshes/nodes.h"

#include <algorithm>
#include <ranges>

#include "core/fail.h"
#include "voxel/graph/posing.h"

namespace karst::meshes {
namespace {

constexpr std::size_t max_nodes = std::size_t{1} << 21;

std::size_t add(std::vector<Node>& nodes, std::string name, std::optional<std::size_t> parent,
                const Placement& placement) {
    glm::dmat4 parent_from_node(placement.axes);
    parent_from_node[3] = {placement.origin, 1};
    const glm::dmat4 world_from_node =
        parent ? nodes[*parent].world_from_node * parent_from_node : parent_from_node;
    nodes.push_back({std::move(name), parent, parent_from_node, world_from_node});
    return nodes.size() - 1;
}

/// Puts what an instance shows of its model under the last node, which is that instance's.
void add_model(const std::shared_ptr<const ModelSet>& model, const Instance& instance, int frame,
               std::vector<Node>& nodes) {
    const std::size_t top = nodes.size() - 1;
    const auto show = [&](std::size_t index, const Volume* volume) {
        if (volume == nullptr) return;
        nodes[index].volume = volume;
        nodes[index].materials = materials_of(model, instance).get();
        nodes[index].textures = textures_of(model, instance).get();
    };
    if (!instance.models.empty()) {
        show(top, own_volume(*model, instance, frame));
        return;
    }
    const std::vector<PosedNode> posed = pose_nodes(*model, shown_frame(model->frames(), instance, frame));
    std::map<std::optional<std::uint32_t>, int> children;
    for (const PosedNode& node : posed) ++children[node.parent];
    std::vector<std::size_t> indices;  // In `nodes`, for each of `posed`.
    for (const PosedNode& node : posed) {
        const std::string& name = model->nodes[node.node].name;
        const std::size_t parent = node.parent ? indices[*node.parent] : top;
        const bool merges = children[node.parent] == 1 && name.empty() && node.in_parent == Placement() &&
                            nodes[parent].volume == nullptr;
        show(indices.emplace_back(merges ? parent : add(nodes, name, parent, node.in_parent)), node.volume);
    }
}

}  // namespace

Result<std::vector<Node>> nodes_of(const Models& models, int frame) {
    std::map<InstanceId, std::vector<InstanceId>> children;
    for (const auto& [id, instance] : models.instances()) children[instance.parent].push_back(id);

    std::vector<Node> nodes;
    std::vector<std::pair<InstanceId, std::optional<std::size_t>>> pending;
    for (const InstanceId id : std::views::reverse(children[{}])) pending.emplace_back(id, std::nullopt);
    while (!pending.empty()) {
        const auto [id, parent] = pending.back();
        pending.pop_back();
        const Instance& instance = models.instances().at(id);
        if (instance.hidden) continue;
        const std::size_t index = add(nodes, instance.name, parent, placement_at(instance, frame));
        if (instance.model != ModelId())
            add_model(models.models().at(instance.model), instance, frame, nodes);
        if (nodes.size() > max_nodes)
            return fail(ErrorCode::too_large, "the models unfold to more than {} nodes", max_nodes);
        for (const InstanceId child : std::views::reverse(children[id])) pending.emplace_back(child, index);
    }
    return nodes;
}

void prune(std::vector<Node>& nodes) {
    std::vector<bool> needed(nodes.size());
    for (std::size_t i = nodes.size(); i-- > 0;) {
        needed[i] = needed[i] || nodes[i].mesh.has_value();
        if (const auto parent = nodes[i].parent; parent && needed[i]) needed[*parent] = true;
    }
    std::vector<Node> kept;
    std::vector<std::size_t> moved_to(nodes.size());
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        if (!needed[i]) continue;
        moved_to[i] = kept.size();
        Node& node = kept.emplace_back(std::move(nodes[i]));
        if (node.parent) node.parent = moved_to[*node.parent];
    }
    nodes = std::move(kept);
}

}  // namespace karst::meshes
