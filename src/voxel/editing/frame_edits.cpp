// Edits an asset's frames and keys.
#include <limits>

#include "voxel/editing/asset_parts.h"
#include "voxel/graph/posing.h"

namespace karst {
namespace {

using VolumeKeys = std::vector<Keyframe<std::uint32_t>>;

FrameRange frames_holding(const ModelSet& asset, int frame) {
    const FrameRange frames = asset.frames();
    if (frame < frames.first || frame > frames.last)
        throw_error(ErrorCode::invalid_argument, "there is no frame {}; they run from {} to {}", frame,
                    frames.first, frames.last);
    return frames;
}

bool has_key_at(const auto& keys, int frame) {
    return std::ranges::any_of(keys, [&](const auto& key) { return key.frame == frame; });
}

void shift_keys_after(auto& keys, int frame, int by) {
    for (auto& key : keys) {
        require(key.frame < std::numeric_limits<int>::max(), "a key is at the last frame that there can be");
        if (key.frame > frame) key.frame += by;
    }
}

/// A key that also holds for the next frame stays, since that frame takes its place. So does a first key
/// that holds for earlier frames.
void close_up(auto& keys, int frame, FrameRange frames) {
    if (!keys.empty() && keys[0].frame == frame && frame > frames.first) keys[0].frame = frames.first;
    if (keys.size() > 1 && (frame == frames.last || has_key_at(keys, frame + 1)))
        std::erase_if(keys, [&](const auto& key) { return key.frame == frame; });
    shift_keys_after(keys, frame, -1);
}

/// Gives `changed` to each node that has the keys `old`, so that instances go on showing the same.
void replace_volume_keys(ModelSet& asset, const VolumeKeys& old, const VolumeKeys& changed) {
    for (Instance& node : asset.nodes) {
        if (node.models == old) node.models = changed;
    }
}

/// Sets the range. An asset plays that only if it has a key after frame 0, so one that repeats a value is
/// added if need be.
void set_frames(ModelSet& asset, FrameRange frames) {
    if (asset.frames() == frames && !asset.range) return;
    asset.range = frames;
    if (asset.frames() == frames) return;
    const auto object =
        std::ranges::find_if(asset.nodes, [](const Instance& node) { return !node.models.empty(); });
    require(object != asset.nodes.end(), "an asset with no objects cannot have frames");
    VolumeKeys keys = object->models;
    keys.push_back({frames.last, keys.back().value});
    replace_volume_keys(asset, VolumeKeys(object->models), keys);
}

/// The key that gives a node the pose which it has at `frame`.
Pose pose_key_at(Instance node, int frame) {
    node.pose = {};
    return pose_of(placement_at(node, frame));
}

}  // namespace

Result<> insert_frame(ModelSet& asset, int after, std::span<const InstanceId> nodes, NewFrame kind) {
    return edit_whole(asset, [&](ModelSet& set) {
        const FrameRange frames = frames_holding(set, after);
        require(frames.last < std::numeric_limits<int>::max() - 1, "there can be no more frames");
        const std::vector<bool> inside = subtrees_of(set, nodes);
        // By the volume that is shown at `after`, so that instances share the new one too.
        std::map<std::uint32_t, std::uint32_t> new_volumes;
        for (std::size_t i = 0; i < set.nodes.size(); ++i) {
            const std::optional<std::uint32_t> held = volume_at(set.nodes[i], after);
            if (!inside[i + 1] || !held || new_volumes.contains(*held)) continue;
            new_volumes[*held] = append_volume(set, kind == NewFrame::copy ? set.models[*held] : Volume(),
                                               canvas_of(set, *held));
        }
        for (Instance& node : set.nodes) {
            const std::optional<std::uint32_t> held = volume_at(node, after);
            shift_keys_after(node.poses, after, 1);
            shift_keys_after(node.models, after, 1);
            if (has_key_at(node.poses, after))
                put_key(node.poses, after + 1, pose_key_at(node, after), frames.first);
            if (!held || !new_volumes.contains(*held)) continue;
            put_key(node.models, after + 1, new_volumes.at(*held), frames.first);
            if (after < frames.last && !has_key_at(node.models, after + 2))
                put_key(node.models, after + 2, *held, frames.first);
        }
        set_frames(set, {frames.first, frames.last + 1});
    });
}

Result<> remove_frame(ModelSet& asset, int frame) {
    return edit_whole(asset, [&](ModelSet& set) {
        const FrameRange frames = frames_holding(set, frame);
        require(frames.first < frames.last, "the only frame cannot be removed");
        const std::vector<bool> shown = shown_volumes(set);
        for (Instance& node : set.nodes) {
            close_up(node.poses, frame, frames);
            close_up(node.models, frame, frames);
        }
        empty_lost_volumes(set, shown);
        set_frames(set, {frames.first, frames.last - 1});
    });
}

Result<> add_pose_key(ModelSet& asset, InstanceId node, int frame) {
    return edit_whole(asset, [&](ModelSet& set) {
        const FrameRange frames = frames_holding(set, frame);
        Instance& keyed = node_of(set, node);
        if (keyed.poses.empty()) keyed.poses = {{frames.first, std::exchange(keyed.pose, {})}};
        if (keyed.poses.size() == 1) keyed.playback.slides = true;
        put_key(keyed.poses, frame, pose_key_at(keyed, frame), frames.first);
        set_frames(set, frames);
    });
}

Result<> copy_keys(ModelSet& asset, InstanceId node, int from, int to) {
    return edit_whole(asset, [&](ModelSet& set) {
        std::ignore = frames_holding(set, from);
        const FrameRange frames = frames_holding(set, to);
        const std::vector<bool> shown = shown_volumes(set);
        Instance& keyed = node_of(set, node);
        if (has_key_at(keyed.poses, from)) put_key(keyed.poses, to, pose_key_at(keyed, from), frames.first);
        if (const std::optional<std::uint32_t> volume = volume_at(keyed, from);
            volume && has_key_at(keyed.models, from)) {
            VolumeKeys keys = keyed.models;
            put_key(keys, to, append_volume(set, set.models[*volume], canvas_of(set, *volume)), frames.first);
            replace_volume_keys(set, VolumeKeys(keyed.models), keys);
        }
        empty_lost_volumes(set, shown);
        set_frames(set, frames);
    });
}

Result<> remove_keys(ModelSet& asset, InstanceId node, int frame) {
    return edit_whole(asset, [&](ModelSet& set) {
        const FrameRange frames = frames_holding(set, frame);
        const std::vector<bool> shown = shown_volumes(set);
        const auto is_there = [&](const auto& key) { return key.frame == frame; };
        Instance& keyed = node_of(set, node);
        if (keyed.poses.size() == 1 && is_there(keyed.poses[0])) {
            keyed.pose = pose_of(placement_at(keyed, frame));
            keyed.playback.slides = keyed.playback.loops_poses = false;
        }
        std::erase_if(keyed.poses, is_there);
        if (VolumeKeys keys = keyed.models; keys.size() > 1 && std::erase_if(keys, is_there) > 0)
            replace_volume_keys(set, VolumeKeys(keyed.models), keys);
        empty_lost_volumes(set, shown);
        set_frames(set, frames);
    });
}

}  // namespace karst
