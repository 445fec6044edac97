// Turns the skeleton of a tree into voxels, twice. Near by, noise frays each clump of leaves. Coarse levels
// read one voxel for each cell, which would make specks of such a crown, so they get a copy with full clumps.
#include "karst/field/tree.h"

#include <algorithm>
#include <array>
#include <cassert>
#include <glm/common.hpp>

#include "field/shape_data.h"
#include "field/trees/skeleton.h"

namespace karst::field {
namespace {

/// The voxels of a box, which drops all that is drawn outside it.
class TreeGrid {
public:
    explicit TreeGrid(const Box& box) : box_(box), ids_(index_of({box.min.x, box.min.y, box.max.z})) {}

    void set(VoxelPos p, MaterialId id) {
        if (box_.contains(p)) ids_[index_of(p)] = id;
    }

    /// Sets the voxels from `low` to `high` whose centres pass `holds(glm::dvec3)`.
    template <class Holds>
    void fill(glm::dvec3 low, glm::dvec3 high, MaterialId id, const Holds& holds) {
        const Box region{VoxelPos::from(glm::floor(low)), VoxelPos::from(glm::ceil(high))};
        for_each_voxel(intersection(region, box_), [&](VoxelPos p) {
            if (holds(glm::dvec3(p.vec()) + 0.5)) ids_[index_of(p)] = id;
        });
    }

    /// Removes the voxels that are not joined to the foot of the trunk, face to face.
    void drop_loose_voxels() {
        std::vector<MaterialId> kept(ids_.size());
        std::vector<VoxelPos> pending;
        const auto reach = [&](VoxelPos p) {
            if (!box_.contains(p) || ids_[index_of(p)] == air) return;
            std::swap(kept[index_of(p)], ids_[index_of(p)]);
            pending.push_back(p);
        };
        reach({0, -1, 0});
        while (!pending.empty()) {
            const VoxelPos p = pending.back();
            pending.pop_back();
            for (const glm::ivec3 step : {glm::ivec3(1, 0, 0), glm::ivec3(0, 1, 0), glm::ivec3(0, 0, 1)}) {
                reach(p + step);
                reach(p - step);
            }
        }
        ids_ = std::move(kept);
    }

    /// How far the voxels reach from the Y axis.
    [[nodiscard]] double radius() const {
        double most = 0;
        for_each_voxel(box_, [&](VoxelPos p) {
            if (ids_[index_of(p)] == air) return;
            const glm::dvec3 corner(std::max(p.x + 1, -p.x), 0, std::max(p.z + 1, -p.z));
            most = std::max(most, squared_length(corner));
        });
        return std::sqrt(most);
    }

    [[nodiscard]] std::shared_ptr<const Stamp> to_stamp() const {
        Volume volume;
        [[maybe_unused]] const Result<> written = volume.write(box_, ids_);
        assert(written);
        return std::make_shared<Stamp>(std::move(volume));
    }

private:
    [[nodiscard]] std::size_t index_of(VoxelPos p) const {
        const glm::ivec3 size = box_.max - box_.min;
        const glm::ivec3 within = p - box_.min;
        const int index = within.x + size.x * (within.y + size.y * within.z);
        return static_cast<std::size_t>(index);
    }

