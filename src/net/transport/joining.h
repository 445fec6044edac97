// A client's side of a connection, until the server has accepted its invitation.
#pragma once

#include "net/transport/tls.h"
#include "net/transport/wire.h"

namespace karst::net::transport {

class Joining {
public:
    Joining(TlsContext context, Credentials credentials);

    /// Null while it is under way. Do not call it again after a stream or an error.
    [[nodiscard]] Result<std::unique_ptr<TlsStream>> poll(Clock::time_point now);

private:
    /// Whether the server has welcomed it. A failure is thrown.
    bool advance();

    TlsContext context_;
    Credentials credentials_;
    Dialer dialer_;
    std::unique_ptr<TlsStream> stream_;
    Greeting greeting_{};
    Word answer_{};
    std::size_t sent_ = 0, received_ = 0;
    WaitTimer timer_;
};

}  // namespace karst::net::transport
