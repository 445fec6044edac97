#include "render/emitter_faces.h"

#include "trace/cubes.h"

namespace karst {

std::vector<EmitterFace> find_emitter_faces(const Snapshot& voxels, const OpticsTable& optics) {
    std::vector<EmitterFace> faces;
    const auto emits = [&](MaterialId id) { return optics[id].emits(); };
    for_each_cube(voxels.forest(), emits, [&](const Box& cube, MaterialId id) {
        for (int side = 0; side < 6; ++side) {
            const auto face = static_cast<Face>(side);
            const glm::ivec3 inwards = -normal_of(face) * (cube.max.x - cube.min.x - 1);
            const Box layer = intersection(cube, {cube.min - inwards, cube.max - inwards});
            for_each_voxel(layer, [&](VoxelPos p) {
                const MaterialId outside = voxels.get(p + normal_of(face));
                if (outside != id && optics[outside].translucent) faces.push_back({p, face, id});
            });
        }
    });
    return faces;
}

}  // namespace karst
