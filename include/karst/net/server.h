// The authority of a shared world. docs/multiplayer.md is the guide.
#pragma once

#include <string_view>

#include "karst/net/link.h"
#include "karst/net/player.h"
#include "karst/physics/physics.h"
#include "karst/world/world.h"

namespace karst::net {

/// What a client asks for. It is valid only during the call that gets it.
struct Request {
    enum class Kind : std::uint8_t { join, edit, undo, redo, character, chat, message };
    Kind kind = Kind::edit;
    const Player* player = nullptr;
    /// In the server's ids. Its voxels, its data and the models that it replaces are what would really
    /// change, with what the server holds now as their side before. Of all else, an undo or a redo may take
    /// back less.
    const Change* change = nullptr;
    std::string_view text{};  ///< For chat or a message.
    glm::dvec3 position{0};   ///< Where a new character is to stand.

    /// Whether it changes anything but voxels and their data: instances, their places, materials, other
    /// data...
    [[nodiscard]] bool goes_beyond_terrain() const;
};

/// Each is for one client, unless it says otherwise. Past a rate it is slowed, and past any other limit it is
/// refused.
struct Limits {
    int clients = 128;
    std::size_t request_bytes = 8 << 20;  ///< Compressed. Unpacked, a request may take 8 times as much.
    int edit_chunks = 1024;               ///< That one commit changes.
    int chunks_in_view = 1 << 19;         ///< Of all levels and loaders. A default loader has 36,000.
    double requests_per_second = 500;
    double bytes_per_second = 4 << 20;
    double edit_chunks_per_second = 1024;
    double chats_per_second = 2;
    /// Of the whole world's models, instances, joints, textures, shapes of materials and shared data, since a
    /// client may be sent them all at once. A request that would add to them past this is refused. At most
    /// 512 MiB.
    std::size_t stored_bytes = 256 << 20;
};

struct ServerOptions {
    /// Borrowed, and of the same world. Without it, no client has a character.
    Physics* physics = nullptr;
    CharacterOptions character{};  ///< For each new one.
    /// Whether it saves the world, if that has a file: after each request, and every few seconds otherwise.
    /// A request is confirmed only once it is on the disk. False leaves saving to the host.
    bool saves = true;
    std::string name{};  ///< If it is not empty, the host is a player too.
    /// Is asked about each request that the client's `Access` and the limits allow. The client gets its
    /// error. It may read the world, but not change it or call the server.
    std::function<Result<>(const Request&)> allow{};
    Limits limits{};
};

/// Keeps its clients' worlds equal to its own, around their loaders, and makes the changes that they ask for.
/// The host goes on changing and simulating the world as usual. It keeps the world loaded around each player,
/// for physics and liquids.
///
/// Use it on its world's thread. The world must outlive it, stay where it is, and have no other `Server`.
class Server {
public:
    /// Fails on an option that is out of range.
    [[nodiscard]] static Result<Server> create(World& world, ServerOptions options = {});
    Server(Server&&) noexcept;
    Server& operator=(Server&&) noexcept;
    /// Closes all links. The clients then try to connect again.
    ~Server();

    /// Takes a new connection. The transport must have made sure that its other end deserves the access.
    /// The address is only for events. The account is the host's lasting name for whoever it is, such as a
    /// Steam id or `Arrival::invitation`.
    void add(std::unique_ptr<Link> link, Access access = Access::edit, std::string address = {},
             std::uint64_t account = 0);

    /// Call it each frame, with the time since the last call. It carries out requests, and sends what has
    /// changed 20 times a second. Returns what happened, in order, valid until the next call.
    std::span<const Event> update(double seconds);

    /// In the order of their ids. Valid until the next `update`.
    [[nodiscard]] std::span<const Player> players() const;
    /// Null if they have none. The host may change it, as for a teleport. Valid until the next `update`.
    [[nodiscard]] Character* character(AuthorId player);
    /// For the host's own player. Fails on a position outside the world.
    [[nodiscard]] Result<> set_presence(const Presence& presence);

    /// Sends a message of the host's own to one client, or with nothing to all. It arrives in order with the
    /// others, unless the connection is lost. Fails if it is too long, or there is no such client.
    [[nodiscard]] Result<> send(std::optional<AuthorId> player, std::string_view bytes);
    /// Chat to all, from the default author. Fails on text that is too long or not plain.
    [[nodiscard]] Result<> say(std::string_view text);
    /// The client is told the reason, and does not connect again by itself. Fails if there is no such client.
    [[nodiscard]] Result<> remove(AuthorId player, std::string_view reason);

    [[nodiscard]] Traffic traffic() const;

private:
    class State;
    explicit Server(std::unique_ptr<State> state);

    std::unique_ptr<State> state_;
};

}  // namespace karst::net
