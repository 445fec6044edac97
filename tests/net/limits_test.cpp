// Clients and servers that break the rules or pass the limits.
#include "net/protocol/connection.h"
#include "net/protocol/messages.h"
#include "net/protocol/origin.h"
#include "net/shared_worlds.h"

namespace karst::test {
namespace {

/// A client that says what a test tells it to.
class RawClient {
public:
    explicit RawClient(Party& party) : party_(party), route_(party.guests.emplace_back(party.now, 0).route) {
        auto [near_end, far_end] = route_.connect();
        link = near_end.get();
        connection_ = std::make_unique<net::Connection>(std::move(near_end), traffic_);
        party.server().add(std::move(far_end));
    }

    void send(const net::ClientMessage& message) { send_bytes(net::encode_message(message)); }
    void send_bytes(net::Bytes bytes) { connection_->send(std::move(bytes)); }
    [[nodiscard]] std::size_t unread() const { return route_.bytes_to_client(); }

    /// What the server says within a few frames, if it turns the client away.
    net::Goodbye goodbye(int frames = 3) {
        for (int frame = 0; frame < frames; ++frame) {
            connection_->advance(Party::frame);
            party_.step();
            while (const std::optional<net::Bytes> bytes = connection_->receive(1 << 30, 1 << 30)) {
                const net::ServerMessage message = net::decode_server_message(*bytes);
                if (const auto* const found = std::get_if<net::Goodbye>(&message)) return *found;
            }
        }
        return {};
    }

