// Listeners and links on loopback, for the tests of the transport.
#pragma once

#include <gtest/gtest.h>

#include <chrono>
#include <thread>

#include "karst/net/transport.h"

namespace karst::test {

/// Polls until the condition holds. False if a minute passes first.
inline bool eventually(const std::function<bool()>& condition) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
    while (!condition()) {
        if (std::chrono::steady_clock::now() > deadline) return false;
        std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
    return true;
}

/// The parts of an invitation, found without the transport's parser.
struct InvitationParts {
    explicit InvitationParts(const std::string& text)
        : front(text.substr(0, text.size() - 98)),
          fingerprint(text.substr(text.size() - 97, 64)),
          secret(text.substr(text.size() - 32)),
          port(std::stoi(front.substr(front.rfind(':') + 1))) {}
    [[nodiscard]] std::string text() const { return front + "/" + fingerprint + "/" + secret; }

    std::string front, fingerprint, secret;
    int port;
};

inline std::unique_ptr<net::Link> dial(const std::string& invitation) {
    return must(must(net::connector(invitation))());
}

/// Both ends of a connection.
struct Joined : net::Arrival {
    std::unique_ptr<net::Link> client;
};

/// Polls until the server has the client. Throws if it does not come to that.
inline Joined join(net::Listener& listener, std::unique_ptr<net::Link> client) {
    std::vector<net::Arrival> arrivals;
    eventually([&] {
        EXPECT_FALSE(must(client->receive()));
        arrivals = listener.accept();
        return !arrivals.empty();
    });
    if (arrivals.size() != 1) throw std::runtime_error("the client did not arrive");
    return {std::move(arrivals[0]), std::move(client)};
}

inline Joined join(net::Listener& listener, const std::string& invitation) {
    return join(listener, dial(invitation));
}

/// What a link gives until it fails.
struct Ending {
    std::vector<net::Packet> packets{};
    Error error{};
};

inline Ending read_to_end(net::Link& link, const std::function<void()>& meanwhile = [] {}) {
    Ending ending;
    EXPECT_TRUE(eventually([&] {
        meanwhile();
        Result<std::optional<net::Packet>> got = link.receive();
        for (; got && *got; got = link.receive()) ending.packets.push_back(got->value_or(net::Packet()));
        if (!got) ending.error = got.error();
        return !got;
    }));
    return ending;
}

/// Why a listener does not let this invitation in.
inline Error refusal(net::Listener& listener, const std::string& invitation) {
    return read_to_end(*dial(invitation), [&] { EXPECT_TRUE(listener.accept().empty()); }).error;
}

inline testing::AssertionResult is_error(const Error& error, ErrorCode code, std::string_view words) {
    if (error.code == code && error.message.find(words) != std::string::npos)
        return testing::AssertionSuccess();
    return testing::AssertionFailure() << "code " << static_cast<int>(error.code) << ": " << error.message;
}

template <class T>
testing::AssertionResult is_error(const Result<T>& result, ErrorCode code, std::string_view words) {
    return result ? testing::AssertionFailure() << "it did not fail" : is_error(result.error(), code, words);
}

/// Whether a packet gets through in each direction.
inline bool carries_packets(Joined& ends) {
    const net::Packet there{1, 2, 3};
    const net::Packet back{4};
    ends.client->send(there);
    ends.link->send(back);
    std::optional<net::Packet> at_server;
    std::optional<net::Packet> at_client;
    eventually([&] {
        if (!at_server) at_server = must(ends.link->receive());
        if (!at_client) at_client = must(ends.client->receive());
        return at_server && at_client;
    });
    return at_server == there && at_client == back;
}

}  // namespace karst::test
