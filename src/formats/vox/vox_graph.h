#pragma once

#include <map>
#include <set>

#include "core/byte_reader.h"
#include "karst/formats/voxel_file.h"
#include "voxel/graph/unfold.h"

namespace karst {

/// Gathers the scene graph of a .vox file from its chunks, which may come in any order.
class VoxGraph {
public:
    [[nodiscard]] Result<> read_transform(ByteReader& chunk);
    [[nodiscard]] Result<> read_group(ByteReader& chunk);
    [[nodiscard]] Result<> read_shape(ByteReader& chunk);
    void read_layer(ByteReader& chunk);

    [[nodiscard]] bool empty() const { return nodes_.empty(); }
    [[nodiscard]] const std::map<int, Layer>& layers() const { return layers_; }

    /// An nTRN becomes one node with the nGRP or nSHP that it leads to. With `earlier_wins`, children are
    /// reversed. Throws as `unfold` does.
    [[nodiscard]] std::vector<Instance> nodes(bool earlier_wins, const ReadOptions& options) const;

private:
    Result<> add(std::uint32_t id, SharedNode node);

    std::map<std::uint32_t, SharedNode> nodes_;  // Their children are the file's ids.
    std::map<int, Layer> layers_;
    std::set<std::uint32_t> key_holders_, shape_holders_;  // The nTRNs that are a part of the node above.
    std::optional<int> implied_layer_;                     // It stands for no layer.
};

}  // namespace karst
