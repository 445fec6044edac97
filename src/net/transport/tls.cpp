#include "net/transport/tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509.h>

#include <cassert>

#include "core/fail.h"

namespace karst::net::transport {
namespace {

template <class T>
std::unique_ptr<T, void (*)(T*)> owned(T* object, void (*release)(T*)) {
    check_openssl(object != nullptr);
    return {object, release};
}

auto key_pair(const PrivateKey& key) {
    return owned(EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, nullptr, key.data(), key.size()),
                 EVP_PKEY_free);
}

Digest public_fingerprint(const EVP_PKEY* key) {
    const int size = i2d_PUBKEY(key, nullptr);
    check_openssl(size > 0);
    std::vector<std::uint8_t> der(size);
    std::uint8_t* end = der.data();
    check_openssl(i2d_PUBKEY(key, &end) == size);
    return sha256(der);
}

/// TLS wants the key in a certificate. Anyone who connects sees it, so it says nothing else about the server.
auto certificate_for(EVP_PKEY* key) {
    auto certificate = owned(X509_new(), X509_free);
    X509* const x = certificate.get();
    X509_NAME* const name = X509_get_subject_name(x);
    constexpr std::array<unsigned char, 7> subject{"server"};
    check_openssl(X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC, subject.data(), -1, -1, 0) == 1 &&
                  X509_set_issuer_name(x, name) == 1 && ASN1_INTEGER_set(X509_get_serialNumber(x), 1) == 1 &&
                  ASN1_TIME_set_string_X509(X509_getm_notBefore(x), "20000101000000Z") == 1 &&
                  ASN1_TIME_set_string_X509(X509_getm_notAfter(x), "99991231235959Z") == 1 &&
                  X509_set_pubkey(x, key) == 1 && X509_sign(x, key, nullptr) > 0);
    return certificate;
}

TlsContext new_context(const SSL_METHOD* method) {
    TlsContext context = owned(SSL_CTX_new(method), SSL_CTX_free);
    SSL_CTX* const c = context.get();
    // Without resumption, every connection proves the server's key anew.
    check_openssl(SSL_CTX_set_min_proto_version(c, TLS1_3_VERSION) == 1 &&
                  SSL_CTX_set_max_proto_version(c, TLS1_3_VERSION) == 1 &&
                  SSL_CTX_set_num_tickets(c, 0) == 1);
    SSL_CTX_set_session_cache_mode(c, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_mode(c, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
    SSL_CTX_set_read_ahead(c, 1);
    return context;
}

}  // namespace

/// What OpenSSL calls. Its own socket BIO would raise SIGPIPE, and could not limit the input.
struct TlsCallbacks {
    static int read(BIO* bio, char* data, std::size_t size, std::size_t* count) {
        auto& stream = *static_cast<TlsStream*>(BIO_get_data(bio));
        BIO_clear_retry_flags(bio);
        const std::span room(reinterpret_cast<std::uint8_t*>(data), std::min(size, stream.allowance_));
        const Result<std::size_t> got = room.empty() ? 0 : stream.socket_.read(room);
        *count = got.value_or(0);
        stream.allowance_ -= *count;
        if (!got) stream.cause_ = got.error();
        if (got && *count == 0) BIO_set_retry_read(bio);
        return *count > 0 ? 1 : 0;
    }

    static int write(BIO* bio, const char* data, std::size_t size, std::size_t* count) {
        auto& stream = *static_cast<TlsStream*>(BIO_get_data(bio));
        BIO_clear_retry_flags(bio);
        const std::span bytes(reinterpret_cast<const std::uint8_t*>(data), size);
        if (stream.closing_) stream.tail_.insert(stream.tail_.end(), bytes.begin(), bytes.end());
        *count = stream.closing_ ? size : stream.socket_.write(bytes).value_or(size);
        if (*count == 0) BIO_set_retry_write(bio);
        return *count > 0 ? 1 : 0;
    }

    static long control(BIO* /*bio*/, int command, long /*number*/, void* /*pointer*/) {
        return command == BIO_CTRL_FLUSH ? 1 : 0;
    }

    static const BIO_METHOD* method() {
        static const BIO_METHOD* const made = [] {
            BIO_METHOD* const m = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "karst");
            check_openssl(m != nullptr && BIO_meth_set_read_ex(m, read) == 1 &&
                          BIO_meth_set_write_ex(m, write) == 1 && BIO_meth_set_ctrl(m, control) == 1);
            return m;
        }();
        return made;
    }

    /// Takes the place of the check of a chain. OpenSSL still checks that the server holds the private key.
    static int verify(X509_STORE_CTX* store, void* /*unused*/) {
        const auto* ssl =
            static_cast<SSL*>(X509_STORE_CTX_get_ex_data(store, SSL_get_ex_data_X509_STORE_CTX_idx()));
        auto& stream = *static_cast<TlsStream*>(BIO_get_data(SSL_get_rbio(ssl)));
        const Result<Digest> shown =
            guarded([&] { return public_fingerprint(X509_get0_pubkey(X509_STORE_CTX_get0_cert(store))); });
        if (shown && *shown == stream.server_) return 1;
        X509_STORE_CTX_set_error(store, X509_V_ERR_CERT_REJECTED);
        stream.cause_ = {"this is not the server that the invitation names: its fingerprint differs",
                         ErrorCode::denied};
        return 0;
    }
};

