#pragma once

#include <deque>

#include "net/client/material_map.h"
#include "net/protocol/connection.h"
#include "net/protocol/messages.h"

namespace karst::net {

/// A client's requests. Each is kept until the server has saved it, and is sent again after a lost
/// connection.
class RequestQueue {
public:
    [[nodiscard]] std::uint64_t last() const { return last_; }
    [[nodiscard]] std::uint64_t applied() const { return applied_; }
    [[nodiscard]] std::uint64_t confirmed() const { return confirmed_; }
    [[nodiscard]] bool all_sent() const { return sent_ == last_; }

    /// Gives it the next number. A change is encoded only when it is sent.
    void add(RequestMessage request, std::optional<Change> change = {}, AuthorId author = {});

    /// Goes on after what the server has.
    void resume(const Welcome& welcome);
    void send(Connection& connection, const MaterialMap& materials);

    struct Refused {
        std::uint64_t request;
        Request::Kind kind;
        AuthorId author;
        std::uint64_t step;
        Error error;
    };
    /// Takes an update's answers, and returns the refusals that are new. Throws if they are for no request.
    [[nodiscard]] std::vector<Refused> answer(const Update& update);

private:
    struct Entry {
        RequestMessage request;
        std::optional<Change> change;
        AuthorId author;                 ///< In the client's world.
        std::optional<Error> refusal{};  ///< Set here for one that is too large to send.
        bool refused = false;            ///< Whether the host has been told so.
    };

    [[nodiscard]] Entry* find(std::uint64_t number);
    /// An edit that passes the server's limits becomes an empty step, which keeps the two histories alike.
    [[nodiscard]] Connection::Packed pack(Entry& entry, const MaterialMap& materials) const;

    std::deque<Entry> entries_;  // Those after `confirmed_`.
    std::uint64_t last_ = 0, sent_ = 0, applied_ = 0, confirmed_ = 0;
    std::size_t request_bytes_ = 0, edit_chunks_ = 0;
};

}  // namespace karst::net
