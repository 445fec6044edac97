// Gives all the views and steps of a sprite one size and one pivot. docs/sprites.md is the guide.
// The calls that take a sequence fail as `SpriteSequence::at` does.
#pragma once

#include <optional>
#include <span>

#include "karst/sprite/renderer.h"
#include "karst/sprite/sequence.h"

namespace karst {

/// A linear colour that suits `SpriteOptions::outline`: nearly black.
inline constexpr glm::vec3 outline_ink{0.007f, 0.006f, 0.012f};

/// A box in the world. Both corners are zero if it holds nothing.
struct SpriteBounds {
    glm::dvec3 low{0}, high{0};

    /// The middle of its underside, which is where a sprite stands.
    [[nodiscard]] glm::dvec3 foot() const { return {(low.x + high.x) / 2, low.y, (low.z + high.z) / 2}; }
};

/// Around all that the sequence shows at any step.
[[nodiscard]] Result<SpriteBounds> bounds_of(SpriteSequence& sequence);

/// The most that the views can be enlarged by, for the voxels to stay within `room` pixels.
[[nodiscard]] Result<double> fitting_scale(SpriteSequence& sequence, std::span<const SpriteView> views,
                                           glm::ivec2 room);

/// The width in pixels of a voxel at the target, in the view where it is widest.
[[nodiscard]] double voxel_width(std::span<const SpriteView> views);

/// What to enlarge the views by, so that voxels drawn as single pixels leave no gaps.
[[nodiscard]] double scale_for_pixels(std::span<const SpriteView> views);

struct SpriteFraming {
    std::vector<SpriteView> views;
    glm::ivec2 size;       ///< Of every picture, for `draw_sprites`.
    glm::ivec2 pivot;      ///< The pixel where the views' target is.
    bool cropped = false;  ///< Whether some of the sprite lies outside a size that was given.
};

/// Enlarges views that share a target by `scale`, and centres what they show in `size`. With no size, the
/// pictures are just large enough. Also fails as `measure_sprites` does.
[[nodiscard]] Result<SpriteFraming> frame_sprites(SpriteSequence& sequence, std::vector<SpriteView> views,
                                                  double scale, const SpriteOptions& options = {},
                                                  std::optional<glm::ivec2> size = {});

}  // namespace karst
