// Lists the faces of glowing voxels that can shine on anything, for the light tree. A model's are found once,
// and then moved to each of its instances. If they would take too much memory, those nearest to the camera
// are kept.
#include "render/lights/emitter_faces.h"

#include <algorithm>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>
#include <limits>
#include <map>

#include "trace/models/model_layer.h"
#include "trace/tree/accel.h"

namespace karst {
namespace {

/// Keeps the faces nearest to a point, in at most twice their memory.
class NearestFaces {
public:
    NearestFaces(glm::dvec3 eye, std::size_t most) : eye_(eye), most_(most) {}

    [[nodiscard]] double squared_distance(glm::dvec3 low, glm::dvec3 high) const {
        return squared_distance(glm::clamp(eye_, low, high));
    }
    /// False if nothing that far away is kept any more.
    [[nodiscard]] bool reaches(double squared) const { return squared <= squared_reach_; }

    void add(const EmitterFace& face) {
        if (squared_distance(face.center()) > squared_reach_) return;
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
            return std::tuple(squared_distance(face.center()), face.key());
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

/// A triangle is found from each voxel that it may pass through. If those have several materials it keeps
/// one, and paths find the light of the others by chance.
void sort_without_repeats(std::vector<EmitterFace>& faces) {
    std::ranges::sort(faces, {},
                      [](const EmitterFace& face) { return std::pair(face.key(), face.material); });
    faces.erase(std::ranges::unique(faces, {}, &EmitterFace::key).begin(), faces.end());
}

/// Finds the faces of the terrain or of one model, in its own space.
class FaceFinder {
public:
    FaceFinder(const Accel& accel, const OpticsTable& optics, std::uint32_t model, NearestFaces& faces)
        : accel_(accel), optics_(optics), model_(model), faces_(faces) {}

    void run() {
        const auto emits = [&](MaterialId id) { return optics_.of(id, model_).emits(); };
        for_each_cube(accel_, emits, [&](const Box& cube, MaterialId id) {
            if (!faces_.reaches(faces_.squared_distance(cube.min.vec(), cube.max.vec()))) return;
            if (level_at(cube.min).liquid == id) return;
            if (const BlockGeometry* const shape = optics_.of(id, model_).shape.get()) {
                for_each_voxel(cube, [&](VoxelPos p) { add_shape(p, id, *shape); });
            } else {
                add_cube(cube, id);
            }
        });
        for (const ChunkTree& chunk : accel_.chunks) {
            const Box box = chunk.key.box();
            if (!faces_.reaches(faces_.squared_distance(box.min.vec(), box.max.vec()))) continue;
            if (accel_.is_smooth) add_shell(chunk, emits);
            for_each_wet_voxel(
                accel_, chunk, [&](MaterialId id) { return emits(id) && optics_.of(id, model_).has_level; },
                [&](VoxelPos p, LiquidLevel level) { add_liquid(p, level); });
        }
    }

private:
    [[nodiscard]] LiquidLevel level_at(VoxelPos p) const {
        const LiquidLevel level = accel_.liquid_level(p);
        return optics_.of(level.liquid, model_).has_level ? level : LiquidLevel();
    }

    /// The triangles around the voxels whose solid part emits, and the faces of a liquid that runs on into
    /// them.
    void add_shell(const ChunkTree& chunk, const std::function<bool(MaterialId)>& emits) {
        std::vector<EmitterFace> triangles;
        for_each_shell_voxel(accel_, chunk, emits, [&](VoxelPos p, shell::ShellMaterials both) {
            const auto solid = static_cast<MaterialId>(both.solid);
            const auto open = static_cast<MaterialId>(both.open);
            if (emits(open) && open != accel_.get(p) && !optics_.of(open, model_).shape && !level_at(p))
                add_cube(Box::cube(p, 1), open);
            if (!emits(solid)) return;
            for_each_triangle_in(accel_, p, [&](const SmoothTriangle& triangle) {
                const auto& [a, b, c] = triangle.vertices;
                triangles.push_back({glm::dvec3(triangle.corner.vec()) + glm::dvec3(a), b - a, c - a,
                                     triangle.corner, model_, Face::none,
                                     static_cast<std::uint8_t>(triangle.number), solid});
            });
        });
        sort_without_repeats(triangles);
        for (const EmitterFace& triangle : triangles) faces_.add(triangle);
    }

    /// Whether a face of a voxel of `id` may be hit, if that reaches up to `height`. Under the smooth
    /// surface, only glass that is also under it shows a face.
    [[nodiscard]] bool shows(VoxelPos p, Face face, MaterialId id, int height = full_height) const {
        const VoxelPos beside = p + normal_of(face);
        const bool under = optics_.of(id, model_).smooth;
        if (const LiquidLevel level = level_at(beside); level && !under) {
            const int covering = face == Face::neg_y ? full_height : height;
            return level.liquid != id || (face != Face::pos_y && level.height < covering);
        }
        const shell::ShellMaterials both = materials_in(accel_, beside);
        const auto outside = static_cast<MaterialId>(under ? both.solid : both.open);
        const Optics& optics = optics_.of(outside, model_);
        return outside != id && optics.lets_light_by() && (!under || optics.smooth);
    }

    void add(VoxelPos voxel, Face face, int part, MaterialId id, const FacePatch& patch) {
        const bool outwards = glm::dot(glm::cross(patch.u, patch.v), patch.normal) > 0;
        faces_.add({glm::dvec3(voxel.vec()) + patch.corner, outwards ? patch.u : patch.v,
                    outwards ? patch.v : patch.u, voxel, model_, face, static_cast<std::uint8_t>(part), id});
    }

    void add_cube(const Box& cube, MaterialId id) {
        for (int side = 0; side < 6; ++side) {
            const auto face = static_cast<Face>(side);
            const glm::ivec3 inwards = -normal_of(face) * (cube.max.x - cube.min.x - 1);
            const Box layer = intersection(cube, {cube.min - inwards, cube.max - inwards});
            for_each_voxel(layer, [&](VoxelPos p) {
                if (shows(p, face, id)) add(p, face, 0, id, FacePatch::of_box({}, face));
            });
        }
    }

    void add_liquid(VoxelPos p, LiquidLevel level) {
        const ShapeBox box{glm::vec3(0), {1, level.top(), 1}};
        for (int side = 0; side < 6; ++side) {
            const auto face = static_cast<Face>(side);
            const bool is_inside = face == Face::pos_y && level.is_partial();
            if (is_inside || shows(p, face, level.liquid, level.height))
                add(p, face, is_inside ? liquid_part : 0, level.liquid, FacePatch::of_box(box, face));
        }
    }

    /// Each is listed whole. A shadow ray to a point outside the voxel does not meet it, and so finds no
    /// light.
    void add_model(VoxelPos p, MaterialId id, const FaceModel& model) {
        for (const TracedFace& face : model.faces()) {
            if (!face.is_seen()) continue;
            const FaceGeometry& own = face.geometry;
            faces_.add({glm::dvec3(p.vec()) + glm::dvec3(own.corner), own.across, own.up, p, model_,
                        face.side, face.part, id});
        }
    }

    void add_shape(VoxelPos p, MaterialId id, const BlockGeometry& shape) {
        if (shape.faces) {
            add_model(p, id, *shape.faces);
            return;
        }
        for (int part = first_diagonal; part < first_diagonal + 4 && shape.is_cross(); ++part)
            add(p, Face::pos_z, part, id, FacePatch::of_cross(part));
        // A hit does not tell the later boxes apart, so they are not sampled. Paths still find their light.
        const int boxes = static_cast<int>(std::min<std::size_t>(shape.boxes.size(), later_boxes - 1));
        for (int side = 0; side < 6; ++side) {
            const auto face = static_cast<Face>(side);
            const VoxelPos beside = p + normal_of(face);
            const bool covered =
                !optics_.of(accel_.get(beside), model_).lets_light_by() && !level_at(beside).is_partial();
            for (int i = 0; i < boxes; ++i) {
                const ShapeBox& box = shape.boxes[i];
                const bool flush = side % 2 == 0 ? box.min[side / 2] == 0 : box.max[side / 2] == 1;
                if (!flush || !covered) add(p, face, i + 1, id, FacePatch::of_box(box, face));
            }
        }
    }

    const Accel& accel_;
    const OpticsTable& optics_;
    std::uint32_t model_;
    NearestFaces& faces_;
};

/// A model's face, moved to where one of its instances has it.
EmitterFace placed_face(EmitterFace face, const PlacedVolume& placed, std::uint32_t model, bool mirrored) {
    face.model = model;
    face.corner = placed.axes * face.corner + placed.origin;
    face.u = placed.axes * glm::dvec3(face.u);
    face.v = placed.axes * glm::dvec3(face.v);
    if (mirrored) std::swap(face.u, face.v);
    return face;
}

/// Adds the instances that share one model's faces, nearest first, so that those out of reach cost little.
void add_instances(const ModelLayer& models, std::span<const std::uint32_t> instances,
                   const std::vector<EmitterFace>& own, NearestFaces& faces) {
    std::vector<std::pair<double, std::uint32_t>> by_distance;
    for (const std::uint32_t model : instances) {
        const ModelLayer::Part& part = models.parts()[model - 1];
        const Bounds box = bounds_in_world(part.placed, *part.accel);
        by_distance.emplace_back(faces.squared_distance(box.low, box.high), model);
    }
    std::ranges::sort(by_distance);
    for (const auto& [squared, model] : by_distance) {
        if (!faces.reaches(squared)) return;
        const PlacedVolume& placed = models.parts()[model - 1].placed;
        const bool mirrored = glm::determinant(placed.axes) < 0;
        for (const EmitterFace& face : own) faces.add(placed_face(face, placed, model, mirrored));
    }
}

void add_models(const ModelLayer& models, const OpticsTable& optics, glm::dvec3 eye, std::size_t most,
                NearestFaces& faces) {
    // Instances with the same voxels and the same materials have the same faces.
    std::map<std::pair<const Accel*, std::size_t>, std::vector<std::uint32_t>> alike;
    for (std::uint32_t model = 1; model <= models.parts().size(); ++model)
        alike[{models.parts()[model - 1].accel, optics.table(model).first}].push_back(model);
    for (const auto& [key, instances] : alike) {
        const ModelLayer::Part& first = models.parts()[instances.front() - 1];
        NearestFaces nearest(first.inverse_axes * (eye - first.placed.origin), most);
        FaceFinder(*first.accel, optics, instances.front(), nearest).run();
        const std::vector<EmitterFace> own = nearest.take();
        if (!own.empty()) add_instances(models, instances, own, faces);
    }
}

}  // namespace

std::vector<EmitterFace> find_emitter_faces(const Snapshot& voxels, const OpticsTable& optics, glm::dvec3 eye,
                                            std::size_t most) {
    NearestFaces nearest(eye, most);
    FaceFinder(accel_of(voxels), optics, 0, nearest).run();
    if (const ModelLayer* const models = model_layer_of(voxels))
        add_models(*models, optics, eye, most, nearest);
    std::vector<EmitterFace> faces = nearest.take();
    // The order of the models' addresses must not reach the picture.
    sort_without_repeats(faces);
    return faces;
}

}  // namespace karst
