// The window as the server of its own document.
#pragma once

#include "karst/net/server.h"
#include "karst/net/transport.h"
#include "multiplayer/collapse_rule.h"
#include "sandbox/multiplayer/member.h"
#include "sandbox/play/simulation.h"

namespace karst::app::sandbox {

/// For as long as it lasts, the document's world is simulated and saved as it goes.
class Host final : public Member {
public:
    /// Play mode must be off, since a world has only one simulation.
    Host(Workbench& bench, const HostOptions& options);
    Host(const Host&) = delete;
    Host& operator=(const Host&) = delete;
    /// Tells the guests that it is over, so that they do not wait for it to come back.
    ~Host() override;

    [[nodiscard]] const std::string& invitation(net::Access access) const { return invitations_.at(access); }
    /// Revokes that one, and makes a new one. Any others, as from `karst invite`, stay.
    void renew_invitation(net::Access access);
    /// Whether programs on other machines can connect.
    [[nodiscard]] bool is_reachable() const { return is_reachable_; }

    void update(double seconds) override;
    void before_leaving(const Action& then) override;
    void follow_file() override;
    [[nodiscard]] std::unique_ptr<Walker> walk_from(glm::dvec3 position) override;
    [[nodiscard]] std::string title_note() const override { return {}; }
    void draw_players() override;

private:
    void say(const std::string& text) override;
    [[nodiscard]] net::Presence presence() const;
    /// Saves the world to its own file, if it has one.
    void save_world();

    Document& document_;
    net::Listener listener_;
    std::map<net::Access, std::string> invitations_;
    CollapseRule rule_;
    std::shared_ptr<Simulation> simulation_;
    net::Server server_;
    bool is_reachable_;
};

/// Opens the dialog with the invitations. The workbench's session must be the host.
void show_invitations(Workbench& bench, Host& host);

}  // namespace karst::app::sandbox
