// Follows one ray from cell to cell, and leaves clear air to the walk for cubes. In each cell it finds what
// is there where the ray comes in, which may be a shape, and where the ray crosses the smooth surface or the
// level of a liquid. The nearest of those ends it. Distances are doubles, so that the spans of two cells meet
// however far the ray has come.
#include "trace/cell_walk.h"

#include <algorithm>
#include <bit>
#include <glm/geometric.hpp>
#include <limits>

#include "trace/smooth/shell_crossing.h"
#include "trace/walk.h"

namespace karst {
namespace {

class CellWalk {
public:
    /// `terrain` is as for `meet_shapes`.
    CellWalk(const Accel& accel, ShapeTable shapes, const Ray& ray, const Snapshot* terrain)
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

    /// If it `pauses`, it ends with a hit on the ray's own medium at the first plain cell of that.
    [[nodiscard]] Hit run(const Hit& first, bool pauses) {
        std::optional<Walk> walk;  // Most rays never need it.
        for (arrive(first); distance_ < ray_.max_distance;) {
            const VoxelPos voxel = accel_.origin + voxel_;
            if (!accel_.bounds().contains(voxel)) return ray_.medium == air ? Hit() : here(air);
            const Accel::Cell cell = accel_.find(voxel_);
            const std::int32_t entry = accel_.entry(cell, voxel_);
            if (pauses && entry == ray_.medium && !in_shape_) return here(entry);
            if (entry == air && ray_.medium == air) {
                if (!walk) walk = begin_walk(accel_, ray_);
                const Hit next = walk ? walk_beyond(accel_, *walk, voxel, 0, false) : Hit();
                if (!next) break;
                arrive(next);
            } else if (Hit hit; (entry & wet_flag) != 0 ? stops_in<true>(cell, entry, hit)
                                                        : stops_in<false>(cell, entry, hit)) {
                return hit;
            }
        }
        return {};
    }

    /// What is left of the ray after a pause. It starts exactly on the face of its voxel, and within its
    /// edges.
    [[nodiscard]] Ray rest() const {
        constexpr double inset = 1.0 / (1 << 20);
        glm::dvec3 within =
            glm::clamp(origin_ + distance_ * direction_ - glm::dvec3(voxel_), inset, 1 - inset);
        within[face_ / 2] = face_ % 2;
        return {glm::dvec3((accel_.origin + voxel_).vec()) + within, ray_.direction,
                static_cast<float>(ray_.max_distance - distance_), ray_.medium};
    }

private:
    /// Where the ray leaves the aligned cube of 2^shift voxels that it is in.
    struct Exit {
        double distance;
        int axis, shift;
    };

    /// What a ray finds in the open part of a cell, whatever shape is there: air, unless the cell is wet.
    struct Strata {
        int liquid = -1;
        MaterialId first = air, second = air;                       // Before and after the liquid's level...
        double distance = std::numeric_limits<double>::infinity();  // ...which may lie beyond the cell.
    };

