// Walks the instances and their models. Keys are found by posing each keyed node at every frame with the
// functions that the renderers use, so slides, loops and clips need no code of their own here.
#include "formats/meshes/nodes.h"

#include <algorithm>
#include <functional>
#include <glm/common.hpp>
#include <limits>
#include <ranges>

#include "core/fail.h"
#include "voxel/graph/asset_name.h"
#include "voxel/graph/posing.h"

namespace karst::meshes {
namespace {

constexpr std::size_t max_nodes = std::size_t{1} << 21;
/// A float still tells the times of so many frames apart.
constexpr int max_animation_frames = 1 << 20;
/// The frames times the nodes that have keys.
constexpr std::int64_t max_animation_samples = 1 << 24;

bool is_keyed(const Instance& node) {
    return node.poses.size() > 1 || node.models.size() > 1;
}

Result<> check_animation_length(const Models& models, int first, int frames) {
    if (frames == 1) return {};
    if (frames > max_animation_frames)
        return fail(ErrorCode::too_large,
                    "the animation has {} frames, and the limit is {}; export one frame", frames,
                    max_animation_frames);
    if (first > std::numeric_limits<int>::max() - frames)
        return fail("an animation cannot start as late as frame {}", first);
    std::map<ModelId, std::int64_t> keyed_in;
    for (const auto& [id, model] : models.models())
        keyed_in[id] = std::ranges::count_if(model->nodes, is_keyed);
    std::int64_t keyed = 0;
    for (const auto& [id, instance] : models.instances()) {
        if (instance.hidden || !instance.playing) continue;
        keyed += (is_keyed(instance) ? 1 : 0) + (instance.models.empty() ? keyed_in[instance.model] : 0);
    }
    if (keyed <= max_animation_samples / frames) return {};
    return fail(
        ErrorCode::too_large,
        "the animation has {} frames of {} nodes with keys, and the limit is {} in all; export one frame",
        frames, keyed, max_animation_samples);
}

class Unfolder {
public:
    Unfolder(const Models& models, int first, int frames) : models_(models), first_(first), frames_(frames) {}

    /// Adds the instance and what it shows of its model. Returns the node for its children.
    std::size_t add_instance(const Instance& instance, std::optional<std::size_t> parent) {
        const Clock clock{instance.playing ? frames_ : 1, [this](int i) { return first_ + i; }};
        const std::size_t index = add_posed(instance, parent, clock);
        if (instance.model == ModelId()) return index;
        const std::shared_ptr<const ModelSet>& model = models_.models().at(instance.model);
        const Asset asset{model.get(), materials_of(model, instance).get(),
                          textures_of(model, instance).get()};
        if (instance.models.empty()) {
            add_model(asset, instance, index, clock);
        } else {
            add_volumes(asset, instance, index, clock);
        }
        return index;
    }

    std::vector<Node> nodes;

private:
    /// For each of the file's frames, the frame that is asked of a node.
    struct Clock {
        int frames = 1;
        std::function<int(int)> at{};
    };
    struct Asset {
        const ModelSet* model;
        const MaterialTable* materials;
        const Textures* textures;
    };

    std::size_t add(std::string name, std::optional<std::size_t> parent, const Placement& placement) {
        glm::dmat4 parent_from_node(placement.axes);
        parent_from_node[3] = {placement.origin, 1};
        const glm::dmat4 world_from_node =
            parent ? nodes[*parent].world_from_node * parent_from_node : parent_from_node;
        nodes.push_back({std::move(name), parent, parent_from_node, world_from_node});
        return nodes.size() - 1;
    }

    /// An instance with both a pose and keys takes two nodes if the keys play, so that they stay small enough
    /// for floats, or if it is stretched, since a turn within that shears.
    std::size_t add_posed(const Instance& instance, std::optional<std::size_t> parent, const Clock& clock) {
        const bool plays = clock.frames > 1 && instance.poses.size() > 1;
        const glm::dvec3 size = glm::abs(instance.pose.scale);
        const bool stretched = !instance.poses.empty() && size != glm::dvec3(size.x);
        if (!plays && !stretched)
            return add(exported_name(instance), parent, placement_at(instance, clock.at(0)));

        const bool splits = instance.pose != Pose();
        if (splits) parent = add(exported_name(instance), parent, placement_of(instance.pose));
        const Instance unposed = splits ? keys_of(instance) : Instance();
        const Instance& keys = splits ? unposed : instance;
        const std::size_t index =
            add(splits ? "" : exported_name(instance), parent, placement_at(keys, clock.at(0)));
        for (int i = 0; plays && i < clock.frames; ++i) {
            const Placement placement = placement_at(keys, clock.at(i));
            nodes[index].tracks.add(i, pose_of(placement));
        }
        return index;
    }

