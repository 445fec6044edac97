// Which set of shaders draws a frame, while others are compiled.
#pragma once

#include "gpu/vulkan/context.h"
#include "karst/gpu/renderer.h"

namespace karst::gpu {

class ShaderChoice {
public:
    /// The features to draw with, whose pipelines are all ready; or nothing, if the method has none yet and
    /// the frame must not wait. They may lack some that are `needed`. `wait` is not `automatic`.
    [[nodiscard]] std::optional<int> choose(const Context& context, RenderMethod method, int needed,
                                            ShaderWait wait);

    /// The pipelines that the last choice had to do without.
    [[nodiscard]] int awaited() const { return awaited_; }

private:
    int wanted_ = 0;  // Only grows, so that a scene which comes and goes compiles nothing twice.
    std::map<RenderMethod, int> ready_;
    int awaited_ = 0;
};

}  // namespace karst::gpu
