#pragma once

#include "net/party.h"
#include "support/world_contents.h"

namespace karst::test {

using Kind = net::Event::Kind;

inline constexpr Box arena{{-64, -64, -64}, {64, 64, 64}};

/// Stone up to a height of 0.
inline World flat_world(bool smooth = false) {
    return must(World::create(scene_of(field::plane(0).as(stone), smooth), {.trees = false}));
}

inline void put(World& world, VoxelPos p, MaterialId id, const CommitOptions& options = {}) {
    Edit edit = world.edit();
    must(edit.set(p, id));
    must(world.commit(edit, options));
}

inline InstanceId add_crate(World& world, glm::dvec3 position, bool is_body = true) {
    Volume cube;
    fill(cube, Box::cube({}, 2), clay);
    Edit edit = world.edit();
    ModelSet model = ModelSet::of(std::move(cube));
    model.disposable = true;
    const InstanceId id =
        must(edit.models().place({.model = must(edit.models().add(model)), .pose = {position}}));
    if (is_body) edit.set_body(id, Body());
    must(world.commit(edit));
    return id;
}

/// As `contents_of`, without the data that is not shared.
inline std::set<std::string> shared_contents(World& world, const Box& region = arena) {
    std::set<std::string> lines = contents_of(world, region);
    std::erase_if(lines, [](const std::string& line) { return line.starts_with("key karst."); });
    return lines;
}

inline Result<> no_gold(const net::Request& request) {
    if (request.change == nullptr || !request.change->tally().added.contains(gold)) return {};
    return tl::unexpected(Error{"no gold here", ErrorCode::denied});
}

inline Error error_in(const net::Event& event) {
    return event.error.value_or(Error());
}

}  // namespace karst::test
