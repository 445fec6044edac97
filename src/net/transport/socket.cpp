// Reads, writes and accepts are plain non-blocking calls, so each costs the same however many sockets there
// are. Asio's event loop runs only for looking up a name and for connecting.
#include "net/transport/socket.h"

#define ASIO_NO_DEPRECATED
#include <asio/executor_work_guard.hpp>
#include <asio/io_context.hpp>
#include <asio/ip/host_name.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/ip/v6_only.hpp>
#include <atomic>
#include <deque>
#include <future>
#include <list>
#include <mutex>

#include "core/fail.h"

namespace karst::net::transport {

using asio::ip::tcp;
using namespace std::chrono_literals;

namespace {

/// Keeps the programs that the host starts from holding a port or a connection open.
void keep_from_children(tcp::socket::native_handle_type handle) {
#ifdef _WIN32
    SetHandleInformation(reinterpret_cast<HANDLE>(static_cast<SOCKET>(handle)), HANDLE_FLAG_INHERIT, 0);
#else
    fcntl(handle, F_SETFD, FD_CLOEXEC);
#endif
}

/// What the kernel holds unsent is stale by the time that it goes, and no backlog shows it.
void limit_unsent([[maybe_unused]] tcp::socket& socket, [[maybe_unused]] int bytes) {
#ifdef TCP_NOTSENT_LOWAT
    setsockopt(socket.native_handle(), IPPROTO_TCP, TCP_NOTSENT_LOWAT, &bytes, sizeof bytes);
#endif
}

bool must_wait(std::error_code error) {
    return error == asio::error::would_block || error == asio::error::try_again ||
           error == asio::error::interrupted;
}

Result<std::size_t> transferred(std::size_t bytes, std::error_code error) {
    if (!error || must_wait(error)) return bytes;
    if (error == asio::error::eof) return fail(ErrorCode::io, "the other end closed the connection");
    return fail(ErrorCode::io, "the connection was lost: {}", error.message());
}

/// An IPv4 peer of a socket that takes both kinds shows as an IPv6 address.
asio::ip::address unmapped(const asio::ip::address& address) {
    if (!address.is_v6() || !address.to_v6().is_v4_mapped()) return address;
    return make_address_v4(asio::ip::v4_mapped, address.to_v6());
}

}  // namespace

struct Socket::State {
    std::shared_ptr<asio::io_context> context;
    tcp::socket socket{*context};
    Endpoint peer{};
    std::string origin{};

    explicit State(std::shared_ptr<asio::io_context> shared) : context(std::move(shared)) {}

    /// Sets up a socket that has just connected.
    std::error_code prepare(const tcp::endpoint& remote) {
        const asio::ip::address address = unmapped(remote.address());
        peer = {address.to_string(), remote.port()};
        origin = address.is_v4() ? peer.host
                                 : to_hex(std::span<const std::uint8_t>(address.to_v6().to_bytes()).first(8));
        keep_from_children(socket.native_handle());
        limit_unsent(socket, 32 << 10);
        std::error_code error;
        socket.non_blocking(true, error);
        if (!error) socket.set_option(tcp::no_delay(true), error);
        return error;
    }
};

Socket::Socket(std::unique_ptr<State> state) : state_(std::move(state)) {}
Socket::Socket(Socket&&) noexcept = default;
Socket& Socket::operator=(Socket&&) noexcept = default;
Socket::~Socket() = default;

Result<std::size_t> Socket::read(std::span<std::uint8_t> bytes) {
    std::error_code error;
    const std::size_t count = state_->socket.read_some(asio::buffer(bytes.data(), bytes.size()), error);
    return transferred(count, error);
}

// Asio suppresses SIGPIPE.
Result<std::size_t> Socket::write(std::span<const std::uint8_t> bytes) {
    std::error_code error;
    const std::size_t count = state_->socket.write_some(asio::buffer(bytes.data(), bytes.size()), error);
    return transferred(count, error);
}

const Endpoint& Socket::peer() const {
    return state_->peer;
}

const std::string& Socket::origin() const {
    return state_->origin;
}

namespace {

struct Lingerer {
    std::unique_ptr<Socket::State> state;
    std::vector<std::uint8_t> tail;
    Clock::time_point deadline;
    bool shut = false;

