// Checks the secrets of those who come through the lobby, and keeps up with the file of keys.
#include <map>
#include <set>

#include "core/fail.h"
#include "core/files/file_set.h"
#include "karst/net/transport.h"
#include "net/transport/key_file.h"
#include "net/transport/lobby.h"
#include "net/transport/tls_link.h"

namespace karst::net {
namespace transport {
namespace {

Endpoint endpoint_option(std::string_view text, std::string_view what) {
    const std::optional<Endpoint> endpoint = parse_endpoint(text);
    if (!endpoint)
        throw_error(ErrorCode::invalid_argument,
                    "{} must be HOST:PORT, such as 127.0.0.1:4000 or [::1]:4000, with a port up to 65535",
                    what);
    return *endpoint;
}

Endpoint address_to_publish(const ListenOptions& options, const Endpoint& bound) {
    Endpoint address = options.public_address.empty()
                           ? bound
                           : endpoint_option(options.public_address, "the public address");
    if (address.port == 0) address.port = bound.port;
    return must(reachable_address(address));
}

Keys open_keys(const std::filesystem::path& path, const Endpoint& address) {
    if (path.empty()) return Keys::generate(address);
    must(create_keys(path, address));
    return must(change_keys(path, [&](Keys& keys) { keys.address = address; }));
}

}  // namespace

/// Does the work of a `Listener`. Its calls throw an `Exception` on failure.
class Gate {
public:
    Gate(Acceptor acceptor, const ListenOptions& options)
        : path_(options.keys.empty() ? options.keys : real_path(options.keys)),
          address_(address_to_publish(options, acceptor.address())),
          keys_(open_keys(options.keys, address_)),
          fingerprint_(fingerprint_of(keys_.key)),
          lobby_(std::move(acceptor), server_context(keys_.key)) {}

    std::string invitation(Access access, bool always_new) {
        Secret secret{};
        change([&](Keys& keys) {
            const auto oldest = std::ranges::find(keys.grants, access, &Grant::access);
            secret = always_new || oldest == keys.grants.end() ? keys.add(access).secret : oldest->secret;
        });
        return to_text(Credentials{address_, fingerprint_, secret});
    }

    void revoke(std::string_view which) {
        change([&](Keys& keys) { keys.revoke(which); });
    }

    void save_keys_as(const std::filesystem::path& path) {
        require(!path.empty(), "the file of keys has no name");
        // What another process has just revoked must not come back.
        if (!read_again(Clock::now())) adopt(must(read_keys(path_)));
        must(replace_keys(path, keys_));
        path_ = real_path(path);
    }

    std::vector<Arrival> accept() {
        Socket::tend_lingering();
        const Clock::time_point now = Clock::now();
        std::vector<Applicant> applicants = lobby_.poll(now);
        // An invitation that another process has just made or revoked must count at once.
        const bool keys_are_current = (applicants.empty() && now < next_reading_) || read_again(now);
        std::vector<Arrival> arrivals;
        for (Applicant& applicant : applicants) {
            if (const Grant* const grant = keys_.find(applicant.secret)) {
                arrivals.push_back(admit(std::move(applicant.stream), *grant));
            } else if (keys_are_current) {
                turn_away(std::move(applicant.stream), Notice::not_invited);
            }
        }
        return arrivals;
    }

private:
    Arrival admit(std::unique_ptr<TlsStream> stream, const Grant& grant) {
        std::shared_ptr<bool>& revoked = revoked_[grant.secret];
        if (!revoked) revoked = std::make_shared<bool>(false);
        std::string address = to_text(stream->socket().peer());
        return {accepted_link(std::move(stream), revoked), grant.access, std::move(address), grant.number};
    }  // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks): it loses track of a pointer in an aggregate.

    void change(const std::function<void(Keys&)>& edit) {
        if (path_.empty()) {
            Keys keys = keys_;
            edit(keys);
            adopt(std::move(keys));
            return;
        }
        adopt(must(change_keys(path_, [&](Keys& keys) {
            if (keys.key != keys_.key)
                throw Exception(in_file(path_, {"it now has another server's key", ErrorCode::conflict}));
            edit(keys);
        })));
    }

    /// While the file is missing, damaged or another server's, the invitations stay as they were. False if
    /// the system could not read it just now: an unknown secret is then dropped unanswered, so its client
    /// retries.
    bool read_again(Clock::time_point now) {
        next_reading_ = now + std::chrono::milliseconds(500);
        if (path_.empty()) return true;
        Result<Keys> keys = read_keys(path_);
        if (!keys) return keys.error().code != ErrorCode::io;
        if (keys->key == keys_.key && *keys != keys_) adopt(std::move(*keys));
        return true;
    }

    void adopt(Keys keys) {
        keys_ = std::move(keys);
        std::set<Secret> valid;
        for (const Grant& grant : keys_.grants) valid.insert(grant.secret);
        for (const auto& [secret, revoked] : revoked_) *revoked = !valid.contains(secret);
        std::erase_if(revoked_, [](const auto& entry) { return *entry.second; });
    }

    std::filesystem::path path_;
    Endpoint address_;
    Keys keys_;
    Digest fingerprint_;
    Lobby lobby_;
    std::map<Secret, std::shared_ptr<bool>> revoked_;  // What the links of each invitation in use watch.
    Clock::time_point next_reading_;
};

}  // namespace transport

class Listener::State : public transport::Gate {
public:
    using Gate::Gate;
};

Listener::Listener(std::unique_ptr<State> state) : state_(std::move(state)) {}
Listener::Listener(Listener&&) noexcept = default;
Listener& Listener::operator=(Listener&&) noexcept = default;
Listener::~Listener() = default;

Result<Listener> Listener::open(const ListenOptions& options) {
    return guarded([&] {
        const transport::Endpoint address =
            transport::endpoint_option(options.address, "the address to listen on");
        return Listener(std::make_unique<State>(must(transport::Acceptor::open(address)), options));
    });
}

Result<std::string> Listener::invitation(Access access) {
    return guarded([&] { return state_->invitation(access, false); });
}

Result<std::string> Listener::invite(Access access) {
    return guarded([&] { return state_->invitation(access, true); });
}

Result<> Listener::revoke(std::string_view invitation) {
    return guarded([&] { state_->revoke(invitation); });
}

Result<> Listener::save_keys_as(const std::filesystem::path& keys) {
    return guarded([&] { state_->save_keys_as(keys); });
}

std::vector<Arrival> Listener::accept() {
    return state_->accept();
}

}  // namespace karst::net
