// Looks up what the lanes of "face_lanes.h" need to know of each hit: its colour, the shade for its
// direction, and the voxels that stand beside its face.
#include "render/modelling/face_shader.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <cmath>
#include <glm/common.hpp>

#include "render/smooth_color.h"

namespace karst::modelling {
namespace {

/// For the solid that the eye is in.
constexpr float buried_shade = 0.45f;

/// Which voxels of the brick around `p` are not air. It counts from the trees' origin.
std::uint64_t solids_around(const Accel& accel, glm::ivec3 p) {
    if (static_cast<unsigned>(p.x | p.y | p.z) >= static_cast<unsigned>(accel.side())) return 0;
    const Accel::Cell cell = accel.find(p);
    if (cell.level > 0) return 0;
    if (cell.word < 0) return accel.leaf_bits(cell);
    return cell.word >= solid_word ? ~std::uint64_t{0} : 0;
}

}  // namespace

FaceStyle FaceStyle::of(const Camera& camera, bool edges) {
    FaceStyle style{edges, {0.68f, 1, 0.84f}, 0.54f};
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
                       FaceColumns& columns)
    : layer_(layer),
      volume_(volume),
      style_(style),
      columns_(columns),
      looks_(layer.looks(volume)),
      base_(VoxelPos::from(glm::clamp(volume.rays.origin, glm::dvec3(volume.accel->bounds().min.vec()),
                                      glm::dvec3(volume.accel->bounds().max.vec())))),
      setup_{.origin = volume.rays.origin - glm::dvec3(base_.vec()),
             .origin_dx = volume.rays.origin_dx,
             .origin_dy = volume.rays.origin_dy,
             .direction = volume.rays.direction,
             .direction_dx = volume.rays.direction_dx,
             .direction_dy = volume.rays.direction_dy,
             .thickness = volume.thickness,
             .pixel_width = static_cast<float>(glm::length(volume.rays.origin_dx)),
             .pixel_spread = glm::length(volume.rays.direction_dx),
             .edges = style.edges,
             .dimmed = volume.dimmed} {
    for (int face = 0; face < 6; ++face) {
        const glm::vec3 normal = volume.normals[face / 2] * (face % 2 == 0 ? -1.0f : 1.0f);
        const glm::ivec3 rounded(normal * 2.0f + 2.5f);
        shades_[face] = shade_of(normal);
        facings_[face] = static_cast<std::uint8_t>(1 + rounded.x + 5 * rounded.y + 25 * rounded.z);
    }
    shades_.back() = buried_shade;
}

float FaceShader::shade_of(glm::vec3 normal) const {
    const glm::vec3 shades(style_.shades.x, normal.y < 0 ? style_.underside : style_.shades.y,
                           style_.shades.z);
    // The last term tells apart the sides of a model that is turned by 45 degrees.
    return std::min(glm::dot(normal * normal, shades) - 0.12f * normal.x * normal.z, 1.0f);
}

/// As `FaceColumns::rim`. The nine cells lie in four bricks at most.
template <int Axis>
std::uint16_t FaceShader::rim_of(const Hit& hit) const {
    constexpr int u_axis = (Axis + 1) % 3;
    constexpr int v_axis = (Axis + 2) % 3;
    const Accel& accel = *volume_.accel;
    const glm::ivec3 front = hit.voxel - accel.origin + normal_of(hit.face);
    const auto cell = [&](int u, int v) {
        glm::ivec3 p = front;
        p[u_axis] += u - 1;
        p[v_axis] += v - 1;
        return p;
    };
    // How many of the three cells along an axis are in the first brick.
    const int first_u = brick_side - ((front[u_axis] - 1) & 3);
    const int first_v = brick_side - ((front[v_axis] - 1) & 3);
    const std::array<std::uint64_t, 4> bricks{
        solids_around(accel, cell(0, 0)), first_u < 3 ? solids_around(accel, cell(2, 0)) : 0,
        first_v < 3 ? solids_around(accel, cell(0, 2)) : 0,
        first_u < 3 && first_v < 3 ? solids_around(accel, cell(2, 2)) : 0};
    unsigned rim = 0;
    for (int bit = 0; bit < 9; ++bit) {
        const glm::ivec3 p = cell(bit % 3, bit / 3);
        const std::uint64_t brick = bricks[(bit % 3 >= first_u ? 1 : 0) + (bit / 3 >= first_v ? 2 : 0)];
        rim |= static_cast<unsigned>(brick >> child_index(p.x, p.y, p.z, 0) & 1) << bit;
    }
    for (unsigned left = layer_.has_gaps() ? rim : 0; left != 0; left &= left - 1) {
        const int bit = std::countr_zero(left);
        if (layer_.optics().of(accel.get(accel.origin + cell(bit % 3, bit / 3)), hit.model).lets_light_by())
            rim ^= 1U << bit;
    }
    return static_cast<std::uint16_t>(rim);
}

inline int FaceShader::known_rim(const Hit& hit) {
    const glm::uvec3 at(hit.voxel.vec());
    KnownRim& known =
        rims_[(at.x * 5 + at.y * 23 + at.z * 59 + static_cast<unsigned>(hit.face) * 37) % rims_.size()];
    if (known.voxel == hit.voxel && known.face == hit.face) return known.rim;
    known = {hit.voxel, hit.face};
    if (hit.face <= Face::pos_x) {
        known.rim = rim_of<0>(hit);
    } else {
        known.rim = hit.face <= Face::pos_y ? rim_of<1>(hit) : rim_of<2>(hit);
    }
    return known.rim;
}

/// For all that is not a plain cube of one colour.
void FaceShader::refine(int lane, glm::ivec2 pixel, Hit hit, float depth) {
    const glm::vec3 direction = layer_.rays().direction_at(pixel);
    const float length = glm::length(direction);
    const Ray ray{layer_.rays().origin_at(pixel), direction / length};
    hit.distance = depth * length;
    const Optics& optics = layer_.optics()[hit];
    const auto paint = [&](glm::vec3 color) {
        const Paint made = Paint::of(color, layer_.tint());
        columns_.lit[lane] = made.lit;
        columns_.unlit[lane] = made.unlit;
    };
    const auto turn_to = [&](glm::vec3 normal) {
        if (!optics.emits()) columns_.light[lane] = shade_of(normal);
        columns_.axis[lane] = FaceColumns::no_square;
        batch_facings_[lane] = 0;
    };
    if (is_on_triangle(layer_.voxels(), hit)) {
        const SmoothPoint at = smooth_point(layer_.voxels(), hit, ray.at(hit.distance));
        if (optics.patterned || !optics.emits()) paint(smooth_color(layer_.optics(), hit, at));
        turn_to(at.normal);
        return;
    }
    if (optics.patterned) paint(color_at(optics, layer_.voxels(), ray, hit));
    if (hit.part == 0) return;
    const glm::vec3 normal = layer_.voxels().normal(hit);
    if (std::abs(glm::dot(normal, volume_.normals[columns_.axis[lane]])) < 0.999f) turn_to(normal);
}

void FaceShader::add(glm::ivec2 pixel, const Hit& hit, float depth) {
    assert(!full());
    static_assert(static_cast<int>(Face::none) / 2 == FaceColumns::no_square);
    const int lane = size_++;
    const auto face = static_cast<int>(hit.face);
    const VoxelLayer::Look& look = looks_[std::min<std::size_t>(hit.material, looks_.size() - 1)];
    const Accel& accel = *volume_.accel;
    const int level = accel.has_levels && accel.bounds().contains(hit.voxel)
                          ? accel.find(hit.voxel - accel.origin).level
                          : 0;
    const bool has_face = hit.face != Face::none;
    const bool is_large =
        (setup_.pixel_width + setup_.pixel_spread * depth) * FaceColumns::least_contact_pixels < 1;
    FaceColumns& c = columns_;
    c.x[lane] = static_cast<float>(pixel.x);
    c.y[lane] = static_cast<float>(pixel.y);
    c.depth[lane] = depth;
    for (int a = 0; a < 3; ++a) c.corner[a][lane] = (hit.voxel.vec()[a] >> level << level) - base_.vec()[a];
    c.width[lane] = 1 << level;
    c.axis[lane] = face / 2;
    c.rim[lane] = is_large && has_face && hit.part == 0 && level == 0 && !look.glows ? known_rim(hit) : 0;
    c.light[lane] = look.glows ? 1 : shades_[face];
    c.lit[lane] = look.paint.lit;
    c.unlit[lane] = look.paint.unlit;
    batch_facings_[lane] = facings_[face];
    if (has_face && (hit.part != 0 || look.patterned)) refine(lane, pixel, hit, depth);
}

}  // namespace karst::modelling
