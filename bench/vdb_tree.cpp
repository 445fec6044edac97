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

std::size_t VdbTree::memory_bytes() const {
    return tree_->bytes.memUsage();
}

std::uint64_t VdbTree::sum(std::span<const VoxelPos> positions) const {
    return sum_values(tree_->bytes, positions);
}

std::uint64_t VdbTree::sum_with_accessor(std::span<const VoxelPos> positions) const {
    return sum_values(openvdb::tree::ValueAccessor<const ByteTree, false>(tree_->bytes), positions);
}

}  // namespace karst::bench
