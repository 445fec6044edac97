// Links, the handshake, and strangers.
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <sys/resource.h>
#include <unistd.h>

#include <deque>

#include "net/loopback.h"
#include "net/raw_peer.h"
#include "net/transport/joining.h"
#include "net/transport/lobby.h"
#include "support/helpers.h"

// NOLINTBEGIN(misc-const-correctness): clang-tidy 19 misses all changes to variables in some of these tests.
namespace karst::test {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;
using net::max_packet_bytes;
using net::Packet;
namespace transport = net::transport;

Packet numbered_packet(std::size_t number, std::size_t size) {
    Packet packet(size);
    for (std::size_t i = 0; i < size; ++i) packet[i] = static_cast<std::uint8_t>(number * 31 + i + i / 251);
    return packet;
}

/// Sends until the kernel takes no more, and gives the number of packets.
std::size_t send_until_blocked(net::Link& link, std::size_t size) {
    std::size_t count = 0;
    while (link.backlog() == 0 && count * size < 256 << 20) link.send(numbered_packet(count++, size));
    return count;
}

std::string bytes_of_hex(const std::string& hex) {
    std::string bytes;
    for (std::size_t i = 0; i < hex.size(); i += 2)
        bytes += static_cast<char>(std::stoi(hex.substr(i, 2), nullptr, 16));
    return bytes;
}

std::vector<int> open_descriptors() {
    std::vector<int> all;
    for (int descriptor = 0; descriptor < 2048; ++descriptor) {
        if (fcntl(descriptor, F_GETFD) >= 0) all.push_back(descriptor);
    }
    return all;
}

/// Closes the sockets that linger from earlier tests of this process, whose peers have all gone.
void close_lingering_sockets() {
    for (int turn = 0; turn < 5; ++turn) {
        std::this_thread::sleep_for(11ms);
        transport::Socket::tend_lingering();
    }
}

class Transport : public testing::Test {
protected:
    RawPeer stranger() {
        return {parts.port, [this] { serve(); }};
    }
    void serve() {
        for (net::Arrival& arrival : listener.accept()) arrivals.push_back(std::move(arrival));
    }
    /// The handshake as the manual describes it.
    void greet(RawPeer& peer) const {
        ASSERT_TRUE(peer.start_tls());
        peer.write("KRST\1\0\0\0"s + bytes_of_hex(parts.secret));
        ASSERT_EQ(peer.read(4), "\1\0\0\x80"s);
    }

