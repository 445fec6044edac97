// A client made of the system's sockets and OpenSSL alone, which checks the transport from outside.
#pragma once

#include <openssl/ssl.h>

#include <functional>
#include <string>

namespace karst::test {

/// It connects to a port on loopback. Its calls that wait run `serve` meanwhile.
class RawPeer {
public:
    /// `from` is its own address, which may be any of 127.0.0.0/8.
    RawPeer(int port, std::function<void()> serve, const char* from = "127.0.0.1");
    RawPeer(const RawPeer&) = delete;
    RawPeer& operator=(const RawPeer&) = delete;
    ~RawPeer();

    /// False if the handshake fails. From then on, reads and writes go through TLS.
    bool start_tls(int newest_version = TLS1_3_VERSION);
    void write(std::string_view bytes);
    /// Fewer if the connection ends first.
    std::string read(std::size_t count);
    /// Whether the other end has closed it. It discards input, and does not wait.
    [[nodiscard]] bool closed() const;

    [[nodiscard]] SSL* ssl() const { return ssl_; }

private:
    /// Repeats a call until it would not have to wait, and gives its result.
    int finish(const std::function<int()>& call);

    int socket_;
    std::function<void()> serve_;
    SSL* ssl_ = nullptr;
};

}  // namespace karst::test
