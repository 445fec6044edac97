#include "sandbox/play/remote_effects.h"

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "sandbox/play/props.h"

namespace karst::app::sandbox {
namespace {

constexpr double noticed_metres = 64;

/// The commonest solid material, or air if there is none.
MaterialId commonest_solid(const std::map<MaterialId, std::int64_t>& voxels, const MaterialTable& materials) {
    MaterialId commonest = air;
    std::int64_t most = 0;
    for (const auto& [id, count] : voxels) {
        if (count <= most || materials[id].state != MatterState::solid) continue;
        commonest = id;
        most = count;
    }
    return commonest;
}

}  // namespace

bool RemoteEffects::is_near(const Change& change, glm::dvec3 ear) const {
    const double range = noticed_metres / world_.scene().voxel_size + chunk_side;
    return std::ranges::any_of(change.voxels, [&](const auto& chunk) {
        return glm::distance(glm::dvec3(voxel_at(chunk.first).vec()) + chunk_side / 2.0, ear) < range;
    });
}

void RemoteEffects::show(const Change& change, Dust& dust, Soundscape& sounds) {
    const Scene& scene = world_.scene();
    const Tally tally = change.tally();
    const MaterialId removed = commonest_solid(tally.removed, scene.materials);
    const MaterialId added = commonest_solid(tally.added, scene.materials);
    if (removed == air && added == air) return;
    const std::vector<Box> boxes = change.boxes();
    Box box = boxes.at(0);
    for (const Box& other : boxes) box = enclosing(box, other);
    const glm::dvec3 center = glm::dvec3(box.min.vec()) + glm::dvec3(box.size()) / 2.0;
    const double radius = glm::length(glm::dvec3(box.size())) / 2;
    const double blast = blast_radius_in(scene.voxel_size);
    if (added != air) {
        sounds.play(SoundKind::place, added, center);
    } else if (last_charge_ && glm::distance(*last_charge_, center) < radius + blast) {
        dust.burst(scene, *last_charge_, blast, removed, blast_speed);
        sounds.play(SoundKind::blast, air, *last_charge_);
        last_charge_.reset();
    } else {
        // A wide change, such as a tower that comes loose, would fill the air.
        dust.burst(scene, center, std::min(radius / 2, blast), removed, 2);
        sounds.play(SoundKind::dig, removed, center);
    }
}

void RemoteEffects::update(glm::dvec3 ear, Dust& dust, Soundscape& sounds) {
    for (const std::shared_ptr<const Change>& change : changes_.read()) {
        if (change->author == AuthorId() || change->is_inverse) continue;
        for (const auto& [id, instance] : change->instances) {
            if (instance.before && !instance.after && instance.before->name == charge_name)
                last_charge_ = instance.before->pose.position;
        }
        if (is_near(*change, ear)) show(*change, dust, sounds);
    }
}

}  // namespace karst::app::sandbox
