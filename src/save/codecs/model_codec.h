// The records of models, instances and bodies.
#pragma once

#include "karst/core/global_id.h"
#include "karst/scene/body.h"
#include "save/codecs/chunk_codec.h"
#include "save/codecs/material_codec.h"

namespace karst::save {

constexpr Solid::Kind last_of(const auto& /*archive*/, Solid::Kind /*unused*/) {
    return Solid::Kind::capsule;
}

void describe(auto& archive, ModelId& id) {
    archive(id.number);
}

void describe(auto& archive, InstanceId& id) {
    archive(id.number);
}

void describe(auto& archive, GlobalId& id) {
    archive(id.origin, id.number);
}

void describe(auto& archive, Pose& pose) {
    archive(pose.position, pose.rotation, pose.scale);
}

template <class T>
void describe(auto& archive, Keyframe<T>& key) {
    archive(key.frame, key.value);
}

void describe(auto& archive, FrameRange& range) {
    archive(range.first, range.last);
}

void describe(auto& archive, Playback& playback) {
    archive.fields(playback.slides, playback.loops_poses, playback.loops_models, playback.range);
}

void describe(auto& archive, Instance& i) {
    archive.template fields<7>(i.model, i.parent, i.pose, i.frame, i.playing, i.hidden, i.name, i.materials,
                               i.data, i.poses, i.models, i.playback, i.layer, i.locked);
}

void describe(auto& archive, Solid& solid) {
    archive.fields(solid.kind, solid.size);
}

void describe(auto& archive, Motion& motion) {
    archive(motion.velocity, motion.spin);
}

void describe(auto& archive, Body& body) {
    BodyOptions& o = body.options;
    archive.fields(o.shape, o.mass, o.friction, o.bounce, o.gravity, o.fixed, body.motion, o.layers, o.mask,
                   o.trigger);
}

struct InstanceRecord {
    Instance instance;
    GlobalId global_id{};
};

void describe(auto& archive, InstanceRecord& record) {
    archive.fields(record.instance, record.global_id);
}

/// Throws unless a model or an instance may have this number. The highest are kept back, so that counting on
/// from a stranger's save cannot wrap round.
inline void check_number(std::uint32_t number) {
    if (number == 0 || number >= 0xF0000000) damaged("a model or an instance has a number out of range");
}

/// What a world counts, so that it goes on from there when it is opened again.
struct Counters {
    std::uint64_t revision = 0;
    std::uint32_t last_number = 0;  ///< Of models, instances and joints.
};

void describe(auto& archive, Counters& counters) {
    archive.fields(counters.revision, counters.last_number);
    if (archive.reading && counters.last_number != 0) check_number(counters.last_number);
}

struct ModelRecord {
    ModelSet model;
    GlobalId global_id{};  ///< Null in format 1.
};

/// Whether its voxels hold the ids of its world, and not those of a table of its own.
[[nodiscard]] inline bool uses_world_ids(const ModelSet& model) {
    return model.materials.size() <= 1;
}

/// An instance's own table for such a model is in the order of the world's ids, so it must be renumbered
/// along with the model's voxels. Returns whether it changed the instance. `model` may be null.
bool remap_own_table(Instance& instance, const ModelSet* model, IdMap ids);

/// `ids` applies to a model that `uses_world_ids`.
[[nodiscard]] Bytes encode_model(const ModelSet& model, GlobalId global_id = {}, IdMap ids = {});
[[nodiscard]] ModelRecord decode_model(const Contents& contents, IdMap ids, MemoryAllowance& allowance);

}  // namespace karst::save