    net::Listener listener = must(net::Listener::open());
    std::string invitation = must(listener.invitation());
    InvitationParts parts{invitation};
    std::vector<net::Arrival> arrivals;
};

TEST_F(Transport, CarriesPacketsOfEverySizeInOrderBothWays) {
    std::vector<Packet> packets;
    for (const std::size_t size : {1, 2, 16379, 16380, 16381, 16384, 65535, 65536})
        packets.push_back(numbered_packet(size, size));
    Random random(1);
    for (int i = 0; i < 600; ++i) packets.push_back(numbered_packet(i, random.integer(1, 2 << i % 16)));
    Joined ends = join(listener, invitation);
    EXPECT_EQ(ends.access, net::Access::edit);
    EXPECT_TRUE(ends.address.starts_with("127.0.0.1:"));
    for (const Packet& packet : packets) {
        ends.client->send(packet);
        ends.link->send(packet);
    }
    std::array<std::vector<Packet>, 2> got;
    ASSERT_TRUE(eventually([&] {
        while (std::optional<Packet> packet = must(ends.link->receive())) got[0].push_back(*packet);
        while (std::optional<Packet> packet = must(ends.client->receive())) got[1].push_back(*packet);
        return got[0].size() + got[1].size() == 2 * packets.size();
    }));
    EXPECT_TRUE(got[0] == packets && got[1] == packets);
    EXPECT_EQ(ends.client->backlog() + ends.link->backlog(), 0U);
}

TEST_F(Transport, HoldsPacketsUntilItIsConnected) {
    std::unique_ptr<net::Link> client = dial(invitation);
    client->send(Packet(100, 7));
    client->send(Packet(23, 8));
    EXPECT_EQ(client->backlog(), 123U);
    Joined ends = join(listener, std::move(client));
    ASSERT_TRUE(eventually([&] { return ends.client->backlog() == 0; }));
    ends.client.reset();
    const Ending ending = read_to_end(*ends.link);
    EXPECT_EQ(ending.packets, (std::vector{Packet(100, 7), Packet(23, 8)}));
    EXPECT_TRUE(is_error(ending.error, ErrorCode::io, "closed the connection"));
}

TEST_F(Transport, SpeaksAsTheManualSaysAndSendsAtOnce) {
    RawPeer peer = stranger();
    greet(peer);
    ASSERT_EQ(arrivals.size(), 1U);
    net::Link& link = *arrivals[0].link;
    link.send(Packet{'h', 'i'});
    EXPECT_EQ(peer.read(6), "\2\0\0\0hi"s);  // Nothing has polled the link.
    for (const char byte : "\3\0\0\0ab"s) {
        peer.write({&byte, 1});
        EXPECT_FALSE(must(link.receive()));
    }
    peer.write("c");
    EXPECT_TRUE(eventually([&] { return must(link.receive()) == Packet{'a', 'b', 'c'}; }));
}

TEST_F(Transport, AReaderThatStopsPushesBackOnTheSender) {
    Joined ends = join(listener, invitation);
    ASSERT_TRUE(carries_packets(ends));
    std::size_t sent = 0;
    for (; sent < 400; ++sent) {
        ends.client->send(numbered_packet(sent, max_packet_bytes));
        ends.link->send(Packet{1});  // The reader is busy with all but `receive`.
        serve();
    }
    // The rest is in the reader's kernel. The sender's would take megabytes if nothing kept its queue short.
    EXPECT_LT(sent * max_packet_bytes - ends.client->backlog(), 1U << 20);
    std::size_t received = 0;
    EXPECT_TRUE(eventually([&] {
        EXPECT_LE(ends.client->backlog(), (sent - received) * max_packet_bytes);
        while (const std::optional<Packet> packet = must(ends.link->receive()))
            EXPECT_TRUE(packet == numbered_packet(received++, max_packet_bytes));
        return received == sent;
    }));
}

TEST_F(Transport, SetsItsSocketsUp) {
    close_lingering_sockets();
    const std::vector<int> before = open_descriptors();
    const Joined ends = join(listener, invitation);
    int sockets = 0;
    for (const int descriptor : open_descriptors()) {
        int no_delay = 0;
        socklen_t size = sizeof no_delay;
        if (std::ranges::count(before, descriptor) > 0) continue;
        EXPECT_EQ(fcntl(descriptor, F_GETFD), FD_CLOEXEC);
        if (getsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &no_delay, &size) == 0) sockets += no_delay;
    }
    EXPECT_EQ(sockets, 2);
}

/// The one that leaves has unread input and unsent output, and the other goes on talking.
void expect_last_packets_to_arrive(std::unique_ptr<net::Link> leaving, net::Link& staying) {
    send_until_blocked(staying, 1000);
    const std::size_t handed_over = send_until_blocked(*leaving, 1000) - 1;
    leaving.reset();
    const Ending ending = read_to_end(staying, [&] { staying.send(Packet(1000, 1)); });
    ASSERT_GE(ending.packets.size(), handed_over);
    for (std::size_t i = 0; i < handed_over; ++i) EXPECT_TRUE(ending.packets[i] == numbered_packet(i, 1000));
    EXPECT_TRUE(is_error(ending.error, ErrorCode::io, "closed the connection"));
}

TEST_F(Transport, WhatTheKernelHasArrivesAfterALinkIsDestroyed) {
    for (const bool server_leaves : {true, false}) {
        Joined ends = join(listener, invitation);
        ASSERT_TRUE(carries_packets(ends));
        if (server_leaves) std::swap(ends.link, ends.client);
        expect_last_packets_to_arrive(std::move(ends.client), *ends.link);
    }
}

