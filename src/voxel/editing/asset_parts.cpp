#include "voxel/editing/asset_parts.h"

#include "voxel/graph/posing.h"

namespace karst {
namespace {

std::size_t index_of_node(const ModelSet& asset, InstanceId id) {
    if (id.number == 0 || id.number > asset.nodes.size())
        throw_error(ErrorCode::not_found, "there is no node number {}", id.number);
    return id.number - 1;
}

}  // namespace

const Instance& node_of(const ModelSet& asset, InstanceId id) {
    return asset.nodes[index_of_node(asset, id)];
}

Instance& node_of(ModelSet& asset, InstanceId id) {
    return asset.nodes[index_of_node(asset, id)];
}

std::vector<bool> subtrees_of(const ModelSet& asset, std::span<const InstanceId> nodes) {
    std::vector<bool> inside(asset.nodes.size() + 1);
    for (const InstanceId id : nodes) inside[index_of_node(asset, id) + 1] = true;
    for (std::size_t id = 1; id < inside.size(); ++id)
        inside[id] = inside[id] || inside[asset.nodes[id - 1].parent.number];
    return inside;
}

NodeIds topmost_of(const ModelSet& asset, std::span<const InstanceId> nodes) {
    const std::vector<bool> inside = subtrees_of(asset, nodes);
    NodeIds topmost;
    for (std::uint32_t id = 1; id < inside.size(); ++id) {
        if (inside[id] && !inside[asset.nodes[id - 1].parent.number]) topmost.push_back({id});
    }
    return topmost;
}

Placement in_asset(const ModelSet& asset, InstanceId id, int frame) {
    Placement placement;
    for (; id != InstanceId(); id = node_of(asset, id).parent)
        placement = placement_at(node_of(asset, id), frame) * placement;
    return placement;
}

std::uint32_t append_volume(ModelSet& asset, Volume volume, const Box& canvas) {
    asset.models.push_back(std::move(volume));
    if (!canvas.empty()) {
        asset.canvases.resize(asset.models.size());
        asset.canvases.back() = canvas;
    }
    return static_cast<std::uint32_t>(asset.models.size() - 1);
}

Box canvas_of(const ModelSet& asset, std::uint32_t volume) {
    return volume < asset.canvases.size() ? asset.canvases[volume] : Box();
}

std::vector<bool> shown_volumes(const ModelSet& asset) {
    std::vector<bool> shown(asset.models.size());
    for (const Instance& node : asset.nodes) {
        for (const auto& key : node.models) shown[key.value] = true;
    }
    return shown;
}

void empty_lost_volumes(ModelSet& asset, const std::vector<bool>& shown_before) {
    const std::vector<bool> shown = shown_volumes(asset);
    for (std::size_t i = 0; i < shown_before.size(); ++i) {
        if (!shown_before[i] || shown[i]) continue;
        asset.models[i] = {};
        if (i < asset.canvases.size()) asset.canvases[i] = {};
    }
}

Result<ObjectPlace> locate(const Models& models, InstanceId instance, InstanceId node, int frame) {
    return guarded([&] {
        if (!models.instances().contains(instance))
            throw_error(ErrorCode::not_found, "there is no instance number {}", instance.number);
        const Instance& outer = models.instances().at(instance);
        ObjectPlace place{.volume = volume_at(outer, frame), .hidden = outer.hidden, .locked = outer.locked};
        for (InstanceId id = outer.parent; id != InstanceId(); id = models.instances().at(id).parent) {
            const Instance& above = models.instances().at(id);
            place.parent = placement_at(above, frame) * place.parent;
            place.hidden = place.hidden || above.hidden;
            place.locked = place.locked || above.locked;
        }
        place.asset = place.own = place.parent * placement_at(outer, frame);
        const bool shows_nodes = outer.model != ModelId() && outer.models.empty();
        if (!shows_nodes && node != InstanceId())
            throw_error(ErrorCode::not_found, "instance {} does not show the nodes of a model",
                        instance.number);
        if (!shows_nodes) return place;

        const ModelSet& asset = *models.models().at(outer.model);
        place.frame = shown_frame(asset.frames(), outer, frame);
        if (node == InstanceId()) return place;
        const Instance& inner = node_of(asset, node);
        place.parent = place.asset * in_asset(asset, inner.parent, place.frame);
        place.own = place.parent * placement_at(inner, place.frame);
        place.volume = volume_at(inner, place.frame);
        for (InstanceId id = node; id != InstanceId(); id = node_of(asset, id).parent) {
            place.hidden = place.hidden || is_hidden(asset, node_of(asset, id));
            place.locked = place.locked || is_locked(asset, node_of(asset, id));
        }
        return place;
    });
}

}  // namespace karst
