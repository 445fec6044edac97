#include "trace/forms.h"

#include <glm/common.hpp>

#include "trace/model_layer.h"
#include "trace/walk.h"

namespace karst {
namespace {

std::vector<std::shared_ptr<const BlockForm>> forms_of(const MaterialTable& materials,
                                                       const Textures& textures) {
    std::vector<std::shared_ptr<const BlockForm>> forms;
    for (std::size_t id = 1; id < materials.size(); ++id) {
        auto form = BlockForm::of(materials[static_cast<MaterialId>(id)], textures);
        if (!form) continue;
        forms.resize(id);
        forms.push_back(std::move(form));
    }
    return forms;
}

/// Starts where the walk entered the voxel, so that rounding opens no gap between two voxels.
Passage passage_of(const Ray& ray, glm::dvec3 direction, const Hit& hit) {
    glm::dvec3 point = ray.origin - glm::dvec3(hit.voxel.vec()) + direction * double{hit.distance};
    if (hit.face != Face::none) {
        point = glm::clamp(point, 1e-12, 1 - 1e-12);
        point[static_cast<int>(hit.face) / 2] = static_cast<int>(hit.face) % 2;
    }
    return {hit.voxel, hit.face, point, direction};
}

/// The width of the cell around a voxel, as a power of two. It is 0 at the finest level.
int coarseness(const Forest& forest, VoxelPos voxel) {
    if (!forest.has_levels) return 0;
    const Forest::Cell cell = forest.find(voxel - forest.origin);
    return cell.level == 0 && cell.shift > chunk_shift ? cell.shift : cell.level;
}

Hit into_air(Hit hit) {
    hit.material = air;
    return hit;
}

std::optional<Hit> stop_in_coarse_cell(const BlockForm& form, const Ray& ray, const Hit& hit) {
    if (!form.bulky) return ray.medium != air ? std::optional(into_air(hit)) : std::nullopt;
    return hit.material != ray.medium ? std::optional(hit) : std::nullopt;
}

std::optional<Hit> stop_in_voxel(const Forest& forest, const BlockForm& form, const Ray& ray,
                                 const Passage& passage, Hit hit) {
    std::optional<Meeting> met;
    if (hit.material == ray.medium) {
        met = form.leave(passage);
        hit.material = air;
    } else {
        if (!form.hides_own_faces || forest.get(hit.voxel + normal_of(hit.face)) != hit.material)
            met = form.enter(passage);
        // What a form leaves of its voxel is air.
        if (ray.medium != air && (!met || met->distance > 0)) return into_air(hit);
    }
    if (!met) return std::nullopt;
    hit.distance = static_cast<float>(hit.distance + met->distance);
    hit.face = met->face;
    hit.part = static_cast<std::uint8_t>(met->part);
    return hit.distance < ray.max_distance ? hit : Hit();
}

/// Where a ray hit, from the lowest corner of the voxel, in the space of its terrain or model.
glm::dvec3 point_in_voxel(const Snapshot& voxels, const Ray& ray, const Hit& hit) {
    glm::dvec3 point = ray.at(hit.distance);
    if (hit.model != 0) {
        const ModelLayer::Part& part = model_layer_of(voxels)->parts()[hit.model - 1];
        point = part.inverse_axes * (point - part.placed.origin);
    }
    return point - glm::dvec3(hit.voxel.vec());
}

}  // namespace

std::shared_ptr<const Forms> Forms::of(const Snapshot& voxels, const MaterialTable& materials,
                                       const Textures& textures) {
    Forms forms;
    forms.tables_[{}] = {forms_of(materials, textures)};
    for (std::uint32_t model = 1; model <= voxels.model_count(); ++model) {
        const PlacedVolume& own = voxels.model(model);
        const Key key(own.materials.get(), own.textures.get());
        if (forms.tables_.contains(key)) continue;
        forms.tables_[key] = {forms_of(*own.materials, visible_textures(key.second, textures)), own.materials,
                              own.textures};
    }
    std::erase_if(forms.tables_, [](const auto& entry) { return entry.second.forms.empty(); });
    return forms.tables_.empty() ? nullptr : std::make_shared<Forms>(std::move(forms));
}

FormTable Forms::table(const Forms* forms, const PlacedVolume* model) {
    if (forms == nullptr) return {};
    const auto found =
        forms->tables_.find(model != nullptr ? Key(model->materials.get(), model->textures.get()) : Key());
    return found != forms->tables_.end() ? FormTable(found->second.forms) : FormTable();
}

Hit meet_forms(const Forest& forest, FormTable forms, const Ray& ray, Hit hit, const Snapshot* terrain) {
    const bool in_form = form_in(forms, ray.medium) != nullptr;
    if (!in_form && form_in(forms, hit.material) == nullptr) return hit;
    const std::optional<Walk> walk = begin_walk(forest, ray);
    if (!walk) return hit;
    if (in_form) {
        hit = walk_hit(forest, *walk, walk->start, walk->axis, 0, air);
        hit.material = forest.get(hit.voxel);
    }
    const glm::dvec3 direction = glm::normalize(glm::dvec3(ray.direction));
    while (const BlockForm* const form = form_in(forms, hit.material)) {
        if (terrain != nullptr && terrain->is_awaited(hit)) break;
        const int shift = coarseness(forest, hit.voxel);
        const std::optional<Hit> stop =
            shift > 0 ? stop_in_coarse_cell(*form, ray, hit)
                      : stop_in_voxel(forest, *form, ray, passage_of(ray, direction, hit), hit);
        if (stop) return *stop;
        hit = walk_beyond(forest, *walk, hit.voxel, shift, ray.medium != air);
    }
    return hit;
}

Hit complete_hit(const Snapshot& voxels, const Ray& ray, Hit hit) {
    if (forms_of(voxels) != nullptr)
        hit = meet_forms(forest_of(voxels), Forms::table(forms_of(voxels)), ray, hit, &voxels);
    const ModelLayer* const models = model_layer_of(voxels);
    return models != nullptr ? models->trace(ray, hit, forest_of(voxels), forms_of(voxels)) : hit;
}

FacePatch patch_of(const Snapshot& voxels, const Ray& ray, const Hit& hit) {
    if (hit.part == 0) return FacePatch::of_box({}, hit.face);
    const FormTable forms =
        Forms::table(forms_of(voxels), hit.model != 0 ? &voxels.model(hit.model) : nullptr);
    const auto patch = [&](const BlockForm& form, Face face) {
        return hit.part == later_boxes ? form.later_patch(face, point_in_voxel(voxels, ray, hit))
                                       : form.patch(face, hit.part);
    };
    if (hit.material != air) return patch(*forms[hit.material], hit.face);
    FacePatch inside = patch(*forms[ray.medium], static_cast<Face>(static_cast<int>(hit.face) ^ 1));
    inside.normal = -inside.normal;
    return inside;
}

}  // namespace karst
