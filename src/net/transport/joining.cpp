#include "net/transport/joining.h"

#include "core/fail.h"

namespace karst::net::transport {
namespace {

void require_welcome(const Word& answer) {
    if (answer == to_word(Notice::welcome)) return;
    if (answer == to_word(Notice::not_invited))
        throw_error(ErrorCode::denied,
                    "the server does not accept this invitation: its secret is wrong, or it was revoked");
    throw_error(ErrorCode::unsupported,
                "the server does not speak version {} of Karst's transport: use the same Karst on both ends",
                transport_version);
}

}  // namespace

Joining::Joining(TlsContext context, Credentials credentials)
    : context_(std::move(context)), credentials_(std::move(credentials)), dialer_(credentials_.server) {
    std::ranges::copy(to_word(greeting_magic), greeting_.begin());
    std::ranges::copy(to_word(transport_version), greeting_.begin() + sizeof(Word));
    std::ranges::copy(credentials_.secret, greeting_.begin() + greeting_head_bytes);
}

Result<std::unique_ptr<TlsStream>> Joining::poll(Clock::time_point now) {
    const Result<bool> welcomed = guarded([&] { return advance(); });
    if (!welcomed) return pass_on(welcomed);
    if (*welcomed) return std::move(stream_);
    if (stream_ && stream_->allowance_spent())
        return fail(ErrorCode::denied,
                    "this is not the server that the invitation names: its handshake is too long");
    if (timer_.advance(now) >= handshake_timeout)
        return fail(ErrorCode::io, "no answer in {} seconds", handshake_timeout.count());
    return nullptr;
}

bool Joining::advance() {
    if (!stream_) {
        std::optional<Socket> socket = must(dialer_.poll());
        if (!socket) return false;
        stream_ = std::make_unique<TlsStream>(context_, std::move(*socket), credentials_.fingerprint);
        stream_->allow_input(most_handshake_bytes);
    }
    // The stream sends nothing of this until the server has proved its key.
    if (sent_ < greeting_.size()) sent_ += must(stream_->write(std::span(greeting_).subspan(sent_)));
    if (sent_ < greeting_.size() || !must(stream_->fill(answer_, received_))) return false;
    require_welcome(answer_);
    return true;
}

}  // namespace karst::net::transport
