// Traces one ray through the 64-trees, by the steps that "walk.h" explains. In air it jumps from one empty
// box to the next, and crosses an occupied brick voxel by voxel on its 64 bits. In glass or water it goes
// from cell to cell until the material changes.
#include "trace/walk.h"

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "trace/tree/leaf_bits.h"

namespace karst {
namespace {

/// Vectors are taken apart by hand here, which keeps them in registers.
struct Axis {
    int mirror;  // XOR turns a mirrored coordinate into a true one.
    int start;
    float fraction, speed, inverse;

    Axis(const Accel& accel, const Walk& walk, int axis)
        : mirror(-(walk.octant >> axis & 1) & (accel.side() - 1)),
          start(walk.start[axis]),
          fraction(walk.fraction[axis]),
          speed(walk.speed[axis]),
          inverse(1 / speed) {}

    [[nodiscard]] float leave(int last) const {
        return (static_cast<float>(last + 1 - start) - fraction) * inverse;
    }

    [[nodiscard]] int advance(int cell, int last, float distance, bool exits) const {
        const int within =
            std::min(std::max(start + static_cast<int>(fraction + distance * speed), cell), last);
        return std::max(within, (last + 1) & -static_cast<int>(exits));
    }
};

/// How far a walk has come.
struct Place {
    glm::ivec3 cell;
    int axis;  // By which it entered the cell.
    float distance;
};

template <bool Levels>
class Walker {
public:
    Walker(const Accel& accel, const Walk& walk)
        : accel_(accel), walk_(walk), x_(accel, walk, 0), y_(accel, walk, 1), z_(accel, walk, 2) {}

    [[nodiscard]] Hit run_in_air() const { return run_in_air({walk_.start, walk_.axis, 0}); }

    [[nodiscard]] Hit run_in(MaterialId medium) const {
        for (Place place{walk_.start, walk_.axis, 0};;) {
            if ((place.cell.x | place.cell.y | place.cell.z) >= accel_.side()) return hit(place, air);
            const glm::ivec3 p = unmirror(place.cell);
            const Accel::Cell found = accel_.find<Levels>(p);
            const std::int32_t entry = accel_.entry(found, p);
            if (entry != medium) return hit(place, entry);
            const int inner = (1 << (found.word < 0 ? found.level : found.shift)) - 1;
            if (!leave_box(place, place.cell | (inner & found.clip))) return {};
        }
    }

    [[nodiscard]] Hit run_beyond(glm::ivec3 voxel, int shift, bool stops_at_once) const {
        Place place{unmirror(voxel), no_axis, 0};
        if (!leave_box(place, place.cell | ((1 << shift) - 1))) return {};
        return stops_at_once ? hit(place, accel_.entry(hit(place, air).voxel)) : run_in_air(place);
    }

private:
    [[nodiscard, gnu::always_inline]] Hit run_in_air(Place place) const {
        for (;;) {
            const glm::ivec3 p = unmirror(place.cell);
            const Accel::Cell found = accel_.find<Levels>(p);
            if (found.word >= solid_word) return hit(place, accel_.entry(found, p));
            glm::ivec3 last;
            if (found.word >= 0) {
                last = Accel::last_empty(found, place.cell, reach_bits * walk_.octant);
            } else {
                const std::uint64_t solid = accel_.leaf_bits(found);
                const int index = child_index(p.x, p.y, p.z, found.level);
                const bool clear_ahead = (solid & leaf_bits::ahead[walk_.octant][index]) == 0;
                if (!clear_ahead && found.level == 0) {
                    const bool stopped = cross_leaf(place, solid, index);
                    if (place.distance >= walk_.limit && place.distance > 0) return {};
                    if (stopped) return hit(place, accel_.entry(found, unmirror(place.cell)));
                    continue;
                }
                if ((solid >> index & 1) != 0) return hit(place, accel_.entry(found, p));
                last = last_in_leaf(place.cell, found, clear_ahead);
            }
            if (!leave_box(place, last)) return {};
        }
    }

