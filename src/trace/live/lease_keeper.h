// Keeps each tree's words in the pool for exactly as long as some snapshot has that tree.
#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <mutex>

namespace karst {

/// Snapshots are numbered, and those that have a tree form one run of numbers. So a snapshot needs no list of
/// its trees, and one that is held for long keeps none that came after it. This is interval-based reclamation
/// (Wen and others, 2018). It must be owned by a `shared_ptr`. Snapshots may be dropped on any thread.
class LeaseKeeper : public std::enable_shared_from_this<LeaseKeeper> {
public:
    struct Kept {
        std::shared_ptr<const void> lease;
        std::uint64_t first_snapshot;
    };
    using Leases = std::list<Kept>;
    using Handle = Leases::iterator;

    /// Every snapshot from now on has this lease, until it is retired.
    [[nodiscard]] Handle add(std::shared_ptr<const void> lease);
    void retire(Handle handle);
    void retire_all();
    /// Begins a snapshot. The present leases last for as long as the result does.
    [[nodiscard]] std::shared_ptr<const void> hold();

private:
    /// Moves a lease to the newest snapshot that is held and is older than `end`, if that has the tree, and
    /// otherwise to `unused`. It needs `mutex_`.
    void pass_down(Leases& from, Handle handle, std::uint64_t end, Leases& unused);
    void release(std::uint64_t snapshot);

    std::mutex mutex_;
    std::uint64_t next_snapshot_ = 0;
    Leases present_;
    std::map<std::uint64_t, Leases> held_;  // Each retired lease is with the newest snapshot that has it.
};

}  // namespace karst
