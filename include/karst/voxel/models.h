// Volumes that stand apart from the terrain, and move. docs/models.md is the guide.
#pragma once

#include <glm/mat3x3.hpp>
#include <glm/vec4.hpp>
#include <map>
#include <memory>
#include <optional>
#include <set>

#include "karst/voxel/model.h"
#include "karst/voxel/voxel_data.h"

namespace karst {

/// Scales, then rotates, then moves.
struct Pose {
    glm::dvec3 position{0};  ///< In voxels.
    /// About the model's origin: a unit quaternion x, y, z, w. Any other length is made unit.
    glm::dvec4 rotation{0, 0, 0, 1};
    glm::dvec3 scale{1};  ///< Each from 0.001 to 1000 in size. A negative one mirrors.

    friend bool operator==(const Pose&, const Pose&) = default;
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
    /// The host's bytes for its voxels, by their place in the model. A piece that breaks off the terrain
    /// brings its data here. Null if there is none.
    std::shared_ptr<const VoxelData> data{};
    /// It is drawn and can be a body, but is never saved, undone or sent to another world. This suits sparks
    /// and bullets. It is fixed when the instance is placed, and its children must be transient too.
    bool transient = false;

    friend bool operator==(const Instance&, const Instance&) = default;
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

class ModelsLog;

/// Models and their instances. A copy shares the voxels, and is independent from then on.
/// A call that fails, on an unknown id or a value out of range, changes nothing.
/// Any number of threads may read it while none writes.
class Models {
public:
    Models() = default;
    Models(const Models& other) : contents_(other.contents_) {}
    Models& operator=(const Models& other);
    ~Models() = default;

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
    [[nodiscard]] const std::map<ModelId, std::shared_ptr<const ModelSet>>& models() const {
        return contents_.models;
    }
    [[nodiscard]] const std::map<InstanceId, Instance>& instances() const { return contents_.instances; }

    /// All that is visible, in the order of the instances. Fails beyond 2^20 volumes.
    [[nodiscard]] Result<std::vector<PlacedVolume>> at_frame(int frame) const;

private:
    friend class ModelsLog;

    struct Contents {
        std::map<ModelId, std::shared_ptr<const ModelSet>> models;
        std::map<InstanceId, Instance> instances;
        std::set<std::pair<InstanceId, InstanceId>> children;  // Each with its parent first.
        std::map<ModelId, std::size_t> uses;                   // Of the models that have instances.
        std::uint32_t last_number = 0;
    };

    /// `rooted` gathers those that are known to lead to the top, which makes checking many take linear time.
    [[nodiscard]] Result<> check(InstanceId id, const Instance& instance,
                                 std::set<InstanceId>* rooted = nullptr) const;
    void reserve_numbers(std::uint32_t last);
    [[nodiscard]] std::vector<InstanceId> children_of(InstanceId id) const;
    [[nodiscard]] std::uint32_t next_number();
    // All changes but moves go through these two, which keep the indices and the log. Null removes.
    void put(ModelId id, std::shared_ptr<const ModelSet> model);
    void put(InstanceId id, std::optional<Instance> instance);
    void dispose_if_unused(ModelId id);

    Contents contents_;
    ModelsLog* log_ = nullptr;  // Set while these are a world's or an edit's. A copy has none.
};

}  // namespace karst
