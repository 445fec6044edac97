// The device's table of materials, and the array texture that holds their pictures.
#pragma once

#include "gpu/vulkan/commands.h"
#include "karst/core/image.h"
#include "render/optics.h"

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

/// The materials and their textures, on the device.
class MaterialStore {
public:
    /// Returns whether anything has changed. `optics` refers to `textures` and to those of a snapshot's
    /// models. The caller keeps that snapshot until the next call, since pictures are known by their
    /// addresses.
    bool update(Commands& commands, const OpticsTable& optics, std::uint32_t model_count,
                const Textures& textures);

    [[nodiscard]] const SharedBuffer& buffer() const { return buffer_; }
    [[nodiscard]] const SharedTexture& atlas() const { return atlas_; }
    /// Those that the materials call for.
    [[nodiscard]] int features() const { return features_; }

private:
    struct Record {
        glm::vec3 color;
        float metallic;
        glm::vec3 emission;
        float roughness;
        glm::vec3 absorption;
        float transmission;
        float ior, cloudiness, variation, texture_span;
        std::array<std::uint16_t, 6> layers;
        int opacity;
        float grass, flowers;
        int table_size;  ///< In the first record of a table.
        int shape;       ///< Its first texel, or 0.
        float ripples;
        int ripple_length, backlit, has_level;

        bool operator==(const Record&) const = default;
    };

    std::vector<Record> records_;
    std::vector<glm::ivec4> shapes_;
    std::vector<AtlasLayer> pictures_;
    Textures kept_;  // So that the addresses of the pictures are not used again.
    SharedBuffer buffer_;
    SharedTexture atlas_;
    int features_ = 0;
};

}  // namespace karst::gpu
