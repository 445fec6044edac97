// `Meshes`, an immutable set of chunk meshes with their light. Meshing a whole volume is one round of a
// `Remesher`.
#include "karst/mesh/meshes.h"

#include "karst/voxel/volume.h"
#include "mesh/remesher.h"

namespace karst {

Meshes::Meshes() : content_(std::make_shared<const Content>()) {}

Meshes Meshes::build(const Volume& volume, const MaterialTable& materials, const MeshOptions& options) {
    if (options.mesher == Mesher::none) return {};
    Remesher remesher(options, BlockTypes(materials), 0);
    for (const ChunkPos position : volume.chunk_positions()) remesher.put({position}, volume.chunk(position));
    std::vector<ChunkJob> jobs = remesher.plan();
    parallel_for(options.jobs, jobs.size(), [&](std::size_t i) { remesher.run(jobs[i]); });
    return remesher.finish(jobs);
}

std::span<const std::shared_ptr<const ChunkMesh>> Meshes::chunks() const {
    return content_->chunks;
}

LightLevels Meshes::light(VoxelPos p) const {
    const auto found =
        std::ranges::lower_bound(content_->light, chunk_of(p), {}, &std::pair<ChunkPos, Channel>::first);
    if (found == content_->light.end() || found->first != chunk_of(p)) return open_sky;
    return {found->second.get(local_of(p))};
}

}  // namespace karst
