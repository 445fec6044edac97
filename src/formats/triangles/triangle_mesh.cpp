// Adds checked triangles to a mesh, samples its textures, and triangulates polygons.
#include "formats/triangles/triangle_mesh.h"

#include <glm/geometric.hpp>

#include <algorithm>
#include <cmath>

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

constexpr std::uint64_t max_work = 1 << 27;

/// Above 0 if a, b, c go anticlockwise round `normal`.
double turn(glm::dvec3 a, glm::dvec3 b, glm::dvec3 c, glm::dvec3 normal) {
    return glm::dot(glm::cross(b - a, c - a), normal);
}

std::array<Corner, 3> around(const std::vector<Corner>& corners, std::size_t tip) {
    const std::size_t count = corners.size();
    return {corners[(tip + count - 1) % count], corners[tip], corners[(tip + 1) % count]};
}

}  // namespace

glm::u8vec4 Texture::at(glm::vec2 uv) const {
    if (!picture) return glm::u8vec4(255);
    uv *= scale;
    uv = glm::vec2(turn.x * uv.x + turn.y * uv.y, turn.x * uv.y - turn.y * uv.x) + offset;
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

bool Triangulator::is_ear(const std::vector<Corner>& corners, std::size_t tip, glm::dvec3 normal) {
    work_ += corners.size();
    if (work_ > max_work)
        throw_error(ErrorCode::too_large,
                    "its concave faces have too many corners; export it with triangles");
    const std::array<Corner, 3> ear = around(corners, tip);
    const glm::vec3 a = ear[0].position;
    const glm::vec3 b = ear[1].position;
    const glm::vec3 c = ear[2].position;
    return turn(a, b, c, normal) >= 0 && std::ranges::none_of(corners, [&](const Corner& other) {
               const glm::vec3 p = other.position;
               return p != a && p != b && p != c &&
                      std::min({turn(a, b, p, normal), turn(b, c, p, normal), turn(c, a, p, normal)}) >= 0;
           });
}

void Triangulator::add(std::vector<Corner>& corners, std::uint32_t material, TriangleMesh& mesh) {
    glm::dvec3 normal(0);
    for (std::size_t i = 2; i < corners.size(); ++i) {
        const glm::dvec3 first = corners[0].position;
        normal +=
            glm::cross(glm::dvec3(corners[i - 1].position) - first, glm::dvec3(corners[i].position) - first);
    }
    bool concave = false;
    for (std::size_t i = 0; i < corners.size(); ++i) {
        const auto [a, b, c] = around(corners, i);
        concave = concave || turn(a.position, b.position, c.position, normal) < 0;
    }
    // One that crosses itself runs out of ears, and what is left of it becomes a fan.
    for (std::size_t tip = 0, misses = 0; concave && corners.size() > 3 && misses < corners.size();) {
        tip %= corners.size();
        if (is_ear(corners, tip, normal)) {
            mesh.add({around(corners, tip), material});
            corners.erase(corners.begin() + static_cast<std::ptrdiff_t>(tip));
            misses = 0;
        } else {
            ++tip;
            ++misses;
        }
    }
    for (std::size_t i = 2; i < corners.size(); ++i)
        mesh.add({{corners[0], corners[i - 1], corners[i]}, material});
}

}  // namespace karst::triangles
