// What happens to a path where its ray ends. The ray is dimmed by the fog or glass that it crossed, and
// collects any light that it found. At a surface the path picks one lobe: matt, metal or glass. Glass bends
// it at once, and the others join a batch of `Bounces`.
#include "render/path/path_wave.h"

#include <cassert>

#include "render/path/face_frame.h"
#include "render/path/sample_plan.h"
#include "render/shading/ripples.h"
#include "render/shading/surface.h"
#include "render/sky/noise_table.h"
#include "render/smooth_color.h"

namespace karst {
namespace {

using shading::sharp_roughness;

constexpr glm::vec3 ground_color(0.3f);

class Vertex {
public:
    /// `goes_on` starts as false. It is set if the path has a next ray, at the latest when `bounces`
    /// finishes.
    Vertex(const PathScene& scene, Path& path, Ray& ray, bool& goes_on, PixelSums* sums, PathBatches& batches)
        : scene_(scene),
          path_(path),
          ray_(ray),
          goes_on_(goes_on),
          sums_(sums),
          pixel_(sums[path.sums]),
          bounces_(batches.bounces),
          fog_(batches.fog) {}

    void meet(const Hit& hit) {
        if (!scene_.meadow.empty() && meets_grass(hit.distance)) return;
        // A chunk that is not loaded yet has no material to shade. Camera rays do not meet those.
        if (path_.vertices > 0 && scene_.voxels_for_light.is_awaited(hit)) return;
        count_vertex();
        if (hit.face == Face::none) {
            start_inside(hit);
            return;
        }
        if (ray_.medium != air) {
            if (!crosses_medium(hit.distance)) return;
        } else {
            cross_fog(hit.distance);
        }
        meet_face(hit);
    }

    void leave_voxels() {
        if (!scene_.meadow.empty() && meets_grass(Hit().distance)) return;
        const std::optional<double> floor = scene_.ground_height;
        if (floor && scene_.options.floor && ray_.direction.y < 0) {
            meet_ground(*floor, scene_.options.floor->color);
            return;
        }
        const bool grounded = floor && ray_.direction.y < 0 && ray_.origin.y >= *floor;
        if (path_.transmitted_only) see_backdrop(grounded);
        if (grounded) {
            meet_ground(*floor, ground_color);
        } else if (!path_.transmitted_only) {
            find_sky();
        }
    }

private:
    void count_vertex() {
        ++path_.vertices;
        pixel_.vertices += 1;
    }

    /// Returns whether a ray from the camera meets grass before `limit`.
    bool meets_grass(float limit) {
        if (!path_.transmitted_only || ray_.medium != air) return false;
        const std::optional<Meadow::Blade> blade = scene_.meadow.trace(ray_, limit);
        if (!blade) return false;
        // A blade that reaches through a wall would show there in the light of its root.
        const glm::vec3 reach(ray_.origin + glm::dvec3(ray_.direction) * double{blade->distance} -
                              blade->root);
        if (const Hit wall = scene_.voxels.trace({blade->root, reach, glm::length(reach)});
            wall && !scene_.optics[wall].shape)
            return false;
        count_vertex();
        cross_fog(blade->distance);
        path_.distance += blade->distance;
        ray_.origin = blade->root;
        bounce({0, 1, 0}, blade->color, false);
        return true;
    }

    /// Roulette spares the ground, whose shadow is the ratio of two sums over the same rays. It also spares
    /// light `in_plain_view` if there is a denoiser, which would leave that noise in the picture.
    [[nodiscard]] float importance(bool in_plain_view) const {
        const bool spared = path_.from_ground || (in_plain_view && scene_.options.denoise);
        return spared ? SamplePlan::full_importance : path_.importance;
    }

    /// Fog is seen, and takes no part in the light that bounces.
    void cross_fog(float distance) {
        if (scene_.fog.distance > 0 && path_.bounces == 0 && !path_.from_ground)
            fog_.cross(scene_.fog, path_, ray_, distance, importance(true), pixel_);
    }

    /// The sky and the sun's `disc`, as the camera sees them through the fog. Where the sky is a `backdrop`
    /// that may be left out of the picture, the fog before it goes with it, and so shows no shafts.
    glm::vec3 look_at_sky(glm::vec3 disc, bool backdrop) {
        const float u = scene_.has_clouds() ? path_.draw(Use::sky).x : 0;
        const glm::vec3 beyond = scene_.sky_in_sight(ray_, disc, u);
        if (scene_.fog.distance == 0) return beyond;
        if (backdrop || scene_.fog.falloff == 0 || path_.bounces > 0)
            return veiled_sky(scene_, path_, ray_, beyond);
        ++path_.vertices;
        cross_fog(shading::fog_to_sky);
        return beyond;
    }

