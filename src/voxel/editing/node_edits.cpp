// Edits an asset's tree of nodes. Each call rearranges lists of children, and then numbers the nodes anew.
#include <glm/common.hpp>
#include <ranges>

#include "voxel/editing/asset_parts.h"
#include "voxel/graph/posing.h"

namespace karst {
namespace {

/// The nodes of an asset as lists of children. Ids stay as they are until `finish`.
class NodeTree {
public:
    explicit NodeTree(ModelSet& asset) : asset_(asset), children_(asset.nodes.size() + 1) {
        for (std::uint32_t id = 1; id < children_.size(); ++id)
            children_[asset.nodes[id - 1].parent.number].push_back({id});
    }

    /// Makes it the last child of its parent.
    InstanceId add(Instance node) {
        if (node.parent != InstanceId()) std::ignore = node_of(asset_, node.parent);
        const InstanceId id{static_cast<std::uint32_t>(children_.size())};
        children_.emplace_back();
        children_[node.parent.number].push_back(id);
        asset_.nodes.push_back(std::move(node));
        return id;
    }

    /// Takes nodes out of their parents' lists. Unless they are put into another, they go with all under
    /// them.
    void detach(const NodeIds& ids) {
        const std::set<InstanceId> leaving(ids.begin(), ids.end());
        std::set<InstanceId> parents;
        for (const InstanceId id : ids) parents.insert(node_of(asset_, id).parent);
        for (const InstanceId parent : parents)
            std::erase_if(children_[parent.number], [&](InstanceId id) { return leaving.contains(id); });
    }

    [[nodiscard]] NodeIds& children(InstanceId parent) { return children_[parent.number]; }

