// TCP sockets that never block. Only socket.cpp includes Asio, which is slow to compile.
#pragma once

#include <chrono>
#include <memory>
#include <vector>

#include "net/transport/invitation.h"

namespace karst::net::transport {

using Clock = std::chrono::steady_clock;

/// One end of a connection. All its errors are `ErrorCode::io`.
class Socket {
public:
    struct State;
    explicit Socket(std::unique_ptr<State> state);
    Socket(Socket&&) noexcept;
    Socket& operator=(Socket&&) noexcept;
    ~Socket();

    /// Both give the number of bytes, which is 0 if the call would have to wait.
    [[nodiscard]] Result<std::size_t> read(std::span<std::uint8_t> bytes);
    [[nodiscard]] Result<std::size_t> write(std::span<const std::uint8_t> bytes);

    [[nodiscard]] const Endpoint& peer() const;
    /// The same for peers that one machine could pose as: an IPv4 address, or the first half of an IPv6 one.
    [[nodiscard]] const std::string& origin() const;

    /// Sends `tail` and then the end of the stream. A closed socket answers any input with a reset, which
    /// destroys what is still on its way. So this one stays open until the peer closes too, or for 10
    /// seconds.
    static void linger(Socket socket, std::vector<std::uint8_t> tail);
    /// Goes on with the process's lingering sockets, at most 100 times a second. Any thread may call it.
    static void tend_lingering();

private:
    std::unique_ptr<State> state_;
};

/// Looks a host up and connects to it. Its addresses are tried side by side, 250 ms apart.
class Dialer {
public:
    explicit Dialer(Endpoint server);
    Dialer(const Dialer&) = delete;
    Dialer& operator=(const Dialer&) = delete;
    ~Dialer();

    /// Nothing while it is under way. Do not call it again after a socket or an error.
    [[nodiscard]] Result<std::optional<Socket>> poll();

private:
    class State;
    std::unique_ptr<State> state_;
};

class Acceptor {
public:
    /// The host is an IP address or "localhost".
    [[nodiscard]] static Result<Acceptor> open(const Endpoint& address);
    Acceptor(Acceptor&&) noexcept;
    Acceptor& operator=(Acceptor&&) noexcept;
    ~Acceptor();

    /// With the port that it really has.
    [[nodiscard]] const Endpoint& address() const;
    /// Nothing if nobody is waiting. It fails if the process is out of descriptors or memory, and stays
    /// usable.
    [[nodiscard]] Result<std::optional<Socket>> accept();

private:
    struct State;
    explicit Acceptor(std::unique_ptr<State> state);

    std::unique_ptr<State> state_;
};

/// Where others find a socket that listens at `address`. For a wildcard that is this machine's name.
[[nodiscard]] Result<Endpoint> reachable_address(const Endpoint& address);

}  // namespace karst::net::transport
