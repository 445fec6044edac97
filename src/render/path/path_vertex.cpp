// What happens to a path where its ray ends: the core of the path tracer. The ray is dimmed by the fog or
// glass that it crossed, and collects any light that it found. At a surface the path picks one lobe (diffuse,
// metal or glass), queues shadow rays to the lights unless that is glass, and scatters. Light that both a
// shadow ray and the path itself can find is weighted by multiple importance sampling (Veach's thesis, 1997).
// Russian roulette ends weak paths.
#include "render/path/paths.h"

#include <cassert>

#include "render/path/face_frame.h"
#include "render/shading/atmosphere.h"
#include "render/shading/surface.h"

namespace karst {
namespace {

using shading::BsdfSample;
using shading::BsdfValue;
using shading::pi;
using shading::sharp_roughness;

constexpr glm::vec3 ground_color(0.3f);
// From this vertex on, even a path that loses no light may end.
constexpr std::uint32_t long_path = 64, long_cloud_path = 4096;

/// One way of scattering, chosen at random from those of a material.
struct Lobe {
    enum class Kind : std::uint8_t { diffuse, metal, cloud };
    Kind kind;
    glm::vec3 color;
    float alpha = 0;
    glm::vec3 view{0};

    [[nodiscard]] BsdfValue evaluate_bsdf(glm::vec3 light) const {
        if (kind == Kind::cloud) return {color / (4 * pi), 1 / (4 * pi)};
        if (light.z <= 0) return {glm::vec3(0), 0};
        if (kind == Kind::metal) return shading::evaluate_metal(color, alpha, view, light);
        return {color * (light.z * (1 / pi)), light.z * (1 / pi)};
    }

    [[nodiscard]] BsdfSample scatter(const PathSampler& sampler) const {
        if (kind == Kind::cloud) return {shading::cap_direction(sampler.direction(), 2), color, 1 / (4 * pi)};
        if (kind == Kind::metal) return shading::scatter_metal(color, alpha, view, sampler.direction());
        const glm::vec3 direction = sampler.cosine();
        return {direction, color, direction.z * (1 / pi)};
    }
};

class Vertex {
public:
    Vertex(const PathScene& scene, Path& path, Ray& ray, PathSampler sampler, PixelSums* sums,
           ShadowQueues& shadows)
        : scene_(scene),
          path_(path),
          ray_(ray),
          sampler_(sampler),
          sums_(sums),
          pixel_(sums[path.sums]),
          shadows_(shadows) {}

    bool advance(const Hit& hit) {
        if (!hit) return leave_voxels();
        if (hit.face == Face::none) return start_inside(hit);
        if (ray_.medium != air) {
            const Optics& medium = scene_.optics[ray_];
            if (medium.cloudiness > 0) {
                const glm::vec2 u = path_.draw(Use::travel);
                const float free_path = -std::log(1 - u.x) / medium.cloudiness;
                if (free_path < hit.distance) return scatter_in_cloud(medium, free_path, u.y);
            }
            path_.throughput *= glm::exp(-medium.absorption * hit.distance);
        }
        if (scene_.fog.distance > 0 && path_.bounces == 0 && ray_.medium == air) cross_fog(hit.distance);
        return meet_face(hit);
    }

private:
    /// Where the fog begins along the ray, and its optical depth from there to `distance`.
    [[nodiscard]] std::pair<float, float> fog_before(float distance) const {
        const Fog& fog = scene_.fog;
        const float near = std::max(fog.start - path_.distance, 0.0f);
        const auto above = static_cast<float>(ray_.origin.y - fog.height);
        return {near, shading::fog_depth(fog.distance, fog.falloff, above, ray_.direction.y, near, distance)};
    }

    [[nodiscard]] glm::vec3 fog_color() const {
        return scene_.sky_towards(shading::fog_lookup(ray_.direction)).radiance;
    }

    /// The fog shines only if a shadow ray straight up from a point in it finds the sky.
    void cross_fog(float distance) {
        const auto [near, depth] = fog_before(distance);
        if (depth <= 0) return;
        const float kept = std::exp(-depth);
        const float probe =
            glm::mix(near, distance, 0.999f * shading::fog_probe(depth, path_.draw(Use::travel).x));
        shadows_.other.add({ray_.origin + glm::dvec3(ray_.direction) * double{probe}}, {0, 1, 0},
                           path_.throughput * (1 - kept) * fog_color(), nullptr,
                           {path_.sums, FilmLayer::emission, false});
        path_.throughput *= kept;
    }

