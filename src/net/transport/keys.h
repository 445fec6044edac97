// A server's key and invitations, and the text of the file that keeps them. docs/invitations.md describes it.
#pragma once

#include "karst/net/link.h"
#include "net/transport/invitation.h"

namespace karst::net::transport {

/// An invitation, as its server knows it.
struct Grant {
    int number = 0;
    Access access = Access::look;
    Secret secret{};
    friend bool operator==(const Grant&, const Grant&) = default;
};

/// Its calls throw an `Exception` on failure.
struct Keys {
    static constexpr std::size_t most_grants = 10'000, most_file_bytes = 1 << 20;

    PrivateKey key{};
    Endpoint address{};  ///< The one that invitations name.
    int next_number = 1;
    std::vector<Grant> grants{};  ///< In the order of their numbers.

    /// With a new key and no invitations.
    [[nodiscard]] static Keys generate(Endpoint address);

    Grant add(Access access);
    /// `which` is an invitation's text or number.
    void revoke(std::string_view which);
    /// Null if there is none. The time that it takes says nothing about any secret.
    [[nodiscard]] const Grant* find(const Secret& secret) const;

    friend bool operator==(const Keys&, const Keys&) = default;
};

[[nodiscard]] std::string encode_keys(const Keys& keys);
/// No error quotes the text.
[[nodiscard]] Result<Keys> decode_keys(std::string_view text);
/// Adds the last line, which has the checksum of these. A fuzzer needs it to reach the rest of the parser.
[[nodiscard]] std::string with_checksum(std::string_view lines);

}  // namespace karst::net::transport
