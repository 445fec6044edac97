#include "io/vox_export.h"

#include <algorithm>
#include <ranges>

#include "core/fail.h"
#include "io/shared_palette.h"
#include "karst/voxel/summary.h"
#include "voxel/graph/asset_name.h"
#include "voxel/graph/flatten.h"
#include "voxel/graph/grid_transform.h"

namespace karst::io {
namespace {

/// Puts volumes side by side in one asset. They keep the ids of their own tables until `finish`.
class Gatherer {
public:
    void add(Volume terrain, std::string name) { place(keep(std::move(terrain), {}), std::move(name), {}); }

    void add(const PlacedVolume& placed, const std::string& name, const Box& region) {
        const Box whole = box_in_world(placed);
        const Box part = intersection(whole, region);
        if (part.empty()) return;
        const PaletteSource source{placed.materials.get(), placed.textures.get()};
        const std::optional<GridTransform> transform = GridTransform::of({placed.axes, placed.origin});
        if (transform && part == whole) {
            const auto [model, is_new] = models_.try_emplace({placed.volume.get(), source.materials});
            if (is_new) model->second = keep(*placed.volume, source);
            place(model->second, name, *transform);
            return;
        }
        resampled += transform ? 0 : 1;
        place(keep(sampler_.sample(placed, part), source), name, {});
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
        set_.nodes.push_back({.pose = transform.pose(), .name = std::move(name), .models = {{0, model}}});
    }

    std::map<std::pair<const Volume*, const MaterialTable*>, std::uint32_t> models_;
    ModelSet set_;
    std::vector<PaletteSource> sources_;  // For each of its volumes.
    GridSampler sampler_;
};

}  // namespace

ModelSet gather_for_vox(Volume terrain, const Scene& scene, const Box& region, int frame,
                        std::vector<std::string>& warnings) {
    Gatherer gatherer;
    const std::vector<PlacedVolume> models = must(scene.models.at_frame(frame));
    if (models.empty() || !terrain.bounds().empty())
        gatherer.add(std::move(terrain), models.empty() ? "" : "terrain");
    for (const PlacedVolume& placed : models)
        gatherer.add(placed, exported_name(scene.models.instances().at(placed.instance)), region);

    if (gatherer.resampled > 0)
        warnings.push_back(
            fmt::format("models that were turned, scaled or between voxels were sampled onto the grid: {}",
                        gatherer.resampled));
    const auto is_arranged = [](const Instance& node) { return node.hidden || node.parent != InstanceId(); };
    const auto has_structure = [&](const std::shared_ptr<const ModelSet>& model) {
        return model->layers.size() > 1 || model->nodes.size() > 1 ||
               std::ranges::any_of(model->nodes, is_arranged);
    };
    if (std::ranges::any_of(scene.models.instances() | std::views::values, is_arranged) ||
        std::ranges::any_of(scene.models.models() | std::views::values, has_structure))
        warnings.emplace_back(
            "the placed models lose their groups, their layers, the names of their parts, and what is "
            "hidden");
    if (scene.models.frame_count() > 1)
        warnings.push_back(fmt::format("of the placed models only frame {} is kept", frame));
    return gatherer.finish(scene);
}

std::vector<std::string> fit_into_editor(ModelSet& set, bool may_move) {
    constexpr int reach = 1000;  // From github.com/ephtracy/voxel-model/issues/66.
    std::map<const Volume*, Box> bounds;
    Box box;
    for (const PlacedVolume& placed : must(set.at_frame())) {
        const auto [own, is_new] = bounds.try_emplace(placed.volume.get());
        if (is_new) own->second = without_invisible(*placed.volume, set.materials).bounds();
        box = enclosing(box, box_in_world(placed, own->second));
    }
    if (box.empty() || intersection(box, Box::cube({-reach, -reach, -reach}, 2 * reach)) == box) return {};
    const auto size = box.size();
    if (std::max({size.x, size.y, size.z}) > std::int64_t{2} * reach)
        return {fmt::format("it is {}x{}x{}, and does not fit MagicaVoxel's world, which is {} a side",
                            size.x, size.y, size.z, 2 * reach)};
    if (!may_move)
        return {
            fmt::format("it reaches outside MagicaVoxel's world, which is from -{} to {}", reach, reach - 1)};
    glm::ivec3 shift(0);
    for (int axis = 0; axis < 3; ++axis) {
        const int low = box.min.vec()[axis];
        if (low >= -reach && box.max.vec()[axis] <= reach) continue;
        const bool stands = axis == 1 && size.y <= reach;
        shift[axis] = (stands ? 0 : -static_cast<int>(size[axis] / 2)) - low;
    }
    for (Instance& node : set.nodes) {
        if (node.parent == InstanceId()) node.pose.position += shift;
    }
    return {fmt::format("it was moved by {},{},{}, into MagicaVoxel's world, which is from -{} to {}",
                        shift.x, shift.y, shift.z, reach, reach - 1)};
}

}  // namespace karst::io
