// A face has one shade for its direction. It is darker near the voxels that stand beside it, and along its
// edges if those are asked for. Both fade out as voxels get small in the picture, before they would make
// moire.
#include "render/modelling/face_shader.h"

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>

#include "karst/core/color.h"
#include "render/smooth_color.h"
#include "trace/models/model_layer.h"

namespace karst::modelling {
namespace {

constexpr float underside_shade = 0.54f;
// The shares of a face's brightness that these take.
constexpr float contact_strength = 0.2f, edge_strength = 0.3f, crease_strength = 0.26f;

/// Rises from 0 at `from` to 1 at `to`.
inline float ramp(float value, float from, float to) {
    return std::min(1.0f, std::max(0.0f, (value - from) * (1 / (to - from))));
}

float brightest(glm::vec3 color) {
    return std::max({color.r, color.g, color.b});
}

/// How one of a face's two coordinates lies in the picture.
struct FaceCoordinate {
    float within;  ///< From 0 to 1.
    float dx, dy;  ///< From one pixel to the next.

    /// Adds the two edges at which it ends to `reach`. Returns the pixels between them, along a row or
    /// column.
    float add_edges(glm::vec4& reach) const {
        const bool along_row = std::abs(dx) >= std::abs(dy);
        const float step = along_row ? dx : dy;
        const float pixels = 1 / std::max(std::abs(step), 1e-9f);
        const float back = (step > 0 ? within : 1 - within) * pixels;
        const glm::vec4 found =
            along_row ? glm::vec4(back, pixels - back, 1, 1) : glm::vec4(1, 1, back, pixels - back);
        reach = glm::min(reach, found);
        return pixels;
    }

