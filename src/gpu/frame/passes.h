// All render passes, and which of them a frame needs. Each is the shader of its name.
#pragma once

#include "gpu/vulkan/pipeline.h"
#include "karst/gpu/renderer.h"

namespace karst::gpu {

/// The two variants of a pass that casts rays for each pixel. See "gpu/shaders/traced/ray_pass.glsl".
struct RayPass {
    Pass opaque, queued;
    int queues_for;  ///< The features with which it has a queue.
};

struct Passes {
    // For both real-time methods.
    Pass plant, foliage, occlusion, resolve;
    // For the traced method. Users see `gather` as "cache_trace", "probe" and "points", and
    // `validate_history` as "judge".
    RayPass surfaces, outlines, sun, bounce, lamps, fog;
    Pass reproject, soften, fog_blur, reflect, reflect_sun, cache_queue, gather, cache_store, accumulate,
        validate_history, blur, compose;
    // For meshes.
    Pass ambient, quad_shadows, smooth_shadows, cut_out_shadows, quads, blended, smooth, cut_outs,
        mesh_surfaces, clear_quads, liquids, layer, mesh_compose;
    // For the overlay.
    Pass point_light, point_flood, canvas, cubes, puffs;
    // The path tracer, and the end of every frame.
    Pass reference, meter, bloom, glare, display;
};

[[nodiscard]] const Passes& passes();

/// All that frames of a method may run with these features. The slowest to compile is the last.
[[nodiscard]] std::vector<const Pass*> passes_for(RenderMethod method, int features);

}  // namespace karst::gpu
