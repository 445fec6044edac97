#include "vox_export.h"

#include <fmt/core.h>

#include <glm/common.hpp>
#include <glm/matrix.hpp>

#include "command.h"
#include "karst/formats/voxel_file.h"
#include "karst/voxel/edit_view.h"
#include "karst/voxel/summary.h"

namespace karst::app {
namespace {

/// Of all models that have to be sampled anew.
constexpr double max_sampled_cells = 1 << 30;

std::optional<GridTransform> on_the_grid(const PlacedVolume& placed) {
    const auto is_whole = [](glm::dvec3 v) {
        return glm::all(glm::lessThan(glm::abs(v - glm::round(v)), glm::dvec3(1e-6)));
    };
    GridTransform transform{.shift = glm::round(placed.origin)};
    for (std::uint8_t source = 0; source < 3; ++source) {
        const glm::dvec3 image = glm::round(placed.axes[source]);
        if (!is_whole(placed.axes[source]) || glm::dot(image, image) != 1) return std::nullopt;
        const auto axis = static_cast<std::size_t>(glm::dot(glm::abs(image), {0, 1, 2}));
        transform.source_axis[axis] = source;
        transform.negated[axis] = image.x + image.y + image.z < 0;
    }
    return is_whole(placed.origin) ? std::optional(transform) : std::nullopt;
}

class Gatherer {
public:
    explicit Gatherer(const Scene& scene)
        : set{.materials = scene.materials, .models = {}, .nodes = {ModelNode()}} {}

    void add(Volume model, std::string name) { place(keep(std::move(model)), std::move(name), {}); }

    void add(const PlacedVolume& placed, const std::string& name, const Box& region) {
        const Box whole = box_in_world(placed);
        const Box part = intersection(whole, region);
        if (part.empty()) return;
        const std::optional<GridTransform> transform = on_the_grid(placed);
        if (transform && part == whole) {
            const auto [model, is_new] = models_.try_emplace({placed.volume.get(), placed.materials.get()});
            if (is_new) model->second = keep(with_shared_materials(placed));
            place(model->second, name, *transform);
            return;
        }
        resampled += transform ? 0 : 1;
        add(sampled(placed, part), name);
    }

    ModelSet set;
    int resampled = 0;

private:
    std::uint32_t keep(Volume model) {
        set.models.push_back(std::move(model));
        return static_cast<std::uint32_t>(set.models.size() - 1);
    }

    void place(std::uint32_t model, std::string name, const GridTransform& transform) {
        set.nodes[0].children.push_back(static_cast<std::uint32_t>(set.nodes.size()));
        set.nodes.push_back(
            {.name = std::move(name), .transforms = {{0, transform}}, .models = {{0, model}}});
    }

    MaterialId shared_id(const PlacedVolume& placed, MaterialId id) {
        if (!placed.materials || id == air || id >= placed.materials->size()) return id;
        const auto [entry, is_new] = ids_.try_emplace({placed.materials.get(), id});
        if (is_new) {
            Material material = (*placed.materials)[id];
            while (set.materials.find(material.name)) material.name += fmt::format("-{}", ids_.size());
            entry->second = must(set.materials.add(std::move(material)));
        }
        return entry->second;
    }

    Volume with_shared_materials(const PlacedVolume& placed) {
        if (!placed.materials) return *placed.volume;
        std::vector<MaterialId> ids;
        for (const auto& [id, count] : summarize(*placed.volume, *placed.materials).voxels_by_id) {
            ids.resize(id + 1);
            ids[id] = shared_id(placed, id);
        }
        return placed.volume->remapped(ids);
    }

    Volume sampled(const PlacedVolume& placed, const Box& box) {
        const glm::dvec3 size(box.size());
        sampled_cells_ += size.x * size.y * size.z;
        if (sampled_cells_ > max_sampled_cells)
            throw std::runtime_error(
                "its turned or scaled models are too large to put on the grid; take a region");
        const glm::dmat3 inverse = glm::inverse(placed.axes);
        Volume copy;
        EditView view = copy.edit(box);
        for_each_voxel(box, [&](VoxelPos p) {
            const glm::dvec3 source = glm::floor(inverse * (glm::dvec3(p.vec()) + 0.5 - placed.origin));
            const MaterialId id = placed.volume->get(
                VoxelPos::from(glm::clamp(source, -double{world_limit}, double{world_limit})));
            if (id != air) view.set(p, shared_id(placed, id));
        });
        copy.commit(view);
        return copy;
    }

    std::map<std::pair<const Volume*, const MaterialTable*>, std::uint32_t> models_;
    std::map<std::pair<const MaterialTable*, MaterialId>, MaterialId> ids_;
    double sampled_cells_ = 0;
};

}  // namespace

Box box_in_world(const PlacedVolume& placed) {
    const Box own = placed.volume->bounds();
    if (own.empty()) return {};
    const glm::dvec3 half = glm::dvec3(own.size()) / 2.0;
    const glm::dvec3 middle = placed.axes * (glm::dvec3(own.min.vec()) + half) + placed.origin;
    const glm::dvec3 reach =
        glm::dmat3(glm::abs(placed.axes[0]), glm::abs(placed.axes[1]), glm::abs(placed.axes[2])) * half -
        1e-6;
    const auto within_world = [](glm::dvec3 p) {
        return VoxelPos::from(glm::clamp(p, -double{world_limit}, double{world_limit}));
    };
    return {within_world(glm::floor(middle - reach)), within_world(glm::ceil(middle + reach))};
}

std::vector<std::string> export_vox(const std::filesystem::path& path, Volume terrain, const Scene& scene,
                                    const Box& region, int frame, bool replace) {
    Gatherer gatherer(scene);
    const std::vector<PlacedVolume> models = must(scene.models.at_frame(frame));
    if (models.empty() || !terrain.bounds().empty())
        gatherer.add(std::move(terrain), models.empty() ? "" : "terrain");
    for (const PlacedVolume& placed : models)
        gatherer.add(placed, scene.models.instances().at(placed.instance).name, region);

    std::vector<std::string> warnings =
        must(write_vox(path, gatherer.set, {.replace = replace, .textures = scene.textures}));
    if (gatherer.resampled > 0)
        warnings.push_back(
            fmt::format("models that were turned, scaled or between voxels were sampled onto the grid: {}",
                        gatherer.resampled));
    if (std::ranges::any_of(scene.models.models(),
                            [](const auto& entry) { return entry.second->frame_count() > 1; }))
        warnings.push_back(fmt::format("of the placed models only frame {} is kept", frame));
    if (scene.smooth) warnings.emplace_back("a .vox has no smooth surface; the terrain is kept as blocks");
    return warnings;
}

}  // namespace karst::app
