// Colours the smooth surface as its mesh is drawn. The materials of a triangle's vertices are blended, and
// each shows the textures of the three faces that the normal points through.
#include "render/smooth_color.h"

#include <glm/common.hpp>

namespace karst {
namespace {

/// Glass and emitters end at the faces of their cells, so their colours must too.
bool blends_its_color(const Optics& optics) {
    return !optics.translucent && !optics.emits();
}

glm::vec3 triplanar_color(const Optics& optics, const SmoothPoint& at) {
    if (!optics.patterned) return optics.color;
    const glm::dvec3 voxel = glm::floor(at.own_point);
    const glm::vec3 squares = at.own_normal * at.own_normal;
    const glm::vec3 weights = squares * squares / glm::dot(squares, squares);
    glm::vec3 tint(0);
    for (int axis = 0; axis < 3; ++axis)
        tint += weights[axis] * texture_tint(optics, voxel, at.own_point - voxel,
                                             2 * axis + (at.own_normal[axis] > 0 ? 1 : 0));
    return glm::clamp(optics.color * tint, 0.0f, 1.0f);
}

}  // namespace

glm::vec3 smooth_color(const OpticsTable& optics, const Hit& hit, const SmoothPoint& at) {
    const auto optics_of_id = [&](int id) -> const Optics& {
        return optics.of(static_cast<MaterialId>(id), hit.model);
    };
    glm::ivec3 materials = at.materials;
    for (int i = 0; i < 3; ++i) {
        if (!blends_its_color(optics[hit]) || !blends_its_color(optics_of_id(materials[i])))
            materials[i] = hit.material;
    }
    const glm::vec3 shares = shell::color_shares(materials, at.weights);
    glm::vec3 color(0);
    for (int i = 0; i < 3; ++i) {
        if (shares[i] > 0) color += shares[i] * triplanar_color(optics_of_id(materials[i]), at);
    }
    return color;
}

glm::vec3 color_of_hit(const OpticsTable& optics, const Snapshot& voxels, const Ray& ray, const Hit& hit) {
    if (!is_on_triangle(voxels, hit)) return color_at(optics[hit], voxels, ray, hit);
    return smooth_color(optics, hit, smooth_point(voxels, hit, ray.at(hit.distance)));
}

}  // namespace karst
