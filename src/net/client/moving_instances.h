#pragma once

#include "net/client/predictions.h"
#include "net/client/smoothing.h"

namespace karst::net {

/// The poses of a client's shared instances. Those that the server moves glide from update to update, and
/// those that the host moves stay as it has them until the server has answered.
class MovingInstances {
public:
    MovingInstances(Store& store, Predictions& predictions)
        : store_(store), predictions_(predictions), cursor_(store.feed().follow({})) {}

    /// Gathers the moves that the host has made. All moves from then until `end_own_moves` are Karst's.
    void begin_own_moves();
    void end_own_moves() { cursor_.skip_moves(); }

    /// For a change that has just been predicted.
    void note(const Change& change);
    /// The host's moves since the last call, which are to be that request.
    [[nodiscard]] Change take(std::uint64_t request);
    void answer(std::uint64_t applied);

    /// For an instance that the server has sent whole, or removed: gives it the pose to show now.
    void redirect(InstanceId id, std::optional<Instance>& sent, double time, double shown_time);
    void follow(InstanceId id, InstanceState state, double time, double shown_time);
    /// Moves the instances to where they were at a time of the server's.
    void show(double time);
    void forget_tracks() { tracks_.clear(); }

private:
    [[nodiscard]] bool is_hosts(InstanceId id) const {
        return moved_.contains(id) || unanswered_.contains(id);
    }

    Store& store_;
    Predictions& predictions_;
    ChangeCursor cursor_;
    std::map<InstanceId, Track<Pose>> tracks_;
    // By the host, and not yet in a request.
    std::map<InstanceId, InstanceState> moved_;
    std::map<InstanceId, Motion> pushed_;
    std::map<InstanceId, std::uint64_t> unanswered_;  // With the last request that moves each.
};

}  // namespace karst::net
