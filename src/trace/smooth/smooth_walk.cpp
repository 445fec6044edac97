// Follows one ray from stop to stop of the walk for cubes. At each it finds what the cell holds where the ray
// comes in, which may be a shape, and where the ray crosses the surface. The nearer of the two ends it.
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
    SmoothWalk(const Accel& accel, ShapeTable shapes, const Ray& ray)
        : accel_(accel),
          shapes_(shapes),
          ray_(ray),
          direction_(glm::normalize(glm::dvec3(ray.direction))),
          in_shape_(shape_of(ray.medium) != nullptr) {}

    [[nodiscard]] Hit run(const Walk& walk, Hit hit, const Snapshot* terrain) const {
        while (hit) {
            if (!accel_.bounds().contains(hit.voxel)) return {hit.distance, hit.voxel, air, hit.face};
            const glm::ivec3 p = hit.voxel - accel_.origin;
            const Accel::Cell cell = accel_.find(p);
            const std::int32_t entry = accel_.entry(cell, p);
            hit.material = static_cast<MaterialId>(entry);
            if (terrain != nullptr && terrain->is_awaited(hit)) break;
            const bool crosses_at_once = cell.word >= 0 && hit.material == ray_.medium && !in_shape_;
            const int shift = std::min(crosses_at_once ? cell.shift : coarseness(cell),
                                       std::countr_one(static_cast<unsigned>(cell.clip)));
            const Hit on_surface = entry >= shell::shell_flag ? cross(cell, entry, shift, hit) : Hit();
            if (const std::optional<Hit> stop = stop_at(hit, shift))
                return on_surface.distance < stop->distance ? on_surface : *stop;
            if (on_surface) return on_surface;
            hit = walk_beyond(accel_, walk, hit.voxel, shift, ray_.medium != air);
        }
        return hit;
    }

private:
    /// Solid materials have the smooth surface in place of their shapes.
    [[nodiscard]] const BlockGeometry* shape_of(MaterialId id) const {
        const BlockGeometry* const shape = shape_in(shapes_, id);
        return shape != nullptr && !shape->solid ? shape : nullptr;
    }

    /// Where the ray stops because of the material that it has entered.
    [[nodiscard]] std::optional<Hit> stop_at(const Hit& entered, int shift) const {
        const BlockGeometry* const shape = shape_of(entered.material);
        if (shape == nullptr) return entered.material != ray_.medium ? std::optional(entered) : std::nullopt;
        std::optional<Hit> stop = stop_in_shape(accel_, *shape, ray_, direction_, entered, shift);
        if (stop && stop->part >= shell::first_triangle && stop->part < later_boxes) stop->part = later_boxes;
        return stop;
    }

    /// Gives `entered` the material that is there, and returns the hit on the surface, if any. The ray may
    /// use only the 2^shift voxels around its own, since finer chunks can hide the rest of a cell.
    [[nodiscard]] Hit cross(const Accel::Cell& cell, std::int32_t entry, int shift, Hit& entered) const {
        const glm::ivec3 voxel = entered.voxel.vec();
        const glm::dvec3 low = glm::dvec3(voxel >> shift << shift) - ray_.origin;
        // The span is found again in doubles, so that the spans of two cells meet however far the ray has
        // come.
        double begin = 0;
        double end = std::numeric_limits<double>::infinity();
        for (int a = 0; a < 3; ++a) {
            if (direction_[a] == 0) continue;
            const double to_low = low[a] * inverse_[a];
            const double to_high = (low[a] + (1 << shift)) * inverse_[a];
            begin = std::max(begin, std::min(to_low, to_high));
            end = std::min(end, std::max(to_low, to_high));
        }
        begin = std::min(begin, std::max(end, 0.0));
        const double width = 1 << cell.level;
        const glm::dvec3 point =
            ray_.origin - glm::dvec3(voxel >> cell.level << cell.level) + begin * direction_;
        const shell::ShellRay in_cell{point / width, direction_,
                                      static_cast<float>(std::max(end - begin, 0.0) / width)};

        const auto face = static_cast<int>(entered.face);
        const bool goes_on = entered.face != Face::none && (voxel[face / 2] + face % 2) % chunk_side != 0;
        const shell::ShellCrossing crossing =
            shell::cross_shell(&accel_.words[cell.node], entry, voxel >> cell.level & (section_side - 1),
                               in_cell, ray_.medium, goes_on);
        entered.material = static_cast<MaterialId>(crossing.entered);
        const auto distance = static_cast<float>(begin + width * crossing.met.distance);
        if (crossing.met.part == 0 || distance >= ray_.max_distance) return {};
        const auto beyond = static_cast<MaterialId>(crossing.beyond);
        return {distance, entered.voxel, shape_of(beyond) != nullptr ? air : beyond,
                static_cast<Face>(crossing.met.face), static_cast<std::uint8_t>(crossing.met.part)};
    }

    const Accel& accel_;
    ShapeTable shapes_;
    const Ray& ray_;
    glm::dvec3 direction_, inverse_ = 1.0 / direction_;
    bool in_shape_;
};

}  // namespace

Hit meet_smooth_surface(const Accel& accel, ShapeTable shapes, const Ray& ray, Hit hit,
                        const Snapshot* terrain) {
    if (ray.medium == air && !hit) return hit;
    const std::optional<Walk> walk = begin_walk(accel, ray);
    if (!walk) return answer_without_walk(ray);
    if (ray.medium != air) hit = walk_hit(accel, *walk, walk->start, walk->axis, 0, air);
    return SmoothWalk(accel, shapes, ray).run(*walk, hit, terrain);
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
