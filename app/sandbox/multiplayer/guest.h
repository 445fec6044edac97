// The window as a client of someone else's server.
#pragma once

#include "karst/net/client.h"
#include "sandbox/multiplayer/member.h"

namespace karst::app::sandbox {

/// It begins to connect when it is made, and until `enter` it leaves the workbench's document alone.
class Guest final : public Member, public std::enable_shared_from_this<Guest> {
public:
    /// Throws on an invitation or a name that is malformed.
    Guest(Workbench& bench, const std::string& invitation, const std::string& name);

    /// Whether the server has let it in. Throws if it never will.
    [[nodiscard]] bool admitted() const;
    /// Replaces the document with the server's world, and becomes the workbench's session.
    void enter();

    void update(double seconds) override;
    void before_leaving(const Action& then) override;
    [[nodiscard]] std::unique_ptr<Walker> walk_from(glm::dvec3 position) override;
    [[nodiscard]] std::string title_note() const override;
    void draw_players() override;

private:
    void say(const std::string& text) override;
    [[nodiscard]] bool entered() const { return bench().session.get() == this; }
    void count_unconfirmed();
    void exchange(double seconds);
    void report(const net::Event& event);
    [[nodiscard]] std::string reason_to_lock() const;
    [[nodiscard]] std::string status() const;

    std::shared_ptr<net::Client> client_;  // The document shares it, since it holds the world.
    std::optional<Error> end_;             // Why the client has stopped for good.
    std::uint64_t unconfirmed_ = 0;
    double seconds_unconfirmed_ = 0;
    bool admitted_ = false, may_edit_ = false, loaded_ = false;
};

}  // namespace karst::app::sandbox
