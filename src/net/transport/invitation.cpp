#include "net/transport/invitation.h"

#include <algorithm>
#include <charconv>

#include "core/fail.h"
#include "karst/net/transport.h"

namespace karst::net::transport {
namespace {

constexpr std::string_view scheme = "karst://";

bool is_host(std::string_view text) {
    constexpr std::size_t longest_name = 253;
    const auto allowed = [](char c) {
        return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
               std::string_view(".-_:%").find(c) != std::string_view::npos;
    };
    // Only an IPv6 address has colons, and it has at least two.
    return !text.empty() && text.size() <= longest_name && std::ranges::all_of(text, allowed) &&
           std::ranges::count(text, ':') != 1;
}

}  // namespace

std::string_view without_spaces_around(std::string_view text) {
    constexpr std::string_view spaces = " \t\r\n\v\f";
    text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
    return text.substr(0, text.find_last_not_of(spaces) + 1);
}

std::string_view take_until(std::string_view& text, char separator) {
    const std::string_view taken = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(taken.size() + 1, text.size()));
    return taken;
}

std::optional<int> parse_natural(std::string_view text) {
    int number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc() || end != text.data() + text.size() || text.starts_with('-'))
        return std::nullopt;
    return number;
}

std::optional<Endpoint> parse_endpoint(std::string_view text) {
    const std::size_t colon = text.rfind(':');
    if (colon == std::string_view::npos) return std::nullopt;
    std::string_view host = text.substr(0, colon);
    if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
    const std::optional<int> port = parse_natural(text.substr(colon + 1));
    if (!is_host(host) || !port || !std::in_range<std::uint16_t>(*port)) return std::nullopt;
    return Endpoint{std::string(host), static_cast<std::uint16_t>(*port)};
}

std::string to_text(const Endpoint& endpoint) {
    if (endpoint.host.find(':') != std::string::npos)
        return fmt::format("[{}]:{}", endpoint.host, endpoint.port);
    return fmt::format("{}:{}", endpoint.host, endpoint.port);
}

Result<Credentials> parse_invitation(std::string_view text) {
    if (!is_invitation(text)) return fail("an invitation starts with {}", scheme);
    text = without_spaces_around(text).substr(scheme.size());
    const std::optional<Endpoint> server = parse_endpoint(take_until(text, '/'));
    if (!server || server->port == 0) return fail("the invitation has no valid HOST:PORT after {}", scheme);
    Credentials credentials{*server};
    if (!from_hex(take_until(text, '/'), credentials.fingerprint))
        return fail("the invitation is cut short or mistyped: its fingerprint is not 64 hexadecimal digits");
    if (!from_hex(text, credentials.secret))
        return fail("the invitation is cut short or mistyped: its secret is not 32 hexadecimal digits");
    return credentials;
}

std::string to_text(const Credentials& credentials) {
    return fmt::format("{}{}:{}/{}/{}", scheme, credentials.server.host, credentials.server.port,
                       to_hex(credentials.fingerprint), to_hex(credentials.secret));
}

}  // namespace karst::net::transport

namespace karst::net {

bool is_invitation(std::string_view text) {
    return transport::without_spaces_around(text).starts_with(transport::scheme);
}

}  // namespace karst::net