    /// For the camera: what is beyond the voxels, through fog that thins with height.
    [[nodiscard]] glm::vec3 veiled(glm::vec3 beyond) const {
        if (scene_.fog.distance == 0 || scene_.fog.falloff == 0) return beyond;
        return glm::mix(fog_color(), beyond, std::exp(-fog_before(shading::fog_to_sky).second));
    }

    /// The ray began inside a voxel, because the camera is in it or the ground is under it. It goes on only
    /// if that is translucent.
    bool start_inside(const Hit& hit) {
        enter(ray_, hit);
        return scene_.optics[hit].translucent && survives(sampler_.lobe().y);
    }

    bool scatter_in_cloud(const Optics& cloud, float distance, float roulette) {
        // Kept off the boundary, which rounding could otherwise carry it across.
        ray_.origin += glm::dvec3(ray_.direction) * (distance * (1 - 1e-5));
        path_.distance += distance;
        return bounce({Lobe::Kind::cloud, cloud.color}, Face::none, glm::vec3(0), false) &&
               survives(roulette, long_cloud_path);
    }

    bool meet_face(const Hit& hit) {
        const Optics& surface = scene_.optics[hit];
        const Ray arrived = ray_;
        const glm::vec3 normal = scene_.voxels.normal(hit);
        move_to_hit(scene_.voxels, ray_, hit, Side::before);
        path_.distance += hit.distance;
        if (path_.vertices == 1 && surface.translucent) pixel_.veiled += 1;
        if (surface.emits()) {
            const float density = path_.density > 0 && hit.model == 0
                                      ? scene_.emitters.density(path_.receiver, hit, ray_.origin)
                                      : 0;
            find_light(surface.emission * mis_weight_of_hit(density), FilmLayer::rest);
        }
        glm::vec3 view = FaceFrame(normal).to_local(-ray_.direction);
        view.z = std::max(view.z, 1e-6f);
        const glm::vec2 u = sampler_.lobe();
        if (u.x < surface.transmission)
            return meet_glass(arrived, hit, view, u.x / surface.transmission) && survives(u.y);
        const bool metal = u.x - surface.transmission < surface.metallic * (1 - surface.transmission);
        const Lobe lobe{metal ? Lobe::Kind::metal : Lobe::Kind::diffuse,
                        color_at(surface, scene_.voxels, arrived, hit), shading::ggx_alpha(surface.roughness),
                        view};
        return bounce(lobe, hit.model == 0 && hit.part < first_diagonal ? hit.face : Face::none, normal,
                      surface.metallic == 1 && surface.roughness < sharp_roughness) &&
               survives(u.y);
    }

    bool meet_glass(const Ray& arrived, const Hit& hit, glm::vec3 view, float choice) {
        const glm::vec3 normal = scene_.voxels.normal(hit);
        const Optics& from = scene_.optics[ray_];
        const Optics& into = scene_.optics[hit];
        const float eta = into.ior / from.ior;
        bool crosses = true;
        if (eta != 1) {
            const float roughness = std::max(from.roughness, into.roughness);
            if (roughness >= sharp_roughness && path_.bounces == 0) mark_surface(glm::vec3(1), normal);
            const BsdfSample scatter =
                shading::scatter_glass(eta, roughness, view, sampler_.direction(), choice);
            crosses = scatter.direction.z < 0;
            const float gain = crosses ? 1 / (eta * eta) : 1;
            path_.throughput *= scatter.weight * gain;
            path_.refraction_gain *= gain;
            ray_.direction = FaceFrame(normal).to_world(scatter.direction);
        }
        if (crosses) {
            if (hit.model != 0) ray_.origin = hit_point(scene_.voxels, arrived, hit, Side::beyond);
            enter(ray_, hit);
            return true;
        }
        // Shadow rays cross glass unbent, and ignore total internal reflection. So one from the air has
        // already counted the light of a path that is totally reflected. After any other reflection, the path
        // counts lights in full.
        if (!path_.receiver_in_air || shading::glass_fresnel(view.z, eta) < 1) path_.density = 0;
        path_.transmitted_only = false;
        return true;
    }

