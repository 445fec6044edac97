// Lays surfaces out in palette textures, which have a square of one colour for each.
#pragma once

#include <functional>
#include <glm/vec2.hpp>
#include <glm/vec4.hpp>

#include "formats/meshes/surfaces.h"

namespace karst::meshes {

class Swatches {
public:
    /// A linear colour for each surface.
    using Property = std::function<glm::vec3(const Surface&)>;

    /// The surfaces must outlive it.
    explicit Swatches(const std::vector<Surface>& surfaces);

    /// The middle of a surface's swatch, from 0 to 1 across and down.
    [[nodiscard]] glm::vec2 middle_of(std::uint32_t surface) const;
    [[nodiscard]] BytePicture palette(const Property& property) const;

private:
    const std::vector<Surface>& surfaces_;
    std::uint32_t across_;
};

}  // namespace karst::meshes