Digest fingerprint_of(const PrivateKey& key) {
    return public_fingerprint(key_pair(key).get());
}

TlsContext server_context(const PrivateKey& key) {
    TlsContext context = new_context(TLS_server_method());
    const auto pair = key_pair(key);
    check_openssl(SSL_CTX_use_certificate(context.get(), certificate_for(pair.get()).get()) == 1 &&
                  SSL_CTX_use_PrivateKey(context.get(), pair.get()) == 1);
    return context;
}

TlsContext client_context() {
    TlsContext context = new_context(TLS_client_method());
    SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, nullptr);
    SSL_CTX_set_cert_verify_callback(context.get(), TlsCallbacks::verify, nullptr);
    return context;
}

TlsStream::TlsStream(const TlsContext& context, Socket socket, std::optional<Digest> server)
    : socket_(std::move(socket)), server_(server), ssl_(owned(SSL_new(context.get()), SSL_free)) {
    BIO* const bio = BIO_new(TlsCallbacks::method());
    check_openssl(bio != nullptr);
    BIO_set_data(bio, this);
    BIO_set_init(bio, 1);
    SSL_set_bio(ssl_.get(), bio, bio);
    if (server_) {
        SSL_set_connect_state(ssl_.get());
    } else {
        SSL_set_accept_state(ssl_.get());
    }
}

TlsStream::~TlsStream() = default;

Result<bool> TlsStream::fill(std::span<std::uint8_t> bytes, std::size_t& filled) {
    assert(!failed_ && !closing_ && filled <= bytes.size());
    while (filled < bytes.size()) {
        ERR_clear_error();  // What the host left there would be taken for an error of this call.
        std::size_t count = 0;
        const int status = SSL_read_ex(ssl_.get(), &bytes[filled], bytes.size() - filled, &count);
        const Result<std::size_t> got = outcome(status, count);
        if (!got) return pass_on(got);
        if (*got == 0) return false;
        filled += *got;
    }
    return true;
}

Result<std::size_t> TlsStream::write(std::span<const std::uint8_t> bytes) {
    assert(!failed_ && !bytes.empty());
    ERR_clear_error();
    std::size_t count = 0;
    const int status = SSL_write_ex(ssl_.get(), bytes.data(), bytes.size(), &count);
    return outcome(status, count);
}

Result<std::size_t> TlsStream::outcome(int status, std::size_t bytes) {
    established_ = established_ || SSL_is_init_finished(ssl_.get()) == 1;
    if (status == 1) return bytes;
    const int kind = SSL_get_error(ssl_.get(), status);
    if (kind == SSL_ERROR_WANT_READ || kind == SSL_ERROR_WANT_WRITE) return 0;
    failed_ = true;
    const std::string reason = openssl_reason();
    if (cause_) return tl::unexpected(*cause_);
    if (kind == SSL_ERROR_ZERO_RETURN) return fail(ErrorCode::io, "the other end closed the connection");
    if (established_) return fail(ErrorCode::io, "the connection was lost: {}", reason);
    return fail(ErrorCode::denied, "this is not the server that the invitation names: TLS 1.3 failed: {}",
                reason);
}

void TlsStream::close(std::span<const std::uint8_t> last_bytes) {
    assert(!closing_);
    closing_ = true;
    while (!failed_ && !last_bytes.empty()) {
        const std::size_t count = write(last_bytes).value_or(0);
        if (count == 0) break;
        last_bytes = last_bytes.subspan(count);
    }
    if (!failed_) SSL_shutdown(ssl_.get());
    ERR_clear_error();
    Socket::linger(std::move(socket_), std::move(tail_));
}

}  // namespace karst::net::transport
