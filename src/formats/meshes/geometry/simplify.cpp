// meshoptimizer does the simplifying. It may fold the surface over, or two edges into one, or a small part
// into nothing, so the places where it does are frozen and it is run again.
#include "formats/meshes/geometry/piece.h"

#include <meshoptimizer.h>

#include <algorithm>
#include <glm/geometric.hpp>
#include <numeric>
#include <random>

#include "formats/meshes/geometry/wedge_mesh.h"

namespace karst::meshes {
namespace {

using Indices = WedgeMesh::Indices;
using Edge = WedgeMesh::Edge;

/// A fold is only ugly, and is given up on sooner.
constexpr int attempts_at_folds = 6, max_attempts = 16;
constexpr double cosine_of_fold = -0.98;
constexpr int corners_of_tetrahedron = 12;

/// Version 0.18 lets a triangle turn over by way of having no area, which on a flat grid happens all the
/// time. So it is shown points that are out of line within their planes, by under a step.
std::vector<glm::vec3> jittered_positions(const WedgeMesh& mesh) {
    const Indices& indices = mesh.original();
    std::vector<glm::dvec3> facing(mesh.place_count(), glm::dvec3(0));
    for (std::size_t i = 0; i < indices.size(); ++i)
        facing[mesh.place_of(indices[i])] += glm::abs(mesh.area_of(indices, i));
    std::mt19937 random;  // The standard fixes its numbers.
    std::vector<glm::dvec3> offsets(facing.size(), glm::dvec3(0));
    for (std::size_t place = 0; place < facing.size(); ++place) {
        for (int axis = 0; axis < 3; ++axis) {
            if (facing[place][axis] == 0)
                offsets[place][axis] = static_cast<double>(random() % 128) / 128 - 0.5;
        }
    }
    std::vector<glm::vec3> positions(mesh.wedge_count());
    for (std::uint32_t i = 0; i < positions.size(); ++i)
        positions[i] = mesh.position_of(i) + offsets[mesh.place_of(i)];
    return positions;
}

/// The connected components, by union-find: for each place, one that stands for all that are connected to it.
Indices parts_of(const WedgeMesh& mesh) {
    Indices parts(mesh.place_count());
    std::iota(parts.begin(), parts.end(), 0);
    const auto root = [&](std::uint32_t place) {
        while (parts[place] != place) place = parts[place] = parts[parts[place]];
        return place;
    };
    const Indices& indices = mesh.original();
    for (std::size_t i = 0; i < indices.size(); ++i)
        parts[root(mesh.place_of(indices[i]))] = root(mesh.place_of(indices[i - i % 3]));
    for (std::uint32_t place = 0; place < parts.size(); ++place) parts[place] = root(place);
    return parts;
}

auto edges_between(const std::vector<Edge>& edges, std::uint32_t from, std::uint32_t to) {
    return std::ranges::equal_range(edges, std::pair(from, to), {}, &Edge::ends);
}

class Simplifier {
public:
    explicit Simplifier(const WedgeMesh& mesh)
        : mesh_(mesh),
          positions_(jittered_positions(mesh)),
          frozen_(mesh.place_count()),
          parts_(parts_of(mesh)) {}

    [[nodiscard]] Indices run(float error, bool keep_manifold) {
        if (keep_manifold) freeze_rim();
        for (int attempt = 1; attempt <= max_attempts; ++attempt) {
            Indices fewer = simplified(error);
            const std::vector<Edge> edges = mesh_.edges_of(fewer);
            const bool broken = keep_manifold && freeze_faults(fewer, edges);
            const bool folded = attempt < attempts_at_folds && freeze_folds(fewer, edges);
            const bool lost = freeze_lost_parts(edges);
            if (!broken && !folded && !lost) return fewer;
        }
        return mesh_.original();
    }

private:
    /// Keeps the triangles that touch a frozen place as they are.
    [[nodiscard]] Indices simplified(float error) const {
        Indices kept;
        Indices loose;
        for (auto corner = mesh_.original().begin(); corner != mesh_.original().end(); corner += 3) {
            const bool keep =
                std::any_of(corner, corner + 3, [&](std::uint32_t i) { return frozen_[mesh_.place_of(i)]; });
            std::copy_n(corner, 3, std::back_inserter(keep ? kept : loose));
        }
        if (loose.empty()) return kept;
        const float size = meshopt_simplifyScale(&positions_[0].x, positions_.size(), sizeof(glm::vec3));
        Indices fewer(loose.size());
        fewer.resize(meshopt_simplify(fewer.data(), loose.data(), loose.size(), &positions_[0].x,
                                      positions_.size(), sizeof(glm::vec3), 0, error * piece_steps / size,
                                      meshopt_SimplifyLockBorder));
        kept.insert(kept.end(), fewer.begin(), fewer.end());
        mesh_.mend_flat_triangles(kept);
        return kept;
    }

