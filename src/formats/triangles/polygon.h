#pragma once

#include "formats/triangles/triangle_mesh.h"

namespace karst::triangles {

/// Cuts flat polygons, concave ones too, into triangles.
class PolygonCutter {
public:
    /// Throws once all the concave polygons together have taken too much work.
    void add(std::vector<Corner>& corners, std::uint32_t look, TriangleMesh& mesh);

private:
    [[nodiscard]] bool is_ear(const std::vector<Corner>& corners, std::size_t tip, glm::dvec3 normal);

    std::uint64_t work_ = 0;
};

}  // namespace karst::triangles
