#pragma once

#include "gpu/commands.h"
#include "karst/core/image.h"

namespace karst::gpu {

/// The pictures as layers of one texture, each with its own mipmaps so that none bleeds into another.
[[nodiscard]] SharedTexture make_atlas(Commands& commands, std::span<const Image* const> pictures);

/// Each new pixel is the mean of the old ones that it covers or, if it is the smaller, the one it lies in.
[[nodiscard]] Image resized(const Image& picture, glm::ivec2 size);

}  // namespace karst::gpu
