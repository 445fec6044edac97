#include "render/emitter_faces.h"

#include "trace/cubes.h"

namespace karst {
namespace {

void add_form(const Snapshot& voxels, const OpticsTable& optics, VoxelPos p, MaterialId id,
              std::vector<EmitterFace>& faces) {
    const BlockForm& form = *optics[id].form;
    for (int side = 0; side < 4 && form.is_cross(); ++side)
        faces.push_back({p, Face::pos_z, static_cast<std::uint8_t>(first_diagonal + side), id});
    for (int side = 0; side < 6; ++side) {
        const auto face = static_cast<Face>(side);
        const bool covered = !optics[voxels.get(p + normal_of(face))].lets_light_by();
        // A hit does not tell the later boxes apart, so they are not sampled. Paths still find their light.
        for (std::size_t i = 0; i < form.boxes.size() && i + 1 < later_boxes; ++i) {
            const bool flush =
                side % 2 == 0 ? form.boxes[i].min[side / 2] == 0 : form.boxes[i].max[side / 2] == 1;
            if (!flush || !covered) faces.push_back({p, face, static_cast<std::uint8_t>(i + 1), id});
        }
    }
}

}  // namespace

FacePatch EmitterFace::patch(const OpticsTable& optics) const {
    static const std::array<FacePatch, 6> of_cube = [] {
        std::array<FacePatch, 6> patches{};
        for (int side = 0; side < 6; ++side) patches[side] = FacePatch::of_box({}, static_cast<Face>(side));
        return patches;
    }();
    return part == 0 ? of_cube[static_cast<int>(face)] : optics[material].form->patch(face, part);
}

std::vector<EmitterFace> find_emitter_faces(const Snapshot& voxels, const OpticsTable& optics) {
    std::vector<EmitterFace> faces;
    const auto emits = [&](MaterialId id) { return optics[id].emits(); };
    for_each_cube(forest_of(voxels), emits, [&](const Box& cube, MaterialId id) {
        if (optics[id].form) {
            for_each_voxel(cube, [&](VoxelPos p) { add_form(voxels, optics, p, id, faces); });
            return;
        }
        for (int side = 0; side < 6; ++side) {
            const auto face = static_cast<Face>(side);
            const glm::ivec3 inwards = -normal_of(face) * (cube.max.x - cube.min.x - 1);
            const Box layer = intersection(cube, {cube.min - inwards, cube.max - inwards});
            for_each_voxel(layer, [&](VoxelPos p) {
                const MaterialId outside = voxels.get(p + normal_of(face));
                if (outside != id && optics[outside].lets_light_by()) faces.push_back({p, face, 0, id});
            });
        }
    });
    return faces;
}

}  // namespace karst