    /// Freezes the piece's open border, or else this piece and the next could both join the same two points
    /// of it.
    void freeze_rim() {
        const std::vector<Edge> edges = mesh_.edges_of(mesh_.original());
        for (const Edge& edge : edges) {
            if (edges_between(edges, edge.to, edge.from).empty())
                frozen_[edge.from] = frozen_[edge.to] = true;
        }
    }

    /// Freezes the ends of edges that run the same way twice, and of triangles with no area. Returns false if
    /// there are none.
    bool freeze_faults(const Indices& indices, const std::vector<Edge>& edges) {
        std::vector<std::uint32_t> faulty;
        for (std::size_t i = 0; i < edges.size(); ++i) {
            if (mesh_.is_flat(indices, edges[i].corner) || (i > 0 && edges[i].ends() == edges[i - 1].ends()))
                faulty.insert(faulty.end(), {edges[i].from, edges[i].to});
        }
        // A place that is at fault again freezes its neighbours.
        const std::vector<bool> before = frozen_;
        std::vector<bool> spreads(frozen_.size());
        for (const std::uint32_t place : faulty) (before[place] ? spreads : frozen_)[place] = true;
        for (const Edge& edge : edges) frozen_[edge.to] = frozen_[edge.to] || spreads[edge.from];
        return !faulty.empty();
    }

    /// Freezes the edges whose two triangles lie back to back. Returns false if that freezes nothing new.
    bool freeze_folds(const Indices& indices, const std::vector<Edge>& edges) {
        bool any = false;
        for (const Edge& edge : edges) {
            const auto opposite = edges_between(edges, edge.to, edge.from);
            if (opposite.size() != 1 || frozen_[edge.from]) continue;
            const glm::dvec3 a = mesh_.area_of(indices, edge.corner);
            const glm::dvec3 b = mesh_.area_of(indices, opposite[0].corner);
            if (glm::dot(a, b) < cosine_of_fold * glm::length(a) * glm::length(b))
                any = frozen_[edge.from] = true;
        }
        return any;
    }

    /// Freezes the closed parts that have too few triangles left to enclose anything. Returns false if that
    /// freezes nothing new.
    bool freeze_lost_parts(const std::vector<Edge>& edges) {
        std::vector<int> corners(parts_.size());
        for (const Edge& edge : edges)
            corners[parts_[edge.from]] +=
                edges_between(edges, edge.to, edge.from).empty() ? corners_of_tetrahedron : 1;
        bool any = false;
        for (std::size_t place = 0; place < parts_.size(); ++place) {
            if (!frozen_[place] && corners[parts_[place]] < corners_of_tetrahedron)
                any = frozen_[place] = true;
        }
        return any;
    }

    const WedgeMesh& mesh_;
    std::vector<glm::vec3> positions_;  // By wedge.
    // By place.
    std::vector<bool> frozen_;
    Indices parts_;
};

}  // namespace

void simplify(Piece& piece, float error, bool keep_manifold) {
    if (piece.indices.empty()) return;
    const WedgeMesh mesh(piece);
    const Indices fewer = Simplifier(mesh).run(error, keep_manifold);
    if (fewer.size() < piece.indices.size()) piece = mesh.piece_of(fewer);
}

void compact(Piece& piece) {
    std::vector<PieceVertex>& vertices = piece.vertices;
    Indices& indices = piece.indices;
    if (indices.empty() || !piece.uvs.empty()) return;
    Indices numbers(vertices.size());
    const std::size_t count =
        meshopt_generateVertexRemap(numbers.data(), indices.data(), indices.size(), vertices.data(),
                                    vertices.size(), sizeof(PieceVertex));
    meshopt_remapVertexBuffer(vertices.data(), vertices.data(), vertices.size(), sizeof(PieceVertex),
                              numbers.data());
    meshopt_remapIndexBuffer(indices.data(), indices.data(), indices.size(), numbers.data());
    vertices.resize(count);
}

}  // namespace karst::meshes