    bool leave_voxels() {
        const std::optional<double> floor = scene_.ground_height;
        const bool grounded = floor && ray_.direction.y < 0 && ray_.origin.y >= *floor;
        if (path_.transmitted_only) {
            // The grey part of the throughput shows what is behind; the tint on top of it is our own.
            const glm::vec3 sky = scene_.sky_towards(ray_.direction).radiance;
            const float clear = std::min({path_.throughput.r, path_.throughput.g, path_.throughput.b, 1.0f});
            const glm::vec3 behind =
                veiled(grounded ? sky : sky + scene_.sun.towards(ray_.direction).radiance);
            pixel_.clear += clear;
            pixel_.backdrop += clear * behind;
            pixel_[FilmLayer::emission] += (path_.throughput - clear) * behind;
            if (!grounded) return false;
            path_.throughput = glm::vec3(clear);
            path_.from_ground = true;
            path_.bounces = 0;
        }
        if (grounded) return meet_ground(*floor);
        const LightSample sun = scene_.sun.towards(ray_.direction);
        if (path_.bounces == 0) {
            find_light(veiled(sun.radiance * mis_weight_of_hit(sun.density) + sky_share()),
                       FilmLayer::emission);
            return false;
        }
        if (sun.density > 0) find_light(sun.radiance * mis_weight_of_hit(sun.density), FilmLayer::sun);
        find_light(sky_share(), FilmLayer::rest);
        return false;
    }

    bool meet_ground(double height) {
        const double distance = (height - ray_.origin.y) / ray_.direction.y;
        ray_.origin += glm::dvec3(ray_.direction) * distance;
        ray_.origin.y = height;
        path_.distance += static_cast<float>(std::min(distance, 1e15));
        const bool catching = catches_shadows();
        if (!bounce({Lobe::Kind::diffuse, ground_color}, Face::pos_y, {0, 1, 0}, false)) return false;
        if (!catching) return survives(sampler_.lobe().y);
        const LightSample sun = scene_.sun.towards(ray_.direction);
        pixel_.open_ground +=
            path_.throughput * (sky_share() + sun.radiance * mis_weight_of_hit(sun.density));
        return true;
    }

    /// Whether this is the vertex at which the camera sees the ground.
    [[nodiscard]] bool catches_shadows() const { return path_.from_ground && path_.bounces == 0; }

    [[nodiscard]] glm::vec3 sky_share() const {
        const LightSample sky = scene_.sky_towards(ray_.direction);
        return sky.radiance * mis_weight_of_hit(sky.density);
    }

    /// The weight, by multiple importance sampling, of a light that the path hits. Shadow rays count the
    /// rest.
    [[nodiscard]] float mis_weight_of_hit(float light_density) const {
        return path_.density == 0 ? 1 : shading::mis_weight(path_.density, light_density);
    }

    /// For light that has met `bounces` matt surfaces. `direct` is the layer for exactly one.
    [[nodiscard]] FilmTarget film_target(int bounces, FilmLayer direct, bool sampled) const {
        const bool limited = bounces > 1 || (bounces == 1 && !sampled);
        if (path_.from_ground) return {path_.sums, FilmLayer::ground, limited};
        if (bounces == 0) return {path_.sums, FilmLayer::emission, false};
        return {path_.sums, limited ? FilmLayer::rest : direct, limited};
    }

    void find_light(glm::vec3 radiance, FilmLayer direct) {
        add_light(sums_, film_target(path_.bounces, direct, path_.density > 0), path_.throughput * radiance,
                  scene_.firefly_limit);
    }

    /// Notes the first matt surface for the denoiser.
    void mark_surface(glm::vec3 color, glm::vec3 normal) {
        if (path_.bounces == 0 && !path_.from_ground) {
            pixel_.albedo += color * path_.throughput / path_.refraction_gain;
            pixel_.normal += normal;
            pixel_.distance += path_.distance;
            pixel_.surfaces += 1;
        }
        if (path_.bounces < 2) ++path_.bounces;
    }

    /// Samples the lights and a new direction at `ray_.origin`. `face` is as `Receiver::face`.
    [[gnu::always_inline]] bool bounce(const Lobe& lobe, Face face, glm::vec3 normal, bool sharp) {
        const FaceFrame frame(normal);
        if (!scene_.emitters.empty()) path_.receiver = {ray_.origin, face};
        sample_lights(lobe, frame, path_.bounces + (sharp ? 0 : 1));
        const BsdfSample scatter = lobe.scatter(sampler_);
        if (!sharp) mark_surface(lobe.color, normal);
        path_.throughput *= scatter.weight;
        path_.density = scatter.density;
        path_.transmitted_only = false;
        path_.receiver_in_air = scene_.optics[ray_].ior == 1;
        ray_.direction = frame.to_world(scatter.direction);
        return scatter.weight != glm::vec3(0);
    }

