#include "world/store/coarse.h"

#include <cassert>

#include "voxel/cells.h"
#include "voxel/nearness.h"
#include "voxel/overlay.h"
#include "voxel/section_masks.h"

namespace karst {
namespace {

enum class Matter : std::uint8_t { none, fluid, solid };

Matter matter_of(MaterialId id, const MaterialTable& materials) {
    if (id == air) return Matter::none;
    return is_solid(id, materials) ? Matter::solid : Matter::fluid;
}

// Distances here are signed, in the steps of `Chunk::nearness`.
constexpr int cell_steps = static_cast<int>(nearness_steps_per_voxel);
constexpr int far_steps = max_nearness + 1;

struct CoarseCell {
    MaterialId id = air;
    Matter matter = Matter::none;
    int distance = far_steps;

    CoarseCell() = default;
    CoarseCell(MaterialId material, int nearness, const MaterialTable& materials)
        : id(material),
          matter(matter_of(material, materials)),
          distance(matter == Matter::solid ? nearness - far_steps : far_steps - nearness) {}
    CoarseCell(const Chunk& chunk, int s, int index, const MaterialTable& materials)
        : CoarseCell(chunk.ids.section(s).get(index), chunk.nearness.section(s).get(index), materials) {}

    /// The matter decides the sign, so a distance of the other sign puts the surface at the centre.
    /// What is far stays so, as everything is in a world of blocks.
    void set_distance(int steps) {
        if (std::abs(steps) == far_steps) steps = matter == Matter::solid ? -far_steps : far_steps;
        distance =
            matter == Matter::solid ? std::clamp(steps, -far_steps, -1) : std::clamp(steps, 1, far_steps);
    }
    [[nodiscard]] std::uint16_t nearness() const {
        return static_cast<std::uint16_t>(far_steps - std::abs(distance));
    }
};

/// What the edits did within a cell. docs/save-format.md gives its bits in an overlay.
struct CellEdits {
    static constexpr int added = 0x100;           // Matter of the rank of `id` was added.
    static constexpr int recolored = 0x200;       // `id` is a new material that nothing untouched covers.
    static constexpr int lost_solid = 0x400;      // Some solid voxel is solid no more.
    static constexpr int lost_matter = 0x800;     // Some voxel became air.
    static constexpr int clears_solid = 0x1000;   // Most of the solid children are solid no more.
    static constexpr int clears_matter = 0x2000;  // Most of the children that were not air are air.
    static constexpr int all_flags = 0x3F00;
    static constexpr int inside = 0x4000;  // The sign of `distance`.

    int flags = 0;
    MaterialId id = air;
    int distance = far_steps;  // At the centre, judged from the children. Unused unless solid came or went.

    /// A cell of the earlier rule has no flag, and so counts as not edited.
    static CellEdits at(const Chunk& overlay, int s, int index) {
        const int bits = overlay.nearness.section(s).get(index);
        if ((bits & all_flags) == 0) return {};
        const int magnitude = far_steps + 1 - (bits & 255);
        return {bits & all_flags, overlay.ids.section(s).get(index),
                (bits & inside) != 0 ? -magnitude : magnitude};
    }
    static bool holds_distance(std::uint16_t bits) { return (bits & 255) > 1; }
    [[nodiscard]] std::uint16_t bits() const {
        assert(distance != 0 && std::abs(distance) <= far_steps);
        if (flags == 0) return 0;
        return static_cast<std::uint16_t>(flags | (distance < 0 ? inside : 0) |
                                          (far_steps + 1 - std::abs(distance)));
    }

