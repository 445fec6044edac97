#include "formats/meshes/nodes.h"

#include <algorithm>
#include <ranges>

#include "core/fail.h"
#include "voxel/posing.h"

namespace karst::meshes {
namespace {

constexpr std::size_t max_nodes = std::size_t{1} << 21;

glm::dmat4 matrix_of(const glm::dmat3& axes, glm::dvec3 shift) {
    glm::dmat4 matrix(axes);
    matrix[3] = {shift, 1};
    return matrix;
}

std::size_t add(std::vector<Node>& nodes, std::string name, std::optional<std::size_t> parent,
                const glm::dmat4& parent_from_node) {
    const glm::dmat4 world_from_node =
        parent ? nodes[*parent].world_from_node * parent_from_node : parent_from_node;
    nodes.push_back({std::move(name), parent, parent_from_node, world_from_node});
    return nodes.size() - 1;
}

/// Puts a model's nodes under the last one.
void add_model(const std::shared_ptr<const ModelSet>& model, const Instance& instance, int frame,
               std::vector<Node>& nodes) {
    const ModelSet& set = *model;
    const int shown = shown_frame(set, instance, frame);
    const MaterialTable* const materials = materials_of(model, instance).get();

    struct Pending {
        std::uint32_t node;
        std::size_t parent;
        bool only_child;
    };
    std::vector<Pending> pending;
    if (!set.nodes.empty()) pending.push_back({0, nodes.size() - 1, true});
    while (!pending.empty()) {
        const Pending next = pending.back();
        pending.pop_back();
        const ModelNode& node = set.nodes[next.node];
        if (node.hidden) continue;
        const GridTransform transform =
            node.transforms.empty() ? GridTransform() : value_at(node.transforms, shown);
        const bool merges = next.only_child && node.name.empty() && transform == GridTransform() &&
                            nodes[next.parent].volume == nullptr;
        const std::size_t index =
            merges ? next.parent
                   : add(nodes, node.name, next.parent, matrix_of(axes_of(transform), transform.shift));
        if (!node.models.empty()) {
            nodes[index].volume = &set.models[value_at(node.models, shown)];
            nodes[index].materials = materials;
            nodes[index].textures = textures_of(model, instance).get();
        }
        for (const std::uint32_t child : std::views::reverse(node.children))
            pending.push_back({child, index, node.children.size() == 1});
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
        const std::size_t index =
            add(nodes, instance.name, parent, matrix_of(axes_of(instance.pose), instance.pose.position));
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
