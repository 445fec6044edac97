// Draws the pictures of `karst render --renderer sprites`.
#pragma once

#include "karst/sprite/framing.h"
#include "rendering/render_input.h"

namespace karst::app {

/// Chooses the looks, the scale and one framing for all the views and frames when it is made, and then draws
/// any of them.
class SpritePictures {
public:
    SpritePictures(const RenderOptions& options, const RenderInput& source, JobSystem* jobs);

    [[nodiscard]] const SpriteFraming& framing() const { return framing_; }
    /// Draws one frame from one view of the turntable, on a clear background.
    [[nodiscard]] Image draw(int turn, std::size_t step);
    /// The normals of that picture, as `draw_sprite_normals` gives them.
    [[nodiscard]] Image draw_normals(int turn, std::size_t step);

private:
    SpriteSequence sequence_;
    SpriteOptions drawing_;
    SpriteFraming framing_{};
};

/// A view that shows what the camera does.
[[nodiscard]] SpriteView view_of(const Camera& camera, ImageSize size);

/// Turns the normals of a `render_pass` from the world's space into that of the camera's picture.
[[nodiscard]] Image in_picture_space(Image normals, const Camera& camera);

}  // namespace karst::app
