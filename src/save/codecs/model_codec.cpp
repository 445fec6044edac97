#include "save/codecs/model_codec.h"

#include "save/codecs/material_codec.h"

namespace karst::save {

// NOLINTBEGIN(misc-use-internal-linkage): the archive finds these by their namespace.

void describe(auto& archive, GridTransform& transform) {
    archive(transform.source_axis, transform.negated, transform.shift);
    bool valid = std::ranges::is_permutation(transform.source_axis, GridTransform().source_axis);
    for (int a = 0; a < 3; ++a) valid = valid && std::abs(static_cast<double>(transform.shift[a])) < 1e12;
    if (!valid) damaged("a model's transform makes no sense");
}

void describe(auto& archive, Box& box) {
    archive(box.min, box.max);
    if (!box.empty() && intersection(box, Box::world()) != box) damaged("a model's canvas leaves the world");
}

template <class T>
void describe(auto& archive, Keyframe<T>& key) {
    archive(key.frame, key.value);
}

void describe(auto& archive, ModelNode& node) {
    archive.template fields<5>(node.name, node.hidden, node.transforms, node.models, node.children);
}

// NOLINTEND(misc-use-internal-linkage)

namespace {

/// The one list of a model record's fields. The volumes are coded apart, so that their ids can be mapped.
void transfer_model(auto& archive, auto& model, std::vector<EncodedVolume>& volumes, GlobalId& global_id) {
    archive.template fields<3>(model.materials, model.nodes, volumes, global_id, model.textures,
                               model.disposable, model.canvases);
}

}  // namespace

Bytes encode_model(const ModelSet& model, GlobalId global_id, IdMap ids) {
    std::vector<EncodedVolume> volumes;
    volumes.reserve(model.models.size());
    for (const Volume& volume : model.models)
        volumes.push_back(encode_volume(volume, uses_world_ids(model) ? ids : IdMap()));
    Writer out;
    transfer_model(out, model, volumes, global_id);
    return out.take();
}

ModelRecord decode_model(const Contents& contents, IdMap ids, MemoryAllowance& allowance) {
    Reader in = contents.reader();
    ModelRecord record;
    ModelSet& model = record.model;
    std::vector<EncodedVolume> volumes;
    transfer_model(in, model, volumes, record.global_id);
    in.expect_end();
    allowance.take(in.counted_memory());
    for (const EncodedVolume& volume : volumes)
        model.models.push_back(decode_volume(volume, allowance, uses_world_ids(model) ? ids : IdMap()));
    valid(model.instances());
    return record;
}

}  // namespace karst::save
