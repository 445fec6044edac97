// The records that only format 1 has. Its other records differ only in having no tags, which `Archive` knows.
// These layouts are frozen: they must read what Karst 0.1.0 wrote, for good.
#pragma once

#include "save/codecs/model_codec.h"

namespace karst::save::format_1 {

/// A record of kind `instance_list`.
struct InstanceList {
    std::uint32_t last_number = 0;
    std::vector<ModelId> models;
    std::map<InstanceId, Instance> instances;
};
[[nodiscard]] InstanceList decode_instances(const Contents& contents);

/// A record of kind `data_list`: the host's data for the voxels of one chunk.
[[nodiscard]] VoxelData decode_data(ChunkPos position, const Contents& contents);

/// Bodies were kept among the host's data, under this key.
inline constexpr const char* bodies_key = "karst.bodies";

struct StoredBody {
    InstanceId id;
    Body body;
    bool owns_model = false;  ///< As `ModelSet::disposable`.
};
[[nodiscard]] std::vector<StoredBody> decode_bodies(const Contents& contents);

/// A model's nodes, which could be shared and stood on the grid. Throws as `unfold` does.
[[nodiscard]] std::vector<Instance> read_nodes(Reader& in);

}  // namespace karst::save::format_1
