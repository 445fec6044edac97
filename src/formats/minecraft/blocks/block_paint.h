// Projects the colours of a block's boxes onto its six pictures. A material has one colour, and a picture for
// each direction that all its boxes share, so this is how a pot and its flower come to differ.
#pragma once

#include <array>
#include <cstdint>

#include "formats/minecraft/blocks/block_patterns.h"
#include "formats/minecraft/blocks/block_placement.h"

namespace karst::minecraft {

/// A block seen straight on from one side: each pixel has the colour of the nearest box.
class FacePaint {
public:
    /// `face` is the number of a `Face`.
    FacePaint(const PlacedBlock& block, Srgb8 accent, int face);

    /// Whether any colour but the block's own shows.
    [[nodiscard]] bool shows() const;
    /// Equal for equal paint, on every machine.
    [[nodiscard]] std::uint64_t hash() const;
    /// Paints over a picture that will be multiplied by `color`.
    void draw(Image& picture, glm::vec3 color) const;

private:
    std::array<std::uint32_t, std::size_t{texture_side} * texture_side> pixels_{};
};

/// What a picture must hold for `color` times it to be `wanted`.
[[nodiscard]] glm::vec3 tint_towards(Srgb8 wanted, glm::vec3 color);

}  // namespace karst::minecraft
