// The connectivity that mesh simplification needs. A wedge is a position with one set of attributes, as in
// meshoptimizer.
#pragma once

#include "formats/meshes/geometry/piece.h"

namespace karst::meshes {

/// A piece's vertices as a simplifier needs them, for any list of triangles over them. A place is a position.
/// It has a wedge for each material that meets there, and one for the triangles that blend several.
class WedgeMesh {
public:
    using Indices = std::vector<std::uint32_t>;  ///< Of wedges.

    /// An edge from one place to another, which begins at a corner of a list.
    struct Edge {
        std::uint32_t from, to;
        std::size_t corner;

        [[nodiscard]] std::pair<std::uint32_t, std::uint32_t> ends() const { return {from, to}; }
    };

    explicit WedgeMesh(const Piece& piece);

    /// The piece's own triangles.
    [[nodiscard]] const Indices& original() const { return original_; }
    [[nodiscard]] std::size_t wedge_count() const { return vertices_.size(); }
    [[nodiscard]] std::size_t place_count() const { return place_count_; }
    [[nodiscard]] std::uint32_t place_of(std::uint32_t wedge) const { return places_[wedge]; }
    [[nodiscard]] glm::dvec3 position_of(std::uint32_t wedge) const { return vertices_[wedge].position; }

    /// The normal of the triangle that has this corner, with a length of twice its area.
    [[nodiscard]] glm::dvec3 area_of(const Indices& indices, std::size_t corner) const;
    [[nodiscard]] bool is_flat(const Indices& indices, std::size_t corner) const {
        return area_of(indices, corner) == glm::dvec3(0);
    }
    /// Sorted by their ends.
    [[nodiscard]] std::vector<Edge> edges_of(const Indices& indices) const;

    /// Removes triangles with no area, each of which hides a T-junction. Flipping its long edge splits the
    /// triangle beyond instead, and moves no vertex.
    void mend_flat_triangles(Indices& indices) const;

    [[nodiscard]] Piece piece_of(const Indices& indices) const;

private:
    [[nodiscard]] Edge edge_from(const Indices& indices, std::size_t corner) const;

    bool smooth_;
    Indices original_;
    // By wedge.
    std::vector<PieceVertex> vertices_;
    std::vector<std::uint32_t> places_;
    std::size_t place_count_ = 0;
};

}  // namespace karst::meshes
