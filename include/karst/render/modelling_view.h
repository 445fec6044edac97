// The plain picture that an editor shows while its user draws. It is made on the CPU, and needs no light.
// Any number of threads may call it at once. Nothing keeps a reference to an argument.
#pragma once

#include <optional>
#include <span>

#include "karst/core/image.h"
#include "karst/core/jobs.h"
#include "karst/render/image_size.h"
#include "karst/scene/scene.h"
#include "karst/trace/snapshot.h"

namespace karst {

/// Voxels that are seen through, such as another frame, a selection, or what is about to be pasted. Where one
/// of their faces lies in a face of the scene, theirs shows.
struct Ghost {
    Snapshot voxels;
    float opacity = 0.5f;
    /// A linear colour, and the share by which it takes the place of the materials' own.
    glm::vec4 tint{0};
};

/// Lines between the voxels of the plane at `level` along an axis. Two of them are the axes of space.
struct GridPlane {
    int axis = 1;
    double level = 0;
};

struct ModellingOptions {
    ImageSize size{};
    bool edges = false;  ///< Whether each voxel is outlined, where it is large enough for that.
    std::optional<GridPlane> grid{};
    /// If it is set, the terrain and the models of all other volumes are dimmed.
    const Volume* focus = nullptr;
    std::span<const Ghost> ghosts{};  ///< Later ones are drawn over earlier ones.
    JobSystem* jobs = nullptr;        ///< Borrowed. The picture does not depend on it.
};

/// Gives a cube's top and its two sides three clear shades of its colour. The picture is opaque, and holds
/// 8-bit sRGB. `scene` gives the materials and textures, and the camera's aperture is ignored. It asks for
/// `smoothed` and `with_shapes` by itself. Fails on a bad camera, size or grid.
[[nodiscard]] Result<Image> draw_modelling_view(const Snapshot& voxels, const Scene& scene,
                                                const Camera& camera, const ModellingOptions& options);

}  // namespace karst