    Box box_;
    std::vector<MaterialId> ids_;
};

void draw_limb(const Limb& limb, MaterialId bark, TreeGrid& grid) {
    const glm::dvec3 way = limb.to - limb.from;
    const double widest = std::max(limb.from_radius, limb.to_radius);
    const double inverse = 1 / std::max(squared_length(way), 1e-9);
    grid.fill(glm::min(limb.from, limb.to) - widest, glm::max(limb.from, limb.to) + widest, bark,
              [&](glm::dvec3 p) {
                  const double along = std::clamp(plain_dot(p - limb.from, way) * inverse, 0.0, 1.0);
                  const double radius = limb.from_radius + along * (limb.to_radius - limb.from_radius);
                  return squared_length(p - limb.from - way * along) < radius * radius;
              });
    // A twig may be thinner than a voxel, so the voxels along its axis are drawn too, face to face.
    glm::ivec3 voxel(glm::floor(limb.from));
    const int steps = 1 + static_cast<int>(2 * std::sqrt(squared_length(way)));
    for (int step = 0; step <= steps; ++step) {
        const glm::ivec3 next(glm::floor(step == steps ? limb.to : limb.from + way * (1.0 * step / steps)));
        for (const int axis : {1, 0, 2}) {
            voxel[axis] = next[axis];
            grid.set({voxel.x, voxel.y, voxel.z}, bark);
        }
    }
}

MaterialId leaves_of(const Clump& clump, const Tree& options) {
    const auto count = static_cast<double>(options.leaves.size());
    return options.leaves[static_cast<std::size_t>(std::clamp(clump.tone * count, 0.0, count - 1))];
}

/// Two sizes of noise move its surface: one makes sprays of leaves, and the other single leaves.
void draw_frayed_clump(const Clump& clump, const Tree& options, TreeGrid& grid) {
    constexpr double furthest = 1.35;
    const glm::dvec3 radii(clump.radius, clump.half_height, clump.radius);
    const double spray_size = std::max(0.55 * clump.radius, 2.3);
    const double fraying = 1.2 - 0.6 * options.fullness;
    const auto holds = [&](glm::dvec3 p) {
        const double out = std::sqrt(squared_length((p - clump.center) / radii));
        if (out > furthest) return false;
        const glm::dvec3 q = p / spray_size;
        const double spray = noise::gradient(q.x, q.y, q.z, options.seed);
        const double leaf = noise::random(p.x + 1024 * std::floor(p.y), p.z, options.seed) - 0.5;
        return out < 1 + fraying * (spray + std::min(2.4 / clump.radius, 0.6) * leaf);
    };
    grid.fill(clump.center - furthest * radii, clump.center + furthest * radii, leaves_of(clump, options),
              holds);
}

void draw_full_clump(const Clump& clump, const Tree& options, TreeGrid& grid) {
    const glm::dvec3 radii(clump.radius + 0.5, clump.half_height + 2, clump.radius + 0.5);
    grid.fill(clump.center - radii, clump.center + radii, leaves_of(clump, options),
              [&](glm::dvec3 p) { return squared_length((p - clump.center) / radii) < 1; });
}

TreeGrid draw_tree(const Skeleton& skeleton, const Tree& options,
                   void (*draw_clump)(const Clump&, const Tree&, TreeGrid&)) {
    const int half = static_cast<int>(std::ceil(crown_width(options) / 2));
    TreeGrid grid({{-half, -static_cast<int>(root_depth(options)), -half},
                   {half, static_cast<int>(std::ceil(options.height)), half}});
    for (const Limb& limb : skeleton.limbs) draw_limb(limb, options.bark, grid);
    if (!options.leaves.empty()) {
        for (const Clump& clump : skeleton.clumps) draw_clump(clump, options, grid);
    }
    grid.drop_loose_voxels();
    return grid;
}

}  // namespace

Shape tree(const Tree& options) {
    Checks checks("tree");
    checks.within("height", options.height, 3, 256).within("width", options.width.value_or(3), 3, 256);
    if (checks.within("fullness", options.fullness, 0, 1).failed()) return failed_shape(checks.error());
    if (options.bark == air || std::ranges::count(options.leaves, air) > 0)
        return failed_shape(invalid("tree: bark and leaves cannot be air; for a bare tree, list no leaves"));
    const Skeleton skeleton = grow_skeleton(options);
    const TreeGrid fine = draw_tree(skeleton, options, draw_frayed_clump);
    const TreeGrid coarse = draw_tree(skeleton, options, draw_full_clump);
    return shape_of({fine.to_stamp(), coarse.to_stamp(), std::max(fine.radius(), coarse.radius())});
}

}  // namespace karst::field
