// Turns MagicaVoxel's camera slots into cameras, and finds the first that sees the model. A slot orbits a
// focus at a radius. The meaning of its fields is as opengametools' ogt_vox describes it.
#include "io/authored_cameras.h"

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>
#include <map>

#include "io/vox_settings.h"
#include "karst/trace/snapshot.h"

namespace karst::io {
namespace {

/// MagicaVoxel has ten. The limit bounds the time that a hostile file can take.
constexpr std::size_t most_camera_slots = 1000;
constexpr double shortest_slot_length = 0.001, longest_slot_length = 1e9;

/// A voxel at each corner of the box around the placed models, which is enough to frame a camera by.
Volume corners_of_models(const ModelSet& content) {
    std::map<const Volume*, Box> known;
    glm::dvec3 low(world_limit - 1);
    glm::dvec3 high(-world_limit);
    for (const PlacedVolume& part : content.at_frame().value_or(std::vector<PlacedVolume>())) {
        const auto [entry, is_new] = known.try_emplace(part.volume.get());
        if (is_new) entry->second = part.volume->bounds();
        const Box& box = entry->second;
        if (box.empty()) continue;
        for_each_voxel(Box::cube({}, 2), [&](VoxelPos side) {
            const glm::dvec3 middle = glm::dvec3(box.min.vec() + side.vec() * (box.max - box.min - 1)) + 0.5;
            const glm::dvec3 corner = glm::floor(part.axes * middle + part.origin);
            low = glm::min(low, corner);
            high = glm::max(high, corner);
        });
    }
    Volume corners;
    if (low.x > high.x) return corners;
    for_each_voxel(Box::cube({}, 2), [&](VoxelPos side) {
        const glm::dvec3 corner = glm::mix(low, high, glm::bvec3(side.vec()));
        corners.set(VoxelPos::from(glm::clamp(corner, -1.0 * world_limit, world_limit - 1.0)), 1);
    });
    return corners;
}

/// The file gives the pitch of the view and then the yaw, so a camera that looks down has a negative pitch.
Orbit orbit_of_slot(const VoxDictionary& slot) {
    const glm::dvec3 angles = finite_numbers<3>(slot.get("_angle")).value_or(glm::dvec3(0));
    return {std::remainder(angles.y, 360), -std::remainder(angles.x, 360)};
}

Projection projection_of_slot(const VoxDictionary& slot) {
    const std::string_view mode = slot.get("_mode");
    return mode == "orth" || mode == "iso" ? Projection::orthographic : Projection::perspective;
}

/// Nothing for a slot that the author never set, or whose position cannot be read.
std::optional<Camera> placed_camera(const VoxDictionary& slot, const Box& bounds) {
    const auto is_length = [](double n) { return n >= shortest_slot_length && n <= longest_slot_length; };
    const std::optional<glm::dvec3> focus = finite_numbers<3>(slot.get("_focus"));
    double radius = finite_number_or(slot.get("_radius"), 0);
    if (!focus || glm::length(*focus) > longest_slot_length || !is_length(radius)) return std::nullopt;
    // Some versions give an unused slot a radius of 1.
    if (*focus == glm::dvec3(0) && radius <= 1) return std::nullopt;

    Camera camera{.target = {focus->x, focus->z, -focus->y}, .projection = projection_of_slot(slot)};
    const double fov_deg = std::clamp(finite_number_or(slot.get("_fov"), 45), 1.0, 170.0);
    // The frustum is half the height of the view: in voxels if it is parallel, and else at a distance of 1.
    const double frustum = finite_number_or(slot.get("_frustum"), 0);
    double slope = std::tan(glm::radians(fov_deg) / 2);
    if (camera.projection == Projection::orthographic) {
        const double half_height = is_length(frustum) ? frustum : slope * radius;
        // A parallel view would lose whatever lies behind its eye.
        const glm::dvec3 reach = glm::max(glm::dvec3(bounds.max.vec()) - camera.target,
                                          camera.target - glm::dvec3(bounds.min.vec()));
        radius = std::max({radius, glm::length(reach) + 1, half_height});
        slope = half_height / radius;
    } else if (is_length(frustum)) {
        slope = frustum;
    }
    camera.fov_deg = std::clamp(2 * glm::degrees(std::atan(slope)), 1e-4, 170.0);
    camera.eye = camera.target + orbit_of_slot(slot).direction() * radius;
    return camera;
}

/// Whether the model takes up at least a fiftieth of a square picture, and the eye is not buried in it.
bool sees_voxels(const Camera& camera, const Snapshot& voxels) {
    constexpr int side = 32;
    int hits = 0;
    for (int y = 0; y < side; ++y) {
        for (int x = 0; x < side; ++x) {
            const Hit hit = voxels.trace(camera.ray_through({x + 0.5, y + 0.5}, glm::dvec2(side)));
            hits += hit && hit.distance > 0 ? 1 : 0;
        }
    }
    return hits * 50 >= side * side;
}

}  // namespace

void read_authored_cameras(const ModelSet& content, Authored& authored) {
    std::vector<VoxDictionary> slots;
    for (const ForeignData& data : content.foreign) {
        if (slots.size() == most_camera_slots) break;
        if (auto slot = vox_settings_in(data, "rCAM")) slots.push_back(std::move(*slot));
    }
    if (slots.empty()) return;

    const Volume corners = corners_of_models(content);
    std::vector<std::size_t> candidates;
    for (const VoxDictionary& slot : slots) {
        const std::optional<Camera> placed = placed_camera(slot, corners.bounds());
        // Karst has no panoramic projections, and would show only a part of what the author saw.
        const bool is_panorama = slot.get("_mode") == "pano" || slot.get("_mode") == "sg";
        if (placed && !is_panorama) candidates.push_back(authored.cameras.size());
        authored.cameras.push_back(placed ? *placed
                                          : frame_volume({.projection = projection_of_slot(slot)}, corners,
                                                         {1, orbit_of_slot(slot)}));
    }
    if (candidates.empty()) return;

    const Result<Snapshot> voxels =
        content.flatten().and_then([](const Volume& volume) { return Snapshot::build(volume); });
    if (!voxels) return;
    const auto first = std::ranges::find_if(
        candidates, [&](std::size_t index) { return sees_voxels(authored.cameras[index], *voxels); });
    if (first != candidates.end()) authored.camera = *first;
}

}  // namespace karst::io