    net::Link* link;

private:
    Party& party_;
    Route& route_;
    net::Traffic traffic_;
    std::unique_ptr<net::Connection> connection_;
};

testing::AssertionResult says(const net::Goodbye& goodbye, ErrorCode code, std::string_view words) {
    if (goodbye.code == code && goodbye.reason.find(words) != std::string::npos)
        return testing::AssertionSuccess();
    return testing::AssertionFailure() << static_cast<int>(goodbye.code) << ": " << goodbye.reason;
}

TEST(Limits, AnotherVersionIsRefusedAtOnce) {
    Party party(flat_world());
    RawClient client(party);
    client.send(net::Hello{.version = 7, .name = "a"});
    EXPECT_TRUE(
        says(client.goodbye(), ErrorCode::unsupported, "version 2 of the protocol, and the client 7"));
    EXPECT_EQ(of_kind(party.events, Kind::refused).size(), 1U);
}

TEST(Limits, AMessageIsRefusedAsSoonAsItIsTooLarge) {
    Party party(flat_world(), {.limits = {.request_bytes = 2 << 20}});
    RawClient endless(party);
    endless.send(net::Hello{.name = "a", .token = {1}});
    for (int i = 0; i < 33; ++i) endless.link->send(net::Packet(net::max_packet_bytes, 1));
    EXPECT_TRUE(says(endless.goodbye(), ErrorCode::too_large, "2048 KiB"));
    RawClient bomb(party);
    bomb.send(net::Hello{.name = "b", .token = {2}});
    bomb.send_bytes(net::Bytes(17 << 20));
    EXPECT_TRUE(says(bomb.goodbye(), ErrorCode::too_large, "16384 KiB"));
}

TEST(Limits, BadNamesViewsAndOrderEndThatConnectionOnly) {
    Party party(flat_world());
    const Guest& ann = party.join();
    const auto answer_to = [&](const net::ClientMessage& message) {
        RawClient client(party);
        client.send(message);
        return client.goodbye();
    };
    // NOLINTNEXTLINE(misc-misleading-bidirectional): such a name is what must be refused.
    for (const char* const name : {"a\x1B[2J", "a\nb", "\xC3", "a\xE2\x80\xAE", "a\xC2\x9B"}) {
        EXPECT_TRUE(
            says(answer_to(net::Hello{.name = name}), ErrorCode::invalid_argument, "control characters"));
        EXPECT_FALSE(ann.client().say(name));
    }
    EXPECT_TRUE(says(answer_to(net::Hello{.name = std::string(65, 'a')}), ErrorCode::too_large, "64 bytes"));
    const net::Interest everything{.areas = {{0, Box::cube({}, 1000)}}};
    EXPECT_TRUE(
        says(answer_to(net::Hello{.name = "a", .interest = everything}), ErrorCode::too_large, "loaders"));
    EXPECT_TRUE(says(answer_to(net::Input()), ErrorCode::damaged, "hello"));
    EXPECT_TRUE(ann.client().connected());
    EXPECT_EQ(party.server().players().size(), 1U);
}

TEST(Limits, OneWhoOnlyLooksChangesNothing) {
    Party party(flat_world());
    const Guest& ann = party.join(Party::small_loader, {}, net::Access::look);
    EXPECT_FALSE(ann.client().self()->may_edit);
    put(ann.world(), {0, 0, 0}, clay);
    must(ann.client().set_character(glm::dvec3(0)));
    must(ann.client().send("x"));
    must(ann.client().say("nice"));
    party.settle();
    EXPECT_EQ(of_kind(ann.events, Kind::refused).size(), 3U);
    EXPECT_EQ(of_kind(party.events, Kind::chat).size(), 1U);
    EXPECT_EQ(party.world().revision(), 0U);
    EXPECT_EQ(ann.world().get({0, 0, 0}), air);
    EXPECT_EQ(ann.client().character(), nullptr);
}

TEST(Limits, AnEditThatIsTooLargeIsTakenBackAndTheClientPlaysOn) {
    Party party(flat_world(), {.limits = {.edit_chunks = 3}});
    const Guest& ann = party.join();
    add(ann.world(), block({{-2, 0, -2}, {2, 1, 2}}, clay));
    put(ann.world(), {5, 5, 5}, gold);
    party.settle();
    EXPECT_EQ(error_in(of_kind(ann.events, Kind::refused).at(0)).code, ErrorCode::too_large);
    EXPECT_EQ(ann.world().get({0, 0, 0}), air);
    EXPECT_EQ(read(party.world(), {5, 5, 5}), gold);

    // The server does not rely on the client for that, or for its private data.
    World other = flat_world();
    RawClient raw(party);
    raw.send(net::Hello{.name = "raw"});
    add(other, block({{-2, 0, -2}, {2, 1, 2}}, clay));
    raw.send(net::RequestMessage{.number = 1, .bytes = must(other.export_commit())});
    raw.send(net::RequestMessage{.number = 2,
                                 .bytes = must(Change{.data = {{"karst.liquids", {"", "x"}}}}.encode())});
    party.run(0.5);
    const std::vector<net::Event> refused = of_kind(party.events, Kind::refused);
    ASSERT_EQ(refused.size(), 2U);
    EXPECT_EQ(error_in(refused[0]).message, "the commit is too large: it changes more than 3 chunks");
    EXPECT_EQ(error_in(refused[1]).code, ErrorCode::denied);
    EXPECT_EQ(party.world().revision(), 1U);
}

TEST(Limits, ACommitCannotHideWhatItCosts) {
    std::size_t materials_seen = 0;
    Party party(flat_world(), {.allow = [&](const net::Request& request) {
                    if (request.change != nullptr) materials_seen += request.change->materials.size();
                    return Result<>();
                }});
    const InstanceId first = add_crate(party.world(), {0, 0, 0});
    RawClient raw(party);
    raw.send(net::Hello{.name = "raw"});
    std::vector<Change> changes(5);
    for (int i = 0; i < 2000; ++i) {
        changes[0].voxel_data[{64 * i, -1, 0}].after = std::to_string(i);
        changes[1].moved[{1U + i}] = {};
        changes[1].legend.global_ids[1 + i] = {77, 1U + i};
    }
    changes[2].legend.materials[1] = {.name = std::string(5000, 'x')};
    changes[3].legend.materials[1] = {.name = "smuggled"};
    changes[4].instances[{1}].after = Instance();
    changes[4].legend.global_ids[1] = {party.world().global_id(first).origin, 5000};
    std::uint64_t number = 0;
    for (const Change& change : changes)
        raw.send(net::RequestMessage{.number = ++number, .bytes = must(change.encode())});
    party.run(2);
    const std::vector<net::Event> refused = of_kind(party.events, Kind::refused);
    ASSERT_EQ(refused.size(), 3U);
    EXPECT_EQ(error_in(refused[0]).message, "the commit is too large: it changes more than 1024 chunks");
    EXPECT_EQ(error_in(refused[1]).message, "a material is larger than 4096 bytes");
    EXPECT_EQ(error_in(refused[2]).message, "the commit takes an id that is the server's");
    EXPECT_EQ(materials_seen, 1U);
    EXPECT_LT(add_crate(party.world(), {0, 0, 0}).number, first.number + 5);
}

TEST(Limits, AClientPastARateIsSlowedAndTheOthersAreNot) {
    Party party(flat_world(), {.limits = {.requests_per_second = 20}});
    const Guest& hasty = party.join();
    const Guest& calm = party.join();
    for (int i = 0; i < 400; ++i) must(hasty.client().send("x"));
    for (int i = 0; i < 30; ++i) must(calm.client().say("x"));
    party.run(1);
    EXPECT_LT(hasty.client().last_confirmed(), 65U);
    EXPECT_EQ(calm.client().last_confirmed(), 30U);
    EXPECT_LT(of_kind(party.events, Kind::chat).size(), 13U);
    party.settle();
    EXPECT_EQ(of_kind(party.events, Kind::message).size(), 400U);
    EXPECT_TRUE(of_kind(hasty.events, Kind::disconnected).empty());
}

TEST(Limits, AFullServerSaysSo) {
    Party party(flat_world(), {.limits = {.clients = 1}});
    Guest& ann = party.join();
    const Guest& bob = party.invite();
    party.run(0.5);
    EXPECT_EQ(bob.failure.code, ErrorCode::busy);
    ann.route.cut();
    party.run(1);
    EXPECT_TRUE(ann.client().connected());
}

TEST(Limits, NothingPilesUpForAClientThatStopsReading) {
    Party party(flat_world());
    const Guest& ann = party.join();
    RawClient deaf(party);
    deaf.send(net::Hello{.name = "deaf", .interest = {.areas = {{0, Box::cube({-1, -1, -1}, 2)}}}});
    Random random(6);
    std::size_t most_unread = 0;
    const std::uint64_t sent_before = party.server().traffic().sent - ann.client().traffic().received;
    for (int second = 0; second < 20; ++second) {
        deaf.send(net::Input());
        Edit edit = party.world().edit();
        std::string noise(60'000, 0);
        for (char& c : noise) c = static_cast<char>(random.integer(0, 256));
        must(edit.set_data_at({0, -1, 0}, noise));
        must(party.world().commit(edit));
        party.run(1);
        most_unread = std::max(most_unread, deaf.unread());
    }
    EXPECT_LT(most_unread, 200'000U);
    EXPECT_LT(party.server().traffic().sent - ann.client().traffic().received - sent_before, 200'000U);
    EXPECT_EQ(party.server().players().size(), 1U);
    EXPECT_EQ(shared_contents(ann.world()), shared_contents(party.world()));
}

TEST(Limits, OneThatReadsAgainGetsThePresentAndNotTheHistory) {
    Party party(flat_world());
    Guest& ann = party.join();
    ann.frozen = true;
    Random random(8);
    for (int round = 0; round < 40; ++round) {
        Edit edit = party.world().edit();
        std::string noise(60'000, 0);
        for (char& c : noise) c = static_cast<char>(random.integer(0, 256));
        edit.set_data("noise", noise);
        must(edit.set(random.voxel(arena), clay));
        must(party.world().commit(edit));
        const InstanceId crate = add_crate(party.world(), random.point(arena));
        if (round % 2 == 0) must(party.world().models().remove(crate));
        party.run(0.1);
    }
    ann.frozen = false;
    party.settle();
    EXPECT_LT(ann.client().traffic().received, 300'000U);
    EXPECT_TRUE(of_kind(ann.events, Kind::disconnected).empty());
    EXPECT_EQ(shared_contents(ann.world()), shared_contents(party.world()));
}

/// What a client makes of a server's first update.
struct Fooled {
    explicit Fooled(net::Update update) {
        auto [near_end, far_end] = route.connect();
        const auto link = std::make_shared<std::unique_ptr<net::Link>>(std::move(near_end));
        client = std::make_unique<net::Client>(must(net::Client::join([link] { return std::move(*link); })));
        must(client->watch(Box::cube({}, 1)));
        net::Traffic traffic;
        net::Connection server(std::move(far_end), traffic);
        server.send(net::encode_message(net::Welcome{.scene = net::share_scene({scene_of({}), {}}).bytes}));
        must(client->update(0));
        update.following = 2;
        if (!update.players) update.players = {{.name = "a"}};
        server.send(net::encode_message(std::move(update)));
        const Result<std::span<const net::Event>> result = client->update(0);
        if (result) events.assign(result->begin(), result->end());
        failure = result ? Error() : result.error();
    }

    double now = 0;
    Route route{now, 0};
    std::unique_ptr<net::Client> client;
    std::vector<net::Event> events;
    Error failure;
};

TEST(Limits, AClientChecksWhatTheServerSends) {
    const auto expect_damage = [](net::Update update, std::string_view words) {
        const Error failure = Fooled(std::move(update)).failure;
        EXPECT_EQ(failure.code, ErrorCode::damaged) << failure.message;
        EXPECT_NE(failure.message.find(words), std::string::npos) << failure.message;
    };
    expect_damage({.applied = 3}, "a request that was not made");
    expect_damage({.materials = {{900, {.name = "x"}}}}, "out of turn");
    expect_damage({.materials = {{1, {.name = "x", .roughness = -4}}}}, "roughness");
    expect_damage({.chunks = {{.cells = {0, 1, 0, 0xFF, 0x7F, 1}}}}, "leaves its section");
    expect_damage({.chunks = {{.data = {{{500, 0, 0}, "x"}}}}}, "outside its chunk");
    expect_damage({.chunks = {{.key = {{9, 9, 9}}}}}, "not asked for");
    expect_damage({.hashes = decltype(net::Update::hashes)(1000)}, "not asked for");
    expect_damage({.moved = {{.number = 1}}}, "rotation");
    expect_damage({.players = {{{.name = "\x1B]0;x"}}}}, "control characters");

    // Two instances inside each other are left out.
    const Change loop{
        .instances = {{{1}, {{}, Instance{.parent = {2}}}}, {{2}, {{}, Instance{.parent = {1}}}}},
        .legend = {.global_ids = {{1, {9, 1}}, {2, {9, 2}}}}};
    const Fooled fooled({.contents = must(loop.encode()), .notes = {{.text = "a\x1B[0mb"}}});
    EXPECT_TRUE(fooled.client->world()->scene().models.instances().empty());
    EXPECT_EQ(of_kind(fooled.events, Kind::chat).at(0).text, "a\uFFFD[0mb");
}

}  // namespace
}  // namespace karst::test
