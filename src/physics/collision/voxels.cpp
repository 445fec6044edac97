// Reads voxels, and merges the solid ones into boxes greedily: a box grows along X, Z and Y for as long as it
// can. Each box notes which of its faces are open, so that the seams between boxes push nothing.
#include "physics/collision/voxels.h"

#include <algorithm>
#include <utility>

#include "karst/world/world.h"

namespace karst::physics {

Voxels::Voxels(const World& world)
    : world_(&world), materials_(&world.scene().materials), smooth_(world.scene().smooth) {}

Voxels::Voxels(const Volume& volume, const MaterialTable& materials)
    : volume_(&volume), materials_(&materials) {}

const Chunk* Voxels::find(ChunkPos position) const {
    return world_ != nullptr ? world_->current_chunk(position) : &volume_->chunk(position);
}

bool Voxels::loaded(const Box& region) {
    bool all = true;
    for_each_chunk(region, [&](ChunkPos position) { all = all && chunk(position) != nullptr; });
    return all;
}

std::span<const ShapeBox> Voxels::boxes(MaterialId id) const {
    static const ShapeBox cube;
    if (!solid(id)) return {};
    const Material& stuff = material(id);
    return stuff.shape == BlockShape::boxes && !smooth_ ? std::span(stuff.boxes) : std::span(&cube, 1);
}

Voxels::Wetness Voxels::wetness(Vec foot, double height) {
    Wetness found;
    const Box column = Bounds{foot, foot + height * up}.voxels();
    for_each_voxel(column, [&](VoxelPos p) {
        const MaterialId id = get(p);
        if (!liquid(id)) return;
        found.share += (std::min(p.y + 1.0, foot.y + height) - std::max<double>(p.y, foot.y)) / height;
        found.liquid = id;
    });
    return found;
}

namespace {

constexpr Faces faces_across(int axis) {
    return face_bit(axis, false) | face_bit(axis, true);
}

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

/// Adds the boxes of a region to `found`, a part of at most a section at a time.
class BoxMerger {
public:
    BoxMerger(Voxels& voxels, VoxelPos origin) : voxels_(voxels), origin_(origin) {}

    void gather(const Box& part) {
        part_ = part;
        if (!read()) return;
        cubes_.assign(cells_.size(), 0);
        for_each_voxel(part, [&](VoxelPos p) {
            const int index = index_of(p);
            if (cells_[index] == Cell::cube) cubes_[index] = waiting | open_faces(p, index);
            if (cells_[index] == Cell::shaped) add_shape(p);
        });
        for_each_voxel(part, [&](VoxelPos p) {
            if (cubes_[index_of(p)] != 0) merge_from(p);
        });
    }

    VoxelPieces found;

private:
    enum class Cell : std::uint8_t { open, cube, shaped };
    /// Beside its open faces, for a cube that is in no piece yet.
    static constexpr Faces waiting = 64;

    [[nodiscard]] int index_of(VoxelPos p) const {
        const glm::ivec3 offset = (p - part_.min + 1) * strides_;
        return offset.x + offset.y + offset.z;
    }

    /// Classifies the voxels of the part and of a border one voxel wide. Returns whether any is solid.
    bool read() {
        const glm::ivec3 size = part_.max - part_.min + 2;
        strides_ = {1, size.x, size.x * size.y};
        cells_.clear();
        MaterialId last = air;
        Cell cell = Cell::open;
        bool any = false;
        for_each_voxel(grown(part_, 1), [&](VoxelPos p) {
            if (const MaterialId id = voxels_.get(p); id != last) {
                last = id;
                const bool shaped = voxels_.material(id).shape == BlockShape::boxes && !voxels_.smooth();
                cell = shaped ? Cell::shaped : Cell::cube;
                if (!voxels_.solid(id)) cell = Cell::open;
                any = any || cell != Cell::open;
                found.wet = found.wet || voxels_.liquid(id);
            }
            cells_.push_back(cell);
        });
        return any;
    }

    [[nodiscard]] bool covered_from_outside(VoxelPos p, const ShapeBox& box, int face) {
        const glm::ivec3 normal = normal_of(static_cast<Face>(face));
        return covered(box, face, voxels_.boxes(voxels_.get(p + normal)), normal);
    }

    Faces open_faces(VoxelPos p, int index) {
        Faces open = 0;
        for (int face = 0; face < 6; ++face) {
            const Cell beside = cells_[index + (face % 2 * 2 - 1) * strides_[face / 2]];
            if (beside == Cell::open || (beside == Cell::shaped && !covered_from_outside(p, {}, face)))
                open |= static_cast<Faces>(1 << face);
        }
        return open;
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

    /// Grows a box by a layer, if each cube of that is open at the sides just as the one behind it is.
    bool grow(Box& box, int axis) {
        glm::ivec3 min = box.min.vec();
        glm::ivec3 max = box.max.vec();
        min[axis] = max[axis]++;
        const Box layer{VoxelPos::from(min), VoxelPos::from(max)};
        const Faces sides = waiting | (all_faces ^ faces_across(axis));
        const Faces far_end = cubes_[index_of(layer.min)] & face_bit(axis, true);
        bool fits = true;
        for_each_voxel(layer, [&](VoxelPos p) {
            const int index = index_of(p);
            fits = fits && cubes_[index] == ((cubes_[index - strides_[axis]] & sides) | far_end);
        });
        if (fits) box.max = layer.max;
        return fits;
    }

    void merge_from(VoxelPos first) {
        Box box = Box::cube(first, 1);
        for (const int axis : {0, 2, 1}) {
            while (grow(box, axis)) {
            }
        }
        Faces open = 0;
        for_each_voxel(box, [&](VoxelPos p) { open |= std::exchange(cubes_[index_of(p)], Faces{0}); });
        add(box.min - origin_, box.max - origin_, open & all_faces);
    }

    Voxels& voxels_;
    VoxelPos origin_;
    Box part_;
    glm::ivec3 strides_{0};
    std::vector<Cell> cells_;
    std::vector<Faces> cubes_;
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
