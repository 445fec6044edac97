#pragma once

#include <cassert>
#include <utility>

#include "voxel/graph/instance_set.h"

namespace karst {

/// Notes what is done to some `Models`, at a cost that follows the changes. That is how a world learns of the
/// calls that its host makes on `World::models`. It also gives the unchecked access that loading and undo
/// need.
class ModelsLog {
public:
    /// For a copy that is being edited, `original` gives out the ids, so that they are free there too. Moves
    /// of such a copy count as changes like any other.
    explicit ModelsLog(Models& models, Models* original = nullptr)
        : moved(models), models_(models), original_(original) {
        assert(models.log_ == nullptr);
        models.log_ = this;
    }
    ModelsLog(const ModelsLog&) = delete;
    ModelsLog& operator=(const ModelsLog&) = delete;
    ~ModelsLog() { models_.log_ = nullptr; }

    // What each was before its first change since the log was last cleared. Null if it did not exist.
    std::map<ModelId, std::shared_ptr<const ModelSet>> models_before;
    std::map<InstanceId, std::optional<Instance>> instances_before;
    InstanceSet moved;
    bool moved_saved_one = false;  ///< Whether any of those is not transient.

    void note_moved(InstanceId id, const Instance& instance) {
        moved.add(id);
        moved_saved_one = moved_saved_one || !instance.transient;
    }

    [[nodiscard]] bool has_changes() const { return !models_before.empty() || !instances_before.empty(); }
    /// Forgets the changes, but not the moves.
    void clear() {
        models_before.clear();
        instances_before.clear();
    }
    /// Takes the changes back, and forgets them.
    void roll_back() {
        for (auto& [id, model] : std::exchange(models_before, {})) put(id, std::move(model));
        for (auto& [id, instance] : std::exchange(instances_before, {})) put(id, std::move(instance));
        clear();
    }

    // These check nothing, so the caller must `check` each instance that it has put, once all are there.
    void put(ModelId id, std::shared_ptr<const ModelSet> model) { models_.put(id, std::move(model)); }
    void put(InstanceId id, std::optional<Instance> instance) { models_.put(id, std::move(instance)); }
    [[nodiscard]] Result<> check(InstanceId id, std::set<InstanceId>& rooted) const {
        return models_.check(id, models_.instances().at(id), &rooted);
    }
    /// Unlogged. It does nothing if there is no such instance.
    void set_pose(InstanceId id, const Pose& pose) {
        const auto found = models_.contents_.instances.find(id);
        if (found != models_.contents_.instances.end()) found->second.pose = pose;
    }
    void dispose_if_unused(ModelId id) { models_.dispose_if_unused(id); }

    [[nodiscard]] std::vector<InstanceId> children_of(InstanceId id) const { return models_.children_of(id); }

    /// Models and instances share one series of numbers.
    [[nodiscard]] std::uint32_t last_number() const { return models_.contents_.last_number; }
    void reserve_numbers(std::uint32_t last) { models_.reserve_numbers(last); }
    [[nodiscard]] Models* original() const { return original_; }

private:
    Models& models_;
    Models* original_;
};

/// Nothing if there is no such instance.
[[nodiscard]] inline std::optional<Instance> find_instance(const Models& models, InstanceId id) {
    const auto found = models.instances().find(id);
    return found == models.instances().end() ? std::nullopt : std::optional(found->second);
}

/// Null if there is no such model.
[[nodiscard]] inline std::shared_ptr<const ModelSet> find_model(const Models& models, ModelId id) {
    const auto found = models.models().find(id);
    return found == models.models().end() ? nullptr : found->second;
}

}  // namespace karst
