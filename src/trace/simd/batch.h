// Batches of rays, on the calling thread, with the widest SIMD that the processor has. A batch goes through
// these in order. A ray's answer depends only on the batch that it is in.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "karst/trace/snapshot.h"
#include "trace/tree/accel.h"

namespace karst {

/// Where the answers of a batch go: closest hits, or else whether there is any hit. The other one is null.
struct Answers {
    Hit* hits = nullptr;
    std::uint8_t* blocked = nullptr;

    void set(std::size_t ray, const Hit& hit) const {
        if (hits != nullptr) {
            hits[ray] = hit;
        } else {
            blocked[ray] = hit ? 1 : 0;
        }
    }
};

/// Answers the rays in air for the terrain, whose voxels are all cubes if `shapes` is null. The indices of
/// the rays in a medium are added to `in_media`. A ray that comes to a wet voxel stops there with
/// `liquid_part`.
void trace_in_air(const Accel& accel, const BlockShapes* shapes, std::span<const Ray> rays, Answers answers,
                  std::vector<int>& in_media);

/// As `trace_one` for the `chosen` rays, which are in media. `hits` has one for each of those.
void trace_in_media(const Accel& accel, std::span<const Ray> rays, std::span<const int> chosen, Hit* hits);

/// Both of those and the shapes, for a terrain of blocks that has wet voxels.
void trace_in_wet_terrain(const Snapshot& voxels, std::span<const Ray> rays, Answers answers);

/// Corrects the terrain's answers for the snapshot's models, of which it must have some.
void trace_among_models(const Snapshot& voxels, std::span<const Ray> rays, Answers answers);

}  // namespace karst
