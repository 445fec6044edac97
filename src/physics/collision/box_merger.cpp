// Merges solid voxels into boxes greedily: a box grows along X, Z and Y for as long as it can. Each box notes
// which of its faces are open, so that the seams between boxes push nothing. The work is done on rows of
// bits.
#include "physics/collision/box_merger.h"

#include <algorithm>
#include <array>
#include <bit>

#include "physics/collision/section_rows.h"
#include "voxel/packed_fields.h"

namespace karst::physics {
namespace {

/// Whether one of the boxes, moved by `shift`, lies against the whole of a face.
bool covered(const ShapeBox& box, int face, std::span<const ShapeBox> others, glm::vec3 shift) {
    constexpr float slack = 1e-3f;
    const int axis = face / 2;
    ShapeBox beyond{box.min + slack, box.max - slack};
    beyond.min[axis] = beyond.max[axis] = face % 2 == 1 ? box.max[axis] + slack : box.min[axis] - slack;
    return std::ranges::any_of(others, [&](const ShapeBox& other) {
        return Bounds{other.min + shift, other.max + shift}.holds({beyond.min, beyond.max});
    });
}

/// Adds the boxes of a region to `found`, a part of at most 16 voxels a side at a time.
class BoxMerger {
public:
    BoxMerger(Voxels& voxels, VoxelPos origin) : voxels_(voxels), origin_(origin) {}

    void gather(const Box& part) {
        const Box bordered = grown(part, 1);
        corner_ = bordered.min;
        size_ = bordered.max - bordered.min;
        rows_.assign(static_cast<std::size_t>(size_.y) * size_.z, {});
        for_each_cell(bordered, section_side, [&](VoxelPos corner) {
            read(intersection(bordered, Box::cube(corner, section_side)));
        });
        for (int z = 1; z < size_.z - 1; ++z) {
            for (int y = 1; y < size_.y - 1; ++y) prepare_row(y, z);
        }
        for (int z = 1; z < size_.z - 1; ++z) {
            for (int y = 1; y < size_.y - 1; ++y) {
                while (row(y, z).waiting != 0) merge_from({std::countr_zero(row(y, z).waiting), y, z});
            }
        }
    }

    VoxelPieces found;

private:
    using Bits = std::uint32_t;

    /// The voxels along X. Coordinates count from `corner_`, which is in the border around the part.
    struct Row {
        Bits cubes = 0, shaped = 0;
        Bits waiting = 0;            ///< The part's cubes that are in no piece yet.
        std::array<Bits, 6> open{};  ///< For each face, the part's cubes that have it open.
    };

    Row& row(int y, int z) { return rows_[y + size_.y * z]; }

    [[nodiscard]] bool is_cube(MaterialId id) const {
        return voxels_.solid(id) && (voxels_.smooth() || voxels_.material(id).shape != BlockShape::boxes);
    }

    /// Classifies the voxels of a box that lies in one section.
    void read(const Box& box) {
        // For fewer voxels than this, it does not pay to unpack a section's masks.
        constexpr double few_voxels = 32;
        const Chunk* const chunk = voxels_.chunk(chunk_of(box.min));
        if (chunk == nullptr) return;
        const Section& section = chunk->ids.section(child_index(box.min.x, box.min.y, box.min.z, 4));
        if (section.is(air)) return;
        if (voxel_count(box) < few_voxels ||
            any_value(section, [&](MaterialId id) { return id != air && !is_cube(id); })) {
            read_each(section, box);
            return;
        }
        const VoxelMask cubes = section.nonzero_masks();
        const Bits wanted = bit_range(0, box.max.x - box.min.x);
        for (int z = box.min.z; z < box.max.z; ++z) {
            for (int y = box.min.y; y < box.max.y; ++y) {
                const Bits bits = row_of(cubes, y, z) >> (box.min.x & (section_side - 1)) & wanted;
                row(y - corner_.y, z - corner_.z).cubes |= bits << (box.min.x - corner_.x);
            }
        }
    }

    void read_each(const Section& section, const Box& box) {
        MaterialId last = air;
        Bits cube = 0;
        Bits shaped = 0;
        for_each_voxel(box, [&](VoxelPos p) {
            if (const MaterialId id = section.get(Section::index_of(p.x, p.y, p.z)); id != last) {
                last = id;
                cube = is_cube(id) ? 1 : 0;
                shaped = voxels_.solid(id) ? 1 - cube : 0;
                found.wet = found.wet || voxels_.liquid(id);
            }
            const glm::ivec3 at = p - corner_;
            row(at.y, at.z).cubes |= cube << at.x;
            row(at.y, at.z).shaped |= shaped << at.x;
        });
    }

    [[nodiscard]] bool covered_from_outside(VoxelPos p, const ShapeBox& box, int face) {
        const glm::ivec3 normal = normal_of(static_cast<Face>(face));
        return covered(box, face, voxels_.boxes(voxels_.get(p + normal)), normal);
    }