    /// The ray began inside a voxel, because the camera is in it or the ground is under it. It goes on only
    /// if that is translucent.
    void start_inside(const Hit& hit) {
        enter(ray_, hit);
        goes_on_ = scene_.optics[hit].translucent && path_.survives(path_.draw(Use::lobe).y);
    }

    /// Returns false if a cloud scatters the path on the way.
    bool crosses_medium(float distance) {
        const Optics& medium = scene_.optics[ray_];
        if (medium.cloudiness == 0) {
            path_.throughput *= glm::exp(-medium.absorption * distance);
            return true;
        }
        const float free_path = -std::log(1 - path_.draw(Use::travel).x) / medium.cloudiness;
        if (free_path >= distance) return true;
        // Kept off the boundary, which rounding could otherwise carry it across.
        ray_.origin += glm::dvec3(ray_.direction) * (free_path * (1 - 1e-5));
        path_.distance += free_path;
        bounce(glm::vec3(0), medium.color, false);
        bounces_.set_lobe({Lobe::Kind::cloud});
        return false;
    }

    void meet_face(const Hit& hit) {
        const Optics& surface = scene_.optics[hit];
        path_.distance += hit.distance;
        if (ray_.medium != air && surface.joins(scene_.optics[ray_])) {
            move_to_hit(scene_.voxels, ray_, hit, surface, Side::beyond);
            enter(ray_, hit);
            goes_on_ = true;
            return;
        }
        if (surface.emits()) find_emitter(hit, surface);
        if (path_.vertices == 1 && surface.translucent) pixel_.veiled += 1;
        const bool mixed = surface.transmission > 0 || (surface.metallic > 0 && surface.metallic < 1);
        const glm::vec2 u = mixed ? path_.draw(Use::lobe) : glm::vec2(0);
        if (u.x < surface.transmission) {
            if (surface.face_of(hit) != nullptr) {
                cross_sheet(hit, surface);
            } else {
                meet_glass(hit, u.x / surface.transmission);
            }
            goes_on_ = path_.survives(u.y);
            return;
        }
        const bool sharp = surface.metallic == 1 && surface.roughness < sharp_roughness;
        const bool from_eye = path_.from_eye;
        if (is_on_triangle(scene_.voxels, hit)) [[unlikely]] {
            bounce_off_triangle(hit, surface, sharp);
        } else {
            const glm::vec3 color =
                surface.patterned ? color_at(surface, scene_.voxels, ray_, hit) : surface.color;
            move_to_hit(scene_.voxels, ray_, hit, surface, Side::before);
            bounce(scene_.voxels.normal(hit), color, sharp);
            if (surface.backlit && ray_.medium == air) bounces_.set_backlit(hit, 1);
        }
        if (u.x - surface.transmission < surface.metallic * (1 - surface.transmission)) {
            bounces_.set_lobe({Lobe::Kind::metal, shading::ggx_alpha(surface.roughness), -ray_.direction});
            path_.from_eye = from_eye && surface.roughness < sharp_roughness;
        }
    }

    /// A leaf is not lifted, since the ray for its backlight must start just under the triangle.
    void bounce_off_triangle(const Hit& hit, const Optics& surface, bool sharp) {
        const SmoothPoint at = smooth_point(scene_.voxels, hit, ray_.at(hit.distance));
        ray_.origin = at.point + at.gap() + glm::dvec3(surface.backlit ? glm::vec3(0) : at.lift);
        bounce(at.normal, smooth_color(scene_.optics, hit, at), sharp);
        if (surface.backlit && ray_.medium == air) bounces_.set_backlit(hit, 2 * at.cell_width);
    }

    void find_emitter(const Hit& hit, const Optics& surface) {
        if (surface.texture_glow > 0 && path_.from_eye) {
            // It counts in full, since a mirror sends no shadow rays to such a lamp.
            const glm::vec3 color = color_of_hit(scene_.optics, scene_.voxels, ray_, hit);
            find_light(surface.texture_glow * color, FilmLayer::rest);
            return;
        }
        float density = 0;
        if (path_.density > 0) {
            Ray arrived = ray_;
            move_to_hit(scene_.voxels, arrived, hit, surface, Side::before);
            density = scene_.emitters.density(path_.receiver, hit, arrived.origin);
        }
        find_light(surface.emission * path_.weight_of_hit(density), FilmLayer::rest);
    }

