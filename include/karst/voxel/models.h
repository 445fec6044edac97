// Volumes that stand apart from the terrain, and move. docs/models.md is the guide.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>

#include "karst/voxel/model.h"

namespace karst {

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
    /// Changes anything about a model, for all its instances. Also fails if one of them shows a volume that
    /// the new one lacks.
    [[nodiscard]] Result<> set(ModelId id, ModelSet model);
    /// Fails while it has instances.
    [[nodiscard]] Result<> remove(ModelId id);

    [[nodiscard]] Result<InstanceId> place(Instance instance);
    /// Also fails if it would be its own ancestor.
    [[nodiscard]] Result<> set(InstanceId id, Instance instance);
    [[nodiscard]] Result<> move(InstanceId id, const Pose& pose);
    /// With all that is under it.
    [[nodiscard]] Result<> remove(InstanceId id);

    /// Makes each node of an instance's model an instance of its own, so that it can be moved, hidden or
    /// removed alone. The instance becomes the group that holds them, and all looks as it did. Returns their
    /// ids, in the order of `ModelSet::nodes`.
    [[nodiscard]] Result<std::vector<InstanceId>> unpack(InstanceId id);

    /// Entries last until they are removed, or the whole is assigned to.
    [[nodiscard]] const std::map<ModelId, std::shared_ptr<const ModelSet>>& models() const {
        return contents_.models;
    }
    [[nodiscard]] const std::map<InstanceId, Instance>& instances() const { return contents_.instances; }

    /// The length of the longest animation of any instance. At least 1.
    [[nodiscard]] int frame_count() const;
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
