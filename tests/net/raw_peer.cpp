#include "net/raw_peer.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <openssl/err.h>
#include <unistd.h>

#include <csignal>

#include "net/loopback.h"

namespace karst::test {
namespace {

sockaddr_in socket_address(const char* host, int port) {
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_port = htons(static_cast<std::uint16_t>(port));
    inet_pton(AF_INET, host, &address.sin_addr);
    return address;
}

}  // namespace

RawPeer::RawPeer(int port, std::function<void()> serve, const char* from)
    : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)), serve_(std::move(serve)) {
    const sockaddr_in local = socket_address(from, 0);
    const sockaddr_in remote = socket_address("127.0.0.1", port);
    EXPECT_EQ(bind(socket_, reinterpret_cast<const sockaddr*>(&local), sizeof local), 0);
    EXPECT_EQ(connect(socket_, reinterpret_cast<const sockaddr*>(&remote), sizeof remote), 0);
    fcntl(socket_, F_SETFL, O_NONBLOCK);
}

RawPeer::~RawPeer() {
    SSL_free(ssl_);
    close(socket_);
}

int RawPeer::finish(const std::function<int()>& call) {
    int result = 0;
    EXPECT_TRUE(eventually([&] {
        serve_();
        // The signal is ignored only here, so that it still ends a test in which the transport raises it.
        const auto handler = std::signal(SIGPIPE, SIG_IGN);
        ERR_clear_error();
        result = call();
        const bool waits = ssl_ == nullptr ? result < 0 && errno == EAGAIN
                                           : SSL_get_error(ssl_, result) == SSL_ERROR_WANT_READ ||
                                                 SSL_get_error(ssl_, result) == SSL_ERROR_WANT_WRITE;
        std::signal(SIGPIPE, handler);
        return !waits;
    }));
    return result;
}

bool RawPeer::start_tls(int newest_version) {
    SSL_CTX* const context = SSL_CTX_new(TLS_client_method());
    SSL_CTX_set_max_proto_version(context, newest_version);
    ssl_ = SSL_new(context);
    SSL_CTX_free(context);
    SSL_set_fd(ssl_, socket_);
    return finish([&] { return SSL_connect(ssl_); }) == 1;
}

void RawPeer::write(std::string_view bytes) {
    while (!bytes.empty()) {
        const int count = finish([&] {
            return ssl_ != nullptr ? SSL_write(ssl_, bytes.data(), static_cast<int>(bytes.size()))
                                   : static_cast<int>(send(socket_, bytes.data(), bytes.size(), 0));
        });
        if (count <= 0) return;
        bytes.remove_prefix(count);
    }
}

std::string RawPeer::read(std::size_t count) {
    std::string bytes(count, '\0');
    std::size_t filled = 0;
    while (filled < count) {
        const int room = static_cast<int>(count - filled);
        const int got = finish([&] {
            return ssl_ != nullptr ? SSL_read(ssl_, &bytes[filled], room)
                                   : static_cast<int>(recv(socket_, &bytes[filled], room, 0));
        });
        if (got <= 0) break;
        filled += got;
    }
    return bytes.substr(0, filled);
}

bool RawPeer::closed() const {
    std::array<char, 4096> input{};
    const ssize_t count = recv(socket_, input.data(), input.size(), 0);
    return count == 0 || (count < 0 && errno != EAGAIN);
}

}  // namespace karst::test
