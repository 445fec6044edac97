// Volumes that stand apart from the terrain, and move. docs/models.md is the guide.
#pragma once

#include <glm/mat3x3.hpp>
#include <glm/vec4.hpp>
#include <map>
#include <memory>

#include "karst/voxel/model.h"

namespace karst {

/// Scales, then rotates, then moves.
struct Pose {
    glm::dvec3 position{0};  ///< In voxels.
    /// About the model's origin: a unit quaternion x, y, z, w. Any other length is made unit.
    glm::dvec4 rotation{0, 0, 0, 1};
    glm::dvec3 scale{1};  ///< Each from 0.001 to 1000 in size. A negative one mirrors.
};

/// A `Pose::rotation`: degrees, anticlockwise about X, then Y, then Z.
[[nodiscard]] glm::dvec4 rotation_from_degrees(double x, double y, double z);
/// The pose that scales and turns a model about its point `pivot`, and puts that point at `pose.position`.
[[nodiscard]] Pose about_pivot(Pose pose, glm::dvec3 pivot);

// A default id is null. The number of one that was removed is never used again.
struct ModelId {
    std::uint32_t number = 0;
    friend auto operator<=>(ModelId, ModelId) = default;
};
struct InstanceId {
    std::uint32_t number = 0;
    friend auto operator<=>(InstanceId, InstanceId) = default;
};

struct Instance {
    ModelId model{};  ///< Null for a group.
    Pose pose{};      ///< In its parent, or else in the world.
    InstanceId parent{};
    int frame = 0;        ///< Added to the frame that is asked for. Animations loop.
    bool playing = true;  ///< False holds it at `frame`.
    bool hidden = false;  ///< Hides its children too.
    std::string name{};   ///< For the host.
    std::shared_ptr<const MaterialTable> materials{};  ///< In place of the model's.
};

/// One volume of an instance, as it stands at some frame.
struct PlacedVolume {
    InstanceId instance;
    std::shared_ptr<const Volume> volume;
    std::shared_ptr<const MaterialTable> materials;  ///< Null for the world's.
    /// A point p of the volume is at `axes * p + origin`.
    glm::dmat3 axes{1};
    glm::dvec3 origin{0};
    /// Its model's own, which `materials` names before the world's. Null if there are none.
    std::shared_ptr<const Textures> textures{};
};

/// Models and their instances. A copy shares the voxels, and is independent from then on.
/// A call that fails, on an unknown id or a value out of range, changes nothing.
/// Any number of threads may read it while none writes.
class Models {
public:
    /// Its ids are those of the world's materials.
    ModelId add(Volume volume);
    /// With its hierarchy and frames. If its table holds only air, its ids are the world's.
    [[nodiscard]] Result<ModelId> add(ModelSet set);
    /// Changes one of a model's volumes for all its instances. To edit one, copy it from `models`.
    [[nodiscard]] Result<> replace(ModelId id, Volume volume, std::size_t index = 0);
    /// Fails while it has instances.
    [[nodiscard]] Result<> remove(ModelId id);

    [[nodiscard]] Result<InstanceId> place(Instance instance);
    /// Also fails if it would be its own ancestor.
    [[nodiscard]] Result<> set(InstanceId id, Instance instance);
    [[nodiscard]] Result<> move(InstanceId id, const Pose& pose);
    /// With all that is under it.
    [[nodiscard]] Result<> remove(InstanceId id);

    /// Entries last until they are removed, or the whole is assigned to.
    [[nodiscard]] const std::map<ModelId, std::shared_ptr<const ModelSet>>& models() const { return models_; }
    [[nodiscard]] const std::map<InstanceId, Instance>& instances() const { return instances_; }

    /// All that is visible, in the order of the instances. Fails beyond 2^20 volumes.
    [[nodiscard]] Result<std::vector<PlacedVolume>> at_frame(int frame) const;

    /// The same for a copy, until either changes.
    [[nodiscard]] const std::shared_ptr<const void>& version() const { return version_; }

private:
    friend struct ModelsCodec;

    [[nodiscard]] Result<> check(InstanceId id, const Instance& instance) const;
    void touch();

    std::map<ModelId, std::shared_ptr<const ModelSet>> models_;
    std::map<InstanceId, Instance> instances_;
    std::uint32_t last_number_ = 0;
    std::shared_ptr<const void> version_;
};

}  // namespace karst
