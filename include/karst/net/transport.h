// Karst's own transport: TLS 1.3 over TCP, with invitations. docs/invitations.md is the guide.
// One thread at a time may use a listener and its links. Links and `accept` never block, and they work only
// when they are called. The only thread that is started is one that looks up the names of hosts.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "karst/net/link.h"

namespace karst::net {

struct ListenOptions {
    /// "ADDRESS:PORT", with an IPv6 address in brackets. Port 0 takes a free one. Only programs on this
    /// machine can reach the default.
    std::string address = "127.0.0.1:0";
    /// The "HOST:PORT" that invitations name, where that is not `address`, as behind a router. Port 0
    /// stands for the one that it listens on. Without this, a wildcard address gives the machine's name.
    std::string public_address{};
    /// A file for the server's key and its invitations, so that they outlast it. It is made if it is missing,
    /// for its owner's eyes only. With none, they are new each time.
    std::filesystem::path keys{};
};

/// A connection that has shown a valid invitation.
struct Arrival {
    std::unique_ptr<Link> link;
    Access access = Access::look;
    std::string address{};  ///< Of its other end, for a log.
    int invitation = 0;     ///< The `Invitation::number` that it showed.
};

class Listener {
public:
    /// Fails on an address that is malformed or taken (`ErrorCode::busy`), and on a file of keys that is
    /// damaged or newer, which it leaves as it is.
    [[nodiscard]] static Result<Listener> open(const ListenOptions& options = {});
    Listener(Listener&&) noexcept;
    Listener& operator=(Listener&&) noexcept;
    /// Its links may outlive it.
    ~Listener();

    /// The oldest invitation with this access, "karst://...". If there is none, it makes one.
    [[nodiscard]] Result<std::string> invitation(Access access = Access::edit);
    /// A new one, which can be revoked alone.
    [[nodiscard]] Result<std::string> invite(Access access = Access::edit);
    /// Nobody joins with it any more, and the links of those who did are lost. It takes the text or the
    /// number, and fails if that is not this listener's.
    [[nodiscard]] Result<> revoke(std::string_view invitation);

    /// From now on this is its `ListenOptions::keys`, with the present key and invitations in place of any
    /// that it held. An earlier file stays as it is. Fails, and changes nothing, if the new one cannot be
    /// written, or is there and is no valid file of keys.
    [[nodiscard]] Result<> save_keys_as(const std::filesystem::path& keys);

    /// Call it each frame, and give each arrival to `Server::add`.
    [[nodiscard]] std::vector<Arrival> accept();

private:
    class State;
    explicit Listener(std::unique_ptr<State> state);

    std::unique_ptr<State> state_;
};

/// An entry in a file of keys.
struct Invitation {
    int number = 0;  ///< From 1, in the order of their making. It is no secret, and is never used again.
    Access access = Access::look;
    std::string text{};  ///< "karst://...", with the HOST:PORT at which a listener last had the file.
};

// These three work on `ListenOptions::keys` from any process, whether a listener has the file or not. One
// that has it notices within a second. They fail with `ErrorCode::not_found` if no listener has made it yet,
// and may wait a moment for another process that is changing it.

/// Those that are not revoked, oldest first.
[[nodiscard]] Result<std::vector<Invitation>> list_invitations(const std::filesystem::path& keys);
[[nodiscard]] Result<Invitation> add_invitation(const std::filesystem::path& keys, Access access);
/// `which` is its text or its number. Fails with `ErrorCode::not_found` if the file has no such invitation.
[[nodiscard]] Result<> revoke_invitation(const std::filesystem::path& keys, std::string_view which);

/// Whether a text is meant as an invitation, and not as the name of a file.
[[nodiscard]] bool is_invitation(std::string_view text);
/// For `Client::join`. Fails on a malformed invitation. Its links fail with `ErrorCode::denied` if the server
/// is not the one that the invitation names, or does not accept it, and with `unsupported` if it has another
/// version of the transport.
[[nodiscard]] Result<Connector> connector(std::string_view invitation);

}  // namespace karst::net
