#include "net/transport/secrets.h"

#include <fmt/format.h>
#include <openssl/crypto.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/rand.h>

#include <charconv>

#include "core/fail.h"

namespace karst::net::transport {

void fill_randomly(std::span<std::uint8_t> bytes) {
    check_openssl(RAND_priv_bytes(bytes.data(), static_cast<int>(bytes.size())) == 1);
}

Digest sha256(std::span<const std::uint8_t> bytes) {
    Digest digest{};
    check_openssl(EVP_Digest(bytes.data(), bytes.size(), digest.data(), nullptr, EVP_sha256(), nullptr) == 1);
    return digest;
}

bool same_secret(const Secret& a, const Secret& b) {
    return CRYPTO_memcmp(a.data(), b.data(), a.size()) == 0;
}

std::string to_hex(std::span<const std::uint8_t> bytes) {
    return fmt::format("{:02x}", fmt::join(bytes, ""));
}

bool from_hex(std::string_view text, std::span<std::uint8_t> bytes) {
    if (text.size() != 2 * bytes.size()) return false;
    for (std::size_t i = 0; i < bytes.size(); ++i) {
        const char* const digits = &text[2 * i];
        if (std::from_chars(digits, digits + 2, bytes[i], 16).ptr != digits + 2) return false;
    }
    return true;
}

std::string openssl_reason() {
    const char* const reason = ERR_reason_error_string(ERR_peek_error());
    ERR_clear_error();
    return reason != nullptr ? reason : "no reason given";
}

void check_openssl(bool succeeded) {
    if (!succeeded) throw_error(ErrorCode::io, "OpenSSL failed: {}", openssl_reason());
}

}  // namespace karst::net::transport
