// A server with no player of its own, which simulates its world and logs what happens.
#pragma once

#include "karst/liquid/liquids.h"
#include "karst/net/server.h"
#include "karst/net/transport.h"
#include "karst/physics/collapse.h"
#include "multiplayer/collapse_rule.h"
#include "multiplayer/server_log.h"

namespace karst::app {

class DedicatedServer {
public:
    /// The world, the listener and the log must outlive it. Failures are thrown.
    DedicatedServer(World& world, net::Listener& listener, const net::Limits& limits, ServerLog& log);
    DedicatedServer(const DedicatedServer&) = delete;
    DedicatedServer& operator=(const DedicatedServer&) = delete;

    /// Serves until `asked_to_stop`, and then saves. It throws if that last save fails.
    void run();

private:
    void tick(double seconds);

    World& world_;
    net::Listener& listener_;
    ServerLog& log_;
    Physics physics_;
    CollapseRule rule_;
    Collapse collapse_;
    Liquids liquids_;
    net::Server server_;
};

}  // namespace karst::app