    /// Solid materials have the smooth surface in place of their shapes.
    [[nodiscard]] const BlockGeometry* shape_of(int id) const {
        const BlockGeometry* const shape = shape_in(shapes_, static_cast<MaterialId>(id));
        return shape != nullptr && !(shape->solid && accel_.is_smooth) ? shape : nullptr;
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

    /// Moves the voxel along one axis, within 2^shift voxels. As in "trace/walk.h", it never moves back.
    void move_along(int a, int shift, double distance) {
        const int last = far_plane(a, shift) - forward_[a];
        voxel_[a] = static_cast<int>(std::clamp<double>(
            origin_[a] + distance * direction_[a], std::min(voxel_[a], last), std::max(voxel_[a], last)));
    }

    void leave(const Exit& exit) {
        for (int a = 0; a < 3 && exit.shift > 0; ++a) move_along(a, exit.shift, exit.distance);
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

    /// The distance to a level is the same number in every voxel, so rounding shows no side between two that
    /// are equally full.
    [[nodiscard]] Strata strata_of(LiquidLevel level) const {
        if (!level.is_partial()) return {level.liquid, level.liquid, level.liquid};
        const double distance = (voxel_.y + level.top() - origin_.y) * inverse_.y;
        const MaterialId before = forward_.y != 0 ? level.liquid : air;
        const MaterialId after = forward_.y != 0 ? air : level.liquid;
        return distance > distance_ ? Strata{level.liquid, before, after, distance}
                                    : Strata{level.liquid, after, after};
    }

    /// Moves the voxel along a sheet, to where the ray meets its level or leaves it.
    void slide(int sheet, double to_level) {
        const auto to_plane = [&](int a, int shift) {
            return (far_plane(a, shift) - origin_[a]) * inverse_[a];
        };
        const double end = std::min({to_level, to_plane(0, sheet), to_plane(1, 0), to_plane(2, sheet)});
        move_along(0, sheet, end);
        move_along(2, sheet, end);
    }

    /// Corrects what else the ray has met in a wet cell, which may be nothing. True if it stops at the level.
    bool stops_at_level(const Strata& strata, double end, Hit& hit) const {
        // The top of a slab may be as high as the level, and then the two count as one surface.
        constexpr double rounding = 4e-7;
        if (ray_.medium != strata.first) {
            // It comes out of a shape, or out of smooth glass.
            if (hit.part != 0 && (hit.material == air || hit.material == strata.liquid))
                hit.material = hit.distance * (1 + rounding) < strata.distance ? strata.first : strata.second;
            return false;
        }
        const double limit = std::min<double>(hit.distance * (1 - rounding), ray_.max_distance);
        if (strata.distance > end || strata.distance >= limit) return false;
        hit = {static_cast<float>(strata.distance), accel_.origin + voxel_, strata.second,
               forward_.y != 0 ? Face::neg_y : Face::pos_y, liquid_part};
        return true;
    }

    /// Whether the ray stops because of the material that it has entered. If so, it sets `hit`.
    bool stops_at(int material, const Strata& strata, int shift, Hit& hit) const {
        const BlockGeometry* const shape = material != strata.liquid ? shape_of(material) : nullptr;
        if (material == strata.liquid) material = strata.first;
        if (shape == nullptr && material == ray_.medium) return false;
        hit = here(material);
        if (shape == nullptr || (terrain_ != nullptr && terrain_->is_awaited(hit))) return true;
        const std::optional<Hit> stop =
            stop_in_shape(accel_, *shape, ray_, direction_, hit, shift, strata.first);
        hit = stop.value_or(Hit());
        if (shape->faces && material != ray_.medium) return stop.has_value();
        // Triangles have the numbers of these boxes.
        if (accel_.is_smooth && hit.part >= shell::first_triangle && hit.part < later_boxes)
            hit.part = later_boxes;
        return stop.has_value();
    }

    /// Sets `hit`, which is a miss, or else takes the ray on to the next cell.
    template <bool Wet>
    bool stops_in(const Accel::Cell& cell, std::int32_t entry, Hit& hit) {
        const LiquidLevel level = Wet ? accel_.liquid_level(cell, voxel_) : LiquidLevel();
        if constexpr (Wet) {
            if (hides_level(shapes_, level.liquid)) return stops_in<false>(cell, entry, hit);
        }
        const Strata strata = Wet ? strata_of(level) : Strata();
        if (level.sheet > 0 && ray_.medium == strata.first) slide(level.sheet, strata.distance);

        const bool crosses_at_once = cell.word >= 0 && entry == ray_.medium && !in_shape_;
        // Finer chunks may hide a part of a cell.
        const Exit exit = exit_from(std::min(crosses_at_once ? cell.shift : coarseness(cell),
                                             std::countr_one(static_cast<unsigned>(cell.clip))));
        const shell::ShellCrossing crossing = entry >= shell::shell_flag
                                                  ? cross(cell, entry, exit.distance)
                                                  : shell::ShellCrossing{entry & material_bits, air, {}};
        bool stops = stops_at(crossing.entered, strata, exit.shift, hit);
        if (crossing.met.part != 0) {
            meet_triangle(crossing, cell.level, hit);
            stops = true;
        }
        if (Wet && stops_at_level(strata, exit.distance, hit)) return true;
        if (!stops) leave(exit);
        return stops;
    }

    /// Replaces `hit` if the triangle is nearer.
    void meet_triangle(const shell::ShellCrossing& crossing, int level, Hit& hit) const {
        const auto distance = static_cast<float>(distance_ + double{crossing.met.distance} * (1 << level));
        if (distance < std::min(hit.distance, ray_.max_distance))
            hit = {distance, accel_.origin + voxel_,
                   shape_of(crossing.beyond) != nullptr ? air : static_cast<MaterialId>(crossing.beyond),
                   static_cast<Face>(crossing.met.face), static_cast<std::uint8_t>(crossing.met.part)};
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

Hit walk_cells(const Accel& accel, ShapeTable shapes, const Ray& ray, const Hit& first,
               const Snapshot* terrain) {
    return CellWalk(accel, shapes, ray, terrain).run(first, false);
}

std::optional<Ray> cross_wet_voxels(const Snapshot& terrain, ShapeTable shapes, const Ray& ray, Hit& hit) {
    CellWalk walk(accel_of(terrain), shapes, ray, &terrain);
    hit = walk.run(hit, true);
    return hit && hit.material == ray.medium ? std::optional(walk.rest()) : std::nullopt;
}

}  // namespace karst
