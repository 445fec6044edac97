#include "vdb_tree.h"

#include <openvdb/tools/VolumeToMesh.h>
#include <tbb/task_arena.h>

namespace karst::bench {
namespace {

using ByteTree = openvdb::tree::Tree4<std::uint8_t>::Type;

template <class Reader>
std::uint64_t sum_values(const Reader& reader, std::span<const VoxelPos> positions) {
    std::uint64_t total = 0;
    for (const VoxelPos p : positions) total += reader.getValue({p.x, p.y, p.z});
    return total;
}

/// How many voxels on each side of the middle have their centres in a circle, in the row at `offset`.
int half_chord(double squared_radius, int offset) {
    const double rest = squared_radius - (offset + 0.5) * (offset + 0.5);
    return rest > 0 ? static_cast<int>(std::ceil(std::sqrt(rest) - 0.5)) : 0;
}

}  // namespace

struct VdbTree::Tree {
    ByteTree bytes{0};
};

VdbTree::VdbTree(const Terrain& terrain) : tree_(std::make_shared<Tree>()) {
    openvdb::tree::ValueAccessor<ByteTree> writer(tree_->bytes);
    for_each_voxel(Terrain::box, [&](VoxelPos p) {
        if (terrain.at(p) != air) writer.setValue({p.x, p.y, p.z}, static_cast<std::uint8_t>(terrain.at(p)));
    });
    tree_->bytes.prune();
}

VdbTree VdbTree::deep_copy() const {
    VdbTree copy = *this;
    copy.tree_ = std::make_shared<Tree>(*tree_);
    return copy;
}

std::size_t VdbTree::memory_bytes() const {
    return tree_->bytes.memUsage();
}

void VdbTree::carve(VoxelPos center, int radius) {
    openvdb::tree::ValueAccessor<ByteTree, false> accessor(tree_->bytes);
    // With z innermost, as OpenVDB lays out its leaves, and only over the run that is in the ball.
    for (int x = -radius; x < radius; ++x) {
        for (int y = -radius; y < radius; ++y) {
            const int half = half_chord(radius * radius - (x + 0.5) * (x + 0.5), y);
            for (int z = -half; z < half; ++z)
                accessor.setValueOnly({center.x + x, center.y + y, center.z + z}, 0);
        }
    }
}

void VdbTree::carve_torus(VoxelPos center, int ring_radius, int tube_radius) {
    openvdb::tree::ValueAccessor<ByteTree, false> accessor(tree_->bytes);
    // Each layer is a ring, so a row along z has two runs, and no voxel is tested.
    for (int x = -ring_radius - tube_radius; x < ring_radius + tube_radius; ++x) {
        for (int y = -tube_radius; y < tube_radius; ++y) {
            const double half_width = std::sqrt(tube_radius * tube_radius - (y + 0.5) * (y + 0.5));
            const int inner = half_chord((ring_radius - half_width) * (ring_radius - half_width), x);
            const int outer = half_chord((ring_radius + half_width) * (ring_radius + half_width), x);
            for (const int first : {-outer, inner}) {
                for (int z = first; z < first + outer - inner; ++z)
                    accessor.setValueOnly({center.x + x, center.y + y, center.z + z}, 0);
            }
        }
    }
}

std::uint64_t VdbTree::sum(std::span<const VoxelPos> positions) const {
    return sum_values(tree_->bytes, positions);
}

std::uint64_t VdbTree::sum_with_accessor(std::span<const VoxelPos> positions) const {
    return sum_values(openvdb::tree::ValueAccessor<const ByteTree, false>(tree_->bytes), positions);
}

struct VdbLevelSet::State {
    openvdb::FloatGrid grid{max_surface_distance};
    std::vector<openvdb::Vec3s> points;
    std::vector<openvdb::Vec4I> quads;
};

VdbLevelSet::VdbLevelSet(const Terrain& terrain) : state_(std::make_shared<State>()) {
    constexpr float half_width = 3;
    constexpr Box inner = Box::cube({1, 1, 1}, Terrain::side - 2);
    openvdb::FloatGrid::Accessor writer = state_->grid.getAccessor();
    std::size_t next = 0;
    for_each_voxel(Terrain::box, [&](VoxelPos p) {
        const float value = std::clamp(terrain.field[next++], -max_surface_distance, max_surface_distance);
        if (std::abs(value) < half_width || (value < 0 && !inner.contains(p))) {
            writer.setValue({p.x, p.y, p.z}, value);
        } else if (value < max_surface_distance) {
            writer.setValueOff({p.x, p.y, p.z}, value);
        }
    });
    state_->grid.tree().prune();
}

void VdbLevelSet::mesh() {
    tbb::task_arena(1).execute(
        [&] { openvdb::tools::volumeToMesh(state_->grid, state_->points, state_->quads); });
}

void VdbLevelSet::forget_mesh() {
    state_->points = std::vector<openvdb::Vec3s>();
    state_->quads = std::vector<openvdb::Vec4I>();
}

std::size_t VdbLevelSet::triangle_count() const {
    return 2 * state_->quads.size();
}

double VdbLevelSet::enclosed_volume() const {
    double sum = 0;
    for (const openvdb::Vec4I& quad : state_->quads) {
        const auto corner = [&](int i) { return openvdb::Vec3d(state_->points[quad[i]]); };
        sum += corner(0).dot(corner(1).cross(corner(2)) + corner(2).cross(corner(3)));
    }
    return std::abs(sum) / 6;
}

}  // namespace karst::bench