    /// Only the camera sees ripples, since rays to the lights cross water unbent anyway.
    [[nodiscard]] glm::vec3 with_ripples(const Hit& hit, glm::vec3 normal) const {
        const Optics& from = scene_.optics[ray_];
        const Optics& water = from.ripples > 0 ? from : scene_.optics[hit];
        if (water.ripples == 0 || path_.bounces > 0) return normal;
        const glm::dvec3 point = ray_.origin + glm::dvec3(ray_.direction) * double{hit.distance};
        const glm::dvec3 voxel = glm::floor(glm::clamp(point, -1.5 * world_limit, 1.5 * world_limit));
        const glm::vec2 slope =
            shading::ripple_slope(noise_table(), voxel, glm::fract(point), water.ripple_length, 0);
        return shading::rippled_normal(normal, -ray_.direction, water.ripples * slope);
    }

    /// A translucent `ShapeFace` has no inside. It tints as one voxel of its material would, and bends
    /// nothing.
    void cross_sheet(const Hit& hit, const Optics& sheet) {
        path_.throughput *= glm::exp(-sheet.absorption);
        move_to_hit(scene_.voxels, ray_, hit, sheet, Side::beyond);
    }

    void meet_glass(const Hit& hit, float choice) {
        const glm::vec3 normal = scene_.voxels.normal(hit);
        const FaceFrame frame(with_ripples(hit, scene_.voxels.shading_normal(ray_, hit)));
        const glm::vec3 view = frame.view_of(-ray_.direction);
        const Optics& from = scene_.optics[ray_];
        const Optics& into = scene_.optics[hit];
        const float eta = into.ior / from.ior;
        glm::vec3 direction = ray_.direction;
        bool crosses = true;
        if (eta != 1) {
            const float roughness = std::max(from.roughness, into.roughness);
            const glm::vec2 u = roughness > 0 ? path_.draw(Use::direction) : glm::vec2(0);
            if (roughness >= sharp_roughness) path_.from_eye = false;
            if (roughness >= sharp_roughness && path_.bounces == 0)
                count_bounce(glm::vec3(1), scene_.voxels.shading_normal(ray_, hit));
            const glm::vec3 scattered = shading::scatter_glass(eta, roughness, view, u, choice);
            crosses = scattered.z < 0;
            const float gain = crosses ? 1 / (eta * eta) : 1;
            path_.throughput *= gain;
            path_.refraction_gain *= gain;
            direction = shading::on_side(frame.to_world(scattered), normal, crosses);
        }
        move_to_hit(scene_.voxels, ray_, hit, into, crosses ? Side::beyond : Side::before);
        ray_.direction = direction;
        if (crosses) {
            enter(ray_, hit);
            return;
        }
        // Shadow rays cross glass unbent, and ignore total internal reflection. So one from the air has
        // already counted the light of a path that is totally reflected. After any other reflection, the path
        // counts lights in full.
        if (!path_.receiver_in_air || shading::glass_fresnel(view.z, eta) < 1) path_.density = 0;
        path_.transmitted_only = false;
    }

    /// The grey part of the throughput shows what is behind the voxels, and lights the ground if the path
    /// goes on to that. The tint on top of it belongs to the voxels.
    void see_backdrop(bool grounded) {
        const glm::vec3 disc = grounded ? glm::vec3(0) : scene_.sun.towards(ray_.direction).radiance;
        const glm::vec3 behind = look_at_sky(disc, grounded || scene_.options.transparent);
        const float clear = std::min({path_.throughput.r, path_.throughput.g, path_.throughput.b, 1.0f});
        pixel_.clear += clear;
        pixel_.backdrop += clear * behind;
        pixel_[FilmLayer::emission] += (path_.throughput - clear) * behind;
        path_.throughput = glm::vec3(clear);
        path_.from_ground = true;
        path_.bounces = 0;
    }

