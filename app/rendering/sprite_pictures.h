// --renderer sprites.
#pragma once

#include "karst/sprite/framing.h"
#include "rendering/render_input.h"

namespace karst::app {

class SpritePictures {
public:
    SpritePictures(const RenderOptions& options, const RenderInput& source, JobSystem* jobs);

    [[nodiscard]] const SpriteFraming& framing() const { return framing_; }
    /// On a clear background.
    [[nodiscard]] Image draw(int turn, std::size_t step);

private:
    SpriteSequence sequence_;
    SpriteOptions drawing_;
    SpriteFraming framing_{};
};

/// A view that shows what the camera does.
[[nodiscard]] SpriteView view_of(const Camera& camera, ImageSize size);

}  // namespace karst::app
