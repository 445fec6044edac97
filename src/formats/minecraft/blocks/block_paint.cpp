// Draws a block's boxes into a depth buffer of 16x16 pixels, and then lets each box of paint colour the
// pixels whose surface it touches.
#include "formats/minecraft/blocks/block_paint.h"

#include <algorithm>
#include <glm/common.hpp>

namespace karst::minecraft {
namespace {

// A pixel is one of the first two, or the third plus 0xRRGGBB.
constexpr std::uint32_t nothing_seen = 0, unpainted = 1, painted = 1 << 24;

/// The column, the row and the depth of a point, in pixels. Pictures lie as `shading::texture_point` says.
glm::vec3 seen_from(int face, glm::vec3 p) {
    const glm::vec3 q = 1.0f - p;
    const std::array<glm::vec3, 6> views{{{p.z, q.y, p.x},
                                          {q.z, q.y, q.x},
                                          {p.x, q.z, p.y},
                                          {p.x, p.z, q.y},
                                          {q.x, q.y, p.z},
                                          {p.x, q.y, q.z}}};
    return views[face] * float{texture_side};
}

ShapeBox seen_from(int face, const ShapeBox& box) {
    const glm::vec3 a = seen_from(face, box.min);
    const glm::vec3 b = seen_from(face, box.max);
    return {glm::min(a, b), glm::max(a, b)};
}

template <class Visit>
void for_each_texel(glm::ivec3 low, glm::ivec3 high, Visit visit) {
    for (int y = low.y; y < high.y; ++y) {
        for (int x = low.x; x < high.x; ++x) visit(y * texture_side + x);
    }
}

std::uint32_t pixel_of(const BlockBox& box, Srgb8 accent) {
    if (!box.color && !box.takes_accent) return unpainted;
    const Srgb8 color = box.color.value_or(accent);
    return painted | color.r << 16 | color.g << 8 | color.b;
}

}  // namespace

glm::vec3 tint_towards(Srgb8 wanted, glm::vec3 color) {
    return to_linear(wanted) / glm::max(color, 0.003f);
}

FacePaint::FacePaint(const PlacedBlock& block, Srgb8 accent, int face) {
    const bool is_cube = block.boxes.empty();
    std::vector<float> depths(pixels_.size(), is_cube ? 0 : texture_side + 1);
    pixels_.fill(is_cube ? unpainted : nothing_seen);
    for (const BlockBox& box : block.boxes) {
        // A box takes each pixel that it reaches into, so that the thinnest still has its colour.
        const ShapeBox seen = seen_from(face, box.bounds);
        for_each_texel(glm::floor(seen.min), glm::ceil(seen.max), [&](int pixel) {
            if (seen.min.z > depths[pixel]) return;
            depths[pixel] = seen.min.z;
            pixels_[pixel] = pixel_of(box, accent);
        });
    }
    constexpr float slack = 0.01f;
    for (const BlockBox& box : block.paint) {
        const ShapeBox seen = seen_from(face, box.bounds);
        for_each_texel(glm::round(seen.min), glm::round(seen.max), [&](int pixel) {
            if (depths[pixel] > seen.min.z - slack && depths[pixel] < seen.max.z - slack)
                pixels_[pixel] = pixel_of(box, accent);
        });
    }
}

bool FacePaint::shows() const {
    return std::ranges::max(pixels_) >= painted;
}

std::uint64_t FacePaint::hash() const {
    std::uint64_t hash = 0;
    for (const std::uint32_t pixel : pixels_) {
        hash = (hash + pixel + 1) * 0x9E3779B97F4A7C15;
        hash ^= hash >> 29;
    }
    return hash;
}

void FacePaint::draw(Image& picture, glm::vec3 color) const {
    const std::span<glm::vec4> out = picture.pixels();
    glm::vec4 sum(0);
    for (int i = 0; i < std::ssize(pixels_); ++i) {
        const glm::u8vec4 bytes(pixels_[i] >> 16, pixels_[i] >> 8, pixels_[i], 0);
        if (pixels_[i] >= painted)
            out[i] = {grain(i, 7, 0.14f) * tint_towards({bytes.r, bytes.g, bytes.b}, color), 1};
        if (pixels_[i] != nothing_seen) sum += out[i];
    }
    // Sprites and far blocks take a picture's mean, which should be that of the part that shows.
    for (int i = 0; i < std::ssize(pixels_); ++i) {
        if (pixels_[i] == nothing_seen && sum.a > 0) out[i] = sum / sum.a;
    }
}

}  // namespace karst::minecraft
