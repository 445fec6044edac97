// The quads of a liquid that fills some cells only partly, or shares them with other blocks.
#pragma once

#include "karst/voxel/liquid.h"
#include "mesh/blocks/section_faces.h"
#include "mesh/vicinity.h"

namespace karst {

/// One liquid in a section, and in the cells that touch its faces. It borrows its arguments.
class SectionLiquid {
public:
    /// `id` must be a liquid that `has_level`.
    SectionLiquid(const Vicinity& vicinity, const BlockTypes& types, glm::ivec3 place, MaterialId id);

    [[nodiscard]] MaterialId id() const { return id_; }
    /// Whether any of those cells is low or shared. If none is, it is made of plain cubes.
    [[nodiscard]] bool has_levels() const { return has_levels_; }
    /// Those in the section that hold it.
    [[nodiscard]] const Rows& cells() const { return cells_; }

    /// The arguments are those of `add_cubes`.
    void add_quads(const SectionShade& shade, const Slopes* slopes, bool merge,
                   std::vector<BlockQuad>& quads) const;

private:
    static constexpr std::size_t index_of(glm::ivec3 cell) {
        return cell.x + 1 + PaddedRows::side * PaddedRows::index_of(cell.y, cell.z);
    }

    void read_drops();
    /// From 0 in a dry cell to `Liquid::full`.
    [[nodiscard]] int height_at(glm::ivec3 cell) const {
        return static_cast<int>(wet_.at(cell)) * Liquid::full - drops_[index_of(cell)];
    }
    [[nodiscard]] Rows cells_with_part(Face face, const SectionShade& shade) const;
    void add_open_surface(const SectionShade& shade, const Slopes* slopes, bool merge,
                          std::vector<BlockQuad>& quads) const;
    void add_part(glm::ivec3 cell, Face face, const SectionShade& shade, std::vector<BlockQuad>& quads) const;

    const Vicinity* vicinity_;
    const BlockTypes* types_;
    glm::ivec3 place_;
    MaterialId id_;
    bool has_levels_ = false;
    Rows cells_{};
    Rows boxed_{};  // Those that it shares with opaque boxes or faces.
    Rows whole_{};  // Those that are full, and not boxed.
    // The cells that hold it or a liquid that joins it, and those of them that are low.
    PaddedRows wet_{}, low_{};
    // By `index_of`: how far its surface lies below the top of each low cell.
    std::array<std::uint8_t, std::size_t{PaddedRows::side} * PaddedRows::side * PaddedRows::side> drops_{};
};

}  // namespace karst
