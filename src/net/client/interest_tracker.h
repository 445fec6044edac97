#pragma once

#include <deque>

#include "net/protocol/interest.h"
#include "world/streamer.h"

namespace karst::net {

/// What a client asks the server for: what its world's loaders cover, and the regions that the host watches.
class InterestTracker {
public:
    explicit InterestTracker(bool all_instances) : present_{.serial = 1, .all_instances = all_instances} {}

    /// The box is of chunk positions.
    void watch(const Box& chunks);
    /// Looks at the loaders again. A null streamer has none.
    const Interest& refresh(const Streamer* streamer);
    [[nodiscard]] const Interest& present() const { return present_; }

private:
    std::deque<Box> watched_;  // The latest is last.
    Interest present_;
};

}  // namespace karst::net
