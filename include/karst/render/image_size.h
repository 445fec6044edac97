// Plain values, for any thread.
#pragma once

#include "karst/core/result.h"

namespace karst {

struct ImageSize {
    int width = 1280, height = 720;  ///< In pixels.

    /// Fails unless each side is from 1 to 32768, with at most 2^26 pixels in all.
    [[nodiscard]] Result<> check() const;

    friend bool operator==(ImageSize, ImageSize) = default;
};

}  // namespace karst
