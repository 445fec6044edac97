// The first particle in each cell of a grid gives the cell its spot, and the sunlit and the shaded have a
// grid each. Those that cannot see their spot are grouped again in smaller cells, down to single voxels, so
// that light does not pass through a wall.
#include "gpu/overlay/light_points.h"

#include <algorithm>
#include <array>
#include <bitset>
#include <cmath>

#include "gpu/scene/medium.h"
#include "trace/models/model_layer.h"
#include "trace/tree/accel.h"

namespace karst::gpu {
namespace {

constexpr int finest_cell_shift = 1, coarsest_cell_shift = 30;
/// Light is carried over from within 4 voxels.
constexpr int history_reach_shift = 2;
/// What is further away casts a shadow whose edge is too soft to be worth following.
constexpr float shadow_reach = 256;

/// A particle that has no spot yet.
struct UnlitParticle {
    glm::dvec3 position;
    glm::ivec3 voxel;
    int number;
    bool shaded = false;

    [[nodiscard]] std::uint64_t key(int shift, int round) const {
        return cell_key(voxel >> shift, 2 * round + (shaded ? 1 : 0));
    }
};

/// Calls `visit(i, blocked)` for each `ray_of(i)`. Batches are small enough to stay in the processor's cache.
template <class RayOf, class Visit>
void cast_in_batches(const Snapshot& voxels, std::size_t count, RayOf ray_of, Visit visit) {
    std::array<Ray, 256> rays;
    std::array<std::uint8_t, 256> blocked{};
    for (std::size_t first = 0; first < count; first += rays.size()) {
        const std::size_t size = std::min(rays.size(), count - first);
        for (std::size_t i = 0; i < size; ++i) rays[i] = ray_of(first + i);
        voxels.occluded(std::span(rays).first(size), std::span(blocked).first(size));
        for (std::size_t i = 0; i < size; ++i) visit(first + i, blocked[i] != 0);
    }
}

Spot spot_at(glm::dvec3 point, const Frame& frame) {
    return {point, medium_at(point, frame)};
}

/// What shows of a particle whose middle has sunk into the terrain is on the eye's side, so it is lit there.
/// Returns false if it is too deep to show.
bool bring_to_surface(UnlitParticle& particle, const Frame& frame, glm::vec3 to_sun) {
    const auto is_buried = [&] {
        return fills_its_voxel(frame.voxels.get(VoxelPos::from(particle.voxel)), Opacity::opaque,
                               frame.scene.materials);
    };
    if (!is_buried()) return true;
    const glm::dvec3 to_eye = frame.camera.projection == Projection::orthographic
                                  ? frame.camera.eye - frame.camera.target
                                  : frame.camera.eye - particle.position;
    const glm::dvec3 middle = particle.position;
    const double reach = frame.particles[particle.number].size;
    // Of the six ways along the axes, three lead towards the eye.
    for (int step = 0; step < 9; ++step) {
        const int axis = (step + 1) % 3;
        const int thirds = step / 3 + 1;
        particle.position = middle;
        particle.position[axis] += std::copysign(0.3 * thirds * reach, to_eye[axis]);
        particle.voxel = cell_of(particle.position, 0);
        if (is_buried()) continue;
        particle.shaded = frame.voxels.occluded({particle.position, to_sun, shadow_reach});
        return true;
    }
    return false;
}

std::vector<UnlitParticle> particles_to_light(const Frame& frame, glm::vec3 to_sun) {
    std::vector<UnlitParticle> unlit;
    unlit.reserve(frame.particles.size());
    const bool has_sun = to_sun != glm::vec3(0);
    cast_in_batches(
        frame.voxels, frame.particles.size(),
        [&](std::size_t i) { return Ray{frame.particles[i].position, to_sun, shadow_reach}; },
        [&](std::size_t i, bool shaded) {
            const glm::dvec3 position = frame.particles[i].position;
            UnlitParticle particle{position, cell_of(position, 0), static_cast<int>(i), shaded};
            if ((has_sun && !shaded) || bring_to_surface(particle, frame, to_sun)) unlit.push_back(particle);
        });
    return unlit;
}

int cell_shift_for(std::span<const UnlitParticle> particles, std::size_t wanted) {
    const auto is_coarse_enough = [&](int shift) {
        CellTable cells;
        std::size_t count = 0;
        for (const UnlitParticle& particle : particles) {
            const std::uint64_t key = particle.key(shift, 0);
            if (cells.find(key) != CellTable::absent) continue;
            if (++count > wanted) return false;
            cells.add(key, 0);
        }
        return true;
    };
    int shift = finest_cell_shift;
    while (particles.size() > wanted && shift < coarsest_cell_shift && !is_coarse_enough(shift)) ++shift;
    return shift;
}

/// Whether one look-up in the tree shows that the cell around a voxel holds nothing but air.
bool is_surely_empty(const Snapshot& voxels, glm::ivec3 voxel, int shift) {
    if (shift > chunk_shift) return false;
    const Box cell = Box::cube(VoxelPos::from(voxel & -(1 << shift)), 1 << shift);
    if (model_layer_of(voxels) != nullptr && !intersection(cell, model_layer_of(voxels)->bounds()).empty())
        return false;
    const Accel& terrain = accel_of(voxels);
    if (intersection(cell, terrain.bounds()).empty()) return true;
    const VoxelPos place = VoxelPos::from(voxel);
    if (!terrain.bounds().contains(place) || (terrain.origin.vec() & ((1 << shift) - 1)) != glm::ivec3(0))
        return false;
    const Accel::Cell found = terrain.find(place - terrain.origin);
    return found.word >= 0 && found.shift >= shift && terrain.material(found, place - terrain.origin) == air;
}

/// Gives each particle the spot of its cell, if there is room for it, and returns those that cannot see
/// theirs.
std::vector<UnlitParticle> group(const Frame& frame, std::span<const UnlitParticle> unlit, int round,
                                 LightPoints& points) {
    const int shift = round / 2;
    std::bitset<most_light_points> in_empty_cell;
    std::vector<const UnlitParticle*> doubtful;
    for (const UnlitParticle& particle : unlit) {
        const std::uint64_t key = particle.key(shift, round);
        int spot = points.of_cells.find(key);
        if (spot == CellTable::absent) {
            if (points.spots.size() == most_light_points) continue;
            spot = static_cast<int>(points.spots.size());
            points.of_cells.add(key, spot);
            points.cells.push_back(key);
            points.spots.push_back(spot_at(particle.position, frame));
            in_empty_cell[spot] = is_surely_empty(frame.voxels, particle.voxel, shift);
        } else if (!in_empty_cell[spot]) {
            doubtful.push_back(&particle);
        }
        points.of_particles[particle.number] = spot;
    }
    std::vector<UnlitParticle> left;
    cast_in_batches(
        frame.voxels, doubtful.size(),
        [&](std::size_t i) {
            return points.spots[points.of_particles[doubtful[i]->number]].ray_to({doubtful[i]->position});
        },
        [&](std::size_t i, bool hidden) {
            if (!hidden) return;
            points.of_particles[doubtful[i]->number] = -1;
            left.push_back(*doubtful[i]);
        });
    return left;
}

}  // namespace

LightPoints place_light_points(const Frame& frame, std::span<const glm::dvec3> asked, std::size_t wanted,
                               glm::vec3 to_sun) {
    LightPoints points;
    points.of_particles.assign(frame.particles.size(), -1);
    for (const glm::dvec3& point : asked) points.spots.push_back(spot_at(point, frame));
    std::vector<UnlitParticle> unlit = particles_to_light(frame, to_sun);
    // Each size is tried twice, since most of those that a wall hides from one spot can share a second.
    for (int round = 2 * cell_shift_for(unlit, wanted) + 1; round > 0 && !unlit.empty(); --round)
        unlit = group(frame, unlit, round, points);
    return points;
}

std::vector<int> earlier_spots(const LightPoints& now, const LightPoints& last, const Snapshot& voxels) {
    std::vector<int> earlier(now.spots.size(), -1);
    const std::size_t asked = now.spots.size() - now.cells.size();
    std::optional<PointIndex> nearby;
    const auto same_cell = [&](std::size_t i) {
        if (i >= asked) earlier[i] = last.of_cells.find(now.cells[i - asked]);
        return earlier[i] < 0 ? Ray{} : last.spots[earlier[i]].ray_to(now.spots[i]);
    };
    cast_in_batches(voxels, now.spots.size(), same_cell, [&](std::size_t i, bool hidden) {
        if (earlier[i] >= 0 && !hidden) return;
        if (!nearby) nearby.emplace(last.spots, history_reach_shift);
        earlier[i] = nearby->nearest_in_sight(now.spots[i].position, voxels).value_or(-1);
    });
    return earlier;
}

}  // namespace karst::gpu
