// Turns a joint's place in the world into its two ends, and finds the voxel that holds each.
#include "world/store/anchors.h"

#include <glm/geometric.hpp>
#include <glm/vector_relational.hpp>

#include "core/ranges.h"
#include "voxel/cells.h"
#include "voxel/graph/posing.h"

namespace karst {
namespace {

/// How many voxels around an anchor are searched for the terrain that holds it.
constexpr int anchor_reach = 2;

/// Keeps the nearest of the voxels that it is offered. Of several that touch the point, it keeps the one that
/// contains it.
class NearestVoxel {
public:
    explicit NearestVoxel(glm::dvec3 point) : point_(point) {}

    void offer(VoxelPos p) {
        constexpr double inwards = 1e-4;
        const double distance = glm::distance(point_ + inwards, glm::dvec3(p.vec()) + 0.5);
        if (found_ && distance >= distance_) return;
        found_ = p;
        distance_ = distance;
    }

    template <class Solid>
    void offer_those_around(const Solid& solid) {
        constexpr double limit = world_limit;
        const VoxelPos middle = VoxelPos::from(glm::floor(glm::clamp(point_, -limit, limit)));
        for_each_voxel(intersection(grown(Box::cube(middle, 1), anchor_reach), Box::world()),
                       [&](VoxelPos p) {
                           if (solid(p)) offer(p);
                       });
    }

    [[nodiscard]] std::optional<VoxelPos> found() const { return found_; }

private:
    glm::dvec3 point_;
    std::optional<VoxelPos> found_;
    double distance_ = 0;
};

}  // namespace

BodyVoxels::BodyVoxels(const Instance& instance, const Models& models, const MaterialTable& materials)
    : materials_(&materials) {
    const auto found = models.models().find(instance.model);
    if (found == models.models().end()) return;
    const ModelSet& model = *found->second;
    own_materials_ = materials_of(found->second, instance);
    if (own_materials_) materials_ = own_materials_.get();
    if (instance.models.empty()) {
        volume_ = model.flatten(shown_frame(model.frames(), instance, 0)).value_or(Volume());
    } else if (const Volume* const own = own_volume(model, instance, 0)) {
        volume_ = *own;
    }
}

bool BodyVoxels::solid(VoxelPos p) const {
    return Box::world().contains(p) && holds_joints(volume_.get(p), *materials_);
}

std::optional<VoxelPos> BodyVoxels::nearest(glm::dvec3 point) const {
    NearestVoxel search(point);
    search.offer_those_around([&](VoxelPos p) { return solid(p); });
    if (search.found()) return search.found();
    volume_.for_each_solid([&](VoxelPos p, MaterialId id) {
        if (holds_joints(id, *materials_)) search.offer(p);
    });
    return search.found();
}

JointEnd moved_between(JointEnd end, const Pose& from, const Pose& to) {
    const glm::dmat3 from_axes = rotation_axes(from.rotation);
    const glm::dmat3 to_axes = rotation_axes(to.rotation);
    const auto point = [&](glm::dvec3 p) {
        return (from_axes * (p * from.scale) + (from.position - to.position)) * to_axes / to.scale;
    };
    end.anchor = point(end.anchor);
    end.axis = (from_axes * end.axis) * to_axes;
    end.normal = (from_axes * end.normal) * to_axes;
    if (end.voxel) {
        constexpr double limit = world_limit;
        const glm::dvec3 center = point(glm::dvec3(end.voxel->vec()) + 0.5);
        end.voxel = VoxelPos::from(glm::floor(glm::clamp(center, -limit, limit)));
    }
    return end;
}

Joint placed_joint(JointKind kind, const JointPlacement& placement, const JointOptions& options,
                   const Models& models, const MaterialTable& materials, VoxelEdit& terrain) {
    const glm::dvec3 other_anchor = placement.other_anchor.value_or(placement.anchor);
    Ranges ranges;
    ranges("a joint's anchor", placement.anchor, world_limit)("a joint's anchor", other_anchor, world_limit);
    must(ranges("the length of a joint's axis", glm::length(placement.axis), 1e-100, 1e100).result());
    const glm::dvec3 axis = glm::normalize(placement.axis);
    const glm::dvec3 across = std::abs(axis.x) < 0.6 ? glm::dvec3(1, 0, 0) : glm::dvec3(0, 1, 0);
    const glm::dvec3 normal = glm::normalize(across - axis * glm::dot(across, axis));

    const auto end_on = [&](InstanceId body, glm::dvec3 anchor) {
        JointEnd end{body, anchor, axis, normal};
        if (body == InstanceId()) {
            NearestVoxel search(anchor);
            search.offer_those_around(
                [&](VoxelPos p) { return holds_joints(must(terrain.get(p)), materials); });
            end.voxel = search.found();
            return end;
        }
        const auto found = models.instances().find(body);
        if (found == models.instances().end())
            throw_error(ErrorCode::not_found, "there is no instance number {}", body.number);
        end = moved_between(end, {}, found->second.pose);
        end.voxel = BodyVoxels(found->second, models, materials).nearest(end.anchor);
        return end;
    };
    return {kind,
            {end_on(placement.body, placement.anchor), end_on(placement.other, other_anchor)},
            glm::distance(placement.anchor, other_anchor),
            options};
}

}  // namespace karst