TEST_F(Transport, GivesItsDescriptorsBack) {
    const std::size_t before = open_descriptors().size();
    for (int i = 0; i < 10; ++i) join(listener, invitation);
    EXPECT_TRUE(eventually([&] {
        serve();
        return open_descriptors().size() <= before;
    }));
}

TEST_F(Transport, WritingToAPeerThatHasGoneLosesNoneOfItsPackets) {
    {
        RawPeer peer = stranger();
        greet(peer);
        peer.write("\3\0\0\0bye"s);
    }
    net::Link& link = *arrivals.at(0).link;
    for (int i = 0; i < 100; ++i) link.send(Packet(1000, 1));  // This would raise SIGPIPE.
    const Ending ending = read_to_end(link);
    EXPECT_EQ(ending.packets, (std::vector<Packet>{Packet{'b', 'y', 'e'}}));
    EXPECT_EQ(ending.error.code, ErrorCode::io);
    link.send(Packet{1});
    EXPECT_EQ(link.backlog(), 0U);
    EXPECT_TRUE(is_error(link.receive(), ErrorCode::io, ending.error.message));
}

TEST_F(Transport, RefusesABadLengthBeforeItsPacketComes) {
    struct Case {
        std::string length, notice;
        ErrorCode code;
        std::string words;
    };
    for (const Case& c :
         {Case{"\0\0\0\0"s, "\6\0\0\x80"s, ErrorCode::damaged, "empty packet"},
          Case{"\1\0\1\0"s, "\5\0\0\x80"s, ErrorCode::too_large, "65537 bytes: the limit is 65536"},
          Case{"\4\0\0\x80"s, "\5\0\0\x80"s, ErrorCode::too_large, "2147483652 bytes"},
          Case{"\xff\xff\xff\xff"s, "\5\0\0\x80"s, ErrorCode::too_large, "4294967295 bytes"}}) {
        RawPeer peer = stranger();
        greet(peer);
        peer.write("\1\0\0\0a"s + c.length);
        const Ending ending = read_to_end(*arrivals.back().link);
        EXPECT_EQ(ending.packets, std::vector<Packet>{Packet{'a'}});
        EXPECT_TRUE(is_error(ending.error, c.code, c.words));
        EXPECT_EQ(peer.read(100), c.notice);
    }
}

TEST_F(Transport, BothEndsHearOfAPacketThatCannotBeSentEvenBehindABacklog) {
    for (const std::size_t size : {std::size_t{0}, max_packet_bytes + 1}) {
        Joined ends = join(listener, invitation);
        ASSERT_TRUE(carries_packets(ends));
        send_until_blocked(*ends.client, max_packet_bytes);
        ends.client->send(Packet(size));
        const ErrorCode code = size == 0 ? ErrorCode::damaged : ErrorCode::too_large;
        EXPECT_TRUE(is_error(ends.client->receive(), code, "cannot send"));
        EXPECT_TRUE(is_error(read_to_end(*ends.link).error, code, "the other end refused"));
    }
}

TEST_F(Transport, ServesAFullHouseAndItsLinksOutliveIt) {
    std::vector<Joined> all(128);
    const net::Connector connect = must(net::connector(invitation));
    for (Joined& ends : all) ends = join(listener, must(connect()));
    listener = must(net::Listener::open());
    for (Joined& ends : all) EXPECT_TRUE(carries_packets(ends));
}

TEST_F(Transport, RestartsOnItsPortAtOnceButDoesNotShareIt) {
    const net::ListenOptions same{.address = "127.0.0.1:" + std::to_string(parts.port)};
    EXPECT_TRUE(is_error(net::Listener::open(same), ErrorCode::busy, "cannot listen on " + same.address));
    Joined ends = join(listener, invitation);
    ends.link.reset();
    listener = must(net::Listener::open());
    EXPECT_TRUE(
        is_error(read_to_end(*dial(invitation)).error, ErrorCode::io, same.address + ": cannot connect"));
    EXPECT_TRUE(net::Listener::open(same));
}

