// The first particle in each cell of a grid gives the cell its spot. Those that cannot see that spot are
// grouped again in smaller cells, down to single voxels, so that light does not pass through a wall.
#include "gpu/overlay/light_points.h"

#include <numeric>
#include <unordered_map>
#include <unordered_set>

namespace karst::gpu {
namespace {

constexpr int finest_cell_shift = 1, coarsest_cell_shift = 30;

Spot spot_at(glm::dvec3 point, const Frame& frame) {
    const MaterialId id = frame.voxels.get(VoxelPos::from(cell_of(point, 0)));
    const MaterialTable& materials = frame.scene.materials;
    const bool immersed = id < materials.size() && materials[id].opacity == Opacity::translucent &&
                          materials[id].shape == BlockShape::cube;
    return {point, immersed ? id : air};
}

int cell_shift_for(std::span<const Particle> particles, std::size_t wanted) {
    std::unordered_set<std::uint64_t> cells;
    int shift = finest_cell_shift;
    for (; shift < coarsest_cell_shift; ++shift, cells.clear()) {
        for (std::size_t i = 0; i < particles.size() && cells.size() <= wanted; ++i)
            cells.insert(cell_key(cell_of(particles[i].position, shift)));
        if (cells.size() <= wanted) break;
    }
    return shift;
}

/// Gives each of the `unlit` particles the spot of its cell, and returns those that cannot see theirs.
std::vector<int> group(const Frame& frame, const std::vector<int>& unlit, int shift, LightPoints& points) {
    std::unordered_map<std::uint64_t, int> spots;
    std::vector<int> grouped;
    std::vector<Ray> rays;
    for (const int particle : unlit) {
        const glm::dvec3 position = frame.particles[particle].position;
        const std::uint64_t key = cell_key(cell_of(position, shift));
        if (!spots.contains(key)) {
            // With no room for more, a particle keeps the spot of its larger cell.
            if (points.spots.size() == most_light_points) continue;
            spots.emplace(key, static_cast<int>(points.spots.size()));
            points.spots.push_back(spot_at(position, frame));
        }
        points.of_particles[particle] = spots.at(key);
        grouped.push_back(particle);
        rays.push_back(points.spots[points.of_particles[particle]].ray_to({position}));
    }
    std::vector<std::uint8_t> hidden(rays.size());
    frame.voxels.occluded(rays, hidden);
    std::vector<int> left;
    for (std::size_t i = 0; i < grouped.size(); ++i) {
        if (hidden[i] != 0) left.push_back(grouped[i]);
    }
    return left;
}

}  // namespace

LightPoints place_light_points(const Frame& frame, std::span<const glm::dvec3> asked, std::size_t wanted) {
    LightPoints points{{}, std::vector<int>(frame.particles.size())};
    for (const glm::dvec3& point : asked) points.spots.push_back(spot_at(point, frame));
    std::vector<int> unlit(frame.particles.size());
    std::iota(unlit.begin(), unlit.end(), 0);
    // Each size is tried twice, since most of those that a wall hides from one spot can share a second.
    for (int round = 2 * cell_shift_for(frame.particles, wanted) + 1; round > 0 && !unlit.empty(); --round)
        unlit = group(frame, unlit, round / 2, points);
    return points;
}

}  // namespace karst::gpu
