// The copies of a world's models that its edits work on.
#pragma once

#include "karst/world/edit.h"
#include "voxel/graph/models_log.h"

namespace karst {

/// A copy of a world's models, and what an edit has done to it.
struct ModelsDraft {
    explicit ModelsDraft(Models& original) : models(original), log(models, &original) {}

    Models models;
    ModelsLog log;
};

/// Lends drafts to edits. It keeps one for the next edit and brings that up to date entry by entry, so the
/// cost of a draft follows what has changed, and not the number of instances.
class DraftPool {
public:
    /// `log` is that of `original`. Both must last for as long as any call is made.
    DraftPool(ModelsLog& log, Models& original) : log_(log), original_(original) {}

    /// It is free again when the last pointer to it is gone.
    [[nodiscard]] std::shared_ptr<ModelsDraft> borrow();

    [[nodiscard]] const Models& original() const { return original_; }
    /// For a joint. It is from the series of the models and instances, so one table has the global ids of
    /// all.
    [[nodiscard]] std::uint32_t take_number() {
        log_.reserve_numbers(log_.last_number() + 1);
        return log_.last_number();
    }

    // The store reports all that it does to the original.
    void note(const Change& change);
    void note_moved(std::span<const InstanceId> ids);

private:
    void note(const ModelsLog& log);
    void refresh_spare();

    ModelsLog& log_;
    Models& original_;
    std::shared_ptr<ModelsDraft> spare_;  // Null until an edit asks.
    // What the spare lags behind in.
    std::set<ModelId> changed_models_;
    std::set<InstanceId> changed_instances_;
    InstanceSet moved_{original_};
};

/// What an edit holds beside the voxels and their data.
struct Edit::Parts {
    std::shared_ptr<DraftPool> drafts;
    std::unique_ptr<Change> staged{};  // Only the sides after are set. Null while only voxels have changed.
    std::shared_ptr<ModelsDraft> draft{};  // Null until the edit's models are asked for.

    Change& stage() {
        if (!staged) staged = std::make_unique<Change>();
        return *staged;
    }
};

}  // namespace karst
