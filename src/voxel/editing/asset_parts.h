// What the calls of karst/voxel/asset_edit.h share. Failures throw.
#pragma once

#include "core/fail.h"
#include "karst/voxel/asset_edit.h"

namespace karst {

/// Runs `body` on a copy, which replaces the asset only if that succeeds and leaves it valid.
template <class Body>
auto edit_whole(ModelSet& asset, const Body& body) {
    ModelSet copy = asset;
    auto result = guarded([&] {
        must(copy.check());
        return body(copy);
    });
    if (!result) return result;
    if (const Result<> checked = copy.check(); !checked) return decltype(result)(pass_on(checked));
    asset = std::move(copy);
    return result;
}

[[nodiscard]] const Instance& node_of(const ModelSet& asset, InstanceId id);
[[nodiscard]] Instance& node_of(ModelSet& asset, InstanceId id);
/// For each id, and at 0 for none: whether it is one of `nodes`, or under one.
[[nodiscard]] std::vector<bool> subtrees_of(const ModelSet& asset, std::span<const InstanceId> nodes);
/// Those that are under no other, in the order of their ids, and each once.
[[nodiscard]] NodeIds topmost_of(const ModelSet& asset, std::span<const InstanceId> nodes);
/// From a node's own space to the asset's. A null id stands for the asset itself.
[[nodiscard]] Placement in_asset(const ModelSet& asset, InstanceId id, int frame);

/// Returns its number.
std::uint32_t append_volume(ModelSet& asset, Volume volume, const Box& canvas);
/// Empty if it has none.
[[nodiscard]] Box canvas_of(const ModelSet& asset, std::uint32_t volume);
/// For each volume, whether a node shows it.
[[nodiscard]] std::vector<bool> shown_volumes(const ModelSet& asset);
/// Empties those that were shown, and are no more.
void empty_lost_volumes(ModelSet& asset, const std::vector<bool>& shown_before);

/// Sets the key at `frame`. A first key also holds before its frame, so a new first one would change the
/// frames from `first_frame` on; they get a key that keeps them as they were.
template <class T>
void put_key(std::vector<Keyframe<T>>& keys, int frame, const T& value, int first_frame) {
    if (!keys.empty() && keys[0].frame >= frame && frame > first_frame)
        keys.insert(keys.begin(), Keyframe<T>{first_frame, keys[0].value});
    const auto place = std::ranges::lower_bound(keys, frame, {}, &Keyframe<T>::frame);
    if (place != keys.end() && place->frame == frame) {
        place->value = value;
    } else {
        keys.insert(place, {frame, value});
    }
}

}  // namespace karst