    /// Writes what it can and discards the input. False once the socket can be closed.
    bool advance(Clock::time_point now) {
        tcp::socket& socket = state->socket;
        std::error_code error;
        if (!tail.empty()) {
            const auto sent = static_cast<std::ptrdiff_t>(socket.write_some(asio::buffer(tail), error));
            tail.erase(tail.begin(), tail.begin() + sent);
        }
        if (tail.empty() && !std::exchange(shut, true)) socket.shutdown(tcp::socket::shutdown_send, error);
        if (must_wait(error)) error.clear();
        std::array<std::uint8_t, 16 << 10> input;
        for (int i = 0; i < 16 && !error; ++i) socket.read_some(asio::buffer(input), error);
        return (!error || must_wait(error)) && now < deadline;
    }
};

struct Lingerers {
    std::mutex mutex;
    std::list<Lingerer> all;
    std::atomic<Clock::time_point> next_turn{Clock::time_point::max()};

    /// The caller holds the mutex.
    void advance(Clock::time_point now) {
        all.remove_if([&](Lingerer& each) { return !each.advance(now); });
        next_turn = all.empty() ? Clock::time_point::max() : now + 10ms;
    }
};

/// It belongs to the process, since a link may be the last of the transport's objects to go. It is never
/// destroyed, since that link may be a static one.
Lingerers& lingerers() {
    static auto* const instance = new Lingerers();
    return *instance;
}

}  // namespace

void Socket::linger(Socket socket, std::vector<std::uint8_t> tail) {
    constexpr std::size_t most_lingering = 256;
    limit_unsent(socket.state_->socket, std::numeric_limits<int>::max());
    const Clock::time_point now = Clock::now();
    Lingerer lingerer{std::move(socket.state_), std::move(tail), now + 10s};
    if (!lingerer.advance(now)) return;
    Lingerers& list = lingerers();
    const std::scoped_lock lock(list.mutex);
    if (list.all.size() == most_lingering) list.all.pop_front();
    list.all.push_back(std::move(lingerer));
    list.next_turn = std::min(list.next_turn.load(), now + 10ms);
}

void Socket::tend_lingering() {
    Lingerers& list = lingerers();
    const Clock::time_point now = Clock::now();
    if (now < list.next_turn.load()) return;
    if (const std::unique_lock lock(list.mutex, std::try_to_lock); lock) list.advance(now);
}

namespace {

/// Runs the lookups of names. To destroy a context waits for its lookup, so this one is never destroyed.
asio::io_context& lookup_context() {
    struct Kept {
        asio::io_context context;
        asio::executor_work_guard<asio::io_context::executor_type> running{context.get_executor()};
    };
    static auto* const kept = new Kept();
    return kept->context;
}

}  // namespace

class Dialer::State {
public:
    explicit State(Endpoint server) : server_(std::move(server)) {}

    Result<std::optional<Socket>> poll() {
        if (!context_) begin();
        if (lookup_.valid()) {
            lookup_context().poll();
            if (lookup_.wait_for(0s) != std::future_status::ready) return std::nullopt;
            const auto [error, found] = lookup_.get();
            if (error) return fail(ErrorCode::io, "cannot find the host: {}", error.message());
            for (const auto& entry : found) untried_.push_back(entry.endpoint());
        }
        if (!untried_.empty() && (attempts_.empty() || Clock::now() >= next_attempt_)) attempt_next();
        context_->restart();
        context_->poll();
        for (auto attempt = attempts_.begin(); attempt != attempts_.end();) {
            if (!attempt->done) {
                ++attempt;
                continue;
            }
            error_ = finish(*attempt);
            if (!error_) return Socket(std::move(attempt->state));
            attempt = attempts_.erase(attempt);
        }
        if (attempts_.empty() && untried_.empty())
            return fail(ErrorCode::io, "cannot connect: {}", error_.message());
        return std::nullopt;
    }

private:
    using Lookup = std::pair<std::error_code, tcp::resolver::results_type>;
    struct Attempt {
        std::unique_ptr<Socket::State> state;
        tcp::endpoint remote;
        bool done = false;
        std::error_code error{};
    };

    void begin() {
        context_ = std::make_shared<asio::io_context>();
        std::error_code is_name;
        const asio::ip::address address = asio::ip::make_address(server_.host, is_name);
        if (!is_name) {
            untried_.emplace_back(address, server_.port);
            return;
        }
        // Another thread's dialer may be the one that runs the handler.
        std::promise<Lookup> promise;
        lookup_ = promise.get_future();
        resolver_.emplace(lookup_context())
            .async_resolve(server_.host, std::to_string(server_.port), tcp::resolver::numeric_service,
                           [promise = std::move(promise)](std::error_code error,
                                                          const tcp::resolver::results_type& found) mutable {
                               promise.set_value({error, found});
                           });
    }

