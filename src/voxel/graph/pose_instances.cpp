// Poses instances, and remembers on the way what they share: their ancestors and their assets' nodes.
#include "voxel/graph/pose_instances.h"

#include <map>
#include <optional>
#include <ranges>

#include "core/fail.h"
#include "voxel/graph/posing.h"

namespace karst {
namespace {

/// Places instances in the world at one frame, each ancestor once.
class Ancestry {
public:
    Ancestry(const std::map<InstanceId, Instance>& instances, int frame)
        : instances_(instances), frame_(frame) {}

    /// Nothing if it or an ancestor is hidden.
    std::optional<Placement> in_world(const Instance& instance) {
        std::vector<InstanceId> unknown;
        InstanceId id = instance.parent;
        for (; !known_.contains(id); id = instances_.at(id).parent) unknown.push_back(id);
        std::optional<Placement> above = known_.at(id);
        for (const InstanceId next : std::views::reverse(unknown))
            known_[next] = above = inside(above, instances_.at(next));
        return inside(above, instance);
    }

private:
    [[nodiscard]] std::optional<Placement> inside(const std::optional<Placement>& parent,
                                                  const Instance& instance) const {
        if (!parent || instance.hidden) return std::nullopt;
        return *parent * placement_at(instance, frame_);
    }

    const std::map<InstanceId, Instance>& instances_;
    int frame_;
    std::map<InstanceId, std::optional<Placement>> known_{{InstanceId(), Placement()}};
};

/// Poses each model once for each frame that its instances show.
class PosedModels {
public:
    struct Part {
        const Volume* volume;
        Placement in_asset;
        InstanceId node;
    };

    const std::vector<Part>& of(const ModelSet& model, const Instance& instance, int frame) {
        const auto [known, is_new_model] = frames_.try_emplace(&model);
        if (is_new_model) known->second = model.frames();
        const int shown = shown_frame(known->second, instance, frame);
        const auto [parts, is_new] = parts_.try_emplace({&model, shown});
        if (!is_new) return parts->second;
        posed_nodes += model.nodes.size();
        for (const PosedNode& node : pose_nodes(model, shown)) {
            if (node.volume != nullptr)
                parts->second.push_back({node.volume, node.in_asset, {node.node + 1}});
        }
        return parts->second;
    }

    std::size_t posed_nodes = 0;  ///< With groups and hidden ones, which take time too.

private:
    std::map<const ModelSet*, FrameRange> frames_;
    std::map<std::pair<const ModelSet*, int>, std::vector<Part>> parts_;
};

}  // namespace

Result<std::vector<PlacedVolume>> pose_instances(const Models& models,
                                                 std::span<const InstanceEntry* const> chosen, int frame) {
    std::vector<PlacedVolume> placed;
    placed.reserve(chosen.size());
    Ancestry ancestry(models.instances(), frame);
    PosedModels posed;
    for (const InstanceEntry* const entry : chosen) {
        const Instance& instance = entry->second;
        const std::optional<Placement> outer = ancestry.in_world(instance);
        if (!outer || instance.model == ModelId()) continue;
        const std::shared_ptr<const ModelSet>& set = models.models().at(instance.model);
        const auto show = [&](const Volume* volume, const Placement& whole, InstanceId node) {
            if (volume == nullptr) return;
            placed.push_back({entry->first,
                              {set, volume},
                              materials_of(set, instance),
                              whole.axes,
                              whole.origin,
                              textures_of(set, instance),
                              node});
        };
        if (instance.models.empty()) {
            for (const auto& [volume, in_asset, node] : posed.of(*set, instance, frame))
                show(volume, *outer * in_asset, node);
        } else {
            show(own_volume(*set, instance, frame), *outer, {});
        }
        if (placed.size() > max_graph_nodes || posed.posed_nodes > 16 * max_graph_nodes)
            return fail(ErrorCode::too_large,
                        "the models unfold to more than {} volumes, or 16 times as many nodes",
                        max_graph_nodes);
    }
    return placed;
}

}  // namespace karst
