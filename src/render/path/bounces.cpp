// Each path of a batch queues a shadow ray to the sun, one to the panorama and one to a lamp, and then
// scatters. Light that both a shadow ray and the path itself can find is weighted by multiple importance
// sampling (Veach's thesis, 1997). Russian roulette drops faint shadow rays and ends weak paths.
#include "render/path/bounces.h"

#include <algorithm>

#include "render/path/face_frame.h"

namespace karst {

using shading::pi;

shading::BsdfValue Lobe::evaluate(glm::vec3 color, glm::vec3 normal, glm::vec3 light) const {
    if (kind == Kind::cloud) return {color / (4 * pi), 1 / (4 * pi)};
    const FaceFrame frame(normal);
    const glm::vec3 local = frame.to_local(light);
    if (local.z <= 0) return {glm::vec3(0), 0};
    return shading::evaluate_metal(color, alpha, frame.view_of(view), local);
}

shading::BsdfSample Lobe::scatter(glm::vec3 color, glm::vec3 normal, glm::vec2 u) const {
    if (kind == Kind::cloud) return {shading::cap_direction(u, 2), color, 1 / (4 * pi)};
    const FaceFrame frame(normal);
    shading::BsdfSample sample = shading::scatter_metal(color, alpha, frame.view_of(view), u);
    sample.direction = frame.to_world(sample.direction);
    return sample;
}

void Bounces::finish(const PathScene& scene, PixelSums* sums, ShadowQueues& shadows) {
    if (count_ == 0) return;
    sampler_.draw(Use::roulette, count_, roulette_);
    if (scene.sun.shines()) queue_sunlight(scene, sums, shadows);
    if (scene.environment) {
        sampler_.draw(Use::sky, count_, pairs_);
        for (int lane = 0; lane < count_; ++lane) lights_.set(lane, scene.environment->sample(pairs_[lane]));
        queue_lights(scene, sums, shadows.other, FilmLayer::rest, false);
    }
    if (!scene.emitters.empty()) {
        sampler_.draw(Use::emitter, count_, pairs_);
        sampler_.draw(Use::emitter_point, count_, points_);
        scene.emitters.sample(std::span(receivers_).first(count_), pairs_, points_, lights_, faces_);
        queue_lights(scene, sums, shadows.other, FilmLayer::rest, true);
    }
    scatter(scene, sums);
    count_ = 0;
    lobes_.clear();
    leaves_.clear();
}

void Bounces::queue_sunlight(const PathScene& scene, PixelSums* sums, ShadowQueues& shadows) {
    sampler_.draw(Use::sun, count_, pairs_);
    sample_sun(scene.sun, pairs_, count_, lights_);
    for (int lane = 0; scene.has_clouds() && lane < count_; ++lane)
        lights_.radiance.set(lane, lights_.radiance[lane] * scene.cloud_shade(receivers_[lane].position));
    queue_lights(scene, sums, shadows.sun, FilmLayer::sun, false);
    for (const Leaf& leaf : leaves_) queue_backlight(scene, leaf, shadows.other);
}

/// The ray starts inside the leaf, and is dimmed until it comes out. A cross or a cut-out is a sheet, which
/// counts as one voxel. No path takes that way, so the ray counts the sun in full.
void Bounces::queue_backlight(const PathScene& scene, const Leaf& leaf, ShadowRays& rays) const {
    const double inset = leaf.scale / 256.0;  // Past the gap at which paths start from a model's face.
    const int lane = leaf.lane;
    const glm::vec3 direction = lights_.direction[lane];
    const float cosine = -glm::dot(surfaces_.normal[lane], direction);
    if (cosine <= 0 || (scene.ground_height && direction.y < 0)) return;
    const Optics& optics = scene.optics.of(leaf.material, leaf.model);
    Ray inside{receivers_[lane].position - inset * glm::dvec3(surfaces_.normal[lane])};
    glm::vec3 light = surfaces_.throughput[lane] * surfaces_.color[lane] * lights_.radiance[lane] *
                      (cosine / (pi * lights_.density[lane]));
    if (optics.shape && optics.shape->is_sheet()) {
        light *= glm::exp(-optics.absorption);
    } else {
        inside.medium = leaf.material;
        inside.model = leaf.model;
    }
    const float chance = std::min((light.r + light.g + light.b) * surfaces_.importance[lane], 1.0f);
    if (roulette_.y[lane] < chance)
        rays.add(inside, direction, light / chance, nullptr,
                 members_[lane].path->film_target(FilmLayer::sun, true));
}

void Bounces::queue_lights(const PathScene& scene, PixelSums* sums, ShadowRays& rays, FilmLayer direct,
                           bool to_emitters) {
    evaluate_matt(surfaces_, lights_, count_, values_);
    for (const auto& [lane, lobe] : lobes_) {
        const shading::BsdfValue response =
            lobe.evaluate(surfaces_.color[lane], surfaces_.normal[lane], lights_.direction[lane]);
        values_.value.set(lane, response.value);
        values_.density[lane] = response.density;
    }
    credit_lights(surfaces_, lights_, values_, count_, credits_);

    // Listing them first keeps the choice out of the branches.
    std::array<int, batch_capacity> chosen;
    int size = 0;
    for (int lane = 0; lane < count_; ++lane) {
        chosen[size] = lane;
        size += roulette_.y[lane] < credits_.chance[lane] ? 1 : 0;
    }
    const bool ground_blocks = scene.ground_height && !to_emitters;
    for (const int lane : std::span(chosen).first(size)) {
        const Member& member = members_[lane];
        // In a mirror the eye sees such a lamp's picture, which only the path itself can find.
        if (to_emitters && member.path->from_eye &&
            scene.optics.of(faces_[lane]->material, faces_[lane]->model).texture_glow > 0)
            continue;
        const glm::vec3 light = credits_.light[lane] * (1 / credits_.chance[lane]);
        if (ground_blocks) {
            if (lights_.direction.y[lane] < 0) continue;
            if (member.catches_shadows) sums[member.path->sums].open_ground += light;
        }
        rays.add(*member.ray, lights_.direction[lane], light, to_emitters ? faces_[lane] : nullptr,
                 member.path->film_target(direct, true));
    }
}

void Bounces::scatter(const PathScene& scene, PixelSums* sums) {
    sampler_.draw(Use::direction, count_, pairs_);
    scatter_matt(surfaces_, pairs_, count_, scattered_);
    for (const auto& [lane, lobe] : lobes_) {
        const shading::BsdfSample sample =
            lobe.scatter(surfaces_.color[lane], surfaces_.normal[lane], pairs_[lane]);
        scattered_.direction.set(lane, sample.direction);
        scattered_.weight.set(lane, sample.weight);
        scattered_.density[lane] = sample.density;
    }
    for (int lane = 0; lane < count_; ++lane) {
        const Member& member = members_[lane];
        Path& path = *member.path;
        const glm::vec3 direction = scattered_.direction[lane];
        member.ray->direction = direction;
        path.receiver = receivers_[lane];
        path.throughput *= scattered_.weight[lane];
        path.density = scattered_.density[lane];
        if (member.catches_shadows) {
            LightSample sun = scene.sun.towards(direction);
            sun.radiance *= scene.cloud_shade(path.receiver.position);
            for (const LightSample& light : {scene.sky_towards(direction), sun})
                sums[path.sums].open_ground +=
                    path.throughput * light.radiance * path.weight_of_hit(light.density);
        }
        const bool in_cloud = glm::dot(path.receiver.normal, path.receiver.normal) == 0;
        *member.goes_on =
            path.survives(roulette_.x[lane], in_cloud ? Path::long_in_cloud_from : Path::long_from);
    }
}

}  // namespace karst
