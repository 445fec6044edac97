#include "ray_sets.h"

#include <cmath>
#include <glm/geometric.hpp>
#include <numbers>
#include <random>

#include "measure.h"

namespace karst::bench {

std::vector<Ray> primary_rays(glm::dvec3 eye, glm::dvec3 target, int pixels) {
    const int tiles = pixels / 8;
    const glm::dvec3 forward = glm::normalize(target - eye);
    const glm::dvec3 right = glm::normalize(glm::cross(forward, glm::dvec3(0, 1, 0)));
    const glm::dvec3 up = glm::cross(right, forward);
    const auto slope = [&](int pixel) {
        return ((pixel + 0.5) * 2 / pixels - 1) * std::tan(std::numbers::pi / 6);
    };
    std::vector<Ray> rays;
    for (int tile = 0; tile < tiles * tiles; ++tile) {
        for (int i = 0; i < 64; ++i) {
            const glm::dvec3 direction =
                forward + slope(tile % tiles * 8 + i % 8) * right - slope(tile / tiles * 8 + i / 8) * up;
            rays.push_back({eye, glm::normalize(direction)});
        }
    }
    return rays;
}

std::vector<Ray> bounce_rays(glm::dvec3 eye, glm::dvec3 target, const Snapshot& snapshot, int pixels) {
    const std::vector<Ray> primary = primary_rays(eye, target, pixels);
    std::vector<Hit> hits(primary.size());
    snapshot.trace(primary, hits);
    std::mt19937 random(1);
    const auto uniform = [&] { return static_cast<double>(random()) / 0x1p32; };
    std::vector<Ray> rays;
    for (std::size_t i = 0; rays.size() < primary.size(); i = (i + 1) % primary.size()) {
        if (!hits[i]) continue;
        const glm::dvec3 normal(snapshot.normal(hits[i]));
        const glm::dvec3 aside(normal.y, normal.z, normal.x);
        const glm::dvec3 tangent = glm::normalize(aside - glm::dot(aside, normal) * normal);
        const double sine_squared = uniform();
        const double angle = 2 * std::numbers::pi * uniform();
        const glm::dvec3 across = std::cos(angle) * tangent + std::sin(angle) * glm::cross(normal, tangent);
        const glm::dvec3 point = primary[i].origin + glm::dvec3(primary[i].direction * hits[i].distance);
        rays.push_back(
            {point + 0.01 * normal, std::sqrt(sine_squared) * across + std::sqrt(1 - sine_squared) * normal});
    }
    return rays;
}

std::vector<Ray> rays_in_media(const Volume& volume, const MaterialTable& materials, std::size_t count) {
    std::vector<VoxelPos> voxels;
    volume.for_each_solid([&](VoxelPos p, MaterialId id) {
        if (materials[id].opacity == Opacity::translucent) voxels.push_back(p);
    });
    require(!voxels.empty(), "the scene has no glass or water");
    std::mt19937 random(1);
    const auto uniform = [&] { return static_cast<double>(random()) / 0x1p32; };
    std::vector<Ray> rays(count);
    for (std::size_t i = 0; i < count; ++i) {
        // In the volume's order, so that neighbours in the batch are near each other, as a picture's are.
        const VoxelPos voxel = voxels[i * voxels.size() / count];
        const glm::dvec3 within{uniform(), uniform(), uniform()};
        const double height = 2 * uniform() - 1;
        const double angle = 2 * std::numbers::pi * uniform();
        const double radius = std::sqrt(1 - height * height);
        rays[i] = {.origin = glm::dvec3(voxel.vec()) + 0.01 + 0.98 * within,
                   .direction = glm::dvec3(radius * std::cos(angle), height, radius * std::sin(angle)),
                   .medium = volume.get(voxel)};
    }
    return rays;
}

}  // namespace karst::bench
