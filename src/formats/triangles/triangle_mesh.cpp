#include "formats/triangles/triangle_mesh.h"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>

#include "formats/bad_file.h"
#include "formats/limits.h"

namespace karst::triangles {
namespace {

int pixel_of(float t, Wrap wrap, int size) {
    if (!std::isfinite(t)) return 0;
    if (wrap == Wrap::repeat) t -= std::floor(t);
    if (wrap == Wrap::mirror) t = std::abs(std::remainder(t, 2.0f));
    return std::min(static_cast<int>(std::clamp(t, 0.0f, 1.0f) * static_cast<float>(size)), size - 1);
}

}  // namespace

glm::u8vec4 Texture::at(glm::vec2 uv) const {
    if (!picture) return glm::u8vec4(255);
    uv = uv * scale + offset;
    const std::size_t row = pixel_of(uv.y, wrap[1], picture->height);
    return picture->pixels[row * picture->width + pixel_of(uv.x, wrap[0], picture->width)];
}

glm::vec3 TriangleMesh::local(glm::dvec3 position) {
    constexpr double farthest = 1e30;
    for (const double value : {position.x, position.y, position.z}) {
        if (std::isnan(value) || std::abs(value) > farthest) refuse("a vertex has the coordinate {}", value);
    }
    if (!origin_) origin_ = position;
    return position - *origin_;
}

void TriangleMesh::add(const Triangle& triangle) {
    const glm::dvec3 first = triangle.corners[0].position;
    if (glm::cross(glm::dvec3(triangle.corners[1].position) - first,
                   glm::dvec3(triangle.corners[2].position) - first) == glm::dvec3(0))
        return;
    check_triangle_count(triangles.size() + 1);
    triangles.push_back(triangle);
}

void check_triangle_count(std::uint64_t count) {
    if (count > limits::triangles)
        throw_error(ErrorCode::too_large, "it is too large: it has more than {} triangles",
                    limits::triangles);
}

}  // namespace karst::triangles