    [[gnu::always_inline]] void queue_shadow(const Lobe& lobe, const FaceFrame& frame,
                                             const LightSample& light, FilmTarget to, ShadowRays& rays,
                                             const EmitterFace* emitter = nullptr) {
        if (light.density == 0 || (emitter == nullptr && scene_.ground_height && light.direction.y < 0))
            return;
        const BsdfValue response = lobe.evaluate_bsdf(frame.to_local(light.direction));
        // `mis_weight` over the light's density, with a division less.
        const float weight = 1 / (light.density + response.density * (response.density / light.density));
        const glm::vec3 arriving = path_.throughput * response.value * light.radiance * weight;
        if (arriving == glm::vec3(0)) return;
        if (catches_shadows() && emitter == nullptr) pixel_.open_ground += arriving;
        rays.add(ray_, light.direction, arriving, emitter, to);
    }

    [[gnu::always_inline]] void sample_lights(const Lobe& lobe, const FaceFrame& frame, int bounces) {
        if (scene_.sun.shines())
            queue_shadow(lobe, frame, scene_.sun.sample(sampler_.sun()),
                         film_target(bounces, FilmLayer::sun, true), shadows_.sun);
        if (scene_.environment)
            queue_shadow(lobe, frame, scene_.environment->sample(path_.draw(Use::sky)),
                         film_target(bounces, FilmLayer::rest, true), shadows_.other);
        if (scene_.emitters.empty()) return;
        // One float has too few digits to choose among millions of faces.
        const glm::dvec2 digits(path_.draw(Use::emitter));
        const double choice = digits.x + digits.y / (1 << 24);
        const auto chosen = scene_.emitters.sample(path_.receiver, choice, path_.draw(Use::emitter_point));
        queue_shadow(lobe, frame, chosen.light, film_target(bounces, FilmLayer::rest, true), shadows_.other,
                     chosen.face);
    }

    /// Russian roulette: ends weak paths at random, and strengthens the survivors to make up for them. It
    /// spares a path until its second bounce, unless the path has `long_path_from` vertices already.
    bool survives(float u, std::uint32_t long_path_from = long_path) {
        const float strength = shading::largest(path_.throughput) / path_.refraction_gain;
        if (path_.bounces < 2 && path_.vertices < long_path_from) return strength > 0;
        // The cap nears 1, so that weights grow more slowly than long paths become rare.
        const float cap = path_.vertices < long_path_from
                              ? 1
                              : 1 - 2 / static_cast<float>(std::min(path_.vertices, 1u << 16));
        // More of the early vertices are kept: outdoors they are cheap to follow, and bring much of the
        // light.
        const float boost = path_.vertices <= 3 ? 6.0f : 2.0f;
        const float chance = std::min(boost * strength, cap);
        if (u >= chance) return false;
        path_.throughput /= chance;
        return true;
    }

    const PathScene& scene_;
    Path& path_;
    Ray& ray_;
    PathSampler sampler_;
    PixelSums* sums_;
    PixelSums& pixel_;
    ShadowQueues& shadows_;
};

}  // namespace

std::size_t advance(const PathScene& scene, std::span<Path> paths, std::span<Ray> rays,
                    std::span<const Hit> hits, PixelSums* sums, ShadowQueues& shadows) {
    assert(rays.size() == paths.size() && hits.size() == paths.size());
    BatchSampler sampler;
    std::size_t kept = 0;
    for (std::size_t first = 0; first < paths.size(); first += BatchSampler::capacity) {
        // Hits go before misses, which keeps the branches predictable. Only on the ground does a miss need
        // random numbers.
        const int count =
            static_cast<int>(std::min<std::size_t>(BatchSampler::capacity, paths.size() - first));
        std::array<std::uint8_t, BatchSampler::capacity> order;
        int met = 0;
        for (int i = 0; i < count; ++i) {
            const bool meets = hits[first + i] || (scene.ground_height && rays[first + i].direction.y < 0);
            order[met] = order[count - 1 - (i - met)] = static_cast<std::uint8_t>(i);
            met += meets ? 1 : 0;
        }
        for (int lane = 0; lane < met; ++lane) {
            Path& path = paths[first + order[lane]];
            sampler.seed[lane] = path.seed;
            sampler.sample[lane] = path.sample;
            sampler.vertex[lane] = ++path.vertices;
            sampler.evenly[lane] = path.draws_evenly() ? 1 : 0;
        }
        sampler.generate(met, scene.sun);

        int going = 0;
        for (int lane = 0; lane < count; ++lane) {
            const std::size_t i = first + order[lane];
            order[going] = order[lane];
            going +=
                Vertex(scene, paths[i], rays[i], {sampler, lane}, sums, shadows).advance(hits[i]) ? 1 : 0;
        }
        // No miss goes on, so these ascend, and none is overwritten before it is moved.
        for (const std::uint8_t i : std::span(order).first(going)) {
            paths[kept] = paths[first + i];
            rays[kept++] = rays[first + i];
        }
    }
    return kept;
}

}  // namespace karst
