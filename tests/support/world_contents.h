#pragma once

#include <fmt/core.h>

#include <set>

#include "support/chunk_hash.h"
#include "support/worlds.h"

namespace karst::test {

/// All that a world holds, as lines of text that name models and instances by their content and global ids.
/// It reads the world only through its public calls, and not through the feed or the codecs that are under
/// test.
inline std::set<std::string> contents_of(World& world, const Box& region) {
    std::set<std::string> lines;
    const auto add_volume = [](const Volume& volume, std::string text) {
        for (const ChunkPos p : volume.chunk_positions())
            text += fmt::format(" {},{},{}={:x}", p.x, p.y, p.z, hash_of(volume.chunk(p)));
        return text;
    };
    const auto add_data = [](const VoxelData& data, std::string text) {
        for (const auto& [p, bytes] : data) text += fmt::format(" {},{},{}={}", p.x, p.y, p.z, bytes);
        return text;
    };
    const auto name_of = [&](InstanceId id) {
        return fmt::format("{:x}/{}", world.global_id(id).origin, world.global_id(id).number);
    };
    const auto text_of = [](glm::dvec3 v) { return fmt::format("{},{},{}", v.x, v.y, v.z); };

    lines.insert(add_volume(world.volume(region).value(), "terrain"));
    lines.insert(add_data(world.data_in(Box::world()).value(), "data"));
    const std::vector<std::string> keys = world.data_keys().value();
    for (const std::string& key : keys) lines.insert("key " + key + "=" + world.data(key).value());
    const Scene& scene = world.scene();
    for (std::size_t id = 0; id < scene.materials.size(); ++id) {
        const Material& m = scene.materials[static_cast<MaterialId>(id)];
        lines.insert(fmt::format("material {} {} {} {}", id, m.name, m.color.r, m.density));
    }
    for (const auto& [name, picture] : scene.textures)
        lines.insert(fmt::format("texture {} {} {}", name, picture->width(), picture->at(0, 0).r));
    lines.insert(fmt::format("fog {} models {}", scene.lighting.fog.distance, scene.models.models().size()));
    for (const auto& [id, instance] : scene.models.instances()) {
        if (instance.transient) continue;
        std::string text =
            fmt::format("instance {} '{}' in {} at {} {}", name_of(id), instance.name,
                        name_of(instance.parent), text_of(instance.pose.position), instance.pose.rotation.x);
        text += fmt::format(" locked {}", instance.locked);
        if (instance.model != ModelId())
            text = add_volume(scene.models.models().at(instance.model)->flatten().value(), text);
        lines.insert(add_data(instance.data ? *instance.data : VoxelData(), text));
    }
    for (const auto& [id, body] : world.bodies()) {
        if (scene.models.instances().at(id).transient) continue;
        lines.insert(fmt::format("body {} {} {} {}", name_of(id), body.options.bounce,
                                 text_of(body.motion.velocity), text_of(body.motion.spin)));
    }
    for (const auto& [id, joint] : world.joints()) {
        const GlobalId name = world.joint_global_id(id);
        if (name == GlobalId()) continue;
        std::string text = fmt::format(
            "joint {:x}/{} {} {} {}", name.origin, name.number, static_cast<int>(joint.kind),
            joint.options.motor.value_or(Motor()).speed, joint.options.limits.value_or(JointLimits()).max);
        for (const JointEnd& end : joint.ends) {
            text += fmt::format(" {} {} {} {}", name_of(end.body), text_of(end.anchor), text_of(end.axis),
                                end.voxel ? text_of(end.voxel->vec()) : "");
        }
        lines.insert(text);
    }
    return lines;
}

/// Sends all that the cursor has to another world, as bytes.
inline void relay(ChangeCursor& cursor, World& to) {
    for (const auto& change : cursor.read()) ASSERT_TRUE(ok(to.import_commit(change->encode().value())));
}

}  // namespace karst::test
