// The shapes of blocks as one array of words, from which SIMD lanes can gather.
//
// A table has an entry for each material: 0 for a plain cube, and otherwise some flags under the address of a
// record. A record is the index of its first stencil or of its model, and then two words for each box, with
// its lowest and its highest corner. A corner has 10 bits for each axis, in 512ths of a voxel.
#pragma once

#include <algorithm>
#include <cstdint>
#include <glm/vec2.hpp>
#include <memory>
#include <span>
#include <vector>

#include "trace/shapes/block_geometry.h"

namespace karst {

/// The holes in one side of a cut-out block. It borrows the pixels of the block's picture.
class Stencil {
public:
    /// With no picture there are no holes.
    Stencil(const Image* picture, int span);

    /// The voxels that the picture spans.
    [[nodiscard]] int span() const { return span_; }

    /// `u` goes across the picture and `v` down it, each from 0 to 1.
    [[nodiscard]] bool is_hole(float u, float v) const {
        const int x = std::clamp(static_cast<int>(u * static_cast<float>(size_.x)), 0, size_.x - 1);
        const int y = std::clamp(static_cast<int>(v * static_cast<float>(size_.y)), 0, size_.y - 1);
        const std::size_t pixel = static_cast<std::size_t>(y) * size_.x + x;
        return bytes_ != nullptr ? bytes_[pixel].a < 128 : floats_[pixel].a < 0.5f;
    }

private:
    const glm::u8vec4* bytes_ = nullptr;
    const glm::vec4* floats_ = nullptr;
    glm::ivec2 size_{1};
    int span_;
};

/// Where the entries of one table of materials are among the words.
struct PackedTable {
    int first = 0, size = 0;
};

struct PackedShapes {
    // The flags of an entry.
    static constexpr int cross = 1, cut_out = 2, bulky = 4, hides_own_faces = 8, has_faces = 16;
    static constexpr int flag_bits = 5;
    static constexpr int corner_bits = 10;
    /// Set in the lowest corner of each box but the last.
    static constexpr int more_boxes = 1 << 3 * corner_bits;

    /// The first three stay 0, for lanes that have no shape or no box to read.
    std::vector<std::int32_t> words{0, 0, 0};
    std::vector<Stencil> stencils;  ///< Six for each cut-out block, by `Face`.
    std::vector<const FaceModel*> models;

    /// The shapes are by material id, and must outlive this.
    PackedTable add(std::span<const std::shared_ptr<const BlockGeometry>> shapes);
};

}  // namespace karst
