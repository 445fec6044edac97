#pragma once

#include "gpu/pass_runner.h"

namespace karst::gpu {

/// The renderer's passes, in the order in which they run. Each is the shader of its name.
struct Passes {
    Pass plant, foliage, surfaces, sun, soften, bounce, lamps, reflect, cache_queue, cache_trace, cache_store,
        occlusion, accumulate, probe, judge, blur, fog, compose, resolve, reference, meter, bloom, display;
};

[[nodiscard]] Passes make_passes();

}  // namespace karst::gpu
