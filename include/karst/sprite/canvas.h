#pragma once

#include <glm/vec2.hpp>
#include <span>

#include "karst/core/coords.h"
#include "karst/core/image.h"

namespace karst {

/// The pixels from `min`, included, to `max`, excluded.
struct PixelBox {
    glm::ivec2 min{0}, max{0};

    [[nodiscard]] bool empty() const { return min.x >= max.x || min.y >= max.y; }
};

/// The smallest box that holds both.
[[nodiscard]] PixelBox enclosing(const PixelBox& a, const PixelBox& b);

/// What look maps draw on. Colours are linear and premultiplied, as an `Image`'s are. A shape covers the
/// pixels whose centres are in it, so two that share an edge neither overlap nor leave a gap.
/// Lengths are in pixels. One thread at a time may use it.
class SpriteCanvas {
public:
    explicit SpriteCanvas(PixelBox clip) : clip_(clip) {}
    virtual ~SpriteCanvas() = default;

    void pixel(glm::vec2 point, glm::vec4 color);
    void rectangle(glm::vec2 center, glm::vec2 size, glm::vec4 color);
    /// It must be convex.
    void polygon(std::span<const glm::vec2> corners, glm::vec4 color);
    /// Each of the bitmap's pixels is `zoom` wide, and multiplied by `tint`.
    void stamp(const Image& bitmap, glm::vec2 center, float zoom = 1, glm::vec4 tint = glm::vec4(1));

    /// Tells a normal map that the next shapes are this face of the voxel. Each voxel starts with
    /// `Face::none`, which stands for the voxel as a whole.
    void set_face(Face face) { face_ = face; }

protected:
    [[nodiscard]] Face face() const { return face_; }

private:
    /// Lays a colour that is not clear over one or more pixels of a row, all inside the clip.
    virtual void fill_row(int y, int begin, int end, glm::vec4 color) = 0;

    [[nodiscard]] PixelBox covered(glm::vec2 low, glm::vec2 high) const;

    PixelBox clip_;
    Face face_ = Face::none;
};

}  // namespace karst
