// Voxel models as 2D pictures, with no GPU. docs/sprites.md is the guide.
#pragma once

#include "karst/sprite/depth_sorter.h"
#include "karst/sprite/look_map.h"

namespace karst {

struct SpriteOptions {
    DepthSorter sorter = DepthSorter::buffer();
    bool shading = true;
    /// A linear colour, for a line of one pixel around all that is drawn, and where a thing stands in front
    /// of another by more than `outline_gap` voxels, or pixels if those are larger.
    std::optional<glm::vec3> outline{};
    float outline_gap = 4;
};

/// On a clear background. Fails on a visible index with no entry, a null list or map, a number that is not
/// finite, and a size beyond 32768 on a side or 2^26 pixels. Any number of threads may draw at once.
[[nodiscard]] Result<Image> draw_sprites(std::span<const SpriteModel> models, const SpriteView& view,
                                         glm::ivec2 size, const SpriteOptions& options = {});

/// The same picture and the same alpha, with a unit normal, premultiplied, in place of each colour. Its x is
/// right, its y up, and its z points at the viewer. A cube has those of its faces, any other look the slope
/// of the model at its voxel, and an outline leans outwards. Fails as `draw_sprites` does.
[[nodiscard]] Result<Image> draw_sprite_normals(std::span<const SpriteModel> models, const SpriteView& view,
                                                glm::ivec2 size, const SpriteOptions& options = {});

/// The pixels that `draw_sprites` would touch on a picture with no edge. Fails as it does, and beyond 32768.
[[nodiscard]] Result<PixelBox> measure_sprites(std::span<const SpriteModel> models, const SpriteView& view,
                                               const SpriteOptions& options = {});

}  // namespace karst
