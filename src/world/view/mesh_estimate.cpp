#include "world/view/mesh_estimate.h"

#include <bit>
#include <cassert>

#include "mesh/leaves.h"
#include "voxel/section_masks.h"

namespace karst {
namespace {

/// A smooth surface has about one vertex and two triangles for each face.
std::size_t bytes_per_face(Mesher mesher) {
    return mesher == Mesher::blocks ? sizeof(BlockQuad) : sizeof(SmoothVertex) + 6 * sizeof(std::uint32_t);
}

/// For each axis, in a word of 64 children: the bits from one to the next, and those that have no next.
constexpr std::array<int, 3> child_steps{1, 4, 16};
constexpr std::array<std::uint64_t, 3> last_children{0x8888888888888888, 0xF000F000F000F000,
                                                     0xFFFF000000000000};

bool is_last(int child, int axis) {
    return (last_children[axis] >> child & 1) != 0;
}

/// The voxels of a section that differ from the next along an axis. `next` is the section that follows, if
/// any.
int count_steps(const VoxelMask& mask, const VoxelMask* next, int axis) {
    const int step = child_steps[axis];
    const std::uint64_t last = last_children[axis];
    int count = 0;
    for (int brick = 0; brick < 64; ++brick) {
        std::uint64_t beyond = mask[brick];
        if (!is_last(brick, axis)) {
            beyond = mask[brick + step] << 3 * step;
        } else if (next != nullptr) {
            beyond = (*next)[brick - 3 * step] << 3 * step;
        }
        count += std::popcount(mask[brick] ^ ((mask[brick] >> step & ~last) | (beyond & last)));
    }
    return count;
}

/// Sets the bits of the voxels that hide faces, and counts the faces of the other materials.
std::size_t survey_section(const Section& section, int level, const BlockTypes& types, VoxelMask& opaque) {
    opaque = section.nonzero_masks();
    std::size_t faces = 0;
    for_each_value(section, [&](MaterialId id) {
        const BlockType& type = types[id];
        if (id == air || type.occludes) return;
        // At coarse levels a shape is a cube if it is solid, and is left out if it is not.
        if (!type.cube && level > 0 && type.state == MatterState::solid) return;
        const VoxelMask mask = mask_of(section, id);
        std::size_t count = 0;
        for (int brick = 0; brick < 64; ++brick) {
            opaque[brick] &= ~mask[brick];
            count += std::popcount(mask[brick]);
        }
        if (!type.cube) {
            faces += level == 0 ? count * (type.model ? type.model->size() : type.faces.size()) : 0;
        } else if (!type.hides_own_faces) {
            faces += 6 * count;
        } else {
            for (int axis = 0; axis < 3; ++axis) faces += count_steps(mask, nullptr, axis);
        }
    });
    return faces;
}

/// Of the faces between two chunks, judged from a grid of samples. `high` follows `low` along the axis.
int count_seam(const Channel& low, const Channel& high, int axis) {
    constexpr int samples = 4;
    if (low.uniform() && high.uniform()) return low.is(high.get({})) ? 0 : chunk_side * chunk_side;
    int faces = 0;
    for (int i = 0; i < samples * samples; ++i) {
        glm::ivec3 cell(0);
        cell[(axis + 1) % 3] = 6 + 17 * (i % samples);
        cell[(axis + 2) % 3] = 6 + 17 * (i / samples);
        const MaterialId above = high.get(LocalPos::from(cell));
        cell[axis] = chunk_side - 1;
        if (low.get(LocalPos::from(cell)) != above) faces += chunk_side * chunk_side / (samples * samples);
    }
    return faces;
}

}  // namespace

std::size_t estimate_mesh_bytes(const Channel& ids, int level, const BlockTypes& types, Mesher mesher) {
    if (mesher == Mesher::none || (ids.uniform() && (ids.is(air) || types[ids.get({})].occludes))) return 0;
    std::vector<VoxelMask> opaque(64);
    std::size_t faces = 0;
    for (int s = 0; s < 64; ++s) faces += survey_section(ids.section(s), level, types, opaque[s]);
    for (int s = 0; s < 64; ++s) {
        for (int axis = 0; axis < 3; ++axis)
            faces +=
                count_steps(opaque[s], is_last(s, axis) ? nullptr : &opaque[s + child_steps[axis]], axis);
    }
    return faces * bytes_per_face(mesher);
}

std::ptrdiff_t MeshEstimate::seam_bytes(ChunkKey key, const Channel& ids) const {
    // A smooth surface is closed where the view ends, as if air lay beyond.
    const bool has_rim = mesher_ != Mesher::blocks && key.level == top_level_;
    std::ptrdiff_t faces = 0;
    for (int side = 0; side < 6; ++side) {
        const int axis = side / 2;
        glm::ivec3 step(0);
        step[axis] = side % 2 == 0 ? -1 : 1;
        const auto between = [&](const Channel& own, const Channel& other) {
            return step[axis] < 0 ? count_seam(other, own, axis) : count_seam(own, other, axis);
        };
        if (const auto other = chunks_.find({key.position + step, key.level}); other != chunks_.end()) {
            faces += between(ids, other->second.ids) - (has_rim ? between({}, other->second.ids) : 0);
        } else if (has_rim) {
            faces += between(ids, {});
        }
    }
    return faces * static_cast<std::ptrdiff_t>(bytes_per_face(mesher_));
}

void MeshEstimate::put(ChunkKey key, const Channel& ids, const BlockTypes& types) {
    assert(mesher_ != Mesher::none);
    remove(key);
    const std::size_t own =
        sizeof(Leaf) + sizeof(Entry) + estimate_mesh_bytes(ids, key.level, types, mesher_);
    chunks_.emplace(key, Entry{ids, own});
    bytes_ += own + seam_bytes(key, ids);
}

void MeshEstimate::remove(ChunkKey key) {
    const auto found = chunks_.find(key);
    if (found == chunks_.end()) return;
    bytes_ -= found->second.bytes + seam_bytes(key, found->second.ids);
    chunks_.erase(found);
    assert(!chunks_.empty() || bytes_ == 0);
}

}  // namespace karst
