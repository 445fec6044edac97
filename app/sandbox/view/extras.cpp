#include "sandbox/view/extras.h"

namespace karst::app::sandbox {
namespace {

void add_floor_model(Models& models, glm::vec3 color, const Box& under) {
    constexpr int side = 16;
    constexpr double stretch = 512;
    MaterialTable materials;
    const MaterialId id = must(materials.add({.name = "floor", .color = color}));
    Volume slab;
    for_each_voxel({{-side / 2, -1, -side / 2}, {side / 2, 0, side / 2}},
                   [&](VoxelPos p) { slab.set(p, id); });
    must(models.place({.model = must(models.add(ModelSet::of(std::move(slab), std::move(materials)))),
                       .pose = {.position = under.min.vec(), .scale = {stretch, 1, stretch}}}));
}

}  // namespace

Snapshot Extras::added_to(const Document& document, const std::function<void(Models&)>& add_figures,
                          std::vector<Phantom> phantoms, std::optional<glm::vec3> floor) {
    std::erase_if(phantoms, [](const Phantom& phantom) { return phantom.tint.a > 0; });
    const std::tuple wanted(document.version(), phantoms, floor);
    const bool is_current = !add_figures && made_for_ == wanted;
    if (is_current && made_) return *made_;
    const Snapshot previous = std::exchange(made_, {}).value_or(document.voxels());
    if (!add_figures && phantoms.empty() && !floor) return document.voxels();
    Models models = document.scene().models;
    if (add_figures) add_figures(models);
    if (floor) add_floor_model(models, *floor, document.voxels().bounds());
    for (const Phantom& phantom : phantoms)
        std::ignore =
            models.place({.model = must(models.add(*phantom.model)), .pose = pose_of(phantom.placement)});
    made_for_ = add_figures ? std::nullopt : std::optional(wanted);
    return made_.emplace(must(document.voxels().with_models(models, document.frame(), previous)));
}

}  // namespace karst::app::sandbox
