#pragma once

#include <functional>
#include <set>

#include "world/change/transitions.h"

namespace karst {

struct ChangeCursor::Queue {
    FollowOptions options;
    Feed* feed;  // Null once its world is gone.
    InstanceSet moved;
    std::vector<std::shared_ptr<const Change>> changes{};
    JoinedChange joined{};
    std::set<ChunkPos> reloaded{};
};

/// Hands each change of a world to every cursor. A change lives for as long as some cursor has yet to read
/// it.
class Feed {
public:
    /// Gives the change that has the present state of those instances that still exist. They are in order.
    using StateOf = std::function<Change(std::span<const InstanceId>)>;

    /// `settle` publishes whatever the world has not yet. `models` are the world's.
    Feed(const Models& models, std::function<void()> settle, StateOf state_of)
        : models_(models), settle_(std::move(settle)), state_of_(std::move(state_of)) {}
    Feed(const Feed&) = delete;
    Feed& operator=(const Feed&) = delete;
    ~Feed();

    [[nodiscard]] ChangeCursor follow(const FollowOptions& options);
    void publish(const std::shared_ptr<const Change>& change);
    void note_moved(std::span<const InstanceId> ids);
    void note_reloaded(ChunkPos position);

private:
    friend class ChangeCursor;

    template <class Visit>
    void for_each_queue(const Visit& visit);

    const Models& models_;
    std::function<void()> settle_;
    StateOf state_of_;
    std::vector<std::weak_ptr<ChangeCursor::Queue>> queues_;
};

}  // namespace karst
