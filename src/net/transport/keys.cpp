#include "net/transport/keys.h"

#include <algorithm>

#include "core/fail.h"
#include "net/transport/tls.h"

namespace karst::net::transport {
namespace {

constexpr std::string_view keys_magic = "karst keys ", checksum_label = "sha256 ";
constexpr int keys_version = 1;

/// Takes the next line, and gives what follows its label. That is empty if it has another label.
std::string_view take_field(std::string_view& lines, std::string_view label) {
    std::string_view line = take_until(lines, '\n');
    return take_until(line, ' ') == label ? line : std::string_view();
}

std::optional<Grant> parse_grant(std::string_view fields) {
    const std::optional<int> number = parse_natural(take_until(fields, ' '));
    const std::string_view access = take_until(fields, ' ');
    Secret secret{};
    if (!number || (access != "look" && access != "edit") || !from_hex(fields, secret)) return std::nullopt;
    return Grant{*number, access == "edit" ? Access::edit : Access::look, secret};
}

/// The lines between the first and the last.
std::optional<Keys> parse_key_lines(std::string_view lines) {
    PrivateKey key{};
    if (!from_hex(take_field(lines, "key"), key)) return std::nullopt;
    const std::optional<Endpoint> address = parse_endpoint(take_field(lines, "address"));
    const std::optional<int> next = parse_natural(take_field(lines, "next"));
    if (!address || address->port == 0 || !next || *next == 0) return std::nullopt;
    Keys keys{key, *address, *next};
    for (int last = 0; !lines.empty(); last = keys.grants.back().number) {
        const std::optional<Grant> grant = parse_grant(take_field(lines, "invitation"));
        if (!grant || grant->number <= last || grant->number >= *next) return std::nullopt;
        keys.grants.push_back(*grant);
    }
    return keys;
}

}  // namespace

Keys Keys::generate(Endpoint address) {
    Keys keys{.address = std::move(address)};
    fill_randomly(keys.key);
    return keys;
}

Grant Keys::add(Access access) {
    if (grants.size() >= most_grants || next_number == std::numeric_limits<int>::max())
        throw_error(ErrorCode::too_large, "a server has at most {} invitations: revoke some first",
                    most_grants);
    Grant grant{next_number++, access};
    fill_randomly(grant.secret);
    return grants.emplace_back(grant);
}

void Keys::revoke(std::string_view which) {
    if (const std::optional<int> number = parse_natural(without_spaces_around(which))) {
        if (std::erase_if(grants, [&](const Grant& grant) { return grant.number == *number; }) == 0)
            throw_error(ErrorCode::not_found, "there is no invitation number {}", *number);
        return;
    }
    const Credentials given = must(parse_invitation(which));
    if (given.fingerprint != fingerprint_of(key))
        throw_error(ErrorCode::not_found, "that invitation is for another server");
    if (std::erase_if(grants, [&](const Grant& grant) { return same_secret(grant.secret, given.secret); }) ==
        0)
        throw_error(ErrorCode::not_found,
                    "there is no such invitation: it is mistyped, or was revoked already");
}

const Grant* Keys::find(const Secret& secret) const {
    const Grant* found = nullptr;
    for (const Grant& grant : grants) {
        if (same_secret(grant.secret, secret)) found = &grant;
    }
    return found;
}

std::string with_checksum(std::string_view lines) {
    const Digest digest = sha256({reinterpret_cast<const std::uint8_t*>(lines.data()), lines.size()});
    return fmt::format("{}{}{}\n", lines, checksum_label, to_hex(digest));
}

std::string encode_keys(const Keys& keys) {
    std::string lines = fmt::format("{}{}\nkey {}\naddress {}\nnext {}\n", keys_magic, keys_version,
                                    to_hex(keys.key), to_text(keys.address), keys.next_number);
    for (const Grant& grant : keys.grants) {
        lines += fmt::format("invitation {} {} {}\n", grant.number,
                             grant.access == Access::edit ? "edit" : "look", to_hex(grant.secret));
    }
    return with_checksum(lines);
}

Result<Keys> decode_keys(std::string_view text) {
    if (!text.starts_with(keys_magic))
        return fail(ErrorCode::wrong_format, "it is not a file of Karst's keys");
    const std::string_view checked = text.substr(0, text.rfind(checksum_label));
    std::string_view lines = checked.substr(keys_magic.size());
    const int version = parse_natural(take_until(lines, '\n')).value_or(0);
    if (version > keys_version)
        return fail(ErrorCode::unsupported, "the file of keys has version {}, which needs a newer Karst",
                    version);
    return guarded([&]() -> Result<Keys> {
        const bool intact = version == keys_version && with_checksum(checked) == text;
        if (std::optional<Keys> keys = intact ? parse_key_lines(lines) : std::nullopt)
            return std::move(*keys);
        return fail(ErrorCode::damaged,
                    "the file of keys is damaged: restore it, or delete it and send new invitations");
    });
}

}  // namespace karst::net::transport
