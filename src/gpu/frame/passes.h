// The names of all render passes. "passes.cpp" and "raster/mesh_passes.cpp" say what each reads and writes.
#pragma once

#include "gpu/vulkan/pass_runner.h"

namespace karst::gpu {

/// The passes of the traced method and of the path tracer, in the order in which they run. Each is the shader
/// of its name. Users see `validate_history` as "judge" in `RenderStats`.
struct Passes {
    Pass plant, foliage, surfaces, sun, soften, bounce, lamps, reflect, cache_queue, cache_trace, cache_store,
        occlusion, accumulate, probe, validate_history, blur, fog, compose, resolve, reference, meter, bloom,
        display;
};

[[nodiscard]] Passes make_passes();

/// Those that draw meshes in place of tracing, in order. Foliage, occlusion and all from `resolve` on are
/// shared.
struct MeshPasses {
    Pass ambient, quad_shadows, smooth_shadows, cut_out_shadows, quads, blended, smooth, cut_outs, surfaces,
        clear_quads, liquids, layer, compose;
};

[[nodiscard]] MeshPasses make_mesh_passes();

}  // namespace karst::gpu
