#include "net/transport/lobby.h"

#include <map>

#include "core/fail.h"

namespace karst::net::transport {

void turn_away(std::unique_ptr<TlsStream> stream, Notice notice) {
    // The kernel has room for a word, and a client sends nothing after its greeting that could cause a reset.
    std::ignore = stream->write(to_word(notice));
    stream.reset();
}

Lobby::Lobby(Acceptor acceptor, TlsContext context)
    : acceptor_(std::move(acceptor)), context_(std::move(context)) {}

std::vector<Applicant> Lobby::poll(Clock::time_point now) {
    accept_newcomers();
    std::vector<Applicant> applicants;
    for (Stranger& stranger : strangers_) {
        if (std::optional<Applicant> applicant = advance(stranger, now))
            applicants.push_back(std::move(*applicant));
    }
    std::erase_if(strangers_, [](const Stranger& stranger) { return !stranger.stream; });
    return applicants;
}

void Lobby::accept_newcomers() {
    // At this pace a flood needs 8 polls to push a connection out, and a handshake needs 3.
    for (std::size_t i = 0; i < capacity / 8; ++i) {
        Result<std::optional<Socket>> accepted = acceptor_.accept();
        // With no descriptor left, it fails even if nobody waits. So a handshake under way gets time to
        // finish.
        if (!accepted && evict(std::chrono::seconds(2))) continue;
        if (!accepted) return;
        std::optional<Socket>& socket = *accepted;
        if (!socket) return;
        Socket& newcomer = *socket;
        auto stream = guarded([&] { return std::make_unique<TlsStream>(context_, std::move(newcomer)); });
        if (!stream) return;
        (*stream)->allow_input(most_handshake_bytes);
        if (strangers_.size() == capacity) evict({});
        strangers_.push_back({std::move(*stream)});
    }
}

bool Lobby::evict(Clock::duration least_wait) {
    std::map<std::string_view, int> counts;
    for (const Stranger& stranger : strangers_) ++counts[stranger.stream->socket().origin()];
    const auto chosen = std::ranges::max_element(
        strangers_, {}, [&](const Stranger& stranger) { return counts[stranger.stream->socket().origin()]; });
    if (chosen == strangers_.end() || chosen->timer.waited() < least_wait) return false;
    strangers_.erase(chosen);
    return true;
}

std::optional<Applicant> Lobby::advance(Stranger& stranger, Clock::time_point now) {
    const Result<bool> complete = stranger.stream->fill(stranger.greeting, stranger.received);
    ByteReader reader(stranger.greeting);
    const bool has_head = stranger.received >= greeting_head_bytes;
    const bool other_protocol = reader.u32() != greeting_magic && has_head;
    const bool other_version = reader.u32() != transport_version && has_head;
    if (!complete || other_protocol) {
        stranger.stream.reset();
    } else if (other_version) {
        turn_away(std::move(stranger.stream), Notice::other_version);
    } else if (*complete) {
        Applicant applicant{std::move(stranger.stream)};
        std::ranges::copy(reader.bytes(sizeof(Secret)), applicant.secret.begin());
        return applicant;
    }
    if (stranger.stream &&
        (stranger.stream->allowance_spent() || stranger.timer.advance(now) >= handshake_timeout))
        stranger.stream.reset();
    return std::nullopt;
}

}  // namespace karst::net::transport
