// A plain value, for any thread. Copies share the shape, the voxels and the textures, which never change.
#pragma once

#include <optional>

#include "karst/field/shape.h"
#include "karst/scene/camera.h"
#include "karst/scene/finish.h"
#include "karst/scene/lighting.h"
#include "karst/voxel/models.h"

namespace karst {

/// A world and how to show it. `Generator` turns its shape into voxels.
struct Scene {
    field::Shape shape;
    Models models;
    MaterialTable materials;
    Textures textures;
    Lighting lighting;
    std::optional<Camera> camera;  ///< Where pictures are taken from, unless the host says otherwise.
    std::uint32_t seed = 0;        ///< For `GeneratorOptions`.
    float exposure = 0;            ///< In stops, for `tone_map`.
    bool smooth = false;           ///< Whether to keep distances, for smooth terrain.
    double voxel_size = 1;         ///< Metres. For physics and foliage. It does not affect voxels or light.
    Finish finish{};
};

}  // namespace karst
