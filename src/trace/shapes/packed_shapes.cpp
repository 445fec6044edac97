// Packs the shapes of blocks into words, as "packed_shapes.h" lays them out. It reads no pixel.
#include "trace/shapes/packed_shapes.h"

namespace karst {
namespace {

std::int32_t packed_corner(glm::vec3 corner) {
    const glm::ivec3 steps(corner * shape_grid_steps);
    return steps.x | (steps.y | steps.z << PackedShapes::corner_bits) << PackedShapes::corner_bits;
}

int packed_flags(const BlockGeometry& shape) {
    return (shape.is_cross() ? PackedShapes::cross : 0) | (shape.cut_out ? PackedShapes::cut_out : 0) |
           (shape.bulky ? PackedShapes::bulky : 0) | (shape.faces ? PackedShapes::has_faces : 0) |
           (shape.hides_own_faces ? PackedShapes::hides_own_faces : 0);
}

}  // namespace

Stencil::Stencil(const Image* picture, int span) : span_(span) {
    static constexpr glm::u8vec4 opaque(255);
    if (picture == nullptr) {
        bytes_ = &opaque;
        return;
    }
    size_ = {picture->width(), picture->height()};
    // Asking an 8-bit picture for floats would convert it.
    if (const std::span<const glm::u8vec4> bytes = picture->srgb8(); !bytes.empty()) {
        bytes_ = bytes.data();
    } else {
        floats_ = picture->pixels().data();
    }
}

PackedTable PackedShapes::add(std::span<const std::shared_ptr<const BlockGeometry>> shapes) {
    const PackedTable table{static_cast<int>(words.size()), static_cast<int>(shapes.size())};
    words.resize(words.size() + shapes.size());
    for (int id = 0; id < table.size; ++id) {
        const BlockGeometry* const shape = shapes[id].get();
        if (shape == nullptr) continue;
        words[table.first + id] = static_cast<int>(words.size()) << flag_bits | packed_flags(*shape);
        if (shape->faces) {
            words.push_back(static_cast<int>(models.size()));
            models.push_back(shape->faces.get());
            continue;
        }
        words.push_back(static_cast<int>(stencils.size()));
        for (const ShapeBox& box : shape->boxes) {
            words.push_back(packed_corner(box.min) | (&box != &shape->boxes.back() ? more_boxes : 0));
            words.push_back(packed_corner(box.max));
        }
        if (!shape->cut_out) continue;
        for (const auto& picture : shape->cut_by) stencils.emplace_back(picture.get(), shape->texture_span);
    }
    return table;
}

}  // namespace karst
