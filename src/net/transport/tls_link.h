// Links that carry packets over a `TlsStream`, each after its length.
#pragma once

#include "karst/net/link.h"
#include "net/transport/tls.h"

namespace karst::net::transport {

/// A server's end, which begins by welcoming the client. It is lost once `revoked` is set.
[[nodiscard]] std::unique_ptr<Link> accepted_link(std::unique_ptr<TlsStream> stream,
                                                  std::shared_ptr<const bool> revoked);

}  // namespace karst::net::transport
