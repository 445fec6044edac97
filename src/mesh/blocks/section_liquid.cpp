// The liquid in a cell is a box from its floor up to its level. The faces of full cells and the open surface
// of low ones go through the greedy mesher of cubes. What is left is made a cell at a time, and then joined:
// the other faces of low cells, the strip of a side that stands above a lower neighbour, and the faces that a
// stair or a post takes a part of.
#include "mesh/blocks/section_liquid.h"

#include <algorithm>
#include <cassert>

#include "mesh/blocks/box_faces.h"
#include "mesh/blocks/face_axes.h"
#include "mesh/liquid_masks.h"

namespace karst {
namespace {

constexpr int steps_an_amount = mesh_steps / Liquid::full;

/// Where one section has a liquid.
struct WetRows {
    Rows wet{}, low{}, shared{};
};

/// The liquids that join it count too, unless it is to be found `alone`.
WetRows wet_rows_of(const Vicinity& vicinity, const BlockTypes& types, glm::ivec3 place, MaterialId id,
                    bool alone) {
    WetRows rows;
    const Section& ids = vicinity.section(place);
    const auto is_it = [&](MaterialId other) { return alone ? other == id : are_joined(types, id, other); };
    const auto cells_of = [&](const Section& values) {
        return alone ? mask_of(values, id) : joined_cells(values, types, id);
    };
    const bool is_shared = any_value(vicinity.liquid(place), is_it);
    if (!is_shared && !any_value(ids, is_it)) return rows;
    VoxelMask wet = cells_of(ids);
    if (is_shared) {
        VoxelMask shared = cells_of(vicinity.liquid(place));
        const VoxelMask closed = mask_where(ids, [&](MaterialId other) {
            return types[other].occludes || types[other].state == MatterState::liquid;
        });
        for (int brick = 0; brick < 64; ++brick) {
            shared[brick] &= ~closed[brick];
            wet[brick] |= shared[brick];
        }
        to_rows(shared, rows.shared);
    }
    to_rows(wet, rows.wet);
    if (!vicinity.fill(place).is(0)) {
        to_rows(low_cells(vicinity.fill(place)), rows.low);
        for (std::size_t i = 0; i < rows.low.size(); ++i) rows.low[i] &= rows.wet[i];
    }
    return rows;
}

/// `sections` is by `Face`, with the middle one last.
PaddedRows padded_from(const std::array<WetRows, 7>& sections, Rows WetRows::* member) {
    PaddedRows padded;
    padded.gather(
        [&](glm::ivec3 offset) -> const Rows& {
            for (int axis = 0; axis < 3; ++axis) {
                if (offset[axis] != 0) return sections[2 * axis + (offset[axis] + 1) / 2].*member;
            }
            return sections.back().*member;
        },
        false);
    return padded;
}

bool any_cell_in(const PaddedRows& cells) {
    std::uint32_t any = 0;
    for (const std::uint32_t row : cells.rows) any |= row;
    return (any & ((1u << PaddedRows::side) - 1)) != 0;
}

/// A bit for each of a row of cells whose surface lies lower than its partner's.
unsigned lower_in_row(const std::uint8_t* drops, const std::uint8_t* partners) {
    if (std::equal(drops, drops + section_side, partners)) return 0;
    unsigned bits = 0;
    for (int x = 0; x < section_side; ++x) bits |= static_cast<unsigned>(drops[x] > partners[x]) << x;
    return bits;
}

bool has_opaque_boxes(const BlockType& type) {
    return type.opacity == Opacity::opaque && !type.faces.empty() &&
           type.faces[0].facing < BlockQuad::towards_px_nz;
}

/// The faces of a block that lie in the plane of `quad` and point its way. Of a model, those are the
/// rectangles whose sides follow the axes.
std::vector<BlockQuad> faces_in_plane(const BlockType& type, const BlockQuad& quad) {
    const int axis = quad.facing / 2;
    std::vector<BlockQuad> found;
    if (!type.model) {
        std::ranges::copy_if(type.faces, std::back_inserter(found), [&](const BlockQuad& other) {
            return other.facing == quad.facing && other.low[axis] == quad.low[axis];
        });
        return found;
    }
    for (const BlockFace& face : *type.model) {
        const auto shares_a_line = [&](int corner) {
            return face.corners[corner][0] == face.corners[0][0] ||
                   face.corners[corner][1] == face.corners[0][1];
        };
        if (face.side != quad.facing || face.plane != quad.low[axis] || !shares_a_line(1) ||
            !shares_a_line(2))
            continue;
        BlockQuad& outline = found.emplace_back(quad);
        for (int side = 0; side < 2; ++side) {
            const auto [low, high] = std::minmax(face.corners[0][side], face.corners[3][side]);
            outline.low[side == 0 ? u_axis_of(axis) : v_axis_of(axis)] = low;
            outline.size[side] = static_cast<std::uint16_t>(high - low);
        }
    }
    return found;
}

/// Extends `run` over `next` if that follows it along u (side 0) or v (side 1), and one quad would look the
/// same as both.
bool join_onto(BlockQuad& run, const BlockQuad& next, int side) {
    const int axis = side == 0 ? u_axis_of(run.facing / 2) : v_axis_of(run.facing / 2);
    BlockQuad continued = run;
    continued.low[axis] = static_cast<std::uint16_t>(run.low[axis] + run.size[side]);
    continued.size[side] = next.size[side];
    if (continued != next) return false;
    for (int corner = 0; corner < 4; ++corner) {
        const int other = corner ^ 1 << side;
        if (run.light[corner] != run.light[other] ||
            (run.occlusion >> 2 * corner & 3) != (run.occlusion >> 2 * other & 3))
            return false;
    }
    run.size[side] = static_cast<std::uint16_t>(run.size[side] + next.size[side]);
    return true;
}

/// Joins the quads from `first` on. They face one way, and come row by row, in order along u.
void join_parts(std::size_t first, std::vector<BlockQuad>& quads) {
    if (quads.size() < first + 2) return;
    std::size_t end = first + 1;
    for (std::size_t i = end; i < quads.size(); ++i) {
        if (!join_onto(quads[end - 1], quads[i], 0)) quads[end++] = quads[i];
    }
    quads.resize(end);
    if (quads[first].facing / 2 != 1) return;

    // For each x and y in the section, the latest run that begins there.
    std::array<BlockQuad*, std::size_t{section_side} * section_side> latest{};
    end = first;
    for (std::size_t i = first; i < quads.size(); ++i) {
        const BlockQuad quad = quads[i];
        const int y = (quad.low[1] - quad.facing % 2) / mesh_steps;
        BlockQuad*& run = latest[quad.low[0] / mesh_steps % section_side + y % section_side * section_side];
        if (run != nullptr && join_onto(*run, quad, 1)) continue;
        run = &quads[end++];
        *run = quad;
    }
    quads.resize(end);
}

}  // namespace

SectionLiquid::SectionLiquid(const Vicinity& vicinity, const BlockTypes& types, glm::ivec3 place,
                             MaterialId id)
    : vicinity_(&vicinity), types_(&types), place_(place), id_(id) {
    std::array<WetRows, 7> sections;
    for (int face = types[id].hides_own_faces ? 0 : 6; face < 7; ++face)
        sections[face] = wet_rows_of(vicinity, types, place + normal_of(static_cast<Face>(face)), id, false);
    wet_ = padded_from(sections, &WetRows::wet);
    low_ = padded_from(sections, &WetRows::low);
    has_levels_ = any_cell_in(low_) || any_cell_in(padded_from(sections, &WetRows::shared));

    const auto is_other = [&](MaterialId other) { return other != id && are_joined(types, id, other); };
    const bool is_mixed =
        any_value(vicinity.section(place), is_other) || any_value(vicinity.liquid(place), is_other);
    const WetRows own = is_mixed ? wet_rows_of(vicinity, types, place, id, true) : sections.back();
    cells_ = own.wet;
    if (own.shared != no_cells)
        to_rows(mask_where(vicinity.section(place),
                           [&](MaterialId other) { return has_opaque_boxes(types[other]); }),
                boxed_);
    for (std::size_t i = 0; i < cells_.size(); ++i) {
        boxed_[i] &= own.shared[i];
        whole_[i] = static_cast<std::uint16_t>(cells_[i] & ~own.low[i] & ~boxed_[i]);
    }
    read_drops();
}

void SectionLiquid::read_drops() {
    for (int z = -1; z <= section_side; ++z) {
        for (int y = -1; y <= section_side; ++y) {
            for_each_bit(
                low_.rows[PaddedRows::index_of(y, z)] & ((1u << PaddedRows::side) - 1), [&](int bit) {
                    const glm::ivec3 cell(bit - 1, y, z);
                    const std::uint16_t fill =
                        vicinity_->fill(place_ + (cell >> 4)).get(Section::index_of(cell.x, y, z));
                    drops_[index_of(cell)] = static_cast<std::uint8_t>(Liquid::full - drawn_height_of(fill));
                });
        }
    }
}

/// The cells in which that face shows, unless the greedy mesher makes it.
Rows SectionLiquid::cells_with_part(Face face, const SectionShade& shade) const {
    const glm::ivec3 step = normal_of(face);
    const std::uint32_t joined = (*types_)[id_].hides_own_faces ? ~0u : 0;
    Rows rows;
    for (int z = 0; z < section_side; ++z) {
        for (int y = 0; y < section_side; ++y) {
            const int i = y + section_side * z;
            const std::uint32_t low = low_.shifted(y, z, glm::ivec3(0)) & cells_[i];
            const std::uint32_t shut = shade.occluders.shifted(y, z, step);
            const std::uint32_t open = ~(shut | (wet_.shifted(y, z, step) & joined));
            if (face == Face::pos_y) {
                rows[i] = static_cast<std::uint16_t>((low & shut) | (boxed_[i] & (low | open)));
                continue;
            }
            std::uint32_t partly_open = cells_[i] & low_.shifted(y, z, step) & joined;
            if (partly_open != 0 && face != Face::neg_y) {
                const glm::ivec3 first(0, y, z);
                partly_open &= lower_in_row(&drops_[index_of(first + step)], &drops_[index_of(first)]);
            }
            rows[i] = static_cast<std::uint16_t>(((low | boxed_[i]) & open) | partly_open);
        }
    }
    return rows;
}

/// The tops of the low cells that have no ceiling and no boxes. They are meshed as full ones, and then
/// lowered.
void SectionLiquid::add_open_surface(const SectionShade& shade, const Slopes* slopes, bool merge,
                                     std::vector<BlockQuad>& quads) const {
    std::array<Rows, 3> unlike{};
    CubeSet tops{{}, &shade.occluders, &unlike, id_, 1u << static_cast<int>(Face::pos_y)};
    for (int i = 0; i < std::ssize(cells_); ++i) {
        tops.cells[i] = static_cast<std::uint16_t>(cells_[i] & ~whole_[i] & ~boxed_[i]);
        if (tops.cells[i] == 0) continue;
        const glm::ivec3 first(0, i % section_side, i / section_side);
        for (const int axis : {0, 2}) {
            const std::uint8_t* const own = &drops_[index_of(first)];
            const std::uint8_t* const next =
                &drops_[index_of(first + normal_of(static_cast<Face>(2 * axis + 1)))];
            unlike[axis][i] = static_cast<std::uint16_t>(lower_in_row(own, next) | lower_in_row(next, own));
        }
    }
    const std::size_t first = quads.size();
    add_cubes(vicinity_->section(place_), tops, shade, slopes, merge, quads);
    for (BlockQuad& quad : std::span(quads).subspan(first)) {
        const glm::ivec3 above =
            glm::ivec3(quad.low[0], quad.low[1], quad.low[2]) / mesh_steps - shade.corner;
        const int drop = drops_[index_of(above - glm::ivec3(0, 1, 0))];
        quad.low[1] = static_cast<std::uint16_t>(quad.low[1] - steps_an_amount * drop);
        quad.material = id_;
    }
}

void SectionLiquid::add_part(glm::ivec3 cell, Face face, const SectionShade& shade,
                             std::vector<BlockQuad>& quads) const {
    const int facing = static_cast<int>(face);
    const int axis = facing / 2;
    const int top = steps_an_amount * height_at(cell);
    glm::ivec3 front = cell + normal_of(face);
    glm::ivec3 low(0);
    glm::ivec2 size(mesh_steps);
    low[axis] = facing % 2 * (axis == 1 ? top : mesh_steps);
    if (axis != 1) {
        low.y = (*types_)[id_].hides_own_faces ? steps_an_amount * height_at(front) : 0;
        size.y = top - low.y;
        assert(size.y > 0);
    }
    // A low surface is lit as a full one is, so its light does not jump as it rises. Under a ceiling it has
    // only its own cell.
    if (shade.occluders.at(front) != 0) front = cell;
    BlockQuad quad = quad_of(facing, low, size);
    quad.material = id_;
    if ((boxed_[cell.y + section_side * cell.z] >> cell.x & 1) == 0) {
        quads.push_back(placed_face(quad, cell, front, shade));
        return;
    }
    // Two faces in one plane would flicker, so the liquid leaves those parts to the block.
    const MaterialId block = vicinity_->section(place_).get(Section::index_of(cell.x, cell.y, cell.z));
    for (const BlockQuad& piece : quads_without({quad}, faces_in_plane((*types_)[block], quad)))
        quads.push_back(placed_face(piece, cell, front, shade));
}

void SectionLiquid::add_quads(const SectionShade& shade, const Slopes* slopes, bool merge,
                              std::vector<BlockQuad>& quads) const {
    if (whole_ != no_cells) {
        PaddedRows hiding = shade.occluders;
        if ((*types_)[id_].hides_own_faces) {
            for (std::size_t i = 0; i < hiding.rows.size(); ++i) hiding.rows[i] |= wet_.rows[i];
        }
        add_cubes(vicinity_->section(place_), {whole_, &hiding, nullptr, id_}, shade, slopes, merge, quads);
    }
    add_open_surface(shade, slopes, merge, quads);
    for (int facing = 0; facing < 6; ++facing) {
        const auto face = static_cast<Face>(facing);
        Rows rows = cells_with_part(face, shade);
        // On a face towards X, u runs along Z.
        const bool transposed = facing / 2 == 0;
        if (transposed) transpose(rows);
        const std::size_t first = quads.size();
        for (int row = 0; row < std::ssize(rows); ++row) {
            for_each_bit(rows[row], [&](int u) {
                const int y = row % section_side;
                const int across = row / section_side;
                add_part(transposed ? glm::ivec3(across, y, u) : glm::ivec3(u, y, across), face, shade,
                         quads);
            });
        }
        if (merge) join_parts(first, quads);
    }
}

}  // namespace karst
