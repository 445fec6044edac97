#include "karst/voxel/model.h"

#include <algorithm>
#include <limits>

#include "core/fail.h"
#include "voxel/graph/posing.h"

namespace karst {
namespace {

Result<> check_node(const Instance& node, std::size_t id, std::size_t volumes) {
    if (node.parent.number >= id)
        return fail("node {} has the parent {}, which does not come before it", id, node.parent.number);
    if (node.model != ModelId() || node.frame != 0 || !node.playing || node.materials || node.data ||
        node.transient || node.playback.range)
        return fail("node {} sets a field that only a world's instances have", id);
    // A node may lie beyond the world if its parent brings it back.
    return check_pose(node.pose, 1e12).and_then([&] { return check_keys(node, volumes); });
}

}  // namespace

Textures visible_textures(const Textures* own, const Textures& world) {
    if (own == nullptr) return world;
    Textures all = *own;
    all.insert(world.begin(), world.end());
    return all;
}

ModelSet ModelSet::of(Volume model, MaterialTable materials) {
    return {std::move(materials), {std::move(model)}, {{.models = {{}}}}};
}

Result<> ModelSet::check() const {
    if (nodes.size() > max_graph_nodes)
        return fail(ErrorCode::too_large, "the scene graph has more than {} nodes", max_graph_nodes);
    if (range && (range->first < 0 || range->first > range->last))
        return fail("the range of frames is {} to {}", range->first, range->last);
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        if (Result<> checked = check_node(nodes[i], i + 1, models.size()); !checked) return checked;
    }
    return {};
}

FrameRange ModelSet::frames() const {
    int last = 0;
    for (const Instance& node : nodes) {
        if (!node.poses.empty()) last = std::max(last, node.poses.back().frame);
        if (!node.models.empty()) last = std::max(last, node.models.back().frame);
    }
    // An editor stores its timeline's range even in a file that has no animation.
    return range && last > 0 ? *range : FrameRange{0, last};
}

int ModelSet::frame_count() const {
    const FrameRange played = frames();
    return std::min(played.last - played.first, std::numeric_limits<int>::max() - 1) + 1;
}

Result<std::vector<PlacedVolume>> ModelSet::at_frame(int frame) const {
    if (const Result<> checked = check(); !checked) return pass_on(checked);
    const std::shared_ptr<const ModelSet> self(std::shared_ptr<const void>(), this);
    std::vector<PlacedVolume> placed;
    for (const PosedNode& posed : pose_nodes(*this, frame)) {
        if (posed.volume == nullptr) continue;
        const Instance& node = nodes[posed.node];
        placed.push_back({{posed.node + 1},
                          {self, posed.volume},
                          materials_of(self, node),
                          posed.in_asset.axes,
                          posed.in_asset.origin,
                          textures_of(self, node),
                          {posed.node + 1}});
    }
    return placed;
}

}  // namespace karst
