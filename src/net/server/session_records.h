// How far each session has got, as private data of the world. It is saved with the work that it counts, so a
// server that restarts does not carry out a request a second time. Failures are thrown.
#pragma once

#include "net/server/peer.h"

namespace karst::net {

struct SessionRecord {
    std::uint64_t applied = 0;
    std::vector<Refusal> refusals{};
};

/// Nothing removes it.
void store_session(Store& store, const SessionToken& token, const std::optional<SessionRecord>& record);
/// Those that are damaged are left out.
[[nodiscard]] std::map<SessionToken, SessionRecord> stored_sessions(Store& store);

}  // namespace karst::net