    /// Lists the nodes depth first, and returns the new ids of `wanted`.
    NodeIds finish(NodeIds wanted) {
        std::vector<Instance> nodes;
        NodeIds new_ids(children_.size());
        std::vector<std::pair<InstanceId, InstanceId>> pending{{}};  // Each with its parent's new id.
        while (!pending.empty()) {
            const auto [id, parent] = pending.back();
            pending.pop_back();
            if (id != InstanceId()) {
                nodes.emplace_back(std::move(node_of(asset_, id))).parent = parent;
                new_ids[id.number] = {static_cast<std::uint32_t>(nodes.size())};
            }
            for (const InstanceId child : std::views::reverse(children_[id.number]))
                pending.emplace_back(child, new_ids[id.number]);
        }
        asset_.nodes = std::move(nodes);
        for (InstanceId& id : wanted) id = new_ids[id.number];
        return wanted;
    }

private:
    ModelSet& asset_;
    std::vector<NodeIds> children_;  // By id, where 0 is the asset itself.
};

/// Rounds what is all but whole, so that a node on the grid stays there whatever its parents' angles.
Pose snapped_pose(Placement placement) {
    const auto snap = [](glm::dvec3& v) {
        v = glm::mix(v, glm::round(v), glm::lessThan(glm::abs(v - glm::round(v)), glm::dvec3(1e-6)));
    };
    snap(placement.origin);
    for (int axis = 0; axis < 3; ++axis) snap(placement.axes[axis]);
    return pose_of(placement);
}

/// Applies a map of its parent's space to a node at all frames.
void remap_pose(Instance& node, const Placement& map) {
    if (map == Placement()) return;
    // A .vox has no pose beside a node's keys.
    if (node.poses.empty() || node.pose != Pose()) {
        node.pose = snapped_pose(map * placement_of(node.pose));
        return;
    }
    for (auto& key : node.poses) key.value = snapped_pose(map * placement_of(key.value));
}

/// Keeps them where they stand, as children of a parent that has this placement in the asset.
void keep_in_place(ModelSet& asset, const NodeIds& ids, const Placement& new_parent, int frame) {
    const Placement back = new_parent.inverse();
    for (const InstanceId id : ids) {
        const Placement old_parent = in_asset(asset, node_of(asset, id).parent, frame);
        if (old_parent != new_parent) remap_pose(node_of(asset, id), back * old_parent);
    }
}

/// The key of each of the other's layers that its nodes are on.
std::map<int, int> adopt_layers(ModelSet& asset, const ModelSet& other) {
    std::map<int, int> keys;
    for (const Instance& node : other.nodes) {
        const auto theirs = other.layers.find(node.layer);
        if (theirs == other.layers.end() || keys.contains(node.layer)) continue;
        const Layer& layer = theirs->second;
        if (layer.name.empty() && !layer.hidden) continue;
        const auto ours = std::ranges::find_if(asset.layers, [&](const auto& entry) {
            return entry.second.name == layer.name && entry.second.hidden == layer.hidden;
        });
        int key = ours != asset.layers.end() ? ours->first : 0;
        while (ours == asset.layers.end() && !asset.layers.try_emplace(key, layer).second) ++key;
        keys[node.layer] = key;
    }
    return keys;
}

}  // namespace

Result<InstanceId> add_object(ModelSet& asset, Instance node, Volume volume) {
    return edit_whole(asset, [&](ModelSet& set) {
        node.models = {{0, append_volume(set, std::move(volume), {})}};
        NodeTree tree(set);
        return tree.finish({tree.add(std::move(node))})[0];
    });
}

Result<InstanceId> add_asset(ModelSet& asset, Instance group, const ModelSet& other) {
    return edit_whole(asset, [&](ModelSet& set) {
        must(other.check());
        const int last_frame = std::max(set.frames().last, other.frames().last);
        if (set.range) set.range = {set.frames().first, last_frame};
        const std::vector<bool> shown = shown_volumes(other);
        ModelSet used = other;
        empty_lost_volumes(used, std::vector(shown.size(), true));
        const std::vector<MaterialId> materials = must(adopt_materials(set, used));
        const std::map<int, int> layers = adopt_layers(set, other);
        std::vector<std::uint32_t> volumes(shown.size());
        for (std::uint32_t i = 0; i < shown.size(); ++i) {
            if (shown[i])
                volumes[i] = append_volume(set, other.models[i].remapped(materials), canvas_of(other, i));
        }
        NodeTree tree(set);
        NodeIds ids{tree.add(group)};  // By the other's ids.
        for (Instance node : other.nodes) {
            node.parent = ids[node.parent.number];
            node.layer = layers.contains(node.layer) ? layers.at(node.layer) : group.layer;
            for (auto& key : node.models) key.value = volumes[key.value];
            ids.push_back(tree.add(std::move(node)));
        }
        return tree.finish({ids[0]})[0];
    });
}

Result<NodeIds> duplicate_nodes(ModelSet& asset, std::span<const InstanceId> nodes, Duplicate kind) {
    return edit_whole(asset, [&](ModelSet& set) {
        const std::vector<bool> inside = subtrees_of(set, nodes);
        NodeTree tree(set);
        NodeIds twins(inside.size());
        NodeIds tops;
        // Instances among the originals are instances of each other among the copies.
        std::map<std::uint32_t, std::uint32_t> volumes;
        const auto copy_of = [&](std::uint32_t volume) {
            const auto [entry, is_new] = volumes.try_emplace(volume);
            if (is_new) entry->second = append_volume(set, set.models[volume], canvas_of(set, volume));
            return entry->second;
        };
        for (std::uint32_t id = 1; id < inside.size(); ++id) {
            if (!inside[id]) continue;
            Instance twin = set.nodes[id - 1];
            const InstanceId parent = twin.parent;
            if (inside[parent.number]) twin.parent = twins[parent.number];
            for (auto& key : twin.models)
                key.value = kind == Duplicate::copy ? copy_of(key.value) : key.value;
            twins[id] = tree.add(std::move(twin));
            if (inside[parent.number]) continue;
            NodeIds& siblings = tree.children(parent);
            std::rotate(std::ranges::find(siblings, InstanceId{id}) + 1, siblings.end() - 1, siblings.end());
            tops.push_back(twins[id]);
        }
        return tree.finish(std::move(tops));
    });
}

Result<> remove_nodes(ModelSet& asset, std::span<const InstanceId> nodes) {
    return edit_whole(asset, [&](ModelSet& set) {
        const std::vector<bool> shown = shown_volumes(set);
        NodeTree tree(set);
        tree.detach(topmost_of(set, nodes));
        tree.finish({});
        empty_lost_volumes(set, shown);
    });
}

Result<NodeIds> move_nodes(ModelSet& asset, std::span<const InstanceId> nodes, InstanceId parent,
                           InstanceId before, int frame) {
    return edit_whole(asset, [&](ModelSet& set) {
        const NodeIds moved = topmost_of(set, nodes);
        const std::vector<bool> inside = subtrees_of(set, moved);
        const Placement new_parent = in_asset(set, parent, frame);
        require(!inside[parent.number], "a node cannot go inside itself");
        require(before == InstanceId() || node_of(set, before).parent == parent,
                "the node to go before is not a child of that parent");
        keep_in_place(set, moved, new_parent, frame);
        NodeTree tree(set);
        NodeIds& siblings = tree.children(parent);
        const auto place = std::count_if(siblings.begin(), std::ranges::find(siblings, before),
                                         [&](InstanceId id) { return !inside[id.number]; });
        tree.detach(moved);
        siblings.insert(siblings.begin() + place, moved.begin(), moved.end());
        return tree.finish(moved);
    });
}

Result<InstanceId> group_nodes(ModelSet& asset, std::span<const InstanceId> nodes, std::string name,
                               int frame) {
    return edit_whole(asset, [&](ModelSet& set) {
        const NodeIds members = topmost_of(set, nodes);
        require(!members.empty(), "a group needs a node");
        const InstanceId parent = node_of(set, members[0]).parent;
        keep_in_place(set, members, in_asset(set, parent, frame), frame);
        // On one member's layer, the group would hide the others along with that layer.
        const int layer = node_of(set, members[0]).layer;
        const bool share_layer =
            std::ranges::all_of(members, [&](InstanceId id) { return node_of(set, id).layer == layer; });
        NodeTree tree(set);
        const InstanceId group =
            tree.add({.parent = parent, .name = std::move(name), .layer = share_layer ? layer : -1});
        NodeIds& siblings = tree.children(parent);
        std::rotate(std::ranges::find(siblings, members[0]), siblings.end() - 1, siblings.end());
        tree.detach(members);
        tree.children(group) = members;
        return tree.finish({group})[0];
    });
}

Result<> transform_nodes(ModelSet& asset, std::span<const InstanceId> nodes, const Placement& map, int frame,
                         Keying keying) {
    return edit_whole(asset, [&](ModelSet& set) {
        const int first_frame = set.frames().first;
        for (const InstanceId id : topmost_of(set, nodes)) {
            Instance& node = node_of(set, id);
            const Placement parent = in_asset(set, node.parent, frame);
            const Placement in_parent = parent.inverse() * map * parent;
            if (node.poses.empty() || keying == Keying::all_frames) {
                remap_pose(node, in_parent);
            } else {
                const Placement key =
                    placement_of(node.pose).inverse() * in_parent * placement_at(node, frame);
                put_key(node.poses, frame, snapped_pose(key), first_frame);
            }
        }
    });
}

}  // namespace karst
