// A scratch file of meshed chunks, which lets an export be larger than memory.
#pragma once

#include <functional>
#include <glm/common.hpp>
#include <glm/mat4x4.hpp>
#include <glm/vec2.hpp>

#include "core/files/file_set.h"
#include "formats/meshes/geometry/piece.h"
#include "formats/meshes/surfaces.h"

namespace karst::meshes {

struct Bounds {
    glm::dvec3 low{std::numeric_limits<double>::infinity()}, high{-low};

    void add(glm::dvec3 point) {
        low = glm::min(low, point);
        high = glm::max(high, point);
    }
    /// The greatest distance from `point` along any axis.
    [[nodiscard]] double reach_from(glm::dvec3 point) const {
        const glm::dvec3 reach = glm::max(high - point, point - low);
        return std::max({reach.x, reach.y, reach.z});
    }
};

/// A piece as a file needs it.
struct PlacedPiece {
    struct Vertex {
        glm::dvec3 position;
        glm::vec3 normal;
        glm::vec2 uv;  ///< Across and down the surface's texture, if it has one.
        std::uint32_t surface;
    };

    std::vector<Vertex> vertices;
    std::vector<std::array<std::uint32_t, 3>> triangles;

    [[nodiscard]] std::uint32_t surface_of(const std::array<std::uint32_t, 3>& triangle) const {
        return majority_of(vertices[triangle[0]].surface, vertices[triangle[1]].surface,
                           vertices[triangle[2]].surface);
    }
};

/// Keeps meshes on the disk until all is known that a file must say first: counts, bounds and materials.
class Spool {
public:
    struct Mesh {
        std::uint64_t offset = 0, pieces = 0, triangles = 0;
        Bounds bounds{};
    };

    Spool(StagedFile file, Surfaces surfaces) : file_(std::move(file)), surfaces_(std::move(surfaces)) {}

    /// Pieces go to the mesh that was begun last. Returns its index.
    std::size_t begin_mesh();
    void add(Piece piece, ChunkPos position, const MaterialTable& materials, const Textures* own_textures);

    /// Once all is added. Triangles stay anticlockwise if the matrix mirrors.
    void read(std::size_t mesh, const glm::dmat4& placement,
              const std::function<void(const PlacedPiece&)>& visit);

    [[nodiscard]] const Mesh& mesh(std::size_t index) const { return meshes_[index]; }
    [[nodiscard]] const std::vector<Surface>& surfaces() const { return surfaces_.all(); }
    /// Whether all calls so far have worked.
    [[nodiscard]] Result<> status() const { return file_.status(); }

private:
    StagedFile file_;
    std::uint64_t size_ = 0;
    Surfaces surfaces_;
    std::vector<Mesh> meshes_;
};

}  // namespace karst::meshes
