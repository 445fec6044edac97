// The array texture that holds the materials' pictures.
#pragma once

#include <map>

#include "gpu/vulkan/commands.h"
#include "karst/core/image.h"

namespace karst::gpu {

/// One texture of tints and alphas. Each picture has its own mipmaps, and a layer to itself unless the device
/// has too few layers. Pictures are known by their addresses, and can be added without touching the others.
class Atlas {
public:
    struct Picture {
        const Image* image;
        bool cut_out;  ///< Its holes take the mean colour of the rest, so that filtering shows no fringe.

        auto operator<=>(const Picture&) const = default;
    };

    /// 1 + the picture's place, or 0 for no image. It is added if it is new, and counts as used.
    int number_of(Picture picture);
    /// Whether all were used since the last call.
    [[nodiscard]] bool take_all_used();
    /// Uploads those that are new, and returns whether there were any.
    bool upload(Commands& commands);

    [[nodiscard]] const SharedTexture& texture() const { return texture_; }
    /// As `FrameData::atlas_shift`.
    [[nodiscard]] int shift() const { return shift_; }

private:
    void make_room(Commands& commands);

    std::vector<Picture> pictures_;
    std::vector<bool> used_;
    std::map<Picture, int> numbers_;
    SharedTexture texture_;
    std::size_t uploaded_ = 0;
    int side_ = 0, shift_ = 0;
    bool as_halves_ = false;
};

/// Each new pixel is the mean of the old ones that it covers or, if it is the smaller, the one it lies in.
[[nodiscard]] Image resized(const Image& picture, glm::ivec2 size);

}  // namespace karst::gpu
