// The triangles and materials that the readers of meshes hand to the voxeliser.
#pragma once

#include <glm/vec2.hpp>

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "formats/color_table.h"
#include "formats/images/encoders.h"

namespace karst::triangles {

enum class Wrap : std::uint8_t { repeat, clamp, mirror };

struct Texture {
    std::shared_ptr<const BytePicture> picture{};  ///< None is white.
    std::array<Wrap, 2> wrap{};
    glm::vec2 scale{1}, offset{0};
    glm::vec2 turn{1, 0};     ///< The cosine and sine of a rotation, after `scale` and before `offset`.
    std::uint8_t uv_set = 0;  ///< 0 is `Corner::uv`, and the others are in `TriangleMesh::more_uvs`.

    /// The nearest pixel. The picture spans 0 to 1 from its top left corner.
    [[nodiscard]] glm::u8vec4 at(glm::vec2 uv) const;
};

/// What the inside of glass does to light. Lengths are in the mesh's units.
struct Absorption {
    glm::vec3 color{1};  ///< What white light has become after `depth`.
    double depth = 0;
    double thickness = 0;  ///< The way through the object. 0 means that it absorbs nothing.
};

/// A mesh's material. Each texture multiplies the value before it.
struct MeshMaterial {
    glm::vec4 color{0.6f, 0.6f, 0.6f, 1};  ///< Linear.
    Texture color_map{};
    glm::vec3 emission{0};
    Texture emission_map{};
    Finish finish{};
    Texture metal_map{};  ///< Roughness is green, and metal blue.
    float cutoff = 0;     ///< Where alpha is below this there is no surface.
    /// Nor is there where this is clear or, if the picture has no alpha, dark.
    Texture mask{};
    bool blends = false;  ///< Whether the surface is glass as far as its alpha is below 1.
    Texture glass_map{};  ///< Red multiplies `finish.glass`.
    Absorption absorption{};
    /// The specular colour and the glossiness. With them `color` is the diffuse colour, and they decide metal
    /// and roughness.
    std::optional<glm::vec4> specular{};
    Texture specular_map{};
    bool metal_hides_glass = false;  ///< Whether `finish.glass` is a share of only what is not metal.
    bool keeps_color = false;        ///< Whether a lamp keeps its colour when its light has another.
};

struct Corner {
    glm::vec3 position{0};  ///< From `TriangleMesh::local`.
    glm::vec2 uv{0};
    glm::vec3 color{1};  ///< Linear.
    float alpha = 1;
    std::uint32_t more_uvs = 0;  ///< Where its sets from 1 on start in `TriangleMesh::more_uvs`.
};

struct Triangle {
    std::array<Corner, 3> corners;  ///< Anticlockwise from outside.
    std::uint32_t material = 0;
};

/// Both calls throw `Exception`.
class TriangleMesh {
public:
    /// A position relative to the first that was asked for, so that floats do for a mesh far from the origin.
    [[nodiscard]] glm::vec3 local(glm::dvec3 position);
    /// One with no area is dropped.
    void add(const Triangle& triangle);

    std::vector<Triangle> triangles;
    /// The first is grey, for a mesh without colours; the second is white, for one with only its corners'.
    std::vector<MeshMaterial> materials{MeshMaterial{}, MeshMaterial{.color = glm::vec4(1)}};
    static constexpr std::uint32_t grey = 0, white = 1;
    /// The further texture coordinates of corners whose material has several sets.
    std::vector<glm::vec2> more_uvs;

private:
    std::optional<glm::dvec3> origin_;
};

/// Throws beyond `limits::triangles`.
void check_triangle_count(std::uint64_t count);

/// Cuts flat polygons into triangles: convex ones as a fan, and concave ones by ear clipping.
class Triangulator {
public:
    /// Throws once all the concave polygons together have taken too much work.
    void add(std::vector<Corner>& corners, std::uint32_t material, TriangleMesh& mesh);

private:
    [[nodiscard]] bool is_ear(const std::vector<Corner>& corners, std::size_t tip, glm::dvec3 normal);

    std::uint64_t work_ = 0;
};

}  // namespace karst::triangles
