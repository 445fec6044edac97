#include "vdb_tree.h"

#include <openvdb/tree/Tree.h>
#include <openvdb/tree/ValueAccessor.h>

namespace karst::bench {
namespace {

using ByteTree = openvdb::tree::Tree4<std::uint8_t>::Type;

template <class Reader>
std::uint64_t sum_values(const Reader& reader, std::span<const VoxelPos> positions) {
    std::uint64_t total = 0;
    for (const VoxelPos p : positions) total += reader.getValue({p.x, p.y, p.z});
    return total;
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

void VdbTree::carve(VoxelPos centre, int radius) {
    openvdb::tree::ValueAccessor<ByteTree, false> accessor(tree_->bytes);
    // With z innermost, as OpenVDB lays out its leaves, and only over the run that is in the ball.
    for (int x = -radius; x < radius; ++x) {
        for (int y = -radius; y < radius; ++y) {
            const double rest = radius * radius - (x + 0.5) * (x + 0.5) - (y + 0.5) * (y + 0.5);
            const int half = rest > 0 ? static_cast<int>(std::ceil(std::sqrt(rest) - 0.5)) : 0;
            for (int z = -half; z < half; ++z)
                accessor.setValueOnly({centre.x + x, centre.y + y, centre.z + z}, 0);
        }
    }
}

std::uint64_t VdbTree::sum(std::span<const VoxelPos> positions) const {
    return sum_values(tree_->bytes, positions);
}

std::uint64_t VdbTree::sum_with_accessor(std::span<const VoxelPos> positions) const {
    return sum_values(openvdb::tree::ValueAccessor<const ByteTree, false>(tree_->bytes), positions);
}

}  // namespace karst::bench
