// Makes materials for the formats that store a colour in each voxel or pixel, and have no palette.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "karst/core/color.h"
#include "karst/formats/voxel_file.h"

namespace karst {

/// All of a material but its colour.
struct Finish {
    float emit = 0;  ///< Radiance over colour.
    float metal = 0, rough = 0, glass = 0, ior = 1.5f;
    float tint_depth = 4;  ///< In voxels, as in `Material`.
    glm::vec3 glow{0};     ///< Further radiance, whatever the colour.

    friend bool operator==(const Finish&, const Finish&) = default;
};

/// Numbers finishes in the order they are met, in a byte. 0 is plain, and stands in for any beyond 256.
struct Finishes {
    std::vector<Finish> list{Finish{}};
    bool overflowed = false;

    [[nodiscard]] std::uint8_t number_of(const Finish& finish);
};

[[nodiscard]] inline float brightest(glm::vec3 color) {
    return std::max({color.r, color.g, color.b});
}

/// A colour, with the number of its finish in the top byte. Finish 0 is plain.
using Paint = std::uint32_t;

[[nodiscard]] constexpr Paint paint_of(Srgb8 color, std::uint8_t finish = 0) {
    return Paint{finish} << 24 | color.r << 16 | color.g << 8 | color.b;
}

/// Gives materials to the colours of a file. First `count` every colour, then call `make_materials`, and then
/// ask for each `id`.
class ColorTable {
public:
    Finishes finishes;

    void count(Paint paint, std::uint64_t voxels = 1);
    /// Adds them to the file, with a warning if the colours had to be reduced.
    void make_materials(VoxelFile& file);
    /// The material of a paint that was counted.
    [[nodiscard]] MaterialId id(Paint paint) const { return entries_.at(paint & kept_bits_).id; }

private:
    struct Entry {
        std::uint64_t voxels = 0;
        MaterialId id = air;
    };

    void drop_a_bit();

    std::unordered_map<Paint, Entry> entries_;
    Paint kept_bits_ = ~Paint{0};
};

}  // namespace karst
