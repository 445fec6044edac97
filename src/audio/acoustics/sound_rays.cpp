// Ray queries for sound. A snapshot's ray stops at every change of material, but sound passes water and
// plants, so these rays start again just inside each such material until they meet a solid.
#include "audio/acoustics/sound_rays.h"

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <numbers>
#include <utility>

#include "karst/audio/built_in.h"

namespace karst::audio {
namespace {

constexpr int max_crossings = 128;  // Bounds the work in a meadow. What lies beyond counts as air.
constexpr float touching = 0.02f;   // Voxels.

/// Higher than those of flat samples in a laboratory, since real ground is rough and cracked.
Matter solid_matter(Substance substance) {
    switch (substance) {
        case Substance::leaves: return {MatterState::solid, 0.005f, 0.8f};
        case Substance::snow: return {MatterState::solid, 0.5f, 0.75f};
        case Substance::grass: return {MatterState::solid, 1, 0.55f};
        case Substance::gravel:
        case Substance::sand:
        case Substance::soil: return {MatterState::solid, 1, 0.35f};
        case Substance::wood: return {MatterState::solid, 0.4f, 0.22f};
        case Substance::glass: return {MatterState::solid, 0.4f, 0.1f};
        case Substance::metal: return {MatterState::solid, 1.5f, 0.08f};
        default: return {MatterState::solid, 1, 0.12f};
    }
}

/// Starts the ray again just inside what it hit.
void enter(Ray& ray, const Hit& hit) {
    const double step = hit.distance * (1 + 1e-6) + 1e-3;
    ray.origin += glm::normalize(glm::dvec3(ray.direction)) * step;
    ray.max_distance -= static_cast<float>(step);
    ray.medium = hit.material;
    ray.model = hit.material != air ? hit.model : 0;
}

/// For a ray that has so far been in nothing but the model in which it started.
bool stays_in_body(const Ray& ray, const Hit& hit) {
    return hit.distance < touching || (ray.model != 0 && hit.model == ray.model && hit.material != air);
}

}  // namespace

Matter SoundRays::matter_of(MaterialId id, std::uint32_t model) {
    if (id == air) return {};
    const MaterialTable* const own = model != 0 ? voxels_.model(model).materials.get() : nullptr;
    const MaterialTable& table = own != nullptr ? *own : materials_;
    if (id >= table.size()) return solid_matter(Substance::stone);
    const auto [entry, is_new] = known_.try_emplace({&table, id}, Matter{table[id].state});
    if (is_new && entry->second.solid()) entry->second = solid_matter(substance_of(table[id]));
    return entry->second;
}

Matter SoundRays::matter_at(glm::dvec3 point) {
    const VoxelPos voxel = VoxelPos::from(glm::floor(point));
    return bounds_.contains(voxel) ? matter_of(voxels_.get(voxel), 0) : Matter();
}

std::vector<Obstacle> SoundRays::obstacles(std::vector<Ray> rays) {
    struct PendingRay {
        std::size_t index;
        bool in_body;
    };
    std::vector<Obstacle> found;
    std::vector<PendingRay> pending_rays;
    for (const Ray& ray : rays) {
        pending_rays.push_back({found.size(), true});
        found.push_back({.distance = ray.max_distance});
    }
    std::vector<Hit> hits;
    for (int crossing = 0; crossing < max_crossings && !rays.empty(); ++crossing) {
        hits.resize(rays.size());
        voxels_.trace(rays, hits);
        std::size_t going_on = 0;
        for (std::size_t i = 0; i < rays.size(); ++i) {
            const Hit& hit = hits[i];
            if (!hit) continue;
            const PendingRay pending{pending_rays[i].index,
                                     pending_rays[i].in_body && stays_in_body(rays[i], hit)};
            const Matter matter = matter_of(hit.material, hit.model);
            if (matter.solid() && (hit.model == 0 || !pending.in_body)) {
                Obstacle& obstacle = found[pending.index];
                const float travelled = obstacle.distance - rays[i].max_distance;
                obstacle = {travelled + hit.distance, true, voxels_.normal(hit), matter.absorption};
                continue;
            }
            enter(rays[i], hit);
            rays[going_on] = rays[i];
            pending_rays[going_on++] = pending;
        }
        rays.resize(going_on);
    }
    return found;
}

double SoundRays::bulk_between(glm::dvec3 from, glm::dvec3 to) {
    Ray ray = ray_between(from, to);
    double bulk = 0;
    double in_model = 0;  // Counts only once the ray comes out, since the far end may be in a body too.
    bool in_body = true;
    for (int crossing = 0; crossing < max_crossings && ray.max_distance > 0; ++crossing) {
        const Hit hit = voxels_.trace(ray);
        const double crossed =
            std::min(hit.distance, ray.max_distance) * matter_of(ray.medium, ray.model).bulk;
        if (ray.model == 0) {
            bulk += std::exchange(in_model, 0) + crossed;
        } else if (!in_body) {
            in_model += crossed;
        }
        if (!hit) break;
        in_body = in_body && stays_in_body(ray, hit);
        enter(ray, hit);
    }
    return metres(bulk);
}

Ray ray_between(glm::dvec3 from, glm::dvec3 to) {
    const double length = glm::distance(from, to);
    if (length < 1e-6) return {.origin = from, .max_distance = 0};
    return {from, (to - from) / length, static_cast<float>(length)};
}

std::vector<Ray> fan_of_rays(glm::dvec3 origin, int count, double length) {
    std::vector<Ray> rays;
    rays.reserve(count);
    for (int i = 0; i < count; ++i) {
        const double y = 1 - (2 * i + 1.0) / count;
        const double across = std::sqrt(1 - y * y);
        const double angle = 2 * std::numbers::pi * std::numbers::phi * i;
        const glm::dvec3 direction{across * std::cos(angle), y, across * std::sin(angle)};
        rays.push_back({origin, direction, static_cast<float>(length)});
    }
    return rays;
}

}  // namespace karst::audio
