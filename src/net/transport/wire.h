// The bytes inside TLS. docs/invitations.md describes them.
#pragma once

#include <algorithm>

#include "core/byte_reader.h"
#include "net/transport/socket.h"

namespace karst::net::transport {

/// A client begins with the magic word, the version and its secret. Every version must keep the first two,
/// and the notice `other_version`.
inline constexpr std::uint32_t greeting_magic = 0x5453524b, transport_version = 1;  // "KRST"
inline constexpr std::size_t greeting_head_bytes = 8;
using Greeting = std::array<std::uint8_t, greeting_head_bytes + sizeof(Secret)>;

/// A word that stands where the length of a packet would. All but `welcome` end the connection.
enum class Notice : std::uint32_t {
    welcome = 0x80000001,
    not_invited = 0x80000002,
    other_version = 0x80000003,
    revoked = 0x80000004,
    packet_too_large = 0x80000005,
    packet_empty = 0x80000006,
};

using Word = std::array<std::uint8_t, 4>;

template <class Number>
[[nodiscard]] Word to_word(Number number) {
    const auto byte = [&](int i) {
        return static_cast<std::uint8_t>(static_cast<std::uint32_t>(number) >> 8 * i);
    };
    return {byte(0), byte(1), byte(2), byte(3)};
}

/// The most bytes that either side reads, and the longest that it waits, until the greeting is answered.
inline constexpr std::size_t most_handshake_bytes = 16 << 10;
inline constexpr std::chrono::seconds handshake_timeout{30};

/// Measures a wait for the other end. A gap between two calls counts as a second at most, since a stall of
/// this program is not the other end's fault.
class WaitTimer {
public:
    Clock::duration advance(Clock::time_point now) {
        if (last_) waited_ += std::min<Clock::duration>(now - *last_, std::chrono::seconds(1));
        last_ = now;
        return waited_;
    }
    [[nodiscard]] Clock::duration waited() const { return waited_; }

private:
    std::optional<Clock::time_point> last_;
    Clock::duration waited_{};
};

}  // namespace karst::net::transport