TEST_F(Transport, FindsAHostByItsName) {
    parts.front = "karst://localhost:" + std::to_string(parts.port);
    dial(parts.text());  // This one goes in the middle of its lookup.
    Joined ends = join(listener, parts.text());
    EXPECT_TRUE(carries_packets(ends));
}

TEST_F(Transport, WorksOverIpv6) {
    Result<net::Listener> six = net::Listener::open({.address = "[::1]:0"});
    if (!six) GTEST_SKIP() << six.error().message;
    Joined ends = join(*six, must(six->invitation()));
    EXPECT_TRUE(ends.address.starts_with("[::1]:"));
    EXPECT_TRUE(carries_packets(ends));
}

TEST_F(Transport, TheFingerprintIsTheHashOfTheKeyThatTls13Shows) {
    RawPeer peer = stranger();
    ASSERT_TRUE(peer.start_tls());
    EXPECT_STREQ(SSL_get_version(peer.ssl()), "TLSv1.3");
    X509* const certificate = SSL_get0_peer_certificate(peer.ssl());
    EXPECT_EQ(X509_self_signed(certificate, 1), 1);
    // RFC 8410 gives the bytes before an Ed25519 key.
    const ASN1_BIT_STRING* const key = X509_get0_pubkey_bitstr(certificate);
    const std::string der =
        bytes_of_hex("302a300506032b6570032100") + std::string(key->data, key->data + key->length);
    std::array<unsigned char, 32> hash{};
    SHA256(reinterpret_cast<const unsigned char*>(der.data()), der.size(), hash.data());
    EXPECT_EQ(bytes_of_hex(parts.fingerprint), std::string(hash.begin(), hash.end()));
}

TEST_F(Transport, RefusesTls12) {
    RawPeer peer = stranger();
    EXPECT_FALSE(peer.start_tls(TLS1_2_VERSION));
    EXPECT_EQ(ERR_GET_REASON(ERR_peek_error()), SSL_R_TLSV1_ALERT_PROTOCOL_VERSION);
}

TEST_F(Transport, RefusesAWrongSecretOrFingerprint) {
    for (const std::size_t from_end : {1, 32, 34, 97}) {
        std::string wrong = invitation;
        char& digit = wrong[wrong.size() - from_end];
        digit = digit == '0' ? '1' : '0';
        const Error error = refusal(listener, wrong);
        EXPECT_TRUE(
            is_error(error, ErrorCode::denied, from_end <= 32 ? "secret is wrong" : "fingerprint differs"));
        EXPECT_EQ(error.message.find(parts.secret.substr(8, 8)), std::string::npos);
    }
    Joined ends = join(listener, invitation);
    EXPECT_TRUE(carries_packets(ends));
}

TEST_F(Transport, AStrangerHearsOneWordAtMost) {
    const std::vector<std::pair<std::string, std::string>> answers{
        {"KRST\1\0\0\0"s + std::string(16, '\0'), "\2\0\0\x80"s},
        {"KRST\2\0\0\0"s, "\3\0\0\x80"s},
        {"KRST\2\0\0\0"s + bytes_of_hex(parts.secret), "\3\0\0\x80"s},
        {"KRSt\1\0\0\0"s + bytes_of_hex(parts.secret), ""},
        {"GET / HTTP/1.1\r\n\r\n", ""}};
    for (const auto& [greeting, answer] : answers) {
        RawPeer peer = stranger();
        ASSERT_TRUE(peer.start_tls());
        peer.write(greeting);
        EXPECT_EQ(peer.read(100), answer);
    }
    RawPeer plain = stranger();
    plain.write("KRST\1\0\0\0"s + bytes_of_hex(parts.secret));
    EXPECT_LE(plain.read(100).size(), 7U);  // The size of an alert of TLS.
    EXPECT_TRUE(arrivals.empty());
}

