#pragma once

#include "gpu/vulkan/commands.h"
#include "karst/core/image.h"

namespace karst::gpu {

struct AtlasLayer {
    const Image* picture;
    bool cut_out;  ///< Its holes take the mean colour of the rest, so that filtering shows no fringe.

    auto operator<=>(const AtlasLayer&) const = default;
};

/// One texture of tints and alphas. Each layer has its own mipmaps, so that none bleeds into another.
[[nodiscard]] SharedTexture make_atlas(Commands& commands, std::span<const AtlasLayer> layers);

/// Each new pixel is the mean of the old ones that it covers or, if it is the smaller, the one it lies in.
[[nodiscard]] Image resized(const Image& picture, glm::ivec2 size);

}  // namespace karst::gpu
