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

inline void insert_node(ModelSet& set, std::uint32_t index, Instance node) {
    for (Instance& other : set.nodes) other.parent.number += other.parent.number > index ? 1 : 0;
    set.nodes.insert(set.nodes.begin() + index, std::move(node));
}

/// Its children move up.
inline void erase_node(ModelSet& set, std::uint32_t index) {
    const InstanceId parent = set.nodes.at(index).parent;
    set.nodes.erase(set.nodes.begin() + index);
    for (Instance& other : set.nodes) {
        if (other.parent.number == index + 1) other.parent = parent;
        other.parent.number -= other.parent.number > index ? 1 : 0;
    }
}

/// Of any kind that an editor makes. The result is valid.
inline void change_at_random(ModelSet& set, Random& random) {
    const auto below = [&](std::size_t count) {
        return static_cast<std::uint32_t>(random.integer(0, static_cast<int>(count)));
    };
    // Two authors may each have removed one of the last two.
    if (set.nodes.empty()) set.nodes.emplace_back();
    const std::uint32_t node = below(set.nodes.size());
    const std::uint32_t volume = below(set.models.size());
    const std::string name = std::to_string(below(1000000));
    switch (below(14)) {
        case 0: add_object(set, name, speckled_cube(random, 2)); break;
        case 1:
            insert_node(set, node, {.parent = {below(node + 1)}, .name = below(2) == 0 ? name : ""});
            break;
        case 2:
            if (set.nodes.size() > 1) erase_node(set, node);
            break;
        case 3: set.nodes[node].parent = {below(node + 1)}; break;
        case 4: set.nodes[node].pose.position.x += 1; break;
        case 5: set.nodes[node].models = {{static_cast<int>(below(3)), volume}}; break;
        case 6: set.layers[set.nodes[node].layer = static_cast<int>(below(3))].name = name; break;
        case 7: set.layers.erase(static_cast<int>(below(3))); break;
        case 8: set.models[volume].set({}, must(set.materials.add({.name = name}))); break;
        case 9: must(set.materials.replace(static_cast<MaterialId>(1 + below(8)), {.name = name})); break;
        case 10: set.canvases.resize(below(set.models.size() + 1), Box::cube({}, 9)); break;
        case 11: set.textures[std::to_string(below(2))] = std::make_shared<Image>(1 + below(1000), 1); break;
        case 12: set.models[volume] = {}; break;
        default:
            set.models[volume].set(random.voxel(Box::cube({-2, -2, -2}, 4)),
                                   static_cast<MaterialId>(below(set.materials.size())));
    }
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
