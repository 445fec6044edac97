#include "save/model_codec.h"

#include "save/material_codec.h"

namespace karst::save {

// NOLINTBEGIN(misc-use-internal-linkage): the archive finds these by their namespace.

void describe(auto& archive, GridTransform& transform) {
    archive(transform.source_axis, transform.negated, transform.shift);
    bool valid = std::ranges::is_permutation(transform.source_axis, GridTransform().source_axis);
    for (int a = 0; a < 3; ++a) valid = valid && std::abs(static_cast<double>(transform.shift[a])) < 1e12;
    if (!valid) damaged("a model's transform makes no sense");
}

template <class T>
void describe(auto& archive, Keyframe<T>& key) {
    archive(key.frame, key.value);
}

void describe(auto& archive, ModelNode& node) {
    archive(node.name, node.hidden, node.transforms, node.models, node.children);
}

void describe(auto& archive, Instance& i) {
    archive(i.model.number, i.parent.number, i.pose.position, i.pose.rotation, i.pose.scale, i.frame,
            i.playing, i.hidden, i.name);
}

// NOLINTEND(misc-use-internal-linkage)

}  // namespace karst::save

namespace karst {

using save::Bytes;
using save::IdMap;

Bytes ModelsCodec::encode_model(const ModelSet& model, IdMap ids) {
    std::vector<save::EncodedVolume> volumes;
    volumes.reserve(model.models.size());
    for (const Volume& volume : model.models)
        volumes.push_back(save::encode_volume(volume, model.materials.size() > 1 ? IdMap() : ids));
    return save::encode(model.materials, model.nodes, volumes);
}

ModelSet ModelsCodec::decode_model(std::span<const std::uint8_t> bytes, IdMap ids,
                                   save::MemoryAllowance& allowance) {
    allowance.take(bytes.size());
    save::Reader in(bytes);
    ModelSet model;
    in(model.materials, model.nodes);
    for (const save::EncodedVolume& volume : in.read<std::vector<save::EncodedVolume>>())
        model.models.push_back(
            save::decode_volume(volume, allowance, model.materials.size() > 1 ? IdMap() : ids));
    in.expect_end();
    save::valid(model.instances());
    return model;
}

Bytes ModelsCodec::encode_instances(const Models& models) {
    save::Writer out;
    out(models.last_number_, models.models_.size());
    for (const auto& [id, model] : models.models_) out(id.number);
    out(models.instances_.size());
    std::map<const MaterialTable*, std::size_t> tables{{nullptr, 0}};
    for (const auto& [id, instance] : models.instances_) {
        const auto [table, is_new] = tables.try_emplace(instance.materials.get(), tables.size());
        out(id.number, instance, table->second);
        if (is_new) out(*instance.materials);
    }
    return out.take();
}

Models ModelsCodec::decode_instances(std::span<const std::uint8_t> bytes,
                                     const std::function<ModelSet(ModelId)>& model) {
    save::Reader in(bytes);
    Models models;
    in(models.last_number_);
    const auto checked = [&](std::uint32_t number) {
        if (number == 0 || number > models.last_number_) save::damaged("an id in it is out of range");
        return number;
    };
    for (const std::uint32_t number : in.read<std::vector<std::uint32_t>>())
        models.models_[{checked(number)}] = std::make_shared<ModelSet>(model({number}));
    std::vector<std::shared_ptr<const MaterialTable>> tables(1);
    std::vector<std::pair<InstanceId, Instance>> instances;
    for (auto left = in.read<std::size_t>(); left > 0; --left) {
        auto& [id, instance] = instances.emplace_back();
        in(id.number, instance);
        const auto table = in.read<std::size_t>();
        if (table > tables.size()) save::damaged("an instance names a table that is missing");
        if (table == tables.size())
            tables.push_back(std::make_shared<MaterialTable>(in.read<MaterialTable>()));
        instance.materials = tables[table];
        models.instances_[{checked(id.number)}] = {};
    }
    in.expect_end();
    for (auto& [id, instance] : instances) save::valid(models.set(id, std::move(instance)));
    models.touch();
    return models;
}

}  // namespace karst
