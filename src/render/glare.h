// The blur that bloom mixes into a picture, as "gpu/shaders/post/bloom.comp" and "glare.comp" make it.
#pragma once

#include <glm/vec2.hpp>

#include "karst/core/image.h"

namespace karst {

class Glare {
public:
    explicit Glare(const Image& radiance);

    /// `point` is from 0 to 1 across and down the picture.
    [[nodiscard]] glm::vec4 at(glm::vec2 point) const;

private:
    Image half_size_;
};

}  // namespace karst