    [[nodiscard]] bool has(int flag) const { return (flags & flag) != 0; }
};

CellEdits edits_of_voxel(const CoarseCell& before, const CoarseCell& after) {
    if (before.id == after.id) return {};
    int flags = after.id != air ? CellEdits::recolored : CellEdits::lost_matter;
    if (after.matter > before.matter) flags |= CellEdits::added;
    if (before.matter == Matter::solid && after.matter != Matter::solid) flags |= CellEdits::lost_solid;
    return {flags, after.id};
}

CoarseCell edited_cell(CoarseCell cell, const CellEdits& edits, const MaterialTable& materials) {
    if (edits.flags == 0) return cell;
    const Matter matter = matter_of(edits.id, materials);
    const auto become = [&](bool takes_id) {
        cell.id = takes_id ? edits.id : air;
        cell.matter = takes_id ? matter : Matter::none;
    };
    if (cell.matter == Matter::solid && edits.has(CellEdits::clears_solid)) {
        become(matter == Matter::fluid && !edits.has(CellEdits::clears_matter));
    } else if (cell.matter == Matter::fluid && edits.has(CellEdits::clears_matter)) {
        become(false);
    }
    if (matter == cell.matter ? edits.has(CellEdits::recolored)
                              : matter > cell.matter && edits.has(CellEdits::added))
        become(true);

    const bool gained = edits.has(CellEdits::added) && matter == Matter::solid;
    if (edits.has(CellEdits::lost_solid)) {
        cell.set_distance(gained ? edits.distance : std::max(cell.distance, edits.distance));
    } else if (gained) {
        cell.set_distance(std::min(cell.distance, edits.distance));
    }
    return cell;
}

struct ChildCell {
    CoarseCell before, after;
    CellEdits edits;
};
/// In the order of `child_of`: the upper four come last.
using ChildCells = std::array<ChildCell, 8>;

/// Whether fewer than half of the children of at least this rank are left, or none at all.
bool mostly_cleared(const ChildCells& children, Matter least) {
    int had = 0;
    int left = 0;
    for (const ChildCell& child : children) {
        had += child.before.matter >= least ? 1 : 0;
        left += child.after.matter >= least ? 1 : 0;
    }
    return left == 0 || 2 * left < had;
}

/// Sets `id`, `added` and `recolored`. A cell has room for one material: that of the highest rank that was
/// added; or else the fluid that takes the place of cleared solid; or else the new one of the highest rank.
void choose_material(const ChildCells& children, const MaterialTable& materials, CellEdits& edits) {
    // Each holds the material of the highest such child, by rank.
    std::array<MaterialId, 3> added{};
    std::array<MaterialId, 3> uncovered{};
    MaterialId fluid = air;
    for (int i = 0; i < 8; ++i) {
        const ChildCell& child = children[i];
        if (child.after.matter == Matter::fluid) fluid = child.after.id;
        const Matter matter = matter_of(child.edits.id, materials);
        const bool covered = i < 4 && children[i + 4].after.matter >= matter &&
                             !children[i + 4].edits.has(CellEdits::recolored);
        if (child.edits.has(CellEdits::added)) added[static_cast<int>(matter)] = child.edits.id;
        if (child.edits.has(CellEdits::recolored) && !covered)
            uncovered[static_cast<int>(matter)] = child.edits.id;
    }
    const bool floods =
        edits.has(CellEdits::clears_solid) && !edits.has(CellEdits::clears_matter) && fluid != air;
    const bool solid = added[2] != air || (added[1] == air && !floods && uncovered[2] != air);
    const int rank = solid ? 2 : 1;
    if (floods) edits.id = fluid;
    if (added[rank] != air) {
        edits.flags |= CellEdits::added;
        edits.id = added[rank];
    }
    if (uncovered[rank] != air) {
        edits.flags |= CellEdits::recolored;
        edits.id = uncovered[rank];
    }
}

/// Distances are in cells, so they halve from one level to the next. What was far stays so.
int distance_of_parent(const ChildCells& children, bool gained_solid) {
    int least = far_steps;
    int most = -far_steps;
    bool all_far = true;
    for (const ChildCell& child : children) {
        least = std::min(least, child.after.distance);
        most = std::max(most, child.after.distance);
        all_far = all_far && child.after.nearness() == 0;
    }
    if (all_far) return gained_solid ? -far_steps : most;
    // Something thin keeps half a cell of width, or it would shrink out of sight.
    if (gained_solid) return std::min(least / 2, -cell_steps / 4);
    // If the surface passes between the children, it is near to all of them, whatever an untouched one says.
    const int limit = least < 0 && most > 0 ? cell_steps : far_steps;
    int sum = 0;
    for (const ChildCell& child : children) sum += std::clamp(child.after.distance, -limit, limit);
    return sum / 16 != 0 ? sum / 16 : -1;
}

CellEdits edits_of_parent(const ChildCells& children, const MaterialTable& materials) {
    CellEdits edits;
    for (const ChildCell& child : children)
        edits.flags |= child.edits.flags & (CellEdits::lost_solid | CellEdits::lost_matter);
    if (edits.has(CellEdits::lost_solid) && mostly_cleared(children, Matter::solid))
        edits.flags |= CellEdits::clears_solid;
    if (edits.has(CellEdits::lost_matter) && mostly_cleared(children, Matter::fluid))
        edits.flags |= CellEdits::clears_matter;
    choose_material(children, materials, edits);
    const bool gained = edits.has(CellEdits::added) && is_solid(edits.id, materials);
    if (gained || edits.has(CellEdits::lost_solid)) edits.distance = distance_of_parent(children, gained);
    return edits;
}

/// Reduces the sections of one chunk.
struct Reduction {
    const Chunk &generated, &stored;
    bool finest;
    const MaterialTable& materials;

