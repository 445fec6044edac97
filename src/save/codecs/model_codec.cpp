#include "save/codecs/model_codec.h"

#include "save/codecs/format_1.h"

namespace karst::save {

// NOLINTBEGIN(misc-use-internal-linkage): the archive finds these by their namespace.

void describe(auto& archive, Box& box) {
    archive(box.min, box.max);
    if (!box.empty() && intersection(box, Box::world()) != box) damaged("a model's canvas leaves the world");
}

void describe(auto& archive, Srgb8& color) {
    archive(color.r, color.g, color.b);
}

void describe(auto& archive, Layer& layer) {
    archive.fields(layer.name, layer.hidden, layer.color, layer.locked);
}

void describe(auto& archive, ForeignData& data) {
    archive(data.kind, data.bytes);
}

// NOLINTEND(misc-use-internal-linkage)

namespace {

/// The one list of a model record's fields. The volumes are coded apart, so that their ids can be mapped.
void transfer_model(auto& archive, auto& model, std::vector<EncodedVolume>& volumes, GlobalId& global_id) {
    archive.fields(model.materials, model.nodes, volumes, global_id, model.textures, model.disposable,
                   model.canvases, model.layers, model.range, model.foreign);
}

}  // namespace

bool remap_own_table(Instance& instance, const ModelSet* model, IdMap ids) {
    if (!instance.materials || model == nullptr || !uses_world_ids(*model)) return false;
    const MaterialTable& table = *instance.materials;
    std::map<MaterialId, MaterialId> old_ids;
    for (std::size_t id = 1; id < std::min(table.size(), ids.size()); ++id)
        old_ids.emplace(ids[id], static_cast<MaterialId>(id));
    if (std::ranges::all_of(old_ids, [](const auto& entry) { return entry.first == entry.second; }))
        return false;
    // Entries beyond the map keep their ids, as voxels do.
    for (std::size_t id = ids.size(); id < table.size(); ++id)
        old_ids.emplace(static_cast<MaterialId>(id), static_cast<MaterialId>(id));
    MaterialTable result;
    while (result.size() <= old_ids.rbegin()->first) {
        const auto old = old_ids.find(static_cast<MaterialId>(result.size()));
        // A gap stands for a material that the table did not reach.
        Material material =
            old != old_ids.end() ? table[old->second] : Material{fmt::format("unused {}", result.size())};
        while (old == old_ids.end() && table.find(material.name)) material.name += '+';
        valid(result.add(std::move(material)));
    }
    instance.materials = std::make_shared<MaterialTable>(std::move(result));
    return true;
}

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
    if (contents.version == 1) {
        in(model.materials);
        model.nodes = format_1::read_nodes(in);
        in(volumes);
    } else {
        transfer_model(in, model, volumes, record.global_id);
    }
    in.expect_end();
    allowance.take(in.counted_memory());
    for (const EncodedVolume& volume : volumes)
        model.models.push_back(decode_volume(volume, allowance, uses_world_ids(model) ? ids : IdMap()));
    valid(model.check());
    return record;
}

}  // namespace karst::save
