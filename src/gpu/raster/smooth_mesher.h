// Marching cubes in a compute shader, for chunks that the host has sampled.
#pragma once

#include "gpu/vulkan/pass_runner.h"
#include "karst/mesh/smooth.h"
#include "mesh/smooth/gpu_samples.h"

namespace karst::gpu {

/// Marches the cubes of many chunks at once. Its commands must all be of one device.
class SmoothMesher {
public:
    static const Pass pass;

    struct Job {
        const SmoothSamples* samples;  ///< Read only during the call.
        SharedBuffer to;
        VkDeviceSize offset;  ///< A multiple of 16.
    };

    /// Leaves at each job's offset the vertices and then the indices of `mesh_smooth`, in its order. Only a
    /// normal may differ, by one step. The work comes after all earlier commands and before all later ones,
    /// and takes a descriptor set and a lap for each 64 MiB of meshes.
    void mesh(Commands& commands, std::span<const Job> jobs);

private:
    void mesh_batch(Commands& commands, std::span<const Job> jobs);

    PassRunner runner_;
    SharedBuffer words_, marched_;
};

}  // namespace karst::gpu