    [[nodiscard]] ChildCell child(int s, int index) const {
        const CoarseCell before(generated, s, index, materials);
        if (finest) {
            const CoarseCell after(stored, s, index, materials);
            return {before, after, edits_of_voxel(before, after)};
        }
        const CellEdits edits = CellEdits::at(stored, s, index);
        return {before, edited_cell(before, edits, materials), edits};
    }

    /// Reduces section `s` to the 8^3 cells of `parent` from `first`. `edited` is not 0 where it has edits.
    void reduce(int s, const Section& edited, glm::ivec3 first, SectionCells& parent) const {
        // Within a brick: the 2^3 voxels at its lowest corner, and their places from the first.
        constexpr std::uint64_t block_bits = 0x330033;
        constexpr std::array<int, 8> steps{0, 1, 4, 5, 16, 17, 20, 21};
        const std::array<std::uint64_t, 64> masks = edited.nonzero_masks();
        for (int brick = 0; brick < 64; ++brick) {
            for (int block = 0; block < 8 && masks[brick] != 0; ++block) {
                const int start = brick << 6 | 2 * steps[block];
                if ((masks[brick] >> (start & 63) & block_bits) == 0) continue;
                ChildCells children;
                for (int i = 0; i < 8; ++i) children[i] = child(s, start + steps[i]);
                const CellEdits edits = edits_of_parent(children, materials);
                const glm::ivec3 p = first + Section::offset_of(start) / 2;
                const int index = Section::index_of(p.x, p.y, p.z);
                parent.ids[index] = edits.id;
                parent.nearness[index] = edits.bits();
            }
        }
    }
};

constexpr Box cells_of_chunk = Box::cube({}, chunk_side);

int section_at(VoxelPos cell) {
    return child_index(cell.x, cell.y, cell.z, 4);
}

Box layer_at_face(int face) {
    const glm::ivec3 shift = face_normals[face] * (chunk_side - 1);
    return intersection(cells_of_chunk, {cells_of_chunk.min + shift, cells_of_chunk.max + shift});
}

/// Applies an overlay to a generated chunk, unpacking only the sections that change.
class EditedChunk {
public:
    EditedChunk(const CoarseChunk& chunk, const MaterialTable& materials)
        : chunk_(chunk), materials_(materials) {}

    /// Applies the edits of `source` within a box of its cells. Its corner is at `offset` from this chunk's.
    void apply(const CoarseChunk& source, const Box& cells, glm::ivec3 offset) {
        for_each_cell(cells, section_side, [&](VoxelPos corner) {
            const int s = section_at(corner);
            source.overlay.nearness.section(s).for_each_nonzero([&](int index, std::uint16_t) {
                const VoxelPos p = corner + Section::offset_of(index);
                if (!cells.contains(p)) return;
                apply_cell(p + offset, CoarseCell(source.generated, s, index, materials_),
                           CellEdits::at(source.overlay, s, index));
            });
        });
    }

    [[nodiscard]] Chunk finish() {
        for (int face = 0; face < 6; ++face) {
            for (const Spill& spill : spills_) receive(spill.from - face_normals[face], spill);
        }
        ChunkSections result(chunk_.generated);
        for (int s = 0; s < 64; ++s) {
            if (sections_[s]) result.set(s, *sections_[s]);
        }
        return result.finish();
    }

private:
    /// What an edited cell passes on to the six that touch it.
    struct Spill {
        VoxelPos from;
        MaterialId color;  // Air if none.
        int least_distance, most_distance;
    };

    void apply_cell(VoxelPos p, const CoarseCell& before, const CellEdits& edits) {
        const CoarseCell after = edited_cell(before, edits, materials_);
        if (cells_of_chunk.contains(p)) set(p, after);
        Spill spill{p, air, -far_steps, far_steps};
        // The painted surface may lie in a cell that is empty at this level. The cell under it shows instead.
        if (edits.has(CellEdits::recolored) && matter_of(edits.id, materials_) > after.matter)
            spill.color = edits.id;
        // The distances of cells that touch differ by at most a cell.
        const bool near = after.nearness() != 0;
        if (near && after.distance > before.distance) spill.least_distance = after.distance - cell_steps;
        if (near && after.distance < before.distance) spill.most_distance = after.distance + cell_steps;
        if (spill.color != air || (near && after.distance != before.distance)) spills_.push_back(spill);
    }

