// What a server and its clients know of the people in a world. Plain values, for any thread.
#pragma once

#include <string>
#include <string_view>

#include "karst/world/change.h"

namespace karst::net {

// Names and chat are UTF-8 without control characters, so they are safe to print.
inline constexpr std::size_t max_name_bytes = 64, max_chat_bytes = 1024;
/// For one of the host's own messages.
inline constexpr std::size_t max_message_bytes = 1 << 20;

/// Whether the data of a key stays in the world that has it. The `io::PictureSetup` is shared.
[[nodiscard]] inline bool is_private_key(std::string_view key) {
    return (key.starts_with("karst.") && key != "karst.picture") || key.starts_with("server.");
}

/// Where a player is, as the others see them.
struct Presence {
    glm::dvec3 position{0};    ///< In voxels: their character's feet if they have one, and else their camera.
    glm::vec3 look{0, 0, -1};  ///< The direction that they face, of length 1.
    float height = 0;          ///< Of their character as it stands now, in voxels. 0 if they have none.

    friend bool operator==(const Presence&, const Presence&) = default;
};

struct Player {
    /// The author of their changes in the server's world. The server's own player has the default one.
    AuthorId id{};
    std::string name{};  ///< No other player has it: one that is taken gets a number after it.
    bool may_edit = false;
    std::optional<Presence> presence{};  ///< Nothing until they have a viewpoint or a character.
    std::uint64_t account = 0;           ///< On a server: as `Server::add` was given it.
};

/// What happened in an `update` of a server or a client.
struct Event {
    enum class Kind : std::uint8_t {
        joined,        ///< `player` came, and `text` is their name.
        left,          ///< The same. On a server, `error` says why, unless they chose to.
        chat,          ///< `player` said `text`.
        message,       ///< `text` is the bytes of one of the host's messages. On a server, `player` sent it.
        refused,       ///< A request was refused, or on a server also a connection. `error` says why.
        connected,     ///< On a client: the server has let it in, for the first time or again.
        disconnected,  ///< On a client: `error` says why. It is connecting again.
        mended,        ///< A chunk of a client differed from the server's, and is being replaced.
        problem,       ///< The server cannot save, or cannot read a part of its world. `error` says why.
    };
    Kind kind = Kind::joined;
    AuthorId player{};
    std::string text{};
    std::optional<Error> error{};
    std::uint64_t request = 0;  ///< For `refused` on a client, as `Client::last_request` counts.
    std::string address{};      ///< On a server: as `Server::add` was given it.
    bool returns = false;  ///< For `joined` on a server: it is the same player, back after a lost connection.
};

struct Traffic {
    std::uint64_t sent = 0, received = 0;  ///< Bytes of packets, ever.
};

}  // namespace karst::net
