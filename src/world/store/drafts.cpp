#include "world/store/drafts.h"

namespace karst {

std::shared_ptr<ModelsDraft> DraftPool::borrow() {
    if (spare_.use_count() == 1) {
        // The original's log has what the host has done since the last commit.
        note(log_);
        moved_.add(log_.moved.unsorted());
        refresh_spare();
    } else {
        // An edit that holds the old one keeps it. That may be for long, and the lists would grow meanwhile.
        spare_ = std::make_shared<ModelsDraft>(original_);
        changed_models_.clear();
        changed_instances_.clear();
        moved_.clear();
    }
    // What the host has not committed may yet be taken back without a trace on the feed.
    note(log_);
    return spare_;
}

void DraftPool::note(const Change& change) {
    if (!spare_) return;
    for (const auto& entry : change.models) changed_models_.insert(entry.first);
    for (const auto& entry : change.instances) changed_instances_.insert(entry.first);
    if (spare_.use_count() == 1 && !change.models.empty()) {
        refresh_spare();  // It must not keep the voxels of removed models alive.
    } else if (changed_models_.size() + changed_instances_.size() > 2 * original_.instances().size() + 1024) {
        spare_ = nullptr;  // A new copy is cheaper by now.
        changed_models_.clear();
        changed_instances_.clear();
    }
}

void DraftPool::note_moved(std::span<const InstanceId> ids) {
    if (spare_) moved_.add(ids);
}

void DraftPool::note(const ModelsLog& log) {
    for (const auto& entry : log.models_before) changed_models_.insert(entry.first);
    for (const auto& entry : log.instances_before) changed_instances_.insert(entry.first);
}

void DraftPool::refresh_spare() {
    ModelsLog& log = spare_->log;
    note(log);  // What its last edit did, whether or not that was committed.
    for (const ModelId id : std::exchange(changed_models_, {})) log.put(id, find_model(original_, id));
    for (const InstanceId id : std::exchange(changed_instances_, {}))
        log.put(id, find_instance(original_, id));
    for (const InstanceId id : moved_.take()) {
        const auto found = original_.instances().find(id);
        if (found != original_.instances().end()) log.set_pose(id, found->second.pose);
    }
    log.clear();
}

}  // namespace karst
