#include "world/store/content_records.h"

#include "save/codecs/format_1.h"
#include "save/codecs/joint_codec.h"
#include "save/codecs/material_codec.h"

namespace karst {
namespace {

using save::Bytes;
using save::Contents;
using save::Key;
using Picture = std::shared_ptr<const Image>;

Bytes bytes_of(const std::string& text) {
    return {text.begin(), text.end()};
}

template <class Decode>
auto read_required(Records& records, const Key& key, Decode decode) {
    auto value = records.read(key, decode);
    if (!value) save::damaged(fmt::format("{}: {} is missing", records.path().string(), key.label()));
    return std::move(*value);
}

/// Decodes a record that stays in memory.
template <class T>
auto decoding(save::MemoryAllowance& allowance) {
    return [&allowance](const Contents& found) {
        save::Reader in = found.reader();
        T value = in.read<T>();
        in.expect_end();
        allowance.take(sizeof value + in.counted_memory());
        return value;
    };
}

/// The origin and the materials have a second copy to fall back on.
template <class Decode>
auto read_vital(Terrain& terrain, int kind, Decode decode) {
    try {
        return read_required(terrain.records(), {kind}, decode);
    } catch (const Exception& failure) {
        if (failure.error.code != ErrorCode::damaged) throw;
        terrain.report(failure.error);
    }
    return read_required(terrain.records(), {kind, {1, 0, 0}}, decode);
}

/// For records that a world can open without.
template <class Read>
void report_damage(Terrain& terrain, const Read& read) {
    if (const auto damage = save::damage_in(read))
        terrain.report({*damage, ErrorCode::damaged, terrain.records().path()});
}

void load_materials(Terrain& terrain, const MaterialTable& host, MaterialTable& materials) {
    const MaterialTable saved = read_vital(terrain, Key::materials, save::decode<MaterialTable>);
    materials = host;
    std::vector<MaterialId> from_file{air};
    for (std::size_t id = 1; id < saved.size(); ++id) {
        const Material& material = saved[static_cast<MaterialId>(id)];
        const std::optional<MaterialId> known = host.find(material.name);
        if (known) save::valid(materials.replace(*known, material));
        from_file.push_back(known ? *known : save::valid(materials.add(material)));
    }
    for (std::size_t id = 1; id < host.size(); ++id) {
        if (!saved.find(host[static_cast<MaterialId>(id)].name))
            from_file.push_back(static_cast<MaterialId>(id));
    }
    terrain.records().map_ids(std::move(from_file));
    terrain.start_with(materials, saved.size());
}

/// The textures and the lighting have records only where they differ from the origin's.
void load_looks(Records& records, Scene& scene, save::MemoryAllowance& allowance) {
    for (const Key& key : records.keys(Key::texture)) {
        scene.textures[key.name] = read_required(records, key, decoding<Picture>(allowance));
        if (!scene.textures[key.name]) scene.textures.erase(key.name);
    }
    if (const auto lighting = records.read({Key::lighting}, save::decode<Lighting>)) {
        save::valid(lighting->check());
        scene.lighting = *lighting;
    }
}

void adopt(WorldContents& contents, std::uint32_t number, GlobalId id) {
    save::check_number(number);
    contents.log.reserve_numbers(number);
    contents.global_ids.adopt(number, id == GlobalId() ? GlobalId{0, number} : id);
}

void load_models(Records& records, const std::vector<ModelId>& ids, WorldContents& contents,
                 save::MemoryAllowance& allowance) {
    for (const ModelId id : ids) {
        save::ModelRecord record = read_required(
            records, Key::numbered(Key::model, id.number),
            [&](const Contents& found) { return save::decode_model(found, records.from_file(), allowance); });
        adopt(contents, id.number, record.global_id);
        contents.log.put(id, std::make_shared<ModelSet>(std::move(record.model)));
    }
}

/// One whose body a repair has dropped is left out.
void load_joints(Records& records, WorldContents& contents) {
    const auto is_there = [&](const JointEnd& end) {
        return end.body == InstanceId() || contents.bodies.contains(end.body);
    };
    for (const Key& key : records.keys(Key::joint)) {
        const auto [joint, global_id] = read_required(records, key, save::decode<save::JointRecord>);
        save::valid(joint.check());
        adopt(contents, key.number(), global_id);
        if (std::ranges::all_of(joint.ends, is_there)) contents.joints.put({key.number()}, joint);
    }
}

void load_instances(Records& records, WorldContents& contents, save::MemoryAllowance& allowance) {
    std::vector<ModelId> models;
    for (const Key& key : records.keys(Key::model)) models.push_back({key.number()});
    load_models(records, models, contents, allowance);
    // Each record has a copy of its instance's table. Those that are equal share one again.
    std::map<std::string, std::shared_ptr<const MaterialTable>> tables;
    for (const Key& key : records.keys(Key::instance)) {
        auto [instance, global_id] = read_required(records, key, decoding<save::InstanceRecord>(allowance));
        if (instance.materials) {
            save::remap_own_table(instance, find_model(contents.scene.models, instance.model).get(),
                                  records.from_file());
            const Bytes bytes = save::encode(*instance.materials);
            const auto [shared, is_new] =
                tables.try_emplace({bytes.begin(), bytes.end()}, instance.materials);
            if (is_new) allowance.take(instance.materials->size() * sizeof(Material));
            instance.materials = shared->second;
        }
        adopt(contents, key.number(), global_id);
        contents.log.put(InstanceId{key.number()}, std::move(instance));
    }
    for (const Key& key : records.keys(Key::body)) {
        const Body body = read_required(records, key, save::decode<Body>);
        save::valid(body.check());
        if (contents.scene.models.instances().contains({key.number()}))
            contents.bodies[{key.number()}] = body;
    }
    load_joints(records, contents);
}

Records::Value model_record(std::shared_ptr<const ModelSet> model, GlobalId id, save::IdMap to_file) {
    if (!model) return Bytes();
    return [model = std::move(model), id, to_file] { return save::encode_model(*model, id, to_file); };
}

/// Format 1 marked the body, and not its model, as the owner of a piece's voxels.
void convert_bodies(Records& records, WorldContents& contents, Records::Changes& converted) {
    const Key key{Key::named_data, {}, save::format_1::bodies_key};
    const auto bodies = records.read(key, save::format_1::decode_bodies);
    if (!bodies) return;
    for (const auto& [id, body, owns_model] : *bodies) {
        const std::optional<Instance> instance = find_instance(contents.scene.models, id);
        if (!instance) continue;
        contents.bodies[id] = body;
        const std::shared_ptr<const ModelSet> old = find_model(contents.scene.models, instance->model);
        if (!owns_model || !old) continue;
        const auto model = std::make_shared<ModelSet>(*old);
        model->disposable = true;
        contents.log.put(instance->model, model);
        converted.emplace_back(Key::numbered(Key::model, instance->model.number),
                               model_record(model, {}, records.to_file()));
    }
    converted.emplace_back(key, Bytes());
}

void convert_format_1(Terrain& terrain, WorldContents& contents, save::MemoryAllowance& allowance) {
    Records& records = terrain.records();
    Records::Changes converted;
    if (const auto list = records.read({Key::instance_list}, save::format_1::decode_instances)) {
        load_models(records, list->models, contents, allowance);
        contents.log.reserve_numbers(list->last_number);
        // Format 1 stored an instance's own table in the host's order of ids, not the file's.
        for (const auto& [id, instance] : list->instances) {
            adopt(contents, id.number, {});
            contents.log.put(id, instance);
        }
        converted.emplace_back(Key{Key::instance_list}, Bytes());
        report_damage(terrain, [&] { convert_bodies(records, contents, converted); });
        for (const auto& [id, instance] : list->instances)
            add_instance_records(converted, contents, id, records);
    } else {
        load_instances(records, contents, allowance);
    }
    // A damaged list stays as it is, for a check to find.
    for (const Key& key : records.keys(Key::data_list)) {
        report_damage(terrain, [&] {
            const auto decode = std::bind_front(save::format_1::decode_data, key.position);
            for (const auto& [p, bytes] : read_required(records, key, decode))
                converted.emplace_back(Key::of_data(p), bytes_of(bytes));
            converted.emplace_back(key, Bytes());
        });
    }
    converted.emplace_back(Key{Key::counters}, save::encode(save::Counters{0, contents.log.last_number()}));
    records.put(std::move(converted));
}

void add_look_records(Records::Changes& records, const Change& change, const Scene& origin) {
    for (const auto& [name, picture] : change.textures) {
        const auto first = origin.textures.find(name);
        const bool is_as_at_first =
            picture.after == (first == origin.textures.end() ? nullptr : first->second);
        Records::Value value = [after = picture.after] { return save::encode(after); };
        records.emplace_back(Key{Key::texture, {}, name}, is_as_at_first ? Bytes() : std::move(value));
    }
    if (!change.lighting) return;
    Records::Value value = [after = change.lighting->after] { return save::encode(after); };
    records.emplace_back(Key{Key::lighting},
                         change.lighting->after == origin.lighting ? Bytes() : std::move(value));
}

}  // namespace

save::Origin load_origin(Terrain& terrain) {
    return read_vital(terrain, Key::origin, save::unseal_origin);
}

void load_contents(Terrain& terrain, const MaterialTable& host_materials, WorldContents& contents) {
    Records& records = terrain.records();
    contents.scene = contents.origin->scene;
    load_materials(terrain, host_materials, contents.scene.materials);
    save::MemoryAllowance allowance;
    load_looks(records, contents.scene, allowance);
    // Only format 2 has counters. Without them, as after a repair, numbers go on from the highest that is in
    // use.
    std::optional<save::Counters> counters;
    report_damage(terrain, [&] { counters = records.read({Key::counters}, save::decode<save::Counters>); });
    if (counters) {
        contents.revision = counters->revision;
        contents.log.reserve_numbers(counters->last_number);
        load_instances(records, contents, allowance);
    } else {
        convert_format_1(terrain, contents, allowance);
    }
    std::set<InstanceId> rooted;
    for (const auto& [id, instance] : contents.scene.models.instances())
        save::valid(contents.log.check(id, rooted));
    contents.log.clear();
}

void add_instance_records(Records::Changes& records, const WorldContents& contents, InstanceId id,
                          const Records& codes) {
    Records::Value value = Bytes();
    if (std::optional<Instance> instance = find_instance(contents.scene.models, id)) {
        // Only an instance with a table of its own needs its model.
        auto model = instance->materials ? find_model(contents.scene.models, instance->model) : nullptr;
        value = [stored = save::InstanceRecord{std::move(*instance), contents.global_ids.of(id.number)},
                 model = std::move(model), to_file = codes.to_file()] {
            save::InstanceRecord record = stored;
            save::remap_own_table(record.instance, model.get(), to_file);
            return save::encode(record);
        };
    }
    records.emplace_back(Key::numbered(Key::instance, id.number), std::move(value));
    if (const auto body = contents.bodies.find(id); body != contents.bodies.end())
        records.emplace_back(Key::numbered(Key::body, id.number), save::encode(body->second));
}

void add_records(Records::Changes& records, const Change& change, const WorldContents& contents,
                 const Records& codes) {
    for (const auto& [p, bytes] : change.voxel_data)
        records.emplace_back(Key::of_data(p), bytes_of(bytes.after));
    for (const auto& [name, bytes] : change.data)
        records.emplace_back(Key{Key::named_data, {}, name}, bytes_of(bytes.after));
    add_look_records(records, change, contents.origin->scene);
    for (const auto& [id, model] : change.models) {
        records.emplace_back(Key::numbered(Key::model, id.number),
                             model_record(model.after, contents.global_ids.of(id.number), codes.to_file()));
    }
    const auto is_saved = [&](auto id) { return change.legend.global_ids.contains(id.number); };
    for (const auto& [id, instance] : change.instances) {
        if (is_saved(id)) add_instance_records(records, contents, id, codes);
    }
    for (const auto& [id, body] : change.bodies) {
        if (is_saved(id))
            records.emplace_back(Key::numbered(Key::body, id.number),
                                 body.after ? save::encode(*body.after) : Bytes());
    }
    for (const auto& [id, joint] : change.joints) {
        if (!is_saved(id)) continue;
        Records::Value value = Bytes();
        // A motor may change many times before the record is written.
        if (joint.after)
            value = [record = save::JointRecord{*joint.after, contents.global_ids.of(id.number)}] {
                return save::encode(record);
            };
        records.emplace_back(Key::numbered(Key::joint, id.number), std::move(value));
    }
}

}  // namespace karst
