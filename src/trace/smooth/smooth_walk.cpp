// Follows one ray from cell to cell, and leaves clear air to the walk for cubes. In each cell it finds what
// is there where the ray comes in, which may be a shape, and where the ray crosses the surface. The nearer of
// the two ends it. Distances are doubles, so that the spans of two cells meet however far the ray has come.
#include "trace/smooth/smooth_walk.h"

#include <algorithm>
#include <bit>
#include <glm/geometric.hpp>

#include "trace/smooth/shell_crossing.h"
#include "trace/walk.h"

namespace karst {
namespace {

class SmoothWalk {
public:
    /// `terrain` is as for `meet_shapes`.
    SmoothWalk(const Accel& accel, ShapeTable shapes, const Ray& ray, const Snapshot* terrain)
        : accel_(accel),
          shapes_(shapes),
          ray_(ray),
          terrain_(terrain),
          origin_(ray.origin - glm::dvec3(accel.origin.vec())),
          direction_(glm::normalize(glm::dvec3(ray.direction))),
          in_shape_(shape_of(ray.medium) != nullptr) {
        for (int a = 0; a < 3; ++a) {
            forward_[a] = direction_[a] < 0 ? 0 : 1;
            inverse_[a] = direction_[a] == 0 ? 1e200 : 1 / direction_[a];
        }
    }

    [[nodiscard]] Hit run(const Walk& walk, const Hit& first) {
        for (arrive(first); distance_ < ray_.max_distance;) {
            const VoxelPos voxel = accel_.origin + voxel_;
            if (!accel_.bounds().contains(voxel)) return ray_.medium == air ? Hit() : here(air);
            const Accel::Cell cell = accel_.find(voxel_);
            const std::int32_t entry = accel_.entry(cell, voxel_);
            if (entry == air && ray_.medium == air) {
                const Hit next = walk_beyond(accel_, walk, voxel, 0, false);
                if (!next) break;
                arrive(next);
            } else if (Hit hit; stops_in(cell, entry, hit)) {
                return hit;
            }
        }
        return {};
    }

private:
    /// Where the ray leaves the aligned cube of 2^shift voxels that it is in.
    struct Exit {
        double distance;
        int axis, shift;
    };

    /// Solid materials have the smooth surface in place of their shapes.
    [[nodiscard]] const BlockGeometry* shape_of(int id) const {
        const BlockGeometry* const shape = shape_in(shapes_, static_cast<MaterialId>(id));
        return shape != nullptr && !shape->solid ? shape : nullptr;
    }

    [[nodiscard]] Hit here(int material) const {
        return {static_cast<float>(distance_), accel_.origin + voxel_, static_cast<MaterialId>(material),
                static_cast<Face>(face_)};
    }

    void arrive(const Hit& hit) {
        voxel_ = hit.voxel - accel_.origin;
        face_ = static_cast<int>(hit.face);
        if (hit.face == Face::none) return;
        const int axis = face_ / 2;
        const int plane = voxel_[axis] + face_ % 2;
        distance_ = std::max(distance_, (plane - origin_[axis]) * inverse_[axis]);
    }

    [[nodiscard]] int far_plane(int axis, int shift) const {
        return ((voxel_[axis] >> shift) + forward_[axis]) << shift;
    }

    [[nodiscard]] Exit exit_from(int shift) const {
        const auto to_plane = [&](int a) { return (far_plane(a, shift) - origin_[a]) * inverse_[a]; };
        const double x = to_plane(0);
        const double y = to_plane(1);
        const double nearest = std::min({x, y, to_plane(2)});
        return {std::max(nearest, distance_), static_cast<int>(x > nearest) << static_cast<int>(y > nearest),
                shift};
    }

    /// As in "trace/walk.h", the voxel never moves back.
    void leave(const Exit& exit) {
        for (int a = 0; a < 3 && exit.shift > 0; ++a) {
            const int last = far_plane(a, exit.shift) - forward_[a];
            voxel_[a] =
                static_cast<int>(std::clamp<double>(origin_[a] + exit.distance * direction_[a],
                                                    std::min(voxel_[a], last), std::max(voxel_[a], last)));
        }
        voxel_[exit.axis] = far_plane(exit.axis, exit.shift) + forward_[exit.axis] - 1;
        face_ = 2 * exit.axis + 1 - forward_[exit.axis];
        distance_ = exit.distance;
    }

