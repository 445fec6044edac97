// A client for commands, which have no frames: each call waits until the server has answered.
#pragma once

#include <chrono>

#include "karst/net/client.h"
#include "multiplayer/join_options.h"

namespace karst::app {

/// An `Edit` of its world waits for the ground that it reads. Any call fails once the server has refused a
/// request, or has kept the client waiting for longer than the timeout.
class BlockingClient {
public:
    /// Returns once it has joined and caught up, and otherwise throws.
    BlockingClient(std::string_view invitation, const JoinOptions& options, WorldOptions world);
    BlockingClient(const BlockingClient&) = delete;
    BlockingClient& operator=(const BlockingClient&) = delete;

    [[nodiscard]] const net::Client& client() const { return client_; }
    [[nodiscard]] World& world() { return *client_.world(); }

    /// Returns once the server has saved every request so far, and has sent all that was asked for.
    [[nodiscard]] Result<> catch_up();
    /// Lets the edits so far collapse, and follows the server for so long.
    [[nodiscard]] Result<> simulate(double seconds);
    /// The server's terrain in a region. Each part of a large one is as it was when it was fetched.
    [[nodiscard]] Result<Volume> volume(const Box& region);

private:
    using Clock = std::chrono::steady_clock;

    /// Updates the client once, and returns whether it has caught up.
    [[nodiscard]] Result<bool> update();
    [[nodiscard]] Error timeout_error();

    double timeout_seconds_;
    std::uint64_t simulated_ = 0;  // The last request when `simulate` was last called.
    double waited_seconds_ = 0;    // Since the last progress.
    std::string last_problem_;     // The server repeats one for as long as it lasts.
    Clock::time_point last_update_ = Clock::now();
    net::Client client_;
};

}  // namespace karst::app
