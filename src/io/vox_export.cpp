#include "io/vox_export.h"

#include <algorithm>
#include <glm/common.hpp>
#include <glm/matrix.hpp>

#include "core/fail.h"
#include "io/region.h"
#include "io/shared_palette.h"
#include "karst/voxel/edit_view.h"

namespace karst::io {
namespace {

/// Of all models that have to be sampled anew.
constexpr double max_sampled_cells = 1 << 30;

/// Nothing if the model is turned, scaled or moved off the grid.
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

/// Puts volumes side by side under one root. They keep the ids of their own tables until `finish`.
class Gatherer {
public:
    void add(Volume terrain, std::string name) { place(keep(std::move(terrain), {}), std::move(name), {}); }

    void add(const PlacedVolume& placed, const std::string& name, const Box& region) {
        const Box whole = box_in_world(placed);
        const Box part = intersection(whole, region);
        if (part.empty()) return;
        const PaletteSource source{placed.materials.get(), placed.textures.get()};
        const std::optional<GridTransform> transform = on_the_grid(placed);
        if (transform && part == whole) {
            const auto [model, is_new] = models_.try_emplace({placed.volume.get(), source.materials});
            if (is_new) model->second = keep(*placed.volume, source);
            place(model->second, name, *transform);
            return;
        }
        resampled += transform ? 0 : 1;
        place(keep(sampled(placed, part), source), name, {});
    }

    ModelSet finish(const Scene& scene) {
        share_palette(set_, sources_, scene);
        return std::move(set_);
    }

    int resampled = 0;

private:
    std::uint32_t keep(Volume model, const PaletteSource& source) {
        set_.models.push_back(std::move(model));
        sources_.push_back(source);
        return static_cast<std::uint32_t>(set_.models.size() - 1);
    }

    void place(std::uint32_t model, std::string name, const GridTransform& transform) {
        set_.nodes[0].children.push_back(static_cast<std::uint32_t>(set_.nodes.size()));
        set_.nodes.push_back(
            {.name = std::move(name), .transforms = {{0, transform}}, .models = {{0, model}}});
    }

    /// Each voxel of the box takes the material that the model has at its middle.
    Volume sampled(const PlacedVolume& placed, const Box& box) {
        const glm::dvec3 size(box.size());
        sampled_cells_ += size.x * size.y * size.z;
        if (sampled_cells_ > max_sampled_cells)
            throw_error(ErrorCode::too_large, "its turned or scaled models are too large to put on the grid");
        const glm::dmat3 inverse = glm::inverse(placed.axes);
        Volume copy;
        EditView view = copy.edit(box);
        for_each_voxel(box, [&](VoxelPos p) {
            const glm::dvec3 source = glm::floor(inverse * (glm::dvec3(p.vec()) + 0.5 - placed.origin));
            const MaterialId id = placed.volume->get(
                VoxelPos::from(glm::clamp(source, -double{world_limit}, double{world_limit})));
            if (id != air) view.set(p, id);
        });
        copy.commit(view);
        return copy;
    }

    std::map<std::pair<const Volume*, const MaterialTable*>, std::uint32_t> models_;
    ModelSet set_{.materials = {}, .models = {}, .nodes = {ModelNode()}};
    std::vector<PaletteSource> sources_;  // For each of its volumes.
    double sampled_cells_ = 0;
};

}  // namespace

ModelSet gather_for_vox(Volume terrain, const Scene& scene, const Box& region, int frame,
                        std::vector<std::string>& warnings) {
    Gatherer gatherer;
    const std::vector<PlacedVolume> models = must(scene.models.at_frame(frame));
    if (models.empty() || !terrain.bounds().empty())
        gatherer.add(std::move(terrain), models.empty() ? "" : "terrain");
    for (const PlacedVolume& placed : models)
        gatherer.add(placed, scene.models.instances().at(placed.instance).name, region);

    if (gatherer.resampled > 0)
        warnings.push_back(
            fmt::format("models that were turned, scaled or between voxels were sampled onto the grid: {}",
                        gatherer.resampled));
    if (std::ranges::any_of(scene.models.models(),
                            [](const auto& entry) { return entry.second->frame_count() > 1; }))
        warnings.push_back(fmt::format("of the placed models only frame {} is kept", frame));
    if (scene.smooth) warnings.emplace_back("a .vox has no smooth surface; the terrain is kept as blocks");
    return gatherer.finish(scene);
}

}  // namespace karst::io
