// Many chunks as one volume, within a limit on memory.
#pragma once

#include <span>

#include "karst/core/jobs.h"
#include "karst/core/result.h"
#include "karst/voxel/chunk_source.h"
#include "karst/voxel/volume.h"

namespace karst {

/// The bytes that a chunk will take beyond its own voxels. Many threads call it at once.
using ExtraBytes = std::function<std::size_t(const Chunk&)>;

/// The chunks of the finest level at these positions. Fails once they take more than `budget` bytes, or as
/// soon as a sample of them shows that they would. The outcome does not depend on `jobs`.
[[nodiscard]] Result<Volume> gather_volume(std::span<const ChunkPos> positions, const ChunkSource& source,
                                           std::size_t budget, JobSystem* jobs, const ExtraBytes& extra = {});

/// Such as "the memory budget of 512 MiB", for messages.
[[nodiscard]] std::string budget_in_words(std::size_t budget);

}  // namespace karst
