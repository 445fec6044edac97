// Makes a world's layers of models, each at a cost that follows the instances that have moved.
#pragma once

#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "trace/live/copies.h"
#include "trace/models/model_layer.h"
#include "voxel/graph/models_log.h"

namespace karst {

/// Instances that move or are animated are posed again, and only the boxes above them are refitted. The layer
/// is built afresh when volumes come or go, or when most of it has changed. One thread at a time may use
/// this. What it makes never changes, goes to any thread, and may outlive it.
class LiveModels {
public:
    /// `log` is that of `models`, and both must outlive this.
    LiveModels(const Models& models, const ModelsLog& log) : models_(models), log_(log), changed_(models) {}

    /// An instance has been placed, moved or changed.
    void note(InstanceId id) {
        if (!outdated_) changed_.add(id);
    }
    /// A model has changed, or an instance has been removed.
    void note_all() { outdated_ = true; }

    /// The same object until something changes, and null if there is no instance. Fails as
    /// `Snapshot::with_models` does.
    [[nodiscard]] Result<std::shared_ptr<const ModelLayer>> layer(int frame, JobSystem* jobs);
    /// How often it has been built afresh. In between, each part keeps its materials and textures.
    [[nodiscard]] std::uint64_t builds() const { return builds_; }

private:
    /// The arrays of a layer, with the version of `moved_parts_` that they show.
    struct Copy {
        std::uint64_t version = 0;
        std::vector<ModelLayer::Part> parts{};
        Bvh hierarchy{};
    };
    struct Move {
        std::uint32_t index;
        ModelLayer::Part part;
        Bounds bounds;
    };
    struct Published;

    /// Those that a change of frame may affect.
    const std::set<InstanceId>& animated();
    /// The volumes that an instance shows. Each ancestor that it visits adds one to `steps`.
    [[nodiscard]] std::vector<PlacedVolume> volumes_of(InstanceId id, const Instance& instance,
                                                       std::size_t& steps) const;
    // These three return false if the layer has to be built afresh.
    [[nodiscard]] bool add_moves(InstanceId id, std::vector<PlacedVolume> volumes,
                                 std::vector<Move>& moves) const;
    [[nodiscard]] bool find_moves(std::vector<Move>& moves);
    [[nodiscard]] bool apply(std::vector<Move> moves);
    void publish(ModelLayer layer);

    const Models& models_;
    const ModelsLog& log_;
    InstanceSet changed_;
    bool outdated_ = true;
    int frame_ = 0;
    std::uint64_t builds_ = 0;
    std::optional<std::set<InstanceId>> animated_;  // Listed when the frame first changes.
    ChangeLog<std::uint32_t> moved_parts_;
    std::shared_ptr<Spare<Copy>> spare_;
    std::shared_ptr<const ModelLayer> latest_;
};

}  // namespace karst
