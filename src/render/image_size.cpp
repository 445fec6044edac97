#include "karst/render/image_size.h"

#include <algorithm>

#include "core/fail.h"

namespace karst {

Result<> ImageSize::check() const {
    constexpr int max_side = 1 << 15;
    constexpr int max_pixels = 1 << 26;
    if (std::min(width, height) >= 1 && std::max(width, height) <= max_side && width * height <= max_pixels)
        return {};
    return fail("the size is {}x{}, but a side must be from 1 to {}, with at most {} pixels in all", width,
                height, max_side, max_pixels);
}

}  // namespace karst