    void receive(VoxelPos p, const Spill& spill) {
        if (!cells_of_chunk.contains(p)) return;
        const int s = section_at(p);
        const int index = Section::index_of(p.x, p.y, p.z);
        const CellEdits own = CellEdits::at(chunk_.overlay, s, index);
        CoarseCell cell =
            sections_[s] ? CoarseCell(sections_[s]->ids[index], sections_[s]->nearness[index], materials_)
                         : CoarseCell(chunk_.generated, s, index, materials_);
        if (own.has(CellEdits::added) && own.id == cell.id) return;
        const bool has_color = own.has(CellEdits::recolored) && own.id == cell.id;
        if (!has_color && matter_of(spill.color, materials_) == cell.matter) cell.id = spill.color;
        cell.set_distance(std::clamp(cell.distance, spill.least_distance, spill.most_distance));
        set(p, cell);
    }

    void set(VoxelPos p, const CoarseCell& cell) {
        std::unique_ptr<SectionCells>& cells = sections_[section_at(p)];
        if (!cells) cells = std::make_unique<SectionCells>(chunk_.generated, section_at(p));
        const int index = Section::index_of(p.x, p.y, p.z);
        cells->ids[index] = cell.id;
        cells->nearness[index] = cell.nearness();
    }

    const CoarseChunk& chunk_;
    const MaterialTable& materials_;
    std::array<std::unique_ptr<SectionCells>, 64> sections_;
    std::vector<Spill> spills_;
};

}  // namespace

Chunk reduce_into(const Chunk& parent, ChunkKey key, const Chunk& generated, const Chunk& stored,
                  const MaterialTable& materials) {
    const Reduction reduction{generated, stored, key.level == 0, materials};
    const Channel edited = key.level == 0 ? changed_cells(generated.ids, stored.ids) : stored.nearness;
    ChunkSections result(parent);
    for (int part = 0; part < 8; ++part) {
        const glm::ivec3 target = (key.position.vec() & 1) * 2 + eighth_offset(part);
        const int target_index = child_index(target.x, target.y, target.z, 0);
        std::optional<SectionCells> reduced;
        for (int corner = 0; corner < 8; ++corner) {
            const glm::ivec3 source = 2 * eighth_offset(part) + eighth_offset(corner);
            const int s = child_index(source.x, source.y, source.z, 0);
            if (edited.section(s).is(0)) continue;
            if (!reduced) reduced.emplace();
            reduction.reduce(s, edited.section(s), eighth_offset(corner) * 8, *reduced);
        }
        result.ids[target_index] = result.nearness[target_index] = Section();
        if (reduced) result.set(target_index, *reduced);
    }
    return result.finish();
}

Chunk with_edits(const CoarseChunk& chunk, const std::array<CoarseChunk, 6>& neighbors,
                 const MaterialTable& materials) {
    EditedChunk result(chunk, materials);
    result.apply(chunk, cells_of_chunk, glm::ivec3(0));
    for (int face = 0; face < 6; ++face)
        result.apply(neighbors[face], layer_at_face(opposite_face(face)), face_normals[face] * chunk_side);
    return result.finish();
}

bool depends_on_neighbors(const CoarseChunk& chunk) {
    if (!chunk.generated.empty() || chunk.overlay.empty()) return true;
    for (int s = 0; s < 64; ++s) {
        if (any_value(chunk.overlay.nearness.section(s), CellEdits::holds_distance)) return true;
    }
    return false;
}

bool differ_at_face(const Chunk& a, const Chunk& b, int face) {
    const Box layer = layer_at_face(face);
    bool differ = false;
    for_each_cell(layer, section_side, [&](VoxelPos corner) {
        if (differ || share_section(a, b, section_at(corner))) return;
        for_each_voxel(intersection(layer, Box::cube(corner, section_side)), [&](VoxelPos p) {
            const LocalPos cell = local_of(p);
            differ =
                differ || a.ids.get(cell) != b.ids.get(cell) || a.nearness.get(cell) != b.nearness.get(cell);
        });
    });
    return differ;
}

}  // namespace karst
