// Passes retired leases down from snapshot to snapshot. Those that none needs are gathered in a local list,
// so that they are freed once the lock is released.
#include "trace/live/lease_keeper.h"

#include <iterator>

namespace karst {

LeaseKeeper::Handle LeaseKeeper::add(std::shared_ptr<const void> lease) {
    const std::scoped_lock lock(mutex_);
    return present_.insert(present_.end(), {std::move(lease), next_snapshot_});
}

void LeaseKeeper::pass_down(Leases& from, Handle handle, std::uint64_t end, Leases& unused) {
    const auto after = held_.lower_bound(end);
    const bool needed = after != held_.begin() && std::prev(after)->first >= handle->first_snapshot;
    Leases& to = needed ? std::prev(after)->second : unused;
    to.splice(to.end(), from, handle);
}

void LeaseKeeper::retire(Handle handle) {
    Leases unused;
    const std::scoped_lock lock(mutex_);
    pass_down(present_, handle, next_snapshot_, unused);
}

void LeaseKeeper::retire_all() {
    Leases unused;
    const std::scoped_lock lock(mutex_);
    while (!present_.empty()) pass_down(present_, present_.begin(), next_snapshot_, unused);
}

void LeaseKeeper::release(std::uint64_t snapshot) {
    Leases unused;
    const std::scoped_lock lock(mutex_);
    Leases& own = held_.at(snapshot);
    while (!own.empty()) pass_down(own, own.begin(), snapshot, unused);
    held_.erase(snapshot);
}

std::shared_ptr<const void> LeaseKeeper::hold() {
    std::unique_lock lock(mutex_);
    const std::uint64_t snapshot = next_snapshot_++;
    held_.try_emplace(snapshot);
    lock.unlock();
    return {this, [self = shared_from_this(), snapshot](const void* /*unused*/) { self->release(snapshot); }};
}

}  // namespace karst
