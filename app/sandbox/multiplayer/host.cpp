// The document streams on a thread of its own, and the server uses the same world. So each call on the server
// first waits for the document.
#include "sandbox/multiplayer/host.h"

#include <fmt/core.h>

#include "multiplayer/world_keys.h"
#include "sandbox/panels/panels.h"
#include "sandbox/play/walker.h"

namespace karst::app::sandbox {
namespace {

/// After a longer frame the simulation falls behind, and does not leap.
constexpr double longest_simulated_seconds = 0.25;

/// A world with a file keeps its keys beside it, as `karst serve` does, so that invitations last.
std::filesystem::path keys_of(Document& document) {
    return document.has_file() ? keys_of_world(document.world().path().string()) : std::filesystem::path();
}

bool is_loopback_address(std::string_view address) {
    return address.starts_with("127.") || address.starts_with("[::1]") || address.starts_with("localhost:");
}

}  // namespace

Host::Host(Workbench& bench, const HostOptions& options)
    : Member(bench),
      document_(*bench.document),
      listener_(must(net::Listener::open({options.address, options.public_address, keys_of(document_)}))),
      invitations_{{net::Access::edit, must(listener_.invitation(net::Access::edit))},
                   {net::Access::look, must(listener_.invitation(net::Access::look))}},
      rule_(document_.world()),
      simulation_(std::make_shared<Simulation>(document_.world(), CollapseOptions{.judges = rule_.judge()})),
      server_(must(net::Server::create(
          document_.world(),
          {.physics = &simulation_->physics(), .name = options.name, .allow = rule_.watcher()}))),
      is_reachable_(!is_loopback_address(options.address) || !options.public_address.empty()) {
    document_.begin_hosting();
}

Host::~Host() {
    document_.settle();
    const std::vector<net::Player> players(server_.players().begin(), server_.players().end());
    for (const net::Player& player : players) {
        if (player.id != AuthorId()) std::ignore = server_.remove(player.id, "the host has stopped sharing");
    }
    document_.end_hosting();
}

void Host::renew_invitation(net::Access access) {
    const std::string old = std::exchange(invitations_.at(access), must(listener_.invite(access)));
    must(listener_.revoke(old));
}

net::Presence Host::presence() const {
    const Camera camera = bench().navigator.camera();
    if (!bench().play) return {camera.eye, camera.axes().forward};
    const Character& character = bench().play->character();
    return {character.position, camera.axes().forward,
            static_cast<float>(character.present_height() / document_.scene().voxel_size)};
}

void Host::update(double seconds) {
    document_.settle();
    for (net::Arrival& arrival : listener_.accept()) server_.add(std::move(arrival.link), arrival.access);
    // Each attempt reports a failure by itself, so that the guests are still served.
    bench().attempt([&] { must(server_.set_presence(presence())); });
    const std::span<const net::Event> events = server_.update(seconds);
    follow(server_.players(), AuthorId(), events);
    for (const net::Event& event : events) {
        rule_.handle(event, simulation_->collapse());
        if (event.kind == net::Event::Kind::problem && event.error) bench().say(event.error->message, true);
    }
    bench().attempt([&] { simulation_->advance(std::min(seconds, longest_simulated_seconds)); });
    rule_.set_playing({}, static_cast<bool>(bench().play));
    document_.take_shared_changes();
    move_figures(seconds);
}

void Host::save_world() {
    document_.settle();
    simulation_->advance(0);  // So that what the last edits set off is on record.
    document_.take_shared_changes();
    if (document_.has_file()) document_.save();
}

void Host::before_leaving(const Action& then) {
    // If the save fails, the document stays unsaved, and the user is asked about it as usual.
    const Action finish = [this, then] {
        bench().attempt([&] { save_world(); });
        then();
    };
    const std::size_t guests = std::max<std::size_t>(player_count(), 1) - 1;
    if (guests == 0) {
        finish();
        return;
    }
    bench().question = {guests == 1 ? std::string("Another player is in this world.")
                                    : fmt::format("{} other players are in this world.", guests),
                        {{"Disconnect them", finish}}};
}

void Host::follow_file() {
    const Result<> saved = listener_.save_keys_as(keys_of(document_));
    if (!saved)
        throw std::runtime_error("The world is saved, but its invitations are not: " + saved.error().message);
}

std::unique_ptr<Walker> Host::walk_from(glm::dvec3 position) {
    document_.settle();
    rule_.set_playing({}, true);
    return walker_in(simulation_, position);
}

void Host::say(const std::string& text) {
    document_.settle();
    must(server_.say(text));
    add_own_chat(text);
}

void Host::draw_players() {
    // These come first, so that they stay in place as players come and go.
    if (!bench().play) {
        if (ImGui::Button("Invite...")) bench().attempt([&] { show_invitations(bench(), *this); });
        ImGui::SameLine();
        if (ImGui::Button("Stop hosting")) before_leaving([&bench = bench()] { bench.end_session(); });
    }
    draw_list([&](const net::Player& player) {
        document_.settle();
        must(server_.remove(player.id, "the host has removed you"));
        bench().say(player.name + " can come back with the same invitation. Under Invite you can revoke it.");
    });
    paragraph("Enter opens the chat.", true);
}

}  // namespace karst::app::sandbox