    /// Of the whole leaf if it is `clear_ahead`, and otherwise of one of its cells.
    static glm::ivec3 last_in_leaf(glm::ivec3 cell, const Accel::Cell& found, bool clear_ahead) {
        return cell | ((((clear_ahead ? brick_side : 1) << found.level) - 1) & found.clip);
    }

    /// Leaves the box that ends with voxel `last`. False if the walk ends first.
    [[gnu::always_inline]] bool leave_box(Place& place, glm::ivec3 last) const {
        const float tx = x_.leave(last.x);
        const float ty = y_.leave(last.y);
        const float t = std::min({tx, ty, z_.leave(last.z)});
        if (t >= walk_.limit) return false;
        const int axis = static_cast<int>(tx > t) << static_cast<int>(ty > t);
        place = {
            {x_.advance(place.cell.x, last.x, t, axis == 0), y_.advance(place.cell.y, last.y, t, axis == 1),
             z_.advance(place.cell.z, last.z, t, axis == 2)},
            axis,
            t};
        return true;
    }

    /// Goes a voxel at a time, with no lookups, to a solid one or else out of the leaf. True for the former.
    [[gnu::always_inline]] bool cross_leaf(Place& place, std::uint64_t solid, int index) const {
        const auto cross = [&](int axis, const Axis& along, int& cell, float& exit) {
            place.axis = axis;
            place.distance = exit;
            exit = along.leave(++cell);
            index += (along.mirror != 0 ? -1 : 1) * bit_strides[axis];
            return cell % brick_side != 0;
        };
        glm::vec3 exits(x_.leave(place.cell.x), y_.leave(place.cell.y), z_.leave(place.cell.z));
        while ((solid >> index & 1) == 0) {
            if (exits.x <= exits.y && exits.x <= exits.z) {
                if (!cross(0, x_, place.cell.x, exits.x)) return false;
            } else if (exits.y <= exits.z) {
                if (!cross(1, y_, place.cell.y, exits.y)) return false;
            } else if (!cross(2, z_, place.cell.z, exits.z)) {
                return false;
            }
        }
        return true;
    }

    [[nodiscard]] Hit hit(const Place& place, std::int32_t entry) const {
        return walk_hit(accel_, walk_, place.cell, place.axis, place.distance, entry);
    }

    [[nodiscard]] glm::ivec3 unmirror(glm::ivec3 cell) const {
        return {cell.x ^ x_.mirror, cell.y ^ y_.mirror, cell.z ^ z_.mirror};
    }

