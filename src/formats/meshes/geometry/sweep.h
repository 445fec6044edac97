// Streams the chunks of a region to the mesher through a sliding window, so that memory stays bounded.
#pragma once

#include <span>

#include "karst/formats/mesh_file.h"

namespace karst::meshes {

/// Goes through a region of a source a layer of chunks at a time, holding at most 3 x 18 x 18 of them.
/// Outside the region there is air.
class Sweep {
public:
    /// Is given a layer's chunks that are not empty, a volume with them and those around, and the share done.
    using Visit = std::function<Result<>(std::span<const ChunkPos>, const Volume&, float)>;

    /// With `smooth`, distances are cut to the region too. Fails if there are too many chunks.
    /// The arguments must outlive it.
    [[nodiscard]] static Result<Sweep> plan(const VoxelSource& source, const MaterialTable& materials,
                                            const Box& region, bool smooth);

    [[nodiscard]] Result<> run(const Visit& visit, JobSystem* jobs) const;

private:
    [[nodiscard]] Result<> read(const Box& chunks, Volume& window, JobSystem* jobs) const;

    const VoxelSource* source_ = nullptr;
    const MaterialTable* materials_ = nullptr;
    Box region_;
    bool cuts_distances_ = false;
    // In chunks.
    Box hull_;
    std::vector<Box> tiles_;
};

}  // namespace karst::meshes
