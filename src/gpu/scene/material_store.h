// The device's table of materials.
#pragma once

#include "gpu/scene/face_table.h"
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
    [[nodiscard]] const Atlas& atlas() const { return atlas_; }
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
        int flags;  ///< 1 if it is translucent, 2 if it is cut out, and 4 if it is backlit.
        float grass, flowers;
        int table_size;  ///< In the first record of a table.
        int shape;       ///< Its first texel, or 0.
        float ripples;
        int ripple_length;
        float texture_glow;
        int has_level;  ///< 0 or 1, or else the bits of its `joining_index`.

        bool operator==(const Record&) const = default;
    };

    struct Tables {
        std::vector<Record> records;
        std::vector<glm::ivec4> shapes;

        bool operator==(const Tables&) const = default;
    };

    /// Adds what is new to `faces_` and `atlas_`.
    Tables pack(const OpticsTable& optics);

    Tables tables_;
    FaceTable faces_;
    Textures kept_;  // So that the addresses of the pictures are not used again.
    SharedBuffer buffer_;
    Atlas atlas_;
    int features_ = 0;
};

}  // namespace karst::gpu
