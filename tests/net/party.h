// A server and its clients in one thread, over simulated links.
#pragma once

#include <list>

#include "karst/net/client.h"
#include "karst/net/server.h"
#include "net/simulated_link.h"

namespace karst::test {

struct Guest {
    Guest(const double& now, unsigned seed) : route(now, seed) {}

    [[nodiscard]] net::Client& client() const { return *own_client; }
    [[nodiscard]] World& world() const { return *own_client->world(); }
    [[nodiscard]] Physics& physics() {
        if (!own_physics) own_physics = std::make_unique<Physics>(must(Physics::create(world())));
        return *own_physics;
    }
    [[nodiscard]] AuthorId id() const { return own_client->self()->id; }

    Route route;
    std::unique_ptr<net::Client> own_client;
    std::unique_ptr<Physics> own_physics;
    std::vector<net::Event> events;
    Error failure;        ///< Its message is empty until an update has failed.
    bool frozen = false;  ///< It makes no updates.
};

class Party {
public:
    static constexpr double frame = 1.0 / 60;

    explicit Party(World served, net::ServerOptions options = {}) {
        serve(std::move(served), std::move(options));
    }

    /// As if the server had been killed: its unsaved work is gone.
    void crash() {
        own_server.reset();
        own_physics.reset();
        own_world->discard_and_close();
    }
    void serve(World served, net::ServerOptions options = {}) {
        own_world = std::make_unique<World>(std::move(served));
        own_physics = std::make_unique<Physics>(must(Physics::create(world())));
        options.physics = own_physics.get();
        own_server = std::make_unique<net::Server>(must(net::Server::create(world(), std::move(options))));
    }

    /// Begins to join.
    Guest& invite(net::ClientOptions options = {}, net::Access access = net::Access::edit,
                  double delay = 0.05) {
        Guest& guest = guests.emplace_back(now, guests.size());
        guest.route.delay = delay;
        options.world.trees = false;
        const auto connect = [this, &guest, access]() -> Result<std::unique_ptr<net::Link>> {
            auto [near_end, far_end] = guest.route.connect();
            if (own_server) own_server->add(std::move(far_end), access);
            return std::move(near_end);
        };
        guest.own_client =
            std::make_unique<net::Client>(must(net::Client::join(connect, std::move(options))));
        return guest;
    }

    /// Joins, with a loader.
    Guest& join(const Loader& loader = small_loader, net::ClientOptions options = {},
                net::Access access = net::Access::edit) {
        Guest& guest = invite(std::move(options), access);
        run_until([&] { return guest.client().connected(); });
        must(guest.world().add_loader(loader));
        guest.world().wait();
        run_until([&] { return guest.client().caught_up(); });
        return guest;
    }

    void step_server(double seconds = frame) {
        now += seconds;
        if (!own_server) return;
        std::ranges::copy(server().update(seconds), std::back_inserter(events));
        if (simulate) simulate(seconds);
        world().update(all_work);
    }
    void step_clients(double seconds = frame) {
        for (Guest& guest : guests) {
            if (guest.frozen || !guest.own_client) continue;
            const Result<std::span<const net::Event>> happened = guest.client().update(seconds);
            if (happened) std::ranges::copy(*happened, std::back_inserter(guest.events));
            if (!happened) guest.failure = happened.error();
            if (guest.client().world() != nullptr) guest.world().update(all_work);
        }
    }
    void step(double seconds = frame) {
        step_server(seconds);
        step_clients(seconds);
    }
    void run(double seconds) {
        for (const double end = now + seconds; now < end;) step();
    }
    /// Throws if that takes more than two simulated minutes.
    void run_until(const std::function<bool()>& done) {
        for (const double end = now + 120; !done(); step()) {
            if (now < end) continue;
            std::string failures;
            for (const Guest& guest : guests) failures += ' ' + guest.failure.message;
            throw std::runtime_error("it never happened." + failures);
        }
    }
    /// Until all requests are answered, and all that they changed has arrived and shows.
    void settle() {
        const auto all_caught_up = [&] {
            return std::ranges::all_of(guests, [](const Guest& guest) {
                return !guest.own_client || !guest.failure.message.empty() || guest.client().caught_up();
            });
        };
        run_until(all_caught_up);
        run(1.2);
        run_until(all_caught_up);
    }

    [[nodiscard]] World& world() const { return *own_world; }
    [[nodiscard]] Physics& physics() const { return *own_physics; }
    [[nodiscard]] net::Server& server() const { return *own_server; }

    static constexpr Loader small_loader{.view_distance = 96, .chunks_across = 4};
    /// So that no result depends on the speed of the machine.
    static constexpr UpdateBudget all_work{.time = std::chrono::hours(1)};

    double now = 0;
    std::list<Guest> guests;  // Before the server, whose links use their routes.
    std::unique_ptr<World> own_world;
    std::unique_ptr<Physics> own_physics;
    std::unique_ptr<net::Server> own_server;
    std::function<void(double)> simulate;
    std::vector<net::Event> events;
};

[[nodiscard]] inline std::vector<net::Event> of_kind(std::span<const net::Event> events,
                                                     net::Event::Kind kind) {
    std::vector<net::Event> found;
    std::ranges::copy_if(events, std::back_inserter(found),
                         [&](const net::Event& event) { return event.kind == kind; });
    return found;
}

}  // namespace karst::test
