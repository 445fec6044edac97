// The shape of a body that is made of voxels, kept section by section so that it can follow a change.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "physics/bodies/island_graph.h"
#include "physics/bodies/mass.h"
#include "physics/collision/voxels.h"

namespace karst::physics {

/// It never changes. A new one shares with an earlier one all that it has worked out for the same voxels.
class VoxelShape {
public:
    struct Units {
        Vec scale{1};  ///< Of the instance.
        double voxel_size = 1;

        friend bool operator==(const Units&, const Units&) = default;
    };

    /// `earlier` may be null or any shape: it saves time, and makes no difference to the result. Fails if the
    /// scale is not positive, or the body would be too large.
    [[nodiscard]] static Result<std::shared_ptr<const VoxelShape>> make(
        const Volume& volume, const MaterialTable& materials, const Units& units,
        const std::shared_ptr<const VoxelShape>& earlier = {});

    /// Does the work of `make` a section at a time, so that it can be spread over frames.
    class Builder {
    public:
        /// Fails as `make` does.
        [[nodiscard]] static Result<Builder> begin(const Volume& volume, const MaterialTable& materials,
                                                   const Units& units,
                                                   const std::shared_ptr<const VoxelShape>& earlier = {});
        /// Works out the next section that has changed. False if none was left. The table must be `begin`'s.
        bool advance(const MaterialTable& materials);
        /// With the sections that are left. It may be called once.
        [[nodiscard]] std::shared_ptr<const VoxelShape> finish(const MaterialTable& materials);

    private:
        std::shared_ptr<const VoxelShape> unchanged_;  // Either this is set...
        std::shared_ptr<VoxelShape> shape_;            // ...or this.
        std::size_t next_ = 0;
    };

    [[nodiscard]] const Volume& volume() const { return volume_; }
    /// Calls `visit(VoxelPos, MaterialId)` for the voxels in a box that are not air.
    template <class Visit>
    void for_each_voxel_in(const Box& box, Visit visit) const {
        for (const SectionList::Entry& section : sections_.entries()) {
            const Box part = intersection(box, section.box);
            if (part.empty()) continue;
            for_each_voxel(part, [&](VoxelPos p) {
                if (const MaterialId id = section.ids.get(Section::index_of(p.x, p.y, p.z)); id != air)
                    visit(p, id);
            });
        }
    }
    /// Fails if no voxel is solid.
    [[nodiscard]] const Result<BodyShape>& geometry() const { return geometry_; }
    /// The groups of voxels that hold together, the largest first. Any voxel holds on to any other.
    [[nodiscard]] std::vector<Volume> parts() const { return islands_.parts(sections_); }
    [[nodiscard]] std::size_t section_count() const { return shapes_.size(); }
    /// Those that its voxels have, in ascending order.
    [[nodiscard]] std::vector<MaterialId> materials() const;

private:
    /// What physics reads of a material.
    struct Matter {
        std::vector<ShapeBox> boxes;
        bool shaped;
        float density, friction;

        [[nodiscard]] static Matter of(const Voxels& voxels, MaterialId id);
        friend bool operator==(const Matter&, const Matter&) = default;
    };

    /// What follows from a section's own voxels.
    struct Contents {
        MassAccumulator mass;  ///< From the section's corner.
        double thinnest = 1;   ///< Of its boxes, as a share of a voxel.
        std::vector<MaterialId> materials;
    };

    struct SectionShape {
        std::shared_ptr<const Contents> contents;
        std::shared_ptr<const Collider> collider;  ///< It depends on the voxels around the section too.
        std::shared_ptr<const std::vector<FloatGrid::Share>>
            floats;  ///< They depend on the body's bounds too.
    };

    /// With only what it can take from `earlier`.
    VoxelShape(Volume volume, SectionList sections, const Units& units, const VoxelShape* earlier);

    [[nodiscard]] bool has_matter_of(const Voxels& voxels) const;
    /// Fills `shapes_` with what still holds.
    void inherit(const VoxelShape& earlier);
    [[nodiscard]] Contents contents_of(const SectionList::Entry& section, const Voxels& voxels) const;
    [[nodiscard]] Collider collider_in(const Box& box, Voxels& voxels) const;
    void complete(const SectionList::Entry& section, SectionShape& shape, Voxels& voxels);
    [[nodiscard]] Result<BodyShape> sum_up(Voxels& voxels) const;

    /// In the world's voxels, from `anchor_`.
    [[nodiscard]] Vec place_of(VoxelPos p) const { return Vec(p - anchor_) * units_.scale; }
    [[nodiscard]] FloatGrid empty_floats() const {
        return FloatGrid({place_of(sections_.bounds().min), place_of(sections_.bounds().max)});
    }

    Volume volume_;
    Units units_;
    SectionList sections_;
    IslandGraph islands_;
    VoxelPos anchor_;  // The origin of the colliders and floats. Unlike the centre of mass, it seldom moves.
    std::map<MaterialId, Matter> matter_;  // Of at least the materials that it has.
    std::vector<SectionShape> shapes_;     // For each section.
    Result<BodyShape> geometry_;
};

}  // namespace karst::physics