    void find_sky() {
        const LightSample sun = scene_.sun.towards(ray_.direction);
        const glm::vec3 from_sun = sun.radiance * path_.weight_of_hit(sun.density);
        // A panorama is sampled as a light, so a mirror shares its light with shadow rays.
        if (path_.bounces == 0 && !scene_.environment) {
            const glm::vec3 seen = look_at_sky(from_sun, false);
            find_light(seen, FilmLayer::emission);
            return;
        }
        const LightSample sky = scene_.sky_towards(ray_.direction);
        const glm::vec3 from_sky = sky.radiance * path_.weight_of_hit(sky.density);
        if (path_.bounces == 0) {
            find_light(veiled_sky(scene_, path_, ray_, from_sun + from_sky), FilmLayer::emission);
            return;
        }
        if (sun.density > 0) find_light(from_sun * scene_.cloud_shade(ray_.origin), FilmLayer::sun);
        find_light(from_sky, FilmLayer::rest);
    }

    /// A parallel ray from the camera may start under the floor, and then meets it behind its origin.
    void meet_ground(double height, glm::vec3 color) {
        count_vertex();
        const double distance = std::min((height - ray_.origin.y) / ray_.direction.y, 1e15);
        cross_fog(static_cast<float>(distance));
        ray_.origin += glm::dvec3(ray_.direction) * distance;
        ray_.origin.y = height;
        path_.distance += static_cast<float>(distance);
        bounce({0, 1, 0}, color, false);
    }

    void find_light(glm::vec3 radiance, FilmLayer direct) {
        add_light(sums_, path_.film_target(direct, path_.density > 0), path_.throughput * radiance);
    }

    /// Counts a matt surface, and notes the first for the denoiser.
    void count_bounce(glm::vec3 color, glm::vec3 normal) {
        if (scene_.options.denoise && path_.bounces == 0 && !path_.from_ground) {
            pixel_.albedo += color * path_.throughput / path_.refraction_gain;
            pixel_.normal += normal;
            pixel_.distance += path_.distance;
            pixel_.surfaces += 1;
        }
        path_.bounces = static_cast<std::uint8_t>(std::min(path_.bounces + 1, 2));
    }

    /// Joins the batch at `ray_.origin`. A `sharp` mirror does not count as a matt surface.
    [[gnu::always_inline]] void bounce(glm::vec3 normal, glm::vec3 color, bool sharp) {
        bounces_.add(path_, ray_, normal, color, importance(sharp && path_.bounces == 0), goes_on_);
        if (!sharp) count_bounce(color, normal);
        path_.from_eye = path_.from_eye && sharp;
        path_.transmitted_only = false;
        path_.receiver_in_air = scene_.optics[ray_].ior == 1;
    }

    const PathScene& scene_;
    Path& path_;
    Ray& ray_;
    bool& goes_on_;
    PixelSums* sums_;
    PixelSums& pixel_;
    Bounces& bounces_;
    FogLight& fog_;
};

}  // namespace

std::size_t advance(const PathScene& scene, std::span<Path> paths, std::span<Ray> rays,
                    std::span<const Hit> hits, PixelSums* sums, PathBatches& batches) {
    assert(rays.size() == paths.size() && hits.size() == paths.size());
    std::size_t kept = 0;
    for (std::size_t first = 0; first < paths.size(); first += batch_capacity) {
        const int count = static_cast<int>(std::min<std::size_t>(batch_capacity, paths.size() - first));
        std::array<bool, batch_capacity> goes_on{};
        const auto vertex = [&](int i) {
            return Vertex(scene, paths[first + i], rays[first + i], goes_on[i], sums, batches);
        };
        // Hits go before misses, which keeps the branches predictable.
        std::array<std::uint8_t, batch_capacity> order;
        int met = 0;
        for (int i = 0; i < count; ++i) {
            order[met] = order[count - 1 - (i - met)] = static_cast<std::uint8_t>(i);
            met += hits[first + i] ? 1 : 0;
        }
        for (int i = 0; i < met; ++i) vertex(order[i]).meet(hits[first + order[i]]);
        for (int i = met; i < count; ++i) vertex(order[i]).leave_voxels();
        batches.fog.finish(scene, batches.shadows);
        batches.bounces.finish(scene, sums, batches.shadows);

        int going = 0;
        for (int i = 0; i < count; ++i) {
            order[going] = static_cast<std::uint8_t>(i);
            going += goes_on[i] ? 1 : 0;
        }
        for (const std::uint8_t i : std::span(order).first(going)) {
            paths[kept] = paths[first + i];
            rays[kept++] = rays[first + i];
        }
    }
    return kept;
}

}  // namespace karst