    static Instance keys_of(const Instance& instance) {
        return {.frame = instance.frame,
                .playing = instance.playing,
                .poses = instance.poses,
                .playback = instance.playback};
    }

    void show(std::size_t index, const Asset& asset, const Volume* volume) {
        if (volume == nullptr) return;
        nodes[index].volume = volume;
        nodes[index].materials = asset.materials;
        nodes[index].textures = asset.textures;
    }

    /// Gives the node the one volume that the instance shows, or else a child for each.
    void add_volumes(const Asset& asset, const Instance& instance, std::size_t index, const Clock& clock) {
        std::vector<Keyframe<const Volume*>> swaps;
        for (int i = 0; i < (instance.models.size() > 1 ? clock.frames : 1); ++i) {
            const Volume* const volume = own_volume(*asset.model, instance, clock.at(i));
            if (swaps.empty() || swaps.back().value != volume) swaps.push_back({i, volume});
        }
        if (swaps.size() == 1) {
            show(index, asset, swaps[0].value);
            return;
        }
        std::map<const Volume*, std::size_t> children;
        std::optional<std::size_t> shown;
        for (const auto& [frame, volume] : swaps) {
            if (nodes.size() > max_nodes) return;  // `nodes_of` then fails.
            if (shown) nodes[*shown].tracks.scale.push_back({frame, glm::vec3(0)});
            const auto [child, is_new] = children.try_emplace(volume, nodes.size());
            if (is_new) {
                const std::string stem = nodes[index].name.empty() ? "model" : nodes[index].name;
                show(add(fmt::format("{}-{}", stem, children.size()), index, {}), asset, volume);
                nodes.back().hidden_at_first = frame > 0;
                if (frame > 0) nodes.back().tracks.scale.push_back({0, glm::vec3(0)});
            }
            nodes[child->second].tracks.scale.push_back({frame, glm::vec3(1)});
            shown = child->second;
        }
    }

    /// Puts the nodes of an instance's model under `top`.
    void add_model(const Asset& asset, const Instance& instance, std::size_t top, const Clock& outer) {
        const FrameRange played = asset.model->frames();
        const Clock clock{outer.frames, [&](int i) { return shown_frame(played, instance, outer.at(i)); }};
        const std::vector<PosedNode> posed = pose_nodes(*asset.model, clock.at(0));
        std::map<std::optional<std::uint32_t>, int> children;
        for (const PosedNode& node : posed) ++children[node.parent];
        std::vector<std::size_t> indices;  // In `nodes`, for each of `posed`.
        for (const PosedNode& node : posed) {
            const Instance& source = asset.model->nodes[node.node];
            const std::size_t parent = node.parent ? indices[*node.parent] : top;
            const bool still = clock.frames == 1 || source.poses.size() < 2;
            const bool merges = children[node.parent] == 1 && source.name.empty() && still &&
                                node.in_parent == Placement() && nodes[parent].volume == nullptr;
            indices.push_back(merges ? parent : add_posed(source, parent, clock));
            add_volumes(asset, source, indices.back(), clock);
        }
    }

    const Models& models_;
    int first_, frames_;
};

}  // namespace

Result<std::vector<Node>> nodes_of(const Models& models, int first, int frames) {
    if (const Result<> checked = check_animation_length(models, first, frames); !checked)
        return pass_on(checked);
    std::map<InstanceId, std::vector<InstanceId>> children;
    for (const auto& [id, instance] : models.instances()) children[instance.parent].push_back(id);

    Unfolder unfolder(models, first, frames);
    std::vector<std::pair<InstanceId, std::optional<std::size_t>>> pending;
    for (const InstanceId id : std::views::reverse(children[{}])) pending.emplace_back(id, std::nullopt);
    while (!pending.empty()) {
        const auto [id, parent] = pending.back();
        pending.pop_back();
        const Instance& instance = models.instances().at(id);
        if (instance.hidden) continue;
        const std::size_t index = unfolder.add_instance(instance, parent);
        if (unfolder.nodes.size() > max_nodes)
            return fail(ErrorCode::too_large, "the models unfold to more than {} nodes", max_nodes);
        for (const InstanceId child : std::views::reverse(children[id])) pending.emplace_back(child, index);
    }
    return std::move(unfolder.nodes);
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
