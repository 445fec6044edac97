#include "voxel/graph/posing.h"

#include <algorithm>
#include <cassert>
#include <glm/gtc/quaternion.hpp>
#include <span>

#include "core/fail.h"

namespace karst {
namespace {

/// The frame of the range that a loop over it has come to.
std::int64_t wrapped(std::int64_t frame, FrameRange range) {
    const std::int64_t count = std::int64_t{range.last} - range.first + 1;
    assert(count > 0);
    return range.first + ((frame - range.first) % count + count) % count;
}

std::int64_t own_frame(const Instance& instance, int frame) {
    const std::int64_t asked = std::int64_t{instance.frame} + (instance.playing ? frame : 0);
    const std::optional<FrameRange>& range = instance.playback.range;
    return range ? wrapped(range->first + asked, *range) : asked;
}

template <class T>
std::int64_t frame_in(const std::vector<Keyframe<T>>& keys, bool loops, std::int64_t frame) {
    return loops ? wrapped(frame, {keys.front().frame, keys.back().frame}) : frame;
}

/// The key that holds at a frame. `keys` is not empty.
template <class T>
auto key_at(const std::vector<Keyframe<T>>& keys, std::int64_t frame) {
    const auto next = std::ranges::upper_bound(keys, frame, {}, &Keyframe<T>::frame);
    return next == keys.begin() ? next : next - 1;
}

Pose keyed_pose(const Instance& instance, std::int64_t asked) {
    const std::int64_t frame = frame_in(instance.poses, instance.playback.loops_poses, asked);
    const auto key = key_at(instance.poses, frame);
    Pose pose = key->value;
    if (!instance.playback.slides || frame <= key->frame || key + 1 == instance.poses.end()) return pose;
    // Dividing last keeps a position exact where it is a whole number.
    const auto since = static_cast<double>(frame - key->frame);
    const auto until = static_cast<double>(key[1].frame - frame);
    pose.position = glm::trunc((pose.position * until + key[1].value.position * since) / (since + until));
    return pose;
}

template <class T>
bool in_order(const std::vector<Keyframe<T>>& keys) {
    return std::ranges::adjacent_find(keys, std::greater_equal(), &Keyframe<T>::frame) == keys.end();
}

}  // namespace

Result<> check_pose(const Pose& pose, double reach) {
    const auto within = [](double value, double low, double high) {
        return std::abs(value) >= low && std::abs(value) <= high;
    };
    for (int a = 0; a < 3; ++a) {
        if (!within(pose.position[a], 0, reach))
            return fail("a position is {}, but the world ends at +-{}", pose.position[a], world_limit);
        if (!within(pose.scale[a], 1e-3, 1e3))
            return fail("a scale is {}, but its size must be from 0.001 to 1000", pose.scale[a]);
    }
    if (!within(glm::length(pose.rotation), 1e-100, 1e100)) return fail("a rotation is zero or not finite");
    return {};
}

glm::dvec4 rotation_from_degrees(double x, double y, double z) {
    const glm::dquat q(glm::radians(glm::dvec3(x, y, z)));
    return {q.x, q.y, q.z, q.w};
}

Pose about_pivot(Pose pose, glm::dvec3 pivot) {
    pose.position -= placement_of(pose).axes * pivot;
    return pose;
}

Result<> check_keys(const Instance& instance, std::size_t volumes) {
    if (!in_order(instance.poses) || !in_order(instance.models))
        return fail("keys must be in the order of their frames, with no frame twice");
    if (const auto range = instance.playback.range; range && range->first > range->last)
        return fail("a range of frames ends before it starts");
    for (const auto& key : instance.poses) {
        if (Result<> checked = check_pose(key.value, 1e12); !checked) return checked;
    }
    for (const auto& key : instance.models) {
        if (key.value >= volumes)
            return fail("the scene graph names model {}, but there are only {}", key.value, volumes);
    }
    return {};
}

Placement placement_at(const Instance& instance, int frame) {
    const Placement own = placement_of(instance.pose);
    if (instance.poses.empty()) return own;
    return own * placement_of(keyed_pose(instance, own_frame(instance, frame)));
}

std::optional<std::uint32_t> volume_at(const Instance& instance, int frame) {
    const auto& keys = instance.models;
    if (keys.empty()) return std::nullopt;
    return key_at(keys, frame_in(keys, instance.playback.loops_models, own_frame(instance, frame)))->value;
}

int shown_frame(FrameRange frames, const Instance& instance, int frame) {
    const std::int64_t own = own_frame(instance, frame);
    return static_cast<int>(instance.playback.range ? own : wrapped(frames.first + own, frames));
}

bool is_hidden(const ModelSet& model, const Instance& node) {
    const auto layer = model.layers.find(node.layer);
    return node.hidden || (layer != model.layers.end() && layer->second.hidden);
}

bool is_locked(const ModelSet& model, const Instance& node) {
    const auto layer = model.layers.find(node.layer);
    return node.locked || (layer != model.layers.end() && layer->second.locked);
}

std::vector<PosedNode> pose_nodes(const ModelSet& model, int frame) {
    // By id, where 0 stands for the asset itself, and for none.
    struct Links {
        std::uint32_t first_child = 0, next_sibling = 0;
    };
    std::vector<Links> links(model.nodes.size() + 1);
    for (auto id = static_cast<std::uint32_t>(model.nodes.size()); id > 0; --id) {
        const Instance& node = model.nodes[id - 1];
        assert(node.parent.number < id);
        if (is_hidden(model, node)) continue;
        links[id].next_sibling = std::exchange(links[node.parent.number].first_child, id);
    }

    std::vector<PosedNode> posed;
    std::optional<std::uint32_t> parent;
    for (std::uint32_t id = links[0].first_child; id != 0;) {
        const Instance& node = model.nodes[id - 1];
        const Placement own = placement_at(node, frame);
        posed.push_back({id - 1, parent, own, parent ? posed[*parent].in_asset * own : own,
                         own_volume(model, node, frame)});
        parent = static_cast<std::uint32_t>(posed.size() - 1);
        // Down if it has a child, or else up until some ancestor has a next sibling.
        for (id = links[id].first_child; id == 0 && parent; parent = posed[*parent].parent)
            id = links[posed[*parent].node + 1].next_sibling;
    }
    return posed;
}

const Volume* own_volume(const ModelSet& model, const Instance& instance, int frame) {
    const std::optional<std::uint32_t> index = volume_at(instance, frame);
    return index && *index < model.models.size() ? &model.models[*index] : nullptr;
}

std::size_t own_heap_bytes(const Instance& instance) {
    return instance.name.size() + std::span(instance.poses).size_bytes() +
           std::span(instance.models).size_bytes();
}

std::shared_ptr<const MaterialTable> materials_of(const std::shared_ptr<const ModelSet>& model,
                                                  const Instance& instance) {
    if (instance.materials || model->materials.size() == 1) return instance.materials;
    return {model, &model->materials};
}

std::shared_ptr<const Textures> textures_of(const std::shared_ptr<const ModelSet>& model,
                                            const Instance& instance) {
    if (model->textures.empty() || !materials_of(model, instance)) return nullptr;
    return {model, &model->textures};
}

glm::dmat3 rotation_axes(glm::dvec4 rotation) {
    const glm::dvec4 q = glm::normalize(rotation);
    return glm::mat3_cast(glm::dquat(q.w, q.x, q.y, q.z));
}

// The turn about X is found last, so it makes up for that about Z where Y's leaves it open.
glm::dvec3 degrees_of(const glm::dmat3& axes) {
    const double z = std::atan2(axes[0].y, axes[0].x);
    const double y = std::atan2(-axes[0].z, std::hypot(axes[0].x, axes[0].y));
    const glm::dvec3 row = glm::dvec3(-std::sin(z), std::cos(z), 0) * axes;
    const glm::dvec3 angles = glm::degrees(glm::dvec3(std::atan2(-row.z, row.y), y, z));
    if (std::abs(angles.x) <= 90 || std::abs(angles.z) <= 90) return angles;
    // The same rotation, with more of it about Y.
    return {std::remainder(angles.x + 180, 360), std::remainder(180 - angles.y, 360),
            std::remainder(angles.z + 180, 360)};
}

Placement placement_of(const Pose& pose) {
    constexpr double rounding = 1e-14;
    glm::dmat3 axes = rotation_axes(pose.rotation);
    for (int a = 0; a < 3; ++a) {
        for (int b = 0; b < 3; ++b) {
            double& entry = axes[a][b];
            if (std::abs(entry) < rounding) entry = 0;
            if (std::abs(entry) > 1 - rounding) entry = std::copysign(1.0, entry);
        }
        axes[a] *= pose.scale[a];
    }
    return {axes, pose.position};
}

Placement Placement::inverse() const {
    const glm::dmat3 back = glm::inverse(axes);
    return {back, back * -origin};
}

// A mirror is a rotation after X has been negated, as in a pose that a file gives.
Pose pose_of(const Placement& placement) {
    const glm::dmat3& axes = placement.axes;
    const double handedness = std::copysign(1.0, glm::determinant(axes));
    const glm::dvec3 x = glm::normalize(axes[0]) * handedness;
    const glm::dvec3 z = glm::normalize(glm::cross(x, axes[1]));
    const glm::dquat turn = glm::quat_cast(glm::dmat3(x, glm::cross(z, x), z));
    return {placement.origin,
            {turn.x, turn.y, turn.z, turn.w},
            {glm::length(axes[0]) * handedness, glm::length(axes[1]), glm::length(axes[2])}};
}

}  // namespace karst
