// A player's copy of a server's world. docs/multiplayer.md is the guide.
#pragma once

#include <string_view>

#include "karst/net/link.h"
#include "karst/net/player.h"
#include "karst/physics/physics.h"
#include "karst/world/world.h"

namespace karst::net {

struct ClientOptions {
    std::string name = "Player";
    WorldOptions world{};
    std::optional<CustomGenerator> generator{};  ///< For a server whose world was made with one.
    /// For a tool. An edit that reads ground which has not arrived then asks the server for it, and calls
    /// this until it is there. It should call `Client::update` and pause, and may throw an `Exception` to
    /// give up. The events come with the next ordinary call. `data_in` waits for up to 32,768 chunks. Such a
    /// client also gets all instances, however far.
    std::function<void()> wait{};
};

/// Has a `World` that follows a server's, around its loaders. Use that world like any other: a commit, an
/// undo or a redo shows at once and becomes a request, and is taken back if the server refuses. The server's
/// changes come on its feed, by `remote_author`. Only the server runs `Physics::update`, `Collapse` and
/// `Liquids`.
///
/// Use it on its world's thread.
class Client {
public:
    /// Begins to connect, and `update` goes on with that. Fails on a name that is empty, too long or not
    /// plain text, and if the connector does.
    [[nodiscard]] static Result<Client> join(Connector connect, ClientOptions options = {});
    Client(Client&&) noexcept;
    Client& operator=(Client&&) noexcept;
    /// Leaves at once, so requests that are not confirmed yet may be lost.
    ~Client();

    /// Call it each frame, with the time since the last call. It sends requests, takes in what has arrived,
    /// and moves instances and players smoothly. Returns what happened, in order, valid until the next call.
    ///
    /// A connection that is lost is made again, and meanwhile requests wait. It fails, for good, if the first
    /// connection fails, if the server turns it away, or if the server sends something invalid. The world
    /// stays usable.
    [[nodiscard]] Result<std::span<const Event>> update(double seconds);

    /// Null until the first `connected` event. From then on it is the same for as long as the client lasts.
    [[nodiscard]] World* world();
    [[nodiscard]] bool connected() const;
    /// Whether the server has answered all requests, and has sent all that the loaders cover.
    [[nodiscard]] bool caught_up() const;
    /// Has the server also send the finest level of a region, with no loader for it. The 64 regions that were
    /// asked for last are kept up to date. Fails if it is more than 1,024 across.
    [[nodiscard]] Result<> watch(const Box& region);
    /// The server's `World::bounds`, as of the last `connected` event.
    [[nodiscard]] std::optional<Box> bounds() const;
    /// As `World::chunk_hash`, but by the server's ids for materials, which differ if both have added some at
    /// the same time.
    [[nodiscard]] Result<std::uint64_t> chunk_hash(ChunkPos position);

    /// Requests are numbered from 1. This is that of the latest: a commit, undo, redo, character, chat or
    /// message.
    [[nodiscard]] std::uint64_t last_request();
    /// The server has refused, or has carried out and saved, all requests up to this one.
    [[nodiscard]] std::uint64_t last_confirmed() const;

    /// In the order of their ids, with this client's own. Valid until the next `update`.
    [[nodiscard]] std::span<const Player> players() const;
    /// Null while it is not connected.
    [[nodiscard]] const Player* self() const;
    /// Where the player's camera is, and which way it looks. Fails on a position outside the world.
    [[nodiscard]] Result<> set_viewpoint(glm::dvec3 position, glm::vec3 look);

    /// Asks for a character with its feet at a position, or with nothing gives it up. It is there at once,
    /// and goes if the server refuses. Fails before there is a world, and on a position outside it.
    [[nodiscard]] Result<> set_character(std::optional<glm::dvec3> position);
    /// Null if there is none. It has the server's options.
    [[nodiscard]] const Character* character() const;
    /// Moves the character at once, by up to a second, as `Physics::move` does, and has the server do the
    /// same. Where the server ends up elsewhere, the moves since are made again from there. The `Physics` is
    /// of this client's world.
    [[nodiscard]] Result<> move(Physics& physics, const Intent& intent, double seconds);

    /// A message of the host's own, for the server. It arrives in order with the commits, and once, unless
    /// the server is killed just then. Fails if it is too long.
    [[nodiscard]] Result<> send(std::string_view bytes);
    /// Chat to all. Fails on text that is too long or not plain.
    [[nodiscard]] Result<> say(std::string_view text);

    [[nodiscard]] Traffic traffic() const;

private:
    class State;
    explicit Client(std::unique_ptr<State> state);

    std::unique_ptr<State> state_;
};

}  // namespace karst::net
