#pragma once

#include "karst/net/server.h"
#include "karst/physics/collapse.h"

namespace karst::app {

/// The message by which a script has its edits so far judged.
inline constexpr std::string_view simulate_message = "karst.simulate";

/// Which edits of a served world may collapse. They are the ones that would in a world of one's own: those
/// made in play, and a script's when it calls `simulate`. What a builder puts in mid-air stays there.
class CollapseRule {
public:
    /// The world must outlive it.
    explicit CollapseRule(const World& world) : world_(world) {}

    // For `CollapseOptions::judges` and `ServerOptions::allow`. This must outlive them.
    [[nodiscard]] std::function<bool(const Change&)> judge() const;
    [[nodiscard]] std::function<Result<>(const net::Request&)> watcher();

    /// For the host's own player, before their edits.
    void set_playing(AuthorId player, bool plays);
    /// For each event of the server.
    void handle(const net::Event& event, Collapse& collapse);

private:
    const World& world_;
    /// For each player, whether they play after a revision. Only the last few switches are kept.
    std::map<AuthorId, std::map<std::uint64_t, bool>> plays_;
    std::map<AuthorId, std::uint64_t>
        simulated_;  // The revision up to which each one's steps have been judged.
};

}  // namespace karst::app
