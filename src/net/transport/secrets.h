// Keys, secrets and hashes as plain bytes. OpenSSL does the work, and these throw an `Exception` if it fails.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace karst::net::transport {

using Secret = std::array<std::uint8_t, 16>;
using PrivateKey = std::array<std::uint8_t, 32>;  ///< Ed25519's, which any 32 bytes are.
using Digest = std::array<std::uint8_t, 32>;

void fill_randomly(std::span<std::uint8_t> bytes);
[[nodiscard]] Digest sha256(std::span<const std::uint8_t> bytes);
/// Takes the same time wherever they differ.
[[nodiscard]] bool same_secret(const Secret& a, const Secret& b);

[[nodiscard]] std::string to_hex(std::span<const std::uint8_t> bytes);
/// False unless the text is exactly two digits for each byte.
[[nodiscard]] bool from_hex(std::string_view text, std::span<std::uint8_t> bytes);

/// The reason for this thread's last failure in OpenSSL, which it then forgets.
[[nodiscard]] std::string openssl_reason();
/// For calls to OpenSSL that fail only if it is broken or out of memory.
void check_openssl(bool succeeded);

}  // namespace karst::net::transport
