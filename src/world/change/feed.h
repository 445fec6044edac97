#pragma once

#include <functional>
#include <set>

#include "world/change/transitions.h"

namespace karst {

struct ChangeCursor::Queue {
    FollowOptions options;
    Feed* feed;  // Null once its world is gone.
    std::vector<std::shared_ptr<const Change>> changes{};
    JoinedChange joined{};
    std::set<InstanceId> moved{};
    std::set<ChunkPos> reloaded{};
};

/// Hands each change of a world to every cursor. A change lives for as long as some cursor has yet to read
/// it.
class Feed {
public:
    /// `settle` publishes whatever the world has not yet. `state_of` gives the change that has the present
    /// state of those instances that still exist.
    Feed(std::function<void()> settle, std::function<Change(const std::set<InstanceId>&)> state_of)
        : settle_(std::move(settle)), state_of_(std::move(state_of)) {}
    Feed(const Feed&) = delete;
    Feed& operator=(const Feed&) = delete;
    ~Feed();

    [[nodiscard]] ChangeCursor follow(const FollowOptions& options);
    void publish(const std::shared_ptr<const Change>& change);
    void note_moved(const std::set<InstanceId>& ids);
    void note_reloaded(ChunkPos position);

private:
    friend class ChangeCursor;

    template <class Visit>
    void for_each_queue(const Visit& visit);

    std::function<void()> settle_;
    std::function<Change(const std::set<InstanceId>&)> state_of_;
    std::vector<std::weak_ptr<ChangeCursor::Queue>> queues_;
};

}  // namespace karst
