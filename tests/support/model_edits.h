// Assets for tests, and the edits that an editor makes to them.
#pragma once

#include <fmt/core.h>

#include "support/worlds.h"

namespace karst::test {

/// Appends a volume, its canvas and a node that shows it.
inline void add_object(ModelSet& set, const std::string& name, Volume volume = {}) {
    set.nodes.push_back({.name = name, .models = {{0, static_cast<std::uint32_t>(set.models.size())}}});
    set.models.push_back(std::move(volume));
    set.canvases.push_back(Box::cube({}, 8));
}

/// Empty objects named "a", "b" and so on, with a table of its own.
inline ModelSet asset_of(int objects, int materials = 8) {
    ModelSet set;
    for (int i = 1; i <= materials; ++i) must(set.materials.add({.name = fmt::format("colour {}", i)}));
    for (int i = 0; i < objects; ++i) add_object(set, std::string(1, static_cast<char>('a' + i % 26)));
    return set;
}

/// Of random materials from 1 to 8, so that it does not compress.
inline Volume speckled_cube(Random& random, int side) {
    std::vector<MaterialId> ids(static_cast<std::size_t>(side) * side * side);
    for (MaterialId& id : ids) id = static_cast<MaterialId>(random.integer(1, 9));
    Volume volume;
    must(volume.write(Box::cube({}, side), ids));
    return volume;
}

inline InstanceId place_asset(World& world, ModelSet set) {
    return must(world.models().place({.model = must(world.models().add(std::move(set)))}));
}

/// For a world that has one model.
inline const ModelSet& asset_in(const World& world) {
    return *world.scene().models.models().begin()->second;
}

using AssetEdit = std::function<void(ModelSet&)>;

/// An edit of a world's one model that is not committed yet.
inline Edit asset_edit(World& world, const AssetEdit& change) {
    ModelSet set = asset_in(world);
    change(set);
    Edit edit = world.edit();
    must(edit.models().set(world.models().models().begin()->first, std::move(set)));
    return edit;
}

inline void edit_asset(World& world, const AssetEdit& change, const CommitOptions& options = {}) {
    Edit edit = asset_edit(world, change);
    must(world.commit(edit, options));
}

inline AssetEdit dab(std::size_t volume, VoxelPos p, MaterialId id) {
    return [=](ModelSet& set) { set.models.at(volume).set(p, id); };
}

/// The nodes in order, each as its name, with its parent's name before a slash.
inline std::string outline_of(const ModelSet& set) {
    std::string text;
    for (const Instance& node : set.nodes) {
        if (!text.empty()) text += ' ';
        if (node.parent != InstanceId()) text += set.nodes.at(node.parent.number - 1).name + '/';
        text += node.name;
    }
    return text;
}

}  // namespace karst::test
