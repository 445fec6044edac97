// Makes a world's layers of models, each at a cost that follows the instances that have changed.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "trace/live/copies.h"
#include "trace/models/model_layer.h"
#include "voxel/graph/models_log.h"

namespace karst {

/// Only the instances that come, go, move or are animated are posed again. The layer is built afresh when a
/// model is replaced, or when much of it has changed. One thread at a time may use this. What it
/// makes never changes, goes to any thread, and may outlive it.
class LiveModels {
public:
    /// `log` is that of `models`, and both must outlive this.
    LiveModels(const Models& models, const ModelsLog& log) : models_(models), log_(log), changed_(models) {}

    /// An instance has been placed, moved or changed.
    void note(InstanceId id) {
        if (!outdated_) changed_.add(id);
    }
    /// Each of its descendants must be noted too.
    void note_removed(InstanceId id);
    /// A model has been removed, and so have its instances.
    void note_removed(const ModelSet& model);
    /// A model has been replaced.
    void note_all() { outdated_ = true; }

    /// The same object until something changes, and null if there is no instance. Fails as
    /// `Snapshot::with_models` does.
    [[nodiscard]] Result<std::shared_ptr<const ModelLayer>> layer(int frame, JobSystem* jobs);
    /// How often it has been built afresh.
    [[nodiscard]] std::uint64_t builds() const { return builds_; }
    /// Unless the last call of `layer` built it afresh, these have all the materials and textures of their
    /// own that it brought in.
    [[nodiscard]] std::span<const PlacedVolume> with_new_materials() const { return with_new_materials_; }

private:
    /// A layer that nothing reads any more, with the version of its hierarchy.
    struct Copy {
        std::uint64_t version = 0;
        ModelLayer layer{};
    };
    struct Published;

    /// Those that a change of frame may affect.
    const std::set<InstanceId>& animated();
    /// Beyond this many changes, it is quicker to pose all instances together.
    [[nodiscard]] std::size_t most_changes() const;
    /// Those that were noted and their descendants, in order. Nothing if they are too many.
    [[nodiscard]] std::optional<std::vector<InstanceId>> take_changes();

    // These return false if the layer has to be built afresh.
    [[nodiscard]] bool update(JobSystem* jobs);
    /// Makes these all the volumes that an instance shows.
    [[nodiscard]] bool show(InstanceId id, std::span<PlacedVolume> volumes, JobSystem* jobs);
    [[nodiscard]] bool put(ModelLayer::PartKey key, PlacedVolume placed,
                           std::shared_ptr<const ModelLayer::Trees> trees);

    /// The next layer, which is begun at the first call.
    ModelLayer& draft();
    [[nodiscard]] const ModelLayer& newest() const { return draft_ ? *draft_ : *latest_; }
    void publish(ModelLayer layer);
    [[nodiscard]] Result<> build(JobSystem* jobs);

    const Models& models_;
    const ModelsLog& log_;
    InstanceSet changed_;
    std::vector<InstanceId> removed_;
    bool outdated_ = true;
    int frame_ = 0;
    std::uint64_t builds_ = 0;
    std::optional<std::set<InstanceId>> animated_;                // Listed when the frame first changes.
    std::map<ModelLayer::PartKey, std::uint32_t> index_of_part_;  // Listed at the first update after a build.
    ModelLayer::TreesByVolume trees_;
    std::size_t tree_bytes_ = 0;
    int layers_since_build_ = 0;  // It stops counting at 2.
    std::vector<PlacedVolume> with_new_materials_;
    std::shared_ptr<Spare<Copy>> spare_;
    std::optional<ModelLayer> draft_;
    std::shared_ptr<const ModelLayer> latest_;
};

}  // namespace karst
