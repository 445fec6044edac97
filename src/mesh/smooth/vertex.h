// The parts of a `SmoothVertex`.
#pragma once

#include <cmath>

#include "karst/mesh/light.h"
#include "karst/mesh/smooth.h"
#include "mesh/smooth/field.h"

namespace karst::smooth {

/// The centre of a cell, in the fixed-point units of `SmoothVertex::position`.
inline glm::ivec3 center_of(Cell cell) {
    return (cell.first() + smooth_margin) * mesh_steps + (mesh_steps / 2 << cell.scale);
}

inline std::array<std::uint16_t, 3> pack_position(glm::ivec3 p) {
    return {static_cast<std::uint16_t>(p.x), static_cast<std::uint16_t>(p.y),
            static_cast<std::uint16_t>(p.z)};
}

/// The direction must not be zero.
inline std::array<std::int8_t, 4> pack_normal(glm::vec3 direction) {
    const glm::vec3 squares = direction * direction;
    const glm::vec3 n = direction * (127 / std::sqrt(squares.x + squares.y + squares.z));
    return {static_cast<std::int8_t>(std::lrint(n.x)), static_cast<std::int8_t>(std::lrint(n.y)),
            static_cast<std::int8_t>(std::lrint(n.z)), 0};
}

/// What a vertex takes from the two ends of its edge.
struct Paint {
    MaterialId material;
    LightLevels light;
};

/// For the edge from `high` to the cell before it, both of the chunk's level.
inline Paint paint_of(const Field& field, const ChunkLight* light, glm::ivec3 high, int axis,
                      bool high_is_solid) {
    const glm::ivec3 solid = high - from_edge_axes({high_is_solid ? 0 : 1, 0, 0}, axis);
    const glm::ivec3 open = high - from_edge_axes({high_is_solid ? 1 : 0, 0, 0}, axis);
    return {field.source_at(solid).chunk->ids.get(LocalPos::from(solid & (chunk_side - 1))),
            light != nullptr ? light->get(open) : open_sky};
}

}  // namespace karst::smooth
