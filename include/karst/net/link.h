// What replication needs of a transport. docs/multiplayer.md is the guide.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "karst/core/result.h"

namespace karst::net {

using Packet = std::vector<std::uint8_t>;
inline constexpr std::size_t max_packet_bytes = 1 << 16;

/// One end of a connection, which delivers packets whole and in order until it is lost. "transport.h" has
/// Karst's own, and a host can implement it over any other. No call may block. To destroy it closes it.
class Link {
public:
    Link() = default;
    Link(const Link&) = delete;
    Link& operator=(const Link&) = delete;
    virtual ~Link() = default;

    /// Takes a packet of 1 to `max_packet_bytes`, even before the connection is made or after it is lost.
    virtual void send(std::span<const std::uint8_t> packet) = 0;
    /// The next packet, or nothing if none has arrived. Fails once the connection is lost and all its packets
    /// have been given. After `ErrorCode::io` or `busy` a client connects again, and after any other it
    /// stops.
    [[nodiscard]] virtual Result<std::optional<Packet>> receive() = 0;
    /// The bytes that `send` was given and that it still holds. While there are many, Karst sends no more.
    [[nodiscard]] virtual std::size_t backlog() const = 0;
};

/// Begins a new connection to one server, each time that it is called.
using Connector = std::function<Result<std::unique_ptr<Link>>()>;

/// What a client may do.
enum class Access : std::uint8_t {
    look,  ///< It sees the world and the players, and can chat.
    edit,  ///< It can also change the world, have a character, and send the host's messages.
};

}  // namespace karst::net
