// TLS 1.3 over a `Socket`, by OpenSSL. No authority vouches for a server: a client knows its fingerprint.
#pragma once

#include <openssl/types.h>

#include "net/transport/socket.h"

namespace karst::net::transport {

/// The SHA-256 of the public key, in the DER form that a certificate has it in.
[[nodiscard]] Digest fingerprint_of(const PrivateKey& key);

/// What the streams of one side share. These throw an `Exception` if OpenSSL fails.
using TlsContext = std::shared_ptr<SSL_CTX>;
[[nodiscard]] TlsContext server_context(const PrivateKey& key);
[[nodiscard]] TlsContext client_context();

/// The first reads or writes make the handshake, and no data passes until it is complete.
class TlsStream {
public:
    /// With the fingerprint that the server must have, it is a client. Throws an `Exception` if OpenSSL
    /// fails.
    TlsStream(const TlsContext& context, Socket socket, std::optional<Digest> server = {});
    TlsStream(const TlsStream&) = delete;
    TlsStream& operator=(const TlsStream&) = delete;
    ~TlsStream();

    /// Reads what has arrived into `bytes`, from `filled` on, and advances that. True once they are full.
    /// After an error of this or of `write`, only `close` may be called.
    [[nodiscard]] Result<bool> fill(std::span<std::uint8_t> bytes, std::size_t& filled);
    /// Gives the number of bytes that the kernel took, which may be 0. The next call must begin with the
    /// rest. A lost connection swallows them all, and it is `fill` that fails, after all that had arrived.
    [[nodiscard]] Result<std::size_t> write(std::span<const std::uint8_t> bytes);

    /// From now on it takes at most so many bytes from the socket, and then acts as if no more had come. That
    /// bounds the work of a read, which records without data could otherwise keep going for ever.
    void allow_input(std::size_t bytes) { allowance_ = bytes; }
    [[nodiscard]] bool allowance_spent() const { return allowance_ == 0; }

    /// Writes these last bytes, which begin as those of a `write` must, and lets the socket linger.
    /// Nothing may be called afterwards.
    void close(std::span<const std::uint8_t> last_bytes);

    [[nodiscard]] const Socket& socket() const { return socket_; }

private:
    friend struct TlsCallbacks;

    [[nodiscard]] Result<std::size_t> outcome(int status, std::size_t bytes);

    Socket socket_;
    std::optional<Digest> server_;
    std::unique_ptr<SSL, void (*)(SSL*)> ssl_;
    std::size_t allowance_ = 0;
    std::optional<Error> cause_;  // Why a callback failed, which OpenSSL cannot carry.
    bool established_ = false, failed_ = false, closing_ = false;
    std::vector<std::uint8_t> tail_;  // What OpenSSL writes while it is closing.
};

}  // namespace karst::net::transport
