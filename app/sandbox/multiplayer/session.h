// The interface to a world that is shared with other players. It names no type of the multiplayer module, so
// that builds without that module can include it.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "karst/voxel/models.h"
#include "multiplayer/world_keys.h"
#include "sandbox/view/viewport.h"

namespace karst::app::sandbox {

class Walker;
struct Workbench;

/// The window's part in a shared world, as its host or as a guest. It must end before its document, and after
/// play mode. Failures throw.
class Session {
public:
    Session() = default;
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    virtual ~Session() = default;

    /// Sends and receives. Call it in every turn of the frame loop, even if nothing is drawn.
    virtual void update(double seconds) = 0;
    /// Runs `then` once the session can end without losing work, which may be after a question. `then` may
    /// destroy the session.
    virtual void before_leaving(const std::function<void()>& then) = 0;
    /// Call it when the document has been saved under another name.
    virtual void follow_file() {}
    /// A character for play mode, with its feet at a position.
    [[nodiscard]] virtual std::unique_ptr<Walker> walk_from(glm::dvec3 position) = 0;

    [[nodiscard]] virtual bool has_figures() const = 0;
    /// Adds the other players to a copy of the world's models.
    virtual void show_in(Models& models) const = 0;
    /// What follows the document's name in the window's title.
    [[nodiscard]] virtual std::string title_note() const = 0;
    /// Draws the players' names over the picture, and the chat.
    virtual void draw_overlay(const Viewport& view) = 0;
    /// Draws the list of players and the state of the connection inside the current ImGui window.
    virtual void draw_players() = 0;
};

// The rest exists only in a build with the multiplayer module.

struct HostOptions {
    std::string name = "Host";
    std::string address = default_server_address;  ///< As in `net::ListenOptions`, as is the next.
    std::string public_address{};
};

/// Starts to share the document. Returns the invitation with which others can edit.
std::string start_hosting(Workbench& bench, const HostOptions& options);
/// Waits until the server has let the user in, and shows its world. It is for when there is no window yet.
void join_and_wait(Workbench& bench, const std::string& invitation, const std::string& name);

// These open dialogs.
void ask_to_host(Workbench& bench);
void ask_to_join(Workbench& bench);

}  // namespace karst::app::sandbox
