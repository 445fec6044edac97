// Turns placed models into the lists that `draw_sprites` takes. Finding a volume's visible voxels is slow,
// and depends only on which materials hide others. So the lists are cached by that, and recolouring reuses
// them.
#include <algorithm>
#include <set>

#include "core/fail.h"
#include "karst/sprite/look_map.h"
#include "voxel/used_materials.h"

namespace karst {
namespace {

/// The most lists that are cached for one volume. Look maps that hide different voxels each need their own.
constexpr std::size_t most_surfaces = 8;

/// The materials in the volume's palettes, which may include some that no voxel has any longer.
std::vector<MaterialId> indices_in(const Volume& volume) {
    std::set<MaterialId> indices;
    for_each_material(volume, [&](MaterialId id) { indices.insert(id); });
    indices.erase(air);
    return {indices.begin(), indices.end()};
}

}  // namespace

void SpriteStage::set_looks(InstanceId id, std::shared_ptr<const LookMap> looks) {
    looks_.erase(id);
    if (looks) looks_.emplace(id, std::move(looks));
}

std::shared_ptr<const SpriteVoxels> SpriteStage::voxels_of(const std::shared_ptr<const Volume>& volume,
                                                           const LookMap& looks) {
    const auto [entry, is_new] = known_.try_emplace(volume.get());
    Known& known = entry->second;
    if (is_new) known = {volume, indices_in(*volume), {}};
    std::vector<std::pair<Cover, bool>> covers(known.indices.size());
    std::ranges::transform(known.indices, covers.begin(), [&](MaterialId index) {
        return std::pair(looks.cover(index), looks.has_level(index));
    });
    const auto found = std::ranges::find(known.surfaces, covers, &Surface::covers);
    if (found != known.surfaces.end()) return found->voxels;
    if (known.surfaces.size() == most_surfaces) known.surfaces.erase(known.surfaces.begin());
    known.surfaces.push_back(
        {std::move(covers), std::make_shared<SpriteVoxels>(visible_voxels(*volume, looks))});
    return known.surfaces.back().voxels;
}

Result<std::vector<SpriteModel>> SpriteStage::at_frame(const Models& models, int frame) {
    std::erase_if(known_, [](const auto& entry) { return entry.second.volume.expired(); });
    const auto placed = models.at_frame(frame);
    if (!placed) return pass_on(placed);
    std::vector<SpriteModel> shown;
    shown.reserve(placed->size());
    for (const PlacedVolume& part : *placed) {
        InstanceId owner = part.instance;
        while (owner != InstanceId() && !looks_.contains(owner)) owner = models.instances().at(owner).parent;
        const auto looks = looks_.find(owner);
        if (looks == looks_.end())
            return fail(ErrorCode::not_found, "instance {} has no look map", part.instance.number);
        shown.push_back(
            {voxels_of(part.volume, *looks->second), looks->second, part.axes, part.origin, part.instance});
    }
    return shown;
}

}  // namespace karst
