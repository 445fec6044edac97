// Numbers wedges and positions with meshoptimizer's vertex remapping, and removes degenerate triangles by
// edge flips.
#include "formats/meshes/geometry/wedge_mesh.h"

#include <meshoptimizer.h>

#include <algorithm>
#include <array>
#include <glm/geometric.hpp>
#include <glm/vec4.hpp>
#include <map>

namespace karst::meshes {
namespace {

/// Numbers equal values alike, and leaves one of each.
template <class T>
std::vector<std::uint32_t> deduplicate(std::vector<T>& values) {
    std::vector<std::uint32_t> numbers(values.size());
    const std::size_t count = meshopt_generateVertexRemap(numbers.data(), nullptr, values.size(),
                                                          values.data(), values.size(), sizeof(T));
    meshopt_remapVertexBuffer(values.data(), values.data(), values.size(), sizeof(T), numbers.data());
    values.resize(count);
    return numbers;
}

/// The first corner of this one's triangle.
constexpr std::size_t first_of(std::size_t corner) {
    return corner - corner % 3;
}

constexpr std::size_t next(std::size_t corner) {
    return first_of(corner) + (corner + 1) % 3;
}

}  // namespace

WedgeMesh::WedgeMesh(const Piece& piece) : smooth_(piece.smooth) {
    constexpr int blend = -1;
    const auto vertex = [&](std::size_t corner) -> const PieceVertex& {
        return piece.vertices[piece.indices[corner]];
    };
    std::vector<glm::ivec4> wedges;
    for (std::size_t i = 0; i < piece.indices.size(); ++i) {
        const std::uint32_t material = vertex(i).material;
        const bool pure = material == vertex(next(i)).material && material == vertex(next(next(i))).material;
        wedges.emplace_back(vertex(i).position, pure ? static_cast<int>(material) : blend);
    }
    original_ = deduplicate(wedges);
    vertices_.resize(wedges.size());
    for (std::size_t i = 0; i < original_.size(); ++i) vertices_[original_[i]] = vertex(i);
    std::vector<glm::ivec3> positions(wedges.begin(), wedges.end());
    places_ = deduplicate(positions);
    place_count_ = positions.size();
}

glm::dvec3 WedgeMesh::area_of(const Indices& indices, std::size_t corner) const {
    const glm::dvec3 start = position_of(indices[corner]);
    return glm::cross(position_of(indices[next(corner)]) - start,
                      position_of(indices[next(next(corner))]) - start);
}

WedgeMesh::Edge WedgeMesh::edge_from(const Indices& indices, std::size_t corner) const {
    return {places_[indices[corner]], places_[indices[next(corner)]], corner};
}

std::vector<WedgeMesh::Edge> WedgeMesh::edges_of(const Indices& indices) const {
    std::vector<Edge> edges(indices.size());
    for (std::size_t i = 0; i < indices.size(); ++i) edges[i] = edge_from(indices, i);
    std::ranges::sort(edges, {}, &Edge::ends);
    return edges;
}

void WedgeMesh::mend_flat_triangles(Indices& indices) const {
    std::vector<std::size_t> long_edges;
    for (std::size_t i = 0; i < indices.size(); ++i) {
        const glm::dvec3 third = position_of(indices[next(next(i))]);
        if (is_flat(indices, i) &&
            glm::dot(position_of(indices[i]) - third, position_of(indices[next(i)]) - third) < 0)
            long_edges.push_back(i);
    }
    if (long_edges.empty()) return;
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::size_t> corners;
    for (std::size_t i = 0; i < indices.size(); ++i) corners[edge_from(indices, i).ends()] = i;
    const auto replace = [&](std::size_t first, const std::array<std::uint32_t, 3>& triangle) {
        std::ranges::copy(triangle, &indices[first]);
        for (std::size_t i = first; i < first + 3; ++i) corners[edge_from(indices, i).ends()] = i;
    };
    const auto turn = [&](std::size_t corner) {
        const Edge edge = edge_from(indices, corner);
        const auto beyond = corners.find({edge.to, edge.from});
        if (beyond == corners.end() || is_flat(indices, beyond->second)) return false;
        const std::size_t other = beyond->second;
        const std::uint32_t middle = indices[next(next(corner))];
        const std::uint32_t apex = indices[next(next(other))];
        if (corners.contains({places_[middle], places_[apex]})) return false;
        corners.erase(beyond);
        corners.erase(edge.ends());
        replace(first_of(corner), {apex, indices[other], middle});
        replace(first_of(other), {apex, middle, indices[next(other)]});
        return true;
    };
    // One that lies against another must wait for that.
    for (std::size_t mended = 1; mended > 0;) mended = std::erase_if(long_edges, turn);
}

Piece WedgeMesh::piece_of(const Indices& indices) const {
    if (smooth_) return {true, vertices_, indices};
    Piece piece;
    for (std::size_t i = 0; i < indices.size(); ++i) {
        PieceVertex vertex = vertices_[indices[first_of(i)]];
        vertex.position = vertices_[indices[i]].position;
        if (!is_flat(indices, i)) vertex.normal = glm::normalize(area_of(indices, i)) + 0.0;
        piece.vertices.push_back(vertex);
        piece.indices.push_back(static_cast<std::uint32_t>(i));
    }
    return piece;
}

}  // namespace karst::meshes
