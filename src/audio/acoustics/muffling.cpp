// Sound occlusion: how much the voxels dim and dull a source. One ray measures the matter on the straight
// line to the listener. If there is any, we also look for a path round it with one turn. The candidates for
// the turn are points in plain view of either end, and are tried from the shortest detour up. The louder
// result wins.
#include "audio/acoustics/acoustics.h"

#include <algorithm>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <optional>

namespace karst::audio {
namespace {

constexpr double on_face = 0.01;       // Voxels: room for the error of a hit.
constexpr double skin_metres = 0.25;   // A source no deeper than this, or than one voxel, is on the surface.
constexpr double longest_detour = 40;  // Metres more than the straight line.
constexpr int source_rays = 64;
constexpr std::size_t detours_in_batch = 64;

/// The muffling by matter on the straight line. It is far milder than that of real rock, through which a
/// player would hear nothing.
Muffling through(double metres_of_rock) {
    const auto gain = static_cast<float>(1 / (1 + 4 * std::sqrt(metres_of_rock) + metres_of_rock));
    return {gain, gain, std::max(gain * gain, 0.002f)};
}

/// As in Maekawa's law for barriers, energy falls with the extra length, and faster for short waves. The
/// reverb, which comes from all sides, loses less.
Muffling round_by(double extra_metres) {
    const auto gain = static_cast<float>(1 / std::sqrt(1 + extra_metres));
    return {gain, std::sqrt(gain), static_cast<float>(1 / std::sqrt(1 + 6 * extra_metres))};
}

/// The middle of the first open voxel beyond each side of a solid one.
void add_exits(SoundRays& world, glm::dvec3 middle, std::vector<glm::dvec3>& exits) {
    const int depth = static_cast<int>(std::clamp(std::ceil(world.voxels(skin_metres)), 1.0, 16.0));
    for (int face = 0; face < 6; ++face) {
        for (int step = 1; step <= depth; ++step) {
            const glm::dvec3 point = middle + glm::dvec3(normal_of(static_cast<Face>(face)) * step);
            if (world.matter_at(point).solid()) continue;
            exits.push_back(point);
            break;
        }
    }
}

/// A source on a face sounds from the open voxel in front of it. One inside a solid voxel sounds from that
/// voxel's open side which is nearest the listener.
glm::dvec3 surfaced(SoundRays& world, glm::dvec3 source, glm::dvec3 listener) {
    const Box touched{VoxelPos::from(glm::floor(source - on_face)),
                      VoxelPos::from(glm::floor(source + on_face) + 1.0)};
    std::vector<glm::dvec3> solids;
    std::vector<glm::dvec3> exits;
    for_each_voxel(touched, [&](VoxelPos voxel) {
        const glm::dvec3 middle = glm::dvec3(voxel.vec()) + 0.5;
        (world.matter_at(middle).solid() ? solids : exits).push_back(middle);
    });
    if (exits.empty()) {
        for (const glm::dvec3 middle : solids) add_exits(world, middle, exits);
    }
    if (solids.empty() || exits.empty()) return source;
    return std::ranges::min(exits, {}, [&](glm::dvec3 exit) { return glm::distance(exit, listener); });
}

struct Detour {
    double extra;  ///< Voxels.
    Ray unproven;  ///< The leg that has yet to be traced.
};

/// Adds paths to `other_end` that turn at a point on one of the probe's rays. Only their first leg is known
/// to be free.
void add_detours(const RayProbe& probe, glm::dvec3 other_end, double most_extra,
                 std::vector<Detour>& detours) {
    const double straight = glm::distance(probe.position, other_end);
    for (std::size_t i = 0; i < probe.rays.size(); ++i) {
        if (probe.obstacles[i].distance < 0.1) continue;
        const double reach = std::min<double>(probe.obstacles[i].distance, 1.5 * straight);
        for (const double share : {0.4, 0.9}) {
            const glm::dvec3 turn = probe.position + glm::dvec3(probe.rays[i].direction) * (share * reach);
            const Ray leg = ray_between(other_end, turn);
            const double extra = std::max(share * reach + leg.max_distance - straight, 0.0);
            if (extra < most_extra) detours.push_back({extra, leg});
        }
    }
}

/// The extra metres of the shortest open way that is found.
std::optional<double> shortest_detour(SoundRays& world, const RayProbe& listener, glm::dvec3 source) {
    const double straight = world.metres(glm::distance(listener.position, source));
    std::vector<Detour> detours;
    add_detours(listener, source, world.voxels(longest_detour), detours);
    add_detours(cast_probe(world, source, source_rays, 1.5 * straight), listener.position,
                world.voxels(longest_detour), detours);
    std::ranges::sort(detours, {}, &Detour::extra);
    for (std::size_t first = 0; first < detours.size(); first += detours_in_batch) {
        std::vector<Ray> legs(std::min(detours_in_batch, detours.size() - first));
        for (std::size_t i = 0; i < legs.size(); ++i) legs[i] = detours[first + i].unproven;
        const std::vector<Obstacle> obstacles = world.obstacles(std::move(legs));
        const auto open = std::ranges::find(obstacles, false, &Obstacle::met);
        if (open != obstacles.end()) return world.metres(detours[first + (open - obstacles.begin())].extra);
    }
    return std::nullopt;
}

}  // namespace

Muffling measure_muffling(SoundRays& world, const RayProbe& listener, glm::dvec3 source) {
    source = surfaced(world, source, listener.position);
    const double rock = world.bulk_between(source, listener.position);
    if (rock == 0) return {};
    const Muffling straight = through(rock);
    const std::optional<double> extra = shortest_detour(world, listener, source);
    if (!extra) return straight;
    const Muffling bent = round_by(*extra);
    return {std::max(straight.direct, bent.direct), std::max(straight.reverb, bent.reverb),
            std::max(straight.treble, bent.treble)};
}

}  // namespace karst::audio
