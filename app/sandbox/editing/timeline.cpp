#include "sandbox/editing/timeline.h"

#include <algorithm>
#include <cmath>

#include "karst/brush/selection.h"

namespace karst::app::sandbox {
namespace {

constexpr glm::vec4 earlier_tint{1, 0.2f, 0.12f, 0.8f}, later_tint{0.1f, 0.55f, 1, 0.8f};

/// The chosen nodes. A model that is chosen whole, or an asset of which nothing is, stands for its only
/// object.
NodeIds nodes_to_key(const Objects& objects) {
    if (objects.locked()) throw std::runtime_error("That object is locked.");
    NodeIds nodes = objects.chosen_nodes();
    if (nodes.empty() && objects.target().ref().node != InstanceId())
        nodes.push_back(objects.target().ref().node);
    if (nodes.empty())
        throw std::runtime_error(
            "Choose the objects to animate first: Ctrl+click them, or click their names.");
    return nodes;
}

void change_frames(const Objects& objects, const std::function<void(ModelSet&)>& change) {
    objects.target().document().begin_step();
    objects.change_model(change);
}

/// Without the volumes of nodes that never change, which would only cost time.
ModelSet moving_parts_of(ModelSet model) {
    std::vector<bool> moves(model.nodes.size() + 1);
    for (std::size_t i = 0; i < model.nodes.size(); ++i) {
        Instance& node = model.nodes[i];
        moves[i + 1] = moves[node.parent.number] || node.poses.size() > 1;
        if (!moves[i + 1] && node.models.size() < 2) node.models.clear();
    }
    return model;
}

}  // namespace

int Timeline::advance(const Document& document, double seconds) {
    if (std::exchange(counted_for_, document.revision()) != document.revision())
        is_animated_ = document.scene().models.frame_count() > 1;
    if (plays && is_animated_) position_ += seconds * frames_a_second;
    return static_cast<int>(std::floor(position_));
}

FrameRange Timeline::frames(const Objects& objects) {
    if (objects.model() == nullptr) return {};
    return find_object(objects.target().document(), {objects.active().instance})
        ->playback.range.value_or(objects.model()->frames());
}

void Timeline::go_to(const Objects& objects, int frame) {
    Document& document = objects.target().document();
    const Instance* const instance = find_object(document, {objects.active().instance});
    plays = false;
    position_ = 1.0 * frame - frames(objects).first - (instance != nullptr ? instance->frame : 0);
    document.show_frame(static_cast<int>(position_));
}

void Timeline::add_frame(const Objects& objects, NewFrame kind) {
    const int now = frame(objects);
    const NodeIds nodes = nodes_to_key(objects);
    change_frames(objects, [&](ModelSet& model) { must(insert_frame(model, now, nodes, kind)); });
    go_to(objects, now + 1);
}

void Timeline::remove_frame(const Objects& objects) {
    const int now = frame(objects);
    change_frames(objects, [&](ModelSet& model) { must(karst::remove_frame(model, now)); });
    go_to(objects, std::min(now, frames(objects).last));
}

void Timeline::add_key(const Objects& objects) {
    const NodeIds nodes = nodes_to_key(objects);
    change_frames(objects, [&](ModelSet& model) {
        for (const InstanceId node : nodes) must(add_pose_key(model, node, frame(objects)));
    });
}

void Timeline::remove_keys(const Objects& objects) {
    const NodeIds nodes = nodes_to_key(objects);
    change_frames(objects, [&](ModelSet& model) {
        for (const InstanceId node : nodes) must(karst::remove_keys(model, node, frame(objects)));
    });
}

void Timeline::move_keys(const Objects& objects, int from, int to, bool keeps_old) {
    const InstanceId node = nodes_to_key(objects).back();
    change_frames(objects, [&](ModelSet& model) {
        must(copy_keys(model, node, from, to));
        if (!keeps_old) must(karst::remove_keys(model, node, from));
    });
    go_to(objects, to);
}

void Timeline::show_onion_skins(const Objects& objects, Overlay& overlay) {
    const FrameRange range = frames(objects);
    if (!shows_onion_skins || plays || range.first == range.last) return;
    const Target target = objects.target();
    const int now = frame(objects);
    const std::tuple wanted(target.document().revision(), objects.active().instance, now);
    if (std::exchange(skins_for_, wanted) != wanted) {
        skins_.clear();
        const ModelSet moving = moving_parts_of(*objects.model());
        const Volume present = moving.flatten(now).value_or(Volume());
        const int earlier = now > range.first ? now - 1 : range.last;
        const int later = now < range.last ? now + 1 : range.first;
        for (const auto& [other, tint] : {std::pair(earlier, earlier_tint), {later, later_tint}}) {
            const Volume skin = difference(moving.flatten(other).value_or(Volume()), present);
            if (skins_.empty() || later != earlier)
                skins_.push_back(
                    {std::make_shared<ModelSet>(target.model_of(skin)), target.place().asset, 0.45f, tint});
        }
    }
    overlay.phantoms.insert(overlay.phantoms.begin(), skins_.begin(), skins_.end());
}

}  // namespace karst::app::sandbox
