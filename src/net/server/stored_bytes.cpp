#include "net/server/stored_bytes.h"

#include "net/protocol/messages.h"
#include "save/codecs/model_codec.h"
#include "voxel/graph/posing.h"
#include "voxel/material_bytes.h"
#include "voxel/overlay.h"

namespace karst::net {
namespace {

/// What each thing takes beyond its contents: its ids, and its place in a map.
constexpr std::size_t bytes_per_entry = 128;

std::size_t stored_size(const std::string& bytes, std::string_view key = {}) {
    return bytes.empty() ? 0 : bytes_per_entry + key.size() + bytes.size();
}

std::size_t stored_size(const std::shared_ptr<const Image>& picture, std::string_view name) {
    return picture ? bytes_per_entry + name.size() + picture->memory_bytes() : 0;
}

/// Of the chunks that `other` has no copy of, with their positions and lengths.
std::size_t own_encoded_chunks(const ModelSet& model, const ModelSet& other) {
    constexpr std::size_t most_header_bytes = 20;
    std::size_t bytes = 0;
    for (std::size_t i = 0; i < model.models.size(); ++i) {
        for (const ChunkPos position : model.models[i].chunk_positions()) {
            const Chunk& chunk = model.models[i].chunk(position);
            if (i >= other.models.size() || !share_sections(chunk, other.models[i].chunk(position)))
                bytes += most_header_bytes + save::encode_chunk(chunk).size();
        }
    }
    return bytes;
}

/// Of the textures that `other` does not share.
std::size_t own_encoded_textures(const ModelSet& model, const ModelSet& other) {
    std::size_t bytes = 0;
    for (const auto& texture : model.textures) {
        const auto found = other.textures.find(texture.first);
        if (found != other.textures.end() && found->second == texture.second) continue;
        ModelSet holder;
        holder.textures.insert(texture);
        bytes += save::encode_model(holder).size();
    }
    return bytes;
}

/// All but its voxels and textures.
auto structure_of(const ModelSet& m) {
    return std::tuple_cat(std::tuple(m.models.size()), std::tie(m.disposable, m.range, m.canvases, m.layers,
                                                                m.nodes, m.materials, m.foreign));
}

std::size_t encoded_structure_bytes(ModelSet model) {
    std::ranges::fill(model.models, Volume());
    model.textures.clear();
    return save::encode_model(model).size();
}

std::size_t stored_size(const std::shared_ptr<const ModelSet>& model, std::size_t encoded) {
    if (!model) return 0;
    const std::size_t memory = Change{.models = {{ModelId(), {nullptr, model}}}}.memory_bytes();
    return std::max(memory, sizeof(ModelSet) + encoded);
}

/// With room for a body, so that making it one adds nothing.
std::size_t stored_size(const std::optional<Instance>& instance) {
    if (!instance || instance->transient) return 0;
    std::size_t bytes = bytes_per_entry + 2 * (sizeof(Instance) + sizeof(Body)) + own_heap_bytes(*instance);
    if (instance->materials)
        bytes += table_bytes(*instance->materials) + save::encode(*instance->materials).size();
    if (instance->data) {
        for (const auto& [p, text] : *instance->data) bytes += bytes_per_entry + text.size();
    }
    return bytes;
}

std::size_t stored_size(const std::optional<Joint>& joint) {
    return joint ? bytes_per_entry + 2 * sizeof(Joint) : 0;
}

std::int64_t growth_of(const Transition<std::string>& sides, std::string_view key = {}) {
    return static_cast<std::int64_t>(stored_size(sides.after, key)) -
           static_cast<std::int64_t>(stored_size(sides.before, key));
}

}  // namespace

StoredBytes::StoredBytes(Store& store, std::size_t limit) : limit_(static_cast<std::int64_t>(limit)) {
    const Scene& scene = store.scene();
    Change all;
    for (const auto& [id, model] : scene.models.models()) all.models[id].after = model;
    for (const auto& [id, instance] : scene.models.instances()) all.instances[id].after = instance;
    for (const auto& [id, joint] : store.contents().joints.all()) all.joints[id].after = joint;
    for (const auto& [name, picture] : scene.textures) all.textures[name].after = picture;
    for (std::size_t i = 0; i < scene.materials.size(); ++i) {
        const auto id = static_cast<MaterialId>(i);
        if (shape_bytes(scene.materials[id]) > 0) all.materials[id].after = scene.materials[id];
    }
    note(all);
    Records& records = store.terrain()->records();
    // Damaged data counts as none, as it does for a commit.
    const auto count = [&](const save::Key& key) {
        std::ignore = save::damage_in(
            [&] { total_ += static_cast<std::int64_t>(stored_size(records.text(key), key.name)); });
    };
    for (const save::Key& key : records.keys(save::Key::named_data)) {
        if (!is_private_key(key.name)) count(key);
    }
    for (const VoxelPos p : store.data_positions().in(Box::world())) count(save::Key::of_data(p));
}

StoredBytes::CountedModels StoredBytes::counted_models(const Change& change) const {
    CountedModels counted;
    for (const auto& [id, sides] : change.models) {
        CountedModel& next = counted[id];
        if (!sides.after) continue;
        const auto found = models_.find(id);
        const CountedModel last =
            found != models_.end() ? found->second : CountedModel{std::make_shared<ModelSet>()};
        const ModelSet& model = *sides.after;
        const auto own_bytes = [](const ModelSet& a, const ModelSet& b) {
            return own_encoded_chunks(a, b) + own_encoded_textures(a, b);
        };
        const bool is_known = found != models_.end() && structure_of(model) == structure_of(*last.model);
        next = {sides.after,
                last.encoded_contents + own_bytes(model, *last.model) - own_bytes(*last.model, model),
                is_known ? last.encoded_structure : encoded_structure_bytes(model)};
    }
    return counted;
}

template <class Resize>
std::int64_t StoredBytes::measure(const Change& change, const CountedModels& models,
                                  const Resize& resize) const {
    std::int64_t growth = 0;
    const auto replace = [&](const save::Key& key, std::size_t size) {
        const auto bytes = static_cast<std::int64_t>(size);
        const auto counted = sizes_.find(key);
        growth += bytes - (counted == sizes_.end() ? 0 : counted->second);
        resize(key, bytes);
    };
    const auto replace_numbered = [&](int kind, const auto& entries) {
        for (const auto& [id, sides] : entries)
            replace({kind, {static_cast<int>(id.number), 0, 0}}, stored_size(sides.after));
    };
    for (const auto& [id, counted] : models)
        replace({save::Key::model, {static_cast<int>(id.number), 0, 0}},
                stored_size(counted.model, counted.encoded_contents + counted.encoded_structure));
    replace_numbered(save::Key::instance, change.instances);
    replace_numbered(save::Key::joint, change.joints);
    // The rest of a material is small, and their number has a limit of its own.
    for (const auto& [id, sides] : change.materials) {
        if (sides.after) replace({save::Key::materials, {id, 0, 0}}, shape_bytes(*sides.after));
    }
    for (const auto& [name, sides] : change.textures)
        replace({save::Key::texture, {}, name}, stored_size(sides.after, name));
    for (const auto& [p, sides] : change.voxel_data) growth += growth_of(sides);
    for (const auto& [key, sides] : change.data) growth += is_private_key(key) ? 0 : growth_of(sides, key);
    return growth;
}

void StoredBytes::note(const Change& change) {
    const CountedModels models = counted_models(change);
    for (const auto& [id, counted] : models) {
        models_.erase(id);
        if (counted.model) models_.emplace(id, counted);
    }
    total_ += measure(change, models, [&](const save::Key& key, std::int64_t bytes) {
        sizes_.erase(key);
        if (bytes > 0) sizes_.emplace(key, bytes);
    });
}

void StoredBytes::check(const Change& change) const {
    const std::int64_t growth =
        measure(change, counted_models(change), [](const save::Key&, std::int64_t) {});
    if (growth <= 0 || total_ + growth <= limit_) return;
    throw_error(ErrorCode::too_large,
                "the world is full: its models, textures and data may take {:g} MiB, so remove some first",
                static_cast<double>(limit_) / (1 << 20));
}

}  // namespace karst::net