    [[nodiscard]] shell::ShellCrossing cross(const Accel::Cell& cell, std::int32_t entry, double end) const {
        const double scale = 1.0 / (1 << cell.level);
        const auto in_cell = [&](int a) {
            return static_cast<float>((origin_[a] + distance_ * direction_[a]) * scale -
                                      (voxel_[a] >> cell.level));
        };
        const shell::ShellRay span{
            {in_cell(0), in_cell(1), in_cell(2)}, direction_, static_cast<float>((end - distance_) * scale)};
        // Chunks of every level begin at a multiple of the smallest one's width.
        const bool goes_on =
            face_ != static_cast<int>(Face::none) && (voxel_[face_ / 2] + face_ % 2) % chunk_side != 0;
        return shell::cross_shell(&accel_.words[cell.node], entry, voxel_ >> cell.level & (section_side - 1),
                                  span, ray_.medium, goes_on);
    }

    /// Whether the ray stops because of the material that it has entered. If so, it sets `hit`.
    bool stops_at(int material, int shift, Hit& hit) const {
        const BlockGeometry* const shape = shape_of(material);
        if (shape == nullptr && material == ray_.medium) return false;
        hit = here(material);
        if (shape == nullptr || (terrain_ != nullptr && terrain_->is_awaited(hit))) return true;
        const std::optional<Hit> stop = stop_in_shape(accel_, *shape, ray_, direction_, hit, shift);
        hit = stop.value_or(Hit());
        // Triangles have the numbers of these boxes.
        if (hit.part >= shell::first_triangle && hit.part < later_boxes) hit.part = later_boxes;
        return stop.has_value();
    }

    /// Sets `hit`, which is a miss, or else takes the ray on to the next cell.
    bool stops_in(const Accel::Cell& cell, std::int32_t entry, Hit& hit) {
        const bool crosses_at_once = cell.word >= 0 && entry == ray_.medium && !in_shape_;
        // Finer chunks may hide a part of a cell.
        const Exit exit = exit_from(std::min(crosses_at_once ? cell.shift : coarseness(cell),
                                             std::countr_one(static_cast<unsigned>(cell.clip))));
        const shell::ShellCrossing crossing = entry >= shell::shell_flag
                                                  ? cross(cell, entry, exit.distance)
                                                  : shell::ShellCrossing{entry, entry, {}};
        const bool stops = stops_at(crossing.entered, exit.shift, hit);
        if (crossing.met.part == 0) {
            if (!stops) leave(exit);
            return stops;
        }
        const auto distance =
            static_cast<float>(distance_ + double{crossing.met.distance} * (1 << cell.level));
        if (distance < std::min(hit.distance, ray_.max_distance))
            hit = {distance, accel_.origin + voxel_,
                   shape_of(crossing.beyond) != nullptr ? air : static_cast<MaterialId>(crossing.beyond),
                   static_cast<Face>(crossing.met.face), static_cast<std::uint8_t>(crossing.met.part)};
        return true;
    }

    const Accel& accel_;
    ShapeTable shapes_;
    const Ray& ray_;
    const Snapshot* terrain_;
    glm::dvec3 origin_, direction_, inverse_{0};  // The origin counts from that of `accel_`, as voxels do.
    glm::ivec3 forward_{0};                       // 1 on the axes along which the ray does not go down.
    bool in_shape_;
    // The voxel that it has come to, the `Face` by which it entered that, and how far it had come then.
    glm::ivec3 voxel_{0};
    int face_ = 0;
    double distance_ = 0;
};

}  // namespace

Hit meet_smooth_surface(const Accel& accel, ShapeTable shapes, const Ray& ray, Hit hit,
                        const Snapshot* terrain) {
    if (ray.medium == air && !hit) return hit;
    const std::optional<Walk> walk = begin_walk(accel, ray);
    if (!walk) return answer_without_walk(ray);
    if (ray.medium != air) hit = walk_hit(accel, *walk, walk->start, walk->axis, 0, air);
    return SmoothWalk(accel, shapes, ray, terrain).run(*walk, hit);
}

SmoothPoint smooth_point(const Snapshot& voxels, const Hit& hit, glm::dvec3 near) {
    const Accel& accel = accel_of(voxels);
    const glm::ivec3 p = hit.voxel - accel.origin;
    const Accel::Cell cell = accel.find(p);
    const shell::SectionNode node = &accel.words[cell.node];
    const int solid = shell::shell_materials_of(node, accel.entry(cell, p)).solid;
    const glm::dvec3 corner(hit.voxel.vec() >> cell.level << cell.level);
    const auto width = static_cast<float>(1 << cell.level);
    const shell::ShellPoint found = shell::shell_point(node, p >> cell.level & (section_side - 1), hit.part,
                                                       solid, glm::vec3(near - corner) / width);
    const float side = hit.material == solid ? 1 : -1;
    return {corner + glm::dvec3(found.point * width),
            side * found.facet,
            side * found.normal,
            found.lift * (side > 0 ? width : 0),
            width,
            found.materials,
            found.weights};
}

}  // namespace karst
