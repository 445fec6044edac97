#include "sandbox/editing/target.h"

#include <fmt/core.h>

#include <algorithm>

namespace karst::app::sandbox {
namespace {

/// How far a selection or a face can spread over the terrain.
constexpr int terrain_reach = 128;

/// Null unless there is exactly one.
InstanceId only_object_of(const ModelSet& model) {
    const auto is_object = [](const Instance& node) { return !node.models.empty(); };
    const auto first = std::ranges::find_if(model.nodes, is_object);
    if (first == model.nodes.end() || std::any_of(first + 1, model.nodes.end(), is_object)) return {};
    return {static_cast<std::uint32_t>(first - model.nodes.begin() + 1)};
}

bool has_distances(const Volume& volume) {
    return std::ranges::any_of(volume.chunk_positions(),
                               [&](ChunkPos p) { return !volume.chunk(p).nearness.is(0); });
}

}  // namespace

const ModelSet* nodes_of(const Document& document, InstanceId instance) {
    const Instance* const found = find_object(document, {instance});
    if (found == nullptr || found->model == ModelId() || !found->models.empty()) return nullptr;
    return document.scene().models.models().at(found->model).get();
}

const Instance* find_object(const Document& document, ObjectRef ref) {
    if (ref.node != InstanceId()) {
        const ModelSet* const model = nodes_of(document, ref.instance);
        return model != nullptr && ref.node.number <= model->nodes.size() ? &model->nodes[ref.node.number - 1]
                                                                          : nullptr;
    }
    const auto& instances = document.scene().models.instances();
    const auto found = instances.find(ref.instance);
    return found != instances.end() ? &found->second : nullptr;
}

std::string label_of(const Document& document, ObjectRef ref) {
    const Instance* const object = find_object(document, ref);
    if (object == nullptr) return "Terrain";
    // That name is the mark which `scene_of_asset` leaves.
    if (!object->name.empty() && object->name != "karst.asset") return object->name;
    if (!object->models.empty()) return fmt::format("object {}", object->models[0].value + 1);
    return fmt::format("{} {}", object->model == ModelId() ? "group" : "model",
                       (ref.node != InstanceId() ? ref.node : ref.instance).number);
}

Target::Target(Document& document, ObjectRef ref) : document_(&document) {
    if (find_object(document, ref) == nullptr) return;
    ref_ = ref;
    if (const ModelSet* const model = nodes_of(document, ref.instance);
        model != nullptr && ref.node == InstanceId())
        ref_.node = only_object_of(*model);
    place_ = must(locate(document.scene().models, ref_.instance, ref_.node, document.frame()));
}

const ModelSet* Target::model() const {
    if (is_terrain() || instance()->model == ModelId()) return nullptr;
    return document_->scene().models.models().at(instance()->model).get();
}

const Volume* Target::volume() const {
    return place_.volume ? &model()->models.at(*place_.volume) : nullptr;
}

bool Target::holds(const Snapshot& voxels, const Hit& hit) const {
    if (hit.model == 0) return is_terrain();
    const PlacedVolume& part = voxels.model(hit.model);
    return ObjectRef{part.instance, part.node} == ref_;
}

Volume Target::voxels_in(const Box& box) const {
    if (is_terrain()) return document_->terrain_around(intersection(box, Box::world())).cropped(box);
    return volume() != nullptr ? volume()->cropped(box) : Volume();
}

Volume Target::voxels_near(VoxelPos voxel) const {
    if (volume() != nullptr) return *volume();
    return voxels_in(Box::cube(voxel - glm::ivec3(terrain_reach), 2 * terrain_reach));
}

VoxelEdit Target::edit_of_object() const {
    assert(volume() != nullptr);
    VoxelEdit edit(*volume(), materials(), document_->scene().smooth && has_distances(*volume()));
    if (const std::shared_ptr<const VoxelData>& data = instance()->data) {
        for (const auto& [p, bytes] : *data) must(edit.set_data_at(p, bytes));
    }
    return edit;
}

Clip Target::copy(const Box& box) const {
    return must(is_terrain() ? document_->world().edit().copy(box) : edit_of_object().copy(box));
}

void Target::check_editable() const {
    document_->check_unlocked();
    if (!has_voxels()) throw std::runtime_error("Choose an object first: Ctrl+click it, or click its name.");
    if (place_.locked || place_.hidden)
        throw std::runtime_error(
            fmt::format("\"{}\" is {}.", label_of(*document_, ref_), place_.locked ? "locked" : "hidden"));
}

void Target::change(const std::function<void(VoxelEdit&)>& change) const {
    check_editable();
    Edit edit = document_->world().edit();
    if (!place_.volume) {
        change(edit);
        document_->commit(edit);
        return;
    }
    VoxelEdit voxels = edit_of_object();
    change(voxels);
    if (Volume changed = voxels.volume(); changed != *volume())
        must(edit.models().replace(instance()->model, std::move(changed), *place_.volume));
    // An asset's only instance stays plain, so it takes no data that is pasted.
    if (instance()->data) {
        Instance with_data = *instance();
        with_data.data = std::make_shared<VoxelData>(must(voxels.data_in(Box::world())));
        if (*with_data.data != *instance()->data)
            must(edit.models().set(ref_.instance, std::move(with_data)));
    }
    document_->commit(edit);
}

bool Target::has_model_palette() const {
    return model() != nullptr && !instance()->materials && model()->materials.size() > 1;
}

const MaterialTable& Target::materials() const {
    if (has_model_palette()) return model()->materials;
    return model() != nullptr && instance()->materials ? *instance()->materials
                                                       : document_->scene().materials;
}

Textures Target::textures() const {
    return visible_textures(model() != nullptr ? &model()->textures : nullptr, document_->scene().textures);
}

ModelSet Target::model_of(Volume voxels) const {
    ModelSet model = ModelSet::of(std::move(voxels), materials());
    model.textures = textures();
    return model;
}

void Target::change_materials(const std::function<void(MaterialTable&)>& change) const {
    document_->check_unlocked();
    if (has_model_palette()) {
        document_->change_model(instance()->model, [&](ModelSet& model) { change(model.materials); });
        return;
    }
    MaterialTable table = materials();
    change(table);
    if (table == materials()) return;
    if (&materials() != &document_->scene().materials) {
        Instance changed = *instance();
        changed.materials = std::make_shared<MaterialTable>(std::move(table));
        document_->change_models([&](Models& models) { must(models.set(ref_.instance, changed)); });
        return;
    }
    Edit edit = document_->world().edit();
    for (std::size_t i = 1; i < table.size(); ++i) {
        const auto id = static_cast<MaterialId>(i);
        if (i >= materials().size()) document_->add_material(table[id]);
        if (table[id] != materials()[id]) edit.set_material(id, table[id]);
    }
    document_->commit(edit);
}

std::vector<MaterialId> Target::adopt(const ModelSet& other) const {
    std::vector<MaterialId> ids;
    if (has_model_palette()) {
        document_->change_model(instance()->model,
                                [&](ModelSet& model) { ids = must(adopt_materials(model, other)); });
        return ids;
    }
    const Textures known = textures();
    ModelSet palette{.materials = materials(), .textures = known};
    ids = must(adopt_materials(palette, other));
    change_materials([&](MaterialTable& table) { table = palette.materials; });
    Edit edit = document_->world().edit();
    for (const auto& [name, picture] : palette.textures) {
        if (!known.contains(name)) edit.set_texture(name, picture);
    }
    document_->commit(edit);
    return ids;
}

}  // namespace karst::app::sandbox