    void attempt_next() {
        Attempt& attempt = attempts_.emplace_back();
        attempt.state = std::make_unique<Socket::State>(context_);
        attempt.remote = untried_.front();
        untried_.pop_front();
        next_attempt_ = Clock::now() + 250ms;
        // Only `poll` runs the context, so the handler never runs after the attempt has gone.
        attempt.state->socket.async_connect(attempt.remote, [&attempt](std::error_code error) {
            attempt.done = true;
            attempt.error = error;
        });
    }

    static std::error_code finish(Attempt& attempt) {
        if (attempt.error) return attempt.error;
        // With no server on a port of this machine, TCP may give the socket that very port and join it to
        // itself.
        std::error_code ignored;
        if (attempt.state->socket.local_endpoint(ignored) == attempt.remote)
            return asio::error::connection_refused;
        return attempt.state->prepare(attempt.remote);
    }

    Endpoint server_;
    std::shared_ptr<asio::io_context> context_;
    std::optional<tcp::resolver> resolver_;
    std::future<Lookup> lookup_;
    std::deque<tcp::endpoint> untried_;
    std::list<Attempt> attempts_;
    Clock::time_point next_attempt_;
    std::error_code error_ = asio::error::host_not_found;
};

Dialer::Dialer(Endpoint server) : state_(std::make_unique<State>(std::move(server))) {}
Dialer::~Dialer() = default;

Result<std::optional<Socket>> Dialer::poll() {
    try {
        return state_->poll();
    } catch (const std::system_error& error) {
        return fail(ErrorCode::io, "cannot connect: {}", error.code().message());
    }
}

struct Acceptor::State {
    std::shared_ptr<asio::io_context> context = std::make_shared<asio::io_context>();
    tcp::acceptor acceptor{*context};
    Endpoint address{};
};

Acceptor::Acceptor(std::unique_ptr<State> state) : state_(std::move(state)) {}
Acceptor::Acceptor(Acceptor&&) noexcept = default;
Acceptor& Acceptor::operator=(Acceptor&&) noexcept = default;
Acceptor::~Acceptor() = default;

Result<Acceptor> Acceptor::open(const Endpoint& address) {
    std::error_code is_name;
    const tcp::endpoint local(
        asio::ip::make_address(address.host == "localhost" ? "127.0.0.1" : address.host, is_name),
        address.port);
    if (is_name)
        return fail("cannot listen on {}: it needs an IP address, such as 127.0.0.1 or 0.0.0.0",
                    to_text(address));
    try {
        auto state = std::make_unique<State>();
        tcp::acceptor& acceptor = state->acceptor;
        acceptor.open(local.protocol());
        keep_from_children(acceptor.native_handle());
#ifndef _WIN32  // There a port is free at once anyway, and the option would let two servers share it.
        acceptor.set_option(tcp::acceptor::reuse_address(true));
#endif
        if (local.address().is_v6()) acceptor.set_option(asio::ip::v6_only(false));
        // Without this, Asio waits for the next connection after one that was aborted.
        acceptor.set_option(tcp::acceptor::enable_connection_aborted(true));
        acceptor.non_blocking(true);
        acceptor.bind(local);
        acceptor.listen();
        state->address = {local.address().to_string(), acceptor.local_endpoint().port()};
        return Acceptor(std::move(state));
    } catch (const std::system_error& error) {
        ErrorCode code = ErrorCode::io;
        if (error.code() == asio::error::address_in_use) code = ErrorCode::busy;
        if (error.code() == asio::error::access_denied) code = ErrorCode::denied;
        return fail(code, "cannot listen on {}: {}", to_text(address), error.code().message());
    }
}

const Endpoint& Acceptor::address() const {
    return state_->address;
}

Result<std::optional<Socket>> Acceptor::accept() {
    auto accepted = std::make_unique<Socket::State>(state_->context);
    tcp::endpoint remote;
    std::error_code error;
    state_->acceptor.accept(accepted->socket, remote, error);
    if (!error) error = accepted->prepare(remote);
    if (!error) return Socket(std::move(accepted));
    if (error == asio::error::no_descriptors || error.value() == ENFILE ||
        error == asio::error::no_buffer_space || error == asio::error::no_memory)
        return fail(ErrorCode::io, "cannot accept a connection: {}", error.message());
    return std::nullopt;  // Any other error is about one connection, which has gone.
}

Result<Endpoint> reachable_address(const Endpoint& address) {
    std::error_code error;
    const bool wildcard = asio::ip::make_address(address.host, error).is_unspecified();
    if (error || !wildcard) return address;
    const std::optional<Endpoint> named =
        parse_endpoint(fmt::format("{}:{}", asio::ip::host_name(error), address.port));
    if (!named) return fail("this machine has no name that an invitation could hold: give a public address");
    return *named;
}

}  // namespace karst::net::transport