    const Accel& accel_;
    const Walk& walk_;
    Axis x_, y_, z_;
};

}  // namespace

Hit answer_without_walk(const Ray& ray) {
    // A ray in a medium that starts outside the grid is in air, and so stops at once.
    if (ray.medium == air || !valid(ray) || !std::isfinite(ray.origin.x + ray.origin.y + ray.origin.z))
        return {};
    glm::dvec3 voxel = glm::floor(ray.origin);
    for (int a = 0; a < 3; ++a) {
        if (ray.direction[a] < 0) voxel[a] = std::ceil(ray.origin[a]) - 1;
    }
    return {0, VoxelPos::from(glm::clamp(voxel, -1.0 - world_limit, 0.0 + world_limit)), air, Face::none};
}

std::optional<Entry> enter_grid(const Accel& accel, const Ray& ray) {
    const glm::dvec3 origin = ray.origin - glm::dvec3(accel.origin.vec());
    if (!valid(ray) || !std::isfinite(origin.x + origin.y + origin.z)) return std::nullopt;
    const glm::dvec3 direction(ray.direction);
    double enter = 0;
    double leave = std::numeric_limits<double>::infinity();
    int axis = no_axis;
    for (int a = 0; a < 3; ++a) {
        const double low = accel.low[a] - origin[a];
        const double high = accel.high[a] - origin[a];
        if (direction[a] == 0) {
            if (low > 0 || high <= 0) return std::nullopt;
            continue;
        }
        const double inverse = 1 / direction[a];
        const double near = std::min(low * inverse, high * inverse);
        if (near > enter) axis = a;
        enter = std::max(enter, near);
        leave = std::min(leave, std::max(low * inverse, high * inverse));
    }
    const double distance = enter * glm::length(direction);
    if (enter >= leave || distance >= std::min(ray.max_distance, std::numeric_limits<float>::max()))
        return std::nullopt;

    Entry entry{origin + enter * direction, static_cast<float>(distance), axis};
    for (int a = 0; a < 3; ++a) {
        // Rounding must not leave the ray on a far face of the box, pointing out.
        constexpr double inset = 1.0 / (1 << 24);
        const bool backward = direction[a] < 0;
        const double low = accel.low[a] + (backward ? inset : 0);
        const double high = accel.high[a] - (backward ? 0 : inset);
        entry.position[a] = std::clamp(entry.position[a], low, high);
        if (a == axis) entry.position[a] = backward ? high : low;
    }
    return entry;
}

std::optional<Walk> begin_walk(const Accel& accel, const Ray& ray) {
    const int side = accel.side();
    Entry entry{ray.origin - glm::dvec3(accel.origin.vec()), 0, no_axis};
    if (!in_grid(entry.position, side) || !valid(ray)) {
        const std::optional<Entry> moved = enter_grid(accel, ray);
        if (!moved || (ray.medium != air && moved->axis != no_axis)) return std::nullopt;
        entry = *moved;
    }
    Walk walk{{}, {}, {}, 0, ray.max_distance - entry.distance, entry.distance, entry.axis};
    const float inverse_length = 1 / glm::length(ray.direction);
    const auto set_up = [&](int a) {
        // Arithmetic in place of branches, since the signs of rays are often random.
        const int backward = ray.direction[a] < 0 ? 1 : 0;
        const double mirrored = std::abs(backward * side - entry.position[a]);
        walk.octant |= backward << a;
        walk.start[a] = std::min(static_cast<int>(mirrored), side - 1);
        walk.fraction[a] = std::min(static_cast<float>(mirrored - walk.start[a]), max_fraction);
        walk.speed[a] = std::max(std::abs(ray.direction[a]) * inverse_length, min_speed);
        const int last = accel.high[a] - 1 + backward * (side - accel.low[a] - accel.high[a]);
        if (ray.medium == air) walk.limit = std::min(walk.limit, Axis(accel, walk, a).leave(last));
    };
    set_up(0);
    set_up(1);
    set_up(2);
    return walk;
}

Hit walk_hit(const Accel& accel, const Walk& walk, glm::ivec3 cell, int axis, float distance,
             std::int32_t entry) {
    const glm::ivec3 backward = glm::ivec3(walk.octant) >> glm::ivec3(0, 1, 2) & 1;
    const glm::ivec3 voxel = cell + backward * (accel.side() - 1 - 2 * cell);
    const auto face = static_cast<Face>(2 * axis + (walk.octant >> axis & 1));
    return {walk.skipped + distance, accel.origin + voxel, static_cast<MaterialId>(entry), face,
            part_of_entry(entry)};
}

Hit trace_one(const Accel& accel, const Ray& ray) {
    const std::optional<Walk> walk = begin_walk(accel, ray);
    if (!walk) return answer_without_walk(ray);
    if (ray.medium != air) return Walker<true>(accel, *walk).run_in(ray.medium);
    return accel.has_levels ? Walker<true>(accel, *walk).run_in_air()
                            : Walker<false>(accel, *walk).run_in_air();
}

Hit walk_beyond(const Accel& accel, const Walk& walk, VoxelPos voxel, int shift, bool stops_at_once) {
    return Walker<true>(accel, walk).run_beyond(voxel - accel.origin, shift, stops_at_once);
}

}  // namespace karst