TEST_F(Transport, CutsOffALongHandshake) {
    // A ClientHello that claims 100,000 bytes, which OpenSSL alone would wait for.
    RawPeer peer = stranger();
    const std::string record = "\x16\3\1\x20\0"s;
    peer.write(record + "\1\1\x86\xa0"s + std::string(0x2000 - 4, '\0') + record + std::string(0x2000, '\0'));
    // The handshake's time would be up only after 30 seconds of polls.
    for (int poll = 0; poll < 5000 && !peer.closed(); ++poll) {
        serve();
        std::this_thread::sleep_for(1ms);
    }
    EXPECT_TRUE(peer.closed());
}

TEST_F(Transport, IdleStrangersAreLimitedAndKeepNobodyOut) {
    std::deque<RawPeer> idle;
    for (int i = 0; i < 300; ++i) {
        idle.emplace_back(parts.port, [] {});
        if (i % 2 == 0) idle.back().write("\x16");
        serve();
    }
    Joined ends = join(listener, invitation);
    EXPECT_TRUE(carries_packets(ends));
    EXPECT_TRUE(eventually([&] { return std::ranges::count_if(idle, &RawPeer::closed) == 300 - 127; }));
}

/// The parts under a listener and a link, with a clock that the test moves.
class Handshake : public testing::Test {
protected:
    transport::Lobby open_lobby() { return {std::move(acceptor), context}; }

    transport::Socket next_socket(net::Link& client) {
        for (;; std::this_thread::sleep_for(200us)) {
            must(client.receive());
            if (std::optional<transport::Socket> socket = must(acceptor.accept())) return std::move(*socket);
        }
    }

    transport::PrivateKey key{1, 2, 3};
    transport::TlsContext context = transport::server_context(key);
    transport::Acceptor acceptor = must(transport::Acceptor::open({"127.0.0.1", 0}));
    int port = acceptor.address().port;
    transport::Credentials credentials{acceptor.address(), transport::fingerprint_of(key), {9, 9}};
    transport::Clock::time_point now;
};

TEST_F(Handshake, AServerWithAnotherKeyGetsNoByteOfTheSecret) {
    const std::unique_ptr<net::Link> client = dial(to_text(credentials));
    client->send(Packet(100, 1));
    transport::TlsStream other(transport::server_context({4, 5, 6}), next_socket(*client));
    other.allow_input(1 << 20);
    std::array<std::uint8_t, 1> byte{};
    std::size_t filled = 0;
    EXPECT_TRUE(eventually([&] {
        std::ignore = client->receive();
        return !other.fill(byte, filled).has_value() || filled > 0;
    }));
    EXPECT_EQ(filled, 0U);
    EXPECT_TRUE(is_error(client->receive(), ErrorCode::denied, "fingerprint differs"));
}

TEST_F(Handshake, AClientHearsThatTheServerHasAnotherVersion) {
    transport::Lobby lobby = open_lobby();
    const Ending ending = read_to_end(*dial(to_text(credentials)), [&] {
        for (transport::Applicant& applicant : lobby.poll(now))
            turn_away(std::move(applicant.stream), transport::Notice::other_version);
    });
    EXPECT_TRUE(is_error(ending.error, ErrorCode::unsupported, "version 1 of Karst's transport"));
}

TEST_F(Handshake, AClientDoesNotRetryAServerOfAnotherKind) {
    const std::unique_ptr<net::Link> client = dial(to_text(credentials));
    transport::Socket socket = next_socket(*client);
    const std::string page = "HTTP/1.1 400 Bad Request\r\n\r\n";
    ASSERT_EQ(must(socket.write(Packet(page.begin(), page.end()))), page.size());
    EXPECT_TRUE(is_error(read_to_end(*client).error, ErrorCode::denied, "not the server"));
}

TEST_F(Handshake, AClientRetriesAServerThatHangsUp) {
    const std::unique_ptr<net::Link> client = dial(to_text(credentials));
    next_socket(*client);
    EXPECT_EQ(read_to_end(*client).error.code, ErrorCode::io);
}