    /// The share of the pixel that a line along the nearer edge covers.
    [[nodiscard]] float line(float pixels) const {
        return std::max(0.0f, 1 - std::min(within, 1 - within) * pixels) * ramp(pixels, 3, 9);
    }
};

}  // namespace

glm::vec3 encode_color(glm::vec3 linear) {
    // Over the square root the curve is nearly straight, so a small table is enough.
    constexpr int last = 1023;
    static const auto table = [] {
        std::array<std::uint8_t, last + 1> made{};
        for (int i = 0; i <= last; ++i)
            made[i] = to_srgb8(glm::vec3(static_cast<float>(i * i) / (last * last))).r;
        return made;
    }();
    const auto encode = [](float value) {
        return table[static_cast<int>(std::sqrt(ramp(value, 0, 1)) * (2 * last) + 1) / 2];
    };
    return {encode(linear.r), encode(linear.g), encode(linear.b)};
}

FaceStyle FaceStyle::of(const Camera& camera, bool edges) {
    FaceStyle style{edges, {0.68f, 1, 0.84f}, underside_shade};
    if (camera.projection != Projection::orthographic) return style;
    // Seen along an axis, the only faces in sight trade shades with the top.
    const glm::dvec3 forward = camera.axes().forward;
    constexpr double along = 1 - 1e-5;
    if (std::abs(forward.x) > along) std::swap(style.shades.x, style.shades.y);
    if (std::abs(forward.z) > along) std::swap(style.shades.z, style.shades.y);
    if (forward.y > along) style.underside = 1;
    return style;
}

FaceShader::FaceShader(const VoxelLayer& layer, const VolumeInView& volume, const FaceStyle& style,
                       glm::vec4 tint)
    : layer_(layer),
      volume_(volume),
      style_(style),
      tint_(tint),
      tint_share_(ramp(tint.a, 0, 1)),
      origin_dx_(volume.rays.origin_dx),
      origin_dy_(volume.rays.origin_dy) {
    for (int face = 0; face < 6; ++face) {
        const glm::vec3 normal = volume.normals[face / 2] * (face % 2 == 0 ? -1.0f : 1.0f);
        const glm::ivec3 rounded(normal * 2.0f + 2.5f);
        shades_[face] = shade_of(normal);
        facings_[face] = static_cast<std::uint8_t>(1 + rounded.x + 5 * rounded.y + 25 * rounded.z);
    }
}

FaceShader::Paint FaceShader::paint_of(glm::vec3 linear) const {
    glm::vec3 color = encode_color(glm::mix(linear, tint_, tint_share_));
    // What is nearly black has no darker shades to tell apart, so it gets lighter ones.
    Paint paint{color, brightest(color) < 36 ? glm::vec3(64) : -color};
    if (!volume_.dimmed) return paint;
    constexpr float kept = 0.4f;
    return {glm::mix(glm::vec3(48, 51, 57), paint.lit, kept), paint.to_dark * kept};
}

float FaceShader::shade_of(glm::vec3 normal) const {
    const glm::vec3 shades(style_.shades.x, normal.y < 0 ? style_.underside : style_.shades.y,
                           style_.shades.z);
    // The last term tells apart the sides of a model that is turned by 45 degrees.
    return glm::dot(normal * normal, shades) - 0.12f * normal.x * normal.z;
}

inline FaceShader::KnownFace& FaceShader::known_face(const Hit& hit) {
    const glm::uvec3 at(hit.voxel.vec());
    KnownFace& known =
        known_[(at.x * 5 + at.y * 23 + at.z * 59 + static_cast<unsigned>(hit.face) * 37) % known_.size()];
    if (known.voxel == hit.voxel && known.face == hit.face && known.material == hit.material) return known;
    const Optics& optics = layer_.optics()[hit];
    const Accel& accel = *volume_.accel;
    const bool may_be_coarse = accel.has_levels && accel.bounds().contains(hit.voxel);
    if (hit.material != last_material_) {
        const glm::vec3 glowing = optics.color + optics.emission;
        last_paint_ = paint_of(glowing / std::max(1.0f, brightest(glowing)));
        last_material_ = hit.material;
    }
    known = {
        .voxel = hit.voxel,
        .material = hit.material,
        .face = hit.face,
        .level = static_cast<std::uint8_t>(may_be_coarse ? accel.find(hit.voxel - accel.origin).level : 0),
        .paint = last_paint_,
        .glows = optics.emits(),
        .patterned = optics.patterned};
    return known;
}

/// Which of the cells in front of a face are opaque cubes: bit 3v + u, along the two axes after the face's
/// own.
std::uint16_t FaceShader::rim_of(const KnownFace& known) const {
    const int axis = static_cast<int>(known.face) / 2;
    const int width = 1 << known.level;
    glm::ivec3 along_u(0);
    glm::ivec3 along_v(0);
    along_u[(axis + 1) % 3] = along_v[(axis + 2) % 3] = width;
    const VoxelPos front = known.voxel + normal_of(known.face);
    unsigned rim = 0;
    for (const int bit : {0, 1, 2, 3, 5, 6, 7, 8}) {
        const MaterialId id = volume_.accel->get(front + along_u * (bit % 3 - 1) + along_v * (bit / 3 - 1));
        if (id != air && !layer_.optics().of(id, volume_.model).lets_light_by()) rim |= 1U << bit;
    }
    return static_cast<std::uint16_t>(rim);
}

/// From 0 to 1. It is 0 in the middle of every face, which so keeps its colour.
inline float FaceShader::contact_shade(KnownFace& known, glm::vec2 within) const {
    if (!std::exchange(known.has_rim, true)) known.rim = rim_of(known);
    if (known.rim == 0) return 0;
    const int u = within.x < 0.5f ? 0 : 2;
    const int v = within.y < 0.5f ? 0 : 6;
    const auto solid = [&](int bit) { return static_cast<float>(known.rim >> bit & 1); };
    const glm::vec2 out = glm::abs(2.0f * within - 1.0f);
    const glm::vec2 near = out * out;
    const float by_u = near.x * solid(3 + u);
    const float by_v = near.y * solid(v + 1);
    return std::max(by_u + by_v - by_u * by_v, near.x * near.y * solid(v + u));
}

std::pair<Ray, Hit> FaceShader::in_world(glm::ivec2 pixel, Hit hit, float depth) const {
    const glm::vec3 direction = layer_.rays().direction_at(pixel);
    const float length = glm::length(direction);
    hit.distance = depth * length;
    return {{layer_.rays().origin_at(pixel), direction / length}, hit};
}

FaceShader::Paint FaceShader::patterned_paint(glm::ivec2 pixel, const Hit& hit, float depth) const {
    const auto [ray, placed] = in_world(pixel, hit, depth);
    return paint_of(color_of_hit(layer_.optics(), layer_.voxels(), ray, placed));
}

template <int Axis>
ShadedFace FaceShader::shade_square(glm::ivec2 pixel, const Hit& hit, float depth) {
    constexpr int u_axis = (Axis + 1) % 3;
    constexpr int v_axis = (Axis + 2) % 3;
    KnownFace& known = known_face(hit);
    const PixelRays& rays = volume_.rays;
    const glm::vec3 direction = rays.direction_at(pixel);
    const glm::ivec3 corner = hit.voxel.vec() >> int{known.level} << int{known.level};
    const float cells = known.level == 0 ? 1 : 1 / static_cast<float>(1 << known.level);
    const glm::vec3 point(rays.origin_at(pixel) - glm::dvec3(corner) + glm::dvec3(direction) * double{depth});
    // The next pixel's ray at this depth, slid along the ray into the face's plane.
    const glm::vec3 slope =
        direction * (1 / std::copysign(std::max(std::abs(direction[Axis]), 1e-12f), direction[Axis]));
    const auto in_plane = [&](glm::vec3 step) { return (step - slope * step[Axis]) * cells; };
    const glm::vec3 dx = in_plane(origin_dx_ + depth * rays.direction_dx);
    const glm::vec3 dy = in_plane(origin_dy_ + depth * rays.direction_dy);
    const FaceCoordinate u{ramp(point[u_axis] * cells, 0, 1), dx[u_axis], dy[u_axis]};
    const FaceCoordinate v{ramp(point[v_axis] * cells, 0, 1), dx[v_axis], dy[v_axis]};
    glm::vec4 reach(1);
    const float u_pixels = u.add_edges(reach);
    const float v_pixels = v.add_edges(reach);
    const float pixels = std::max(u_pixels, v_pixels);

    const auto face = static_cast<int>(hit.face);
    float light = known.glows ? 1 : shades_[face];
    const float contact = contact_strength * ramp(pixels, 1.5f, 5);
    if (contact > 0 && !known.glows && hit.part == 0)
        light *= 1 - contact * contact_shade(known, {u.within, v.within});
    if (style_.edges && known.level == 0)
        light *= 1 - edge_strength * std::max(u.line(u_pixels), v.line(v_pixels));
    const Paint paint = known.patterned ? patterned_paint(pixel, hit, depth) : known.paint;
    const glm::ivec4 bytes(reach * float{Outline::whole});
    const auto byte = [](auto value) { return static_cast<std::uint8_t>(value); };
    const float plane = glm::dot(layer_.rays().direction_at(pixel) * depth +
                                     glm::vec3(layer_.rays().origin_at(pixel) - layer_.rays().origin),
                                 volume_.normals[Axis]);
    return {paint.lit + paint.to_dark * (1 - light),
            {.depth = depth,
             .plane = plane,
             .reach = {byte(bytes.x), byte(bytes.y), byte(bytes.z), byte(bytes.w)},
             .facing = facings_[face],
             .crease = byte(255 * crease_strength * ramp(pixels, 1.5f, 6))}};
}

inline ShadedFace FaceShader::shade_square(glm::ivec2 pixel, const Hit& hit, float depth) {
    if (hit.face <= Face::pos_x) return shade_square<0>(pixel, hit, depth);
    return hit.face <= Face::pos_y ? shade_square<1>(pixel, hit, depth) : shade_square<2>(pixel, hit, depth);
}

/// For all but the sides of plain cubes.
ShadedFace FaceShader::shade_part(glm::ivec2 pixel, const Hit& hit, float depth) {
    if (hit.face == Face::none) return {known_face(hit).paint.lit, {.depth = depth}};
    const auto [ray, placed] = in_world(pixel, hit, depth);
    const glm::vec3 normal = layer_.voxels().shading_normal(ray, placed);
    const bool is_smooth = is_on_triangle(layer_.voxels(), hit);
    if (!is_smooth && std::abs(glm::dot(normal, volume_.normals[static_cast<int>(hit.face) / 2])) > 0.999f)
        return shade_square(pixel, hit, depth);
    const KnownFace& known = known_face(hit);
    const Paint paint =
        known.patterned || (is_smooth && !known.glows) ? patterned_paint(pixel, hit, depth) : known.paint;
    return {paint.lit + paint.to_dark * (known.glows ? 0 : 1 - shade_of(normal)), {.depth = depth}};
}

ShadedFace FaceShader::shade(glm::ivec2 pixel, const Hit& hit, float depth) {
    return hit.part == 0 && hit.face != Face::none ? shade_square(pixel, hit, depth)
                                                   : shade_part(pixel, hit, depth);
}

}  // namespace karst::modelling
