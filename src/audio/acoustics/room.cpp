// Estimates the reverb at the listener. Rays go out in all directions and bounce diffusely a few times. That
// measures the mean free path and the energy lost at each reflection, from which Eyring's formula gives the
// reverberation time. A ray that escapes counts as having met a wall that absorbs everything.
#include "audio/acoustics/acoustics.h"

#include <algorithm>
#include <glm/geometric.hpp>
#include <numbers>

#include "audio/rng.h"

namespace karst::audio {
namespace {

constexpr int bounces = 3;
constexpr double air_absorption = 0.001;  // Of energy in a metre, near 1 kHz.
constexpr double clearance = 0.05;        // Voxels between a wall and a ray that leaves it.

struct Path {
    Ray ray;
    Obstacle wall;
    std::size_t number;
    double energy = 1;
};

struct Tally {
    double legs = 0, escapes = 0;
    double hits = 0, length = 0, reflected = 0;  ///< The last two are sums over the hits.
};

/// Counts each path's last leg, and drops those that got away or are inside rock.
void end_leg(std::vector<Path>& paths, Tally& tally) {
    std::erase_if(paths, [](const Path& path) { return path.wall.met && path.wall.normal == glm::vec3(0); });
    tally.legs += static_cast<double>(paths.size());
    tally.escapes +=
        static_cast<double>(std::erase_if(paths, [](const Path& path) { return !path.wall.met; }));
    for (Path& path : paths) {
        path.energy *= 1 - path.wall.absorption;
        tally.hits += 1;
        tally.length += path.wall.distance;
        tally.reflected += 1 - path.wall.absorption;
    }
}

/// Lambert's law: the normal, plus a point on the unit sphere.
Ray bounce(const Ray& ray, const Obstacle& wall, Rng rng) {
    const double y = rng.between(-1, 1);
    const double angle = rng.between(0, 2 * std::numbers::pi);
    const double across = std::sqrt(1 - y * y);
    const glm::dvec3 normal = wall.normal;
    const glm::dvec3 onward =
        1.001 * normal + glm::dvec3(across * std::cos(angle), y, across * std::sin(angle));
    const double short_of_wall = std::max(wall.distance - clearance, 0.0);
    return {ray.origin + glm::dvec3(ray.direction) * short_of_wall, glm::normalize(onward), ray.max_distance};
}

}  // namespace

RayProbe cast_probe(SoundRays& world, glm::dvec3 position, int ray_count, double metres) {
    RayProbe probe{position, fan_of_rays(position, ray_count, world.voxels(metres)), {}};
    probe.obstacles = world.obstacles(probe.rays);
    return probe;
}

Room measure_room(SoundRays& world, const RayProbe& probe) {
    std::vector<Path> paths;
    paths.reserve(probe.rays.size());
    for (std::size_t i = 0; i < probe.rays.size(); ++i)
        paths.push_back({probe.rays[i], probe.obstacles[i], i});
    Tally tally;
    end_leg(paths, tally);
    // The first leg depends on where the listener stands, so only those from wall to wall give the means.
    tally = {.escapes = tally.escapes};
    double echo = 0;
    for (int leg = 0; leg < bounces; ++leg) {
        std::vector<Ray> rays;
        rays.reserve(paths.size());
        for (Path& path : paths) {
            path.ray = bounce(path.ray, path.wall, Rng(path.number * bounces + leg));
            rays.push_back(path.ray);
        }
        const std::vector<Obstacle> walls = world.obstacles(std::move(rays));
        for (std::size_t i = 0; i < paths.size(); ++i) paths[i].wall = walls[i];
        end_leg(paths, tally);
        if (leg > 0) continue;
        for (const Path& path : paths) echo += path.energy;
    }

    const auto count = static_cast<double>(probe.rays.size());
    Room room{.echo = static_cast<float>(echo / count),
              .openness = static_cast<float>(tally.escapes / count)};
    if (tally.hits == 0) return room;
    const double free_path = std::max(world.metres(tally.length / tally.hits), 0.01);
    const double loss_in_a_metre = -std::log(tally.reflected / tally.legs) / free_path + air_absorption;
    const double decay = std::log(1e6) / (speed_of_sound * loss_in_a_metre);
    room.free_path = static_cast<float>(free_path);
    room.decay_seconds = static_cast<float>(std::clamp(decay, 0.1, 10.0));
    return room;
}

}  // namespace karst::audio
