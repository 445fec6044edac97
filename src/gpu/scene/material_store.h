#pragma once

#include "gpu/scene/atlas.h"
#include "render/optics.h"

namespace karst::gpu {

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