    /// Finds the open faces of a row's cubes, and adds the boxes of its shaped voxels.
    void prepare_row(int y, int z) {
        const Bits inner = bit_range(1, size_.x - 1);
        Row& here = row(y, z);
        for_each_bit(here.shaped & inner, [&](int x) { add_shape(corner_ + glm::ivec3(x, y, z)); });
        here.waiting = here.cubes & inner;
        if (here.waiting == 0) return;
        const auto beside = [&](Bits Row::* kind) {
            return std::array{here.*kind << 1,     here.*kind >> 1,     row(y - 1, z).*kind,
                              row(y + 1, z).*kind, row(y, z - 1).*kind, row(y, z + 1).*kind};
        };
        const std::array<Bits, 6> cubes = beside(&Row::cubes);
        const std::array<Bits, 6> shaped = beside(&Row::shaped);
        for (int face = 0; face < 6; ++face) {
            here.open[face] = here.waiting & ~cubes[face];
            for_each_bit(here.waiting & shaped[face], [&](int x) {
                if (covered_from_outside(corner_ + glm::ivec3(x, y, z), {}, face)) here.open[face] ^= 1u << x;
            });
        }
    }

    void add(Vec min, Vec max, Faces open) {
        found.pieces.push_back({0.5 * (min + max), 0.5 * (max - min), 0, open});
    }

    void add_shape(VoxelPos p) {
        const std::span<const ShapeBox> boxes = voxels_.boxes(voxels_.get(p));
        const Vec corner = p - origin_;
        for (const ShapeBox& box : boxes) {
            Faces open = 0;
            for (int face = 0; face < 6; ++face) {
                if (!covered(box, face, boxes, glm::vec3(0)) && !covered_from_outside(p, box, face))
                    open |= static_cast<Faces>(1 << face);
            }
            add(corner + Vec(box.min), corner + Vec(box.max), open);
        }
    }

    /// Whether the cubes `span` of a row can join a box that ends in the row `behind` along an axis. They
    /// must be open at the sides just as those behind them are, and at the far end just where `far_end` says.
    static bool continues(const Row& next, const Row& behind, int axis, Bits span, Bits far_end) {
        Bits unlike = ~next.waiting | (next.open[2 * axis + 1] ^ far_end);
        for (int face = 0; face < 6; ++face) {
            if (face / 2 != axis) unlike |= next.open[face] ^ behind.open[face];
        }
        return (unlike & span) == 0;
    }

    void merge_from(glm::ivec3 min) {
        const auto like_first = [&](Bits bits) { return (bits >> min.x & 1) != 0 ? ~Bits{0} : 0; };
        const Row& first = row(min.y, min.z);
        Bits alike = first.waiting;
        for (int face = 2; face < 6; ++face) alike &= ~(first.open[face] ^ like_first(first.open[face]));
        glm::ivec3 max = min + glm::ivec3(std::countr_one(alike >> min.x), 1, 1);
        const Bits span = bit_range(min.x, max.x);

        const auto grows_along_z = [&] {
            const Row& next = row(min.y, max.z);
            return continues(next, row(min.y, max.z - 1), 2, span, like_first(next.open[5]));
        };
        const auto grows_along_y = [&] {
            const Bits far_end = like_first(row(max.y, min.z).open[3]);
            int z = min.z;
            while (z < max.z && continues(row(max.y, z), row(max.y - 1, z), 1, span, far_end)) ++z;
            return z == max.z;
        };
        while (grows_along_z()) ++max.z;
        while (grows_along_y()) ++max.y;
        take(min, max);
    }

    /// Makes a piece of a box of waiting cubes.
    void take(glm::ivec3 min, glm::ivec3 max) {
        const Bits span = bit_range(min.x, max.x);
        std::array<Bits, 6> open{};
        for (int z = min.z; z < max.z; ++z) {
            for (int y = min.y; y < max.y; ++y) {
                row(y, z).waiting &= ~span;
                for (int face = 0; face < 6; ++face) open[face] |= row(y, z).open[face];
            }
        }
        Faces faces = 0;
        for (int face = 0; face < 6; ++face) {
            if ((open[face] & span) != 0) faces |= static_cast<Faces>(1 << face);
        }
        add(corner_ + min - origin_, corner_ + max - origin_, faces);
    }

    Voxels& voxels_;
    VoxelPos origin_, corner_;
    glm::ivec3 size_{0};  // With the border.
    std::vector<Row> rows_;
};

}  // namespace

VoxelPieces pieces_in(Voxels& voxels, const Box& region) {
    BoxMerger merger(voxels, region.min);
    // Sections bound the memory and skip the air. A small region is better off whole, with fewer seams.
    if (most(Vec(region.size())) <= section_side) {
        if (!region.empty()) merger.gather(region);
        return std::move(merger.found);
    }
    for_each_chunk(region, [&](ChunkPos position) {
        const Chunk* const chunk = voxels.chunk(position);
        if (chunk == nullptr || chunk->ids.is(air)) return;
        for (int section = 0; section < 64; ++section) {
            const Box part = intersection(region, section_box(position, section));
            if (!part.empty() && !chunk->ids.section(section).is(air)) merger.gather(part);
        }
    });
    return std::move(merger.found);
}

}  // namespace karst::physics
