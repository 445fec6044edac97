// Unpacks the primitives of KHR_draco_mesh_compression.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "formats/triangles/gltf/accessor.h"
#include "formats/triangles/gltf/unpack_budget.h"

namespace karst::triangles::gltf {

/// A list of triangles. The accessors point into it.
struct DracoMesh {
    struct Attribute {
        Accessor layout;  ///< With no bytes.
        std::vector<std::uint8_t> values;
    };

    std::vector<std::uint32_t> corners;
    std::map<std::size_t, Attribute> attributes;  ///< By unique id.

    [[nodiscard]] Accessor indices() const;
    /// Throws if there is none with that id.
    [[nodiscard]] Accessor attribute(std::size_t id) const;
};

/// Throws.
[[nodiscard]] DracoMesh decode_draco(std::span<const std::uint8_t> stream, UnpackBudget& budget);

}  // namespace karst::triangles::gltf
