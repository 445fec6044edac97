// A server's side of the connections that have not shown a secret yet.
#pragma once

#include "net/transport/tls.h"
#include "net/transport/wire.h"

namespace karst::net::transport {

/// A connection that has sent its greeting. Nobody has checked the secret yet.
struct Applicant {
    std::unique_ptr<TlsStream> stream;
    Secret secret{};
};

/// When it is full, a newcomer takes the place of the oldest connection from the origin that has the most.
/// So idle strangers keep nobody out, and a flood from one origin displaces only its own connections.
class Lobby {
public:
    static constexpr std::size_t capacity = 128;

    Lobby(Acceptor acceptor, TlsContext context);

    /// Does a bounded amount of work.
    [[nodiscard]] std::vector<Applicant> poll(Clock::time_point now);

private:
    struct Stranger {
        std::unique_ptr<TlsStream> stream;  // Null once it has left.
        Greeting greeting{};
        std::size_t received = 0;
        WaitTimer timer{};
    };

    void accept_newcomers();
    /// False if the one whose turn it is has waited less than that.
    bool evict(Clock::duration least_wait);
    static std::optional<Applicant> advance(Stranger& stranger, Clock::time_point now);

    Acceptor acceptor_;
    TlsContext context_;
    std::vector<Stranger> strangers_;  // Oldest first.
};

/// Tells a connection why it is turned away, and closes it. Unlike a link it does not linger, so that
/// strangers cannot hold descriptors that way.
void turn_away(std::unique_ptr<TlsStream> stream, Notice notice);

}  // namespace karst::net::transport
