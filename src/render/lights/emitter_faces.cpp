// Lists the faces of glowing voxels that can shine on anything, for the light tree. If they would take too
// much memory, those nearest to the camera are kept.
#include "render/lights/lights.h"

#include <algorithm>
#include <glm/geometric.hpp>
#include <limits>

#include "trace/tree/accel.h"

namespace karst {
namespace {

/// Keeps the faces nearest to a point, in at most twice their memory.
class NearestFaces {
public:
    NearestFaces(glm::dvec3 eye, std::size_t most) : eye_(eye), most_(most) {}

    /// False if no voxel of the box is near enough any more.
    [[nodiscard]] bool reaches(const Box& box) const {
        return squared_distance(glm::clamp(eye_, glm::dvec3(box.min.vec()), glm::dvec3(box.max.vec()))) <=
               squared_reach_;
    }

    void add(const EmitterFace& face) {
        faces_.push_back(face);
        if (faces_.size() >= 2 * most_) trim();
    }

    [[nodiscard]] std::vector<EmitterFace> take() {
        trim();
        faces_.shrink_to_fit();
        return std::move(faces_);
    }

private:
    [[nodiscard]] double squared_distance(glm::dvec3 point) const {
        return glm::dot(point - eye_, point - eye_);
    }

    void trim() {
        if (faces_.size() <= most_) return;
        const auto rank = [&](const EmitterFace& face) {
            return std::tuple(squared_distance(glm::dvec3(face.voxel.vec()) + 0.5), face.key());
        };
        const auto first_dropped = faces_.begin() + static_cast<std::ptrdiff_t>(most_);
        std::ranges::nth_element(faces_, first_dropped, {}, rank);
        squared_reach_ = std::get<0>(rank(*first_dropped));
        faces_.erase(first_dropped, faces_.end());
    }

    glm::dvec3 eye_;
    std::size_t most_;
    double squared_reach_ = std::numeric_limits<double>::infinity();
    std::vector<EmitterFace> faces_;
};

void add_shape(const Snapshot& voxels, const OpticsTable& optics, VoxelPos p, MaterialId id,
               NearestFaces& faces) {
    const BlockGeometry& shape = *optics[id].shape;
    for (int side = 0; side < 4 && shape.is_cross(); ++side)
        faces.add({p, Face::pos_z, static_cast<std::uint8_t>(first_diagonal + side), id});
    for (int side = 0; side < 6; ++side) {
        const auto face = static_cast<Face>(side);
        const bool covered = !optics[voxels.get(p + normal_of(face))].lets_light_by();
        // A hit does not tell the later boxes apart, so they are not sampled. Paths still find their light.
        for (std::size_t i = 0; i < shape.boxes.size() && i + 1 < later_boxes; ++i) {
            const bool flush =
                side % 2 == 0 ? shape.boxes[i].min[side / 2] == 0 : shape.boxes[i].max[side / 2] == 1;
            if (!flush || !covered) faces.add({p, face, static_cast<std::uint8_t>(i + 1), id});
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
    return part == 0 ? of_cube[static_cast<int>(face)] : optics[material].shape->patch(face, part);
}

std::vector<EmitterFace> find_emitter_faces(const Snapshot& voxels, const OpticsTable& optics, glm::dvec3 eye,
                                            std::size_t most) {
    NearestFaces faces(eye, most);
    const auto emits = [&](MaterialId id) { return optics[id].emits(); };
    for_each_cube(accel_of(voxels), emits, [&](const Box& cube, MaterialId id) {
        if (!faces.reaches(cube)) return;
        if (optics[id].shape) {
            for_each_voxel(cube, [&](VoxelPos p) { add_shape(voxels, optics, p, id, faces); });
            return;
        }
        for (int side = 0; side < 6; ++side) {
            const auto face = static_cast<Face>(side);
            const glm::ivec3 inwards = -normal_of(face) * (cube.max.x - cube.min.x - 1);
            const Box layer = intersection(cube, {cube.min - inwards, cube.max - inwards});
            for_each_voxel(layer, [&](VoxelPos p) {
                const MaterialId outside = voxels.get(p + normal_of(face));
                if (outside != id && optics[outside].lets_light_by()) faces.add({p, face, 0, id});
            });
        }
    });
    return faces.take();
}

}  // namespace karst
