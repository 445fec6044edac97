// Turns placed models into the lists that `draw_sprites` takes. Finding a volume's visible voxels is slow,
// and depends only on which materials hide others. So the lists are cached by that, and recolouring reuses
// them.
#include <algorithm>
#include <set>

#include "core/fail.h"
#include "karst/sprite/look_map.h"
#include "voxel/used_materials.h"
#include "voxel/volume_copies.h"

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
    if (is_new) known = {volume, indices_in(*volume), {}, *volume};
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

void SpriteStage::follow_copies(const Models& models) {
    std::map<VolumeCopyKey, Known> earlier;
    for (const auto& [address, known] : known_) earlier.emplace(copy_key(known.voxels), known);
    std::erase_if(known_, [](const auto& entry) { return entry.second.volume.expired(); });
    for (const auto& [id, set] : models.models()) {
        for (const Volume& volume : set->models) {
            const auto found = known_.contains(&volume) ? earlier.end() : earlier.find(copy_key(volume));
            if (found == earlier.end()) continue;
            (known_[&volume] = found->second).volume = std::shared_ptr<const Volume>(set, &volume);
        }
    }
}

Result<std::vector<SpriteModel>> SpriteStage::at_frame(const Models& models, int frame) {
    const auto placed = models.at_frame(frame);
    if (!placed) return pass_on(placed);
    const auto is_gone = [](const auto& entry) { return entry.second.volume.expired(); };
    const auto is_new = [&](const PlacedVolume& part) { return !known_.contains(part.volume.get()); };
    if (std::ranges::any_of(known_, is_gone) || std::ranges::any_of(*placed, is_new)) follow_copies(models);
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
