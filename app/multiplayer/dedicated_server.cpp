#include "multiplayer/dedicated_server.h"

#include <fmt/core.h>

#include <thread>

#include "platform.h"

namespace karst::app {
namespace {

// Physics and liquids take as many steps as are due, so they keep their speed at the slower tick too.
constexpr std::chrono::microseconds busy_tick(16'667), idle_tick(50'000);

}  // namespace

DedicatedServer::DedicatedServer(World& world, net::Listener& listener, const net::Limits& limits,
                                 ServerLog& log)
    : world_(world),
      listener_(listener),
      log_(log),
      physics_(must(Physics::create(world))),
      rule_(world),
      collapse_(must(Collapse::create(physics_, {.judges = rule_.judge()}))),
      liquids_(must(Liquids::create(world))),
      server_(must(
          net::Server::create(world, {.physics = &physics_, .allow = rule_.watcher(), .limits = limits}))) {}

void DedicatedServer::run() {
    using Clock = std::chrono::steady_clock;
    for (Clock::time_point last = Clock::now(); !asked_to_stop();) {
        const Clock::time_point now = Clock::now();
        tick(std::chrono::duration<double>(now - std::exchange(last, now)).count());
        const bool is_idle = server_.players().empty() && !collapse_.busy();
        std::this_thread::sleep_until(now + (is_idle ? idle_tick : busy_tick));
    }
    if (const Result<> stored = physics_.store(); !stored) log_.write_problem(stored.error());
    if (world_.unsaved()) must(world_.save());
}

void DedicatedServer::tick(double seconds) {
    for (net::Arrival& arrival : listener_.accept()) {
        server_.add(std::move(arrival.link), arrival.access,
                    fmt::format("{} with invitation {}", arrival.address, arrival.invitation));
    }
    for (const net::Event& event : server_.update(seconds)) {
        log_.write(event);
        rule_.handle(event, collapse_);
    }

    // A damaged chunk stops the simulation only where it is, so the players go on.
    const auto check = [&](const auto& result) {
        if (!result) log_.write_problem(result.error());
    };
    const double simulated = std::min(seconds, 1.0);
    const Result<std::span<const ContactEvent>> contacts = physics_.update(simulated);
    check(contacts);
    check(collapse_.update(contacts.value_or(std::span<const ContactEvent>())));
    check(liquids_.update(simulated));
    world_.update();
    for (const Error& problem : world_.take_problems()) log_.write_problem(problem);
}

}  // namespace karst::app
