// Which edits of a served world may collapse. They are the ones that would in a world of one's own: those
// made in play, and a script's when it calls `simulate`. What a builder puts in mid-air stays there.
#pragma once

#include "karst/net/server.h"
#include "karst/physics/collapse.h"

namespace karst::app {

/// The message by which a script has its edits so far judged.
inline constexpr std::string_view simulate_message = "karst.simulate";

/// For `CollapseOptions::judges`.
[[nodiscard]] bool is_made_in_play(const Change& change, const net::Server& server);

class ScriptedCollapse {
public:
    /// For each event of the server.
    void handle(const net::Event& event, const World& world, Collapse& collapse);

private:
    std::map<AuthorId, std::uint64_t> judged_;  // The revision up to which each player's steps have been.
};

}  // namespace karst::app