TEST_F(Handshake, AClientGivesUpOnSilenceButNotForItsOwnStall) {
    transport::Joining joining(transport::client_context(), credentials);
    for (int poll = 0; poll < 30; ++poll) ASSERT_EQ(must(joining.poll(now += 1h)), nullptr);
    EXPECT_TRUE(is_error(joining.poll(now += 1s), ErrorCode::io, "no answer in 30 seconds"));
}

TEST_F(Handshake, AStrangerHasThirtySeconds) {
    transport::Lobby lobby = open_lobby();
    RawPeer peer(port, [&] { EXPECT_TRUE(lobby.poll(now).empty()); });
    ASSERT_TRUE(peer.start_tls());
    for (int second = 1; second < 30; ++second) {
        now += 1s;
        if (second < 8) peer.write("K");
        EXPECT_TRUE(lobby.poll(now).empty());
    }
    EXPECT_FALSE(peer.closed());
    EXPECT_TRUE(lobby.poll(now += 1s).empty());
    EXPECT_TRUE(eventually([&] { return peer.closed(); }));
}

TEST_F(Handshake, AFloodFromOneAddressDisplacesOnlyItself) {
    transport::Lobby lobby = open_lobby();
    std::size_t applicants = 0;
    const auto serve = [&] { applicants += lobby.poll(now).size(); };
    RawPeer slow(port, serve);
    std::deque<RawPeer> flood;
    for (int i = 0; i < 300; ++i) {
        flood.emplace_back(port, serve, "127.0.0.2");
        serve();
    }
    ASSERT_TRUE(slow.start_tls());
    slow.write("KRST\1\0\0\0"s + std::string(16, 'a'));
    EXPECT_TRUE(eventually([&] {
        serve();
        return applicants == 1;
    }));
}

// The sanitizers need descriptors of their own to check a virtual call.
#ifndef __SANITIZE_ADDRESS__

/// Leaves the process only so many more descriptors, while it lives.
class DescriptorShortage {
public:
    explicit DescriptorShortage(int spare) {
        close_lingering_sockets();
        getrlimit(RLIMIT_NOFILE, &before_);
        const rlimit lower{static_cast<rlim_t>(open_descriptors().back() + 16), before_.rlim_max};
        setrlimit(RLIMIT_NOFILE, &lower);
        for (int descriptor = dup(2); descriptor >= 0; descriptor = dup(2)) taken_.push_back(descriptor);
        for (; spare > 0; --spare, taken_.pop_back()) close(taken_.back());
    }
    DescriptorShortage(const DescriptorShortage&) = delete;
    DescriptorShortage& operator=(const DescriptorShortage&) = delete;
    ~DescriptorShortage() {
        for (const int descriptor : taken_) close(descriptor);
        setrlimit(RLIMIT_NOFILE, &before_);
    }

private:
    rlimit before_{};
    std::vector<int> taken_;
};

TEST_F(Transport, OutlastsHavingNoDescriptors) {
    RawPeer peer = stranger();
    const net::Connector connect = must(net::connector(invitation));
    {
        const DescriptorShortage shortage(0);
        for (int i = 0; i < 100; ++i) serve();
        EXPECT_TRUE(is_error(must(connect())->receive(), ErrorCode::io, "Too many open files"));
        EXPECT_TRUE(is_error(net::Listener::open(), ErrorCode::io, "Too many open files"));
    }
    greet(peer);
    EXPECT_EQ(arrivals.size(), 1U);
}

TEST_F(Handshake, StrangersGiveUpTheLastDescriptors) {
    transport::Lobby lobby = open_lobby();
    std::size_t applicants = 0;
    const auto serve = [&] { applicants += lobby.poll(now += 5ms).size(); };
    std::deque<RawPeer> idle;
    for (int i = 0; i < 3; ++i) idle.emplace_back(port, serve);
    RawPeer player(port, serve);
    const DescriptorShortage shortage(3);
    ASSERT_TRUE(player.start_tls());
    player.write("KRST\1\0\0\0"s + std::string(16, 'a'));
    EXPECT_TRUE(eventually([&] {
        serve();
        return applicants == 1;
    }));
}

#endif

}  // namespace
}  // namespace karst::test
// NOLINTEND(misc-const-correctness)
