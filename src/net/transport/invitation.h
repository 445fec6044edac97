// The text of addresses and invitations. No error quotes the text, since it may hold a secret.
#pragma once

#include <optional>

#include "karst/core/result.h"
#include "net/transport/secrets.h"

namespace karst::net::transport {

struct Endpoint {
    std::string host;  ///< A name or an IP address, with no brackets.
    std::uint16_t port = 0;
    friend bool operator==(const Endpoint&, const Endpoint&) = default;
};

/// Reads "HOST:PORT". The brackets around an IPv6 address are optional.
[[nodiscard]] std::optional<Endpoint> parse_endpoint(std::string_view text);
/// With brackets around an IPv6 address.
[[nodiscard]] std::string to_text(const Endpoint& endpoint);

/// What an invitation says.
struct Credentials {
    Endpoint server;
    Digest fingerprint{};
    Secret secret{};
    friend bool operator==(const Credentials&, const Credentials&) = default;
};

/// Reads "karst://HOST:PORT/FINGERPRINT/SECRET", with any white space around it.
[[nodiscard]] Result<Credentials> parse_invitation(std::string_view text);
/// It has no character that a shell treats specially, and so no brackets.
[[nodiscard]] std::string to_text(const Credentials& credentials);

[[nodiscard]] std::string_view without_spaces_around(std::string_view text);
/// Removes and returns the text before the first separator, or all of it. The separator goes too.
std::string_view take_until(std::string_view& text, char separator);
/// Nothing unless it is only decimal digits, and fits.
[[nodiscard]] std::optional<int> parse_natural(std::string_view text);

}  // namespace karst::net::transport
