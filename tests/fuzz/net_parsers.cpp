// A message is given to a live server or client, so that what it sets off is covered too. Changes inside
// messages have checksums, so those are fuzzed unsealed, as targets of their own.
#include "fuzz/parsers.h"
#include "net/party.h"
#include "net/protocol/connection.h"
#include "net/protocol/messages.h"
#include "net/protocol/origin.h"
#include "net/transport/invitation.h"
#include "net/transport/keys.h"

namespace karst::test {
namespace {

using Seeds = std::vector<std::string>;

std::string as_text(const net::Bytes& bytes) {
    return {bytes.begin(), bytes.end()};
}

Scene empty_scene() {
    Scene scene;
    must(scene.materials.add({.name = "stone"}));
    return scene;
}

/// A commit with something of each kind.
Change varied_change(bool with_voxels) {
    World world = must(World::create(empty_scene()));
    ChangeCursor changes = world.follow();
    Edit edit = world.edit();
    if (with_voxels) must(edit.set_data_at({1, 2, 3}, "chest"));
    edit.set_data("key", "value");
    edit.set_texture("moss", std::make_shared<Image>(1, 1));
    edit.set_lighting({.fog = {.distance = 50}});
    const InstanceId id = must(edit.models().place({.model = edit.models().add(Volume())}));
    must(edit.models().place({.parent = id}));
    edit.set_body(id, Body{{.shape = Solid::sphere(1)}});
    must(edit.add_joint(JointKind::hinge, {.body = id}));
    must(world.commit(edit));
    Change change = *changes.read().at(0);
    if (with_voxels) change.voxels[{0, 0, 0}] = {{.ids = {Section(air), Section(1)}}};
    return change;
}

/// The bytes of a change without their compression and checksum, and back.
std::string unsealed(const Change& change) {
    const net::Bytes bytes = must(change.encode());
    save::Reader in(std::span{bytes}.subspan(4));
    save::Record record;
    record.key.kind = save::Key::counters;
    in(record.version, record.checksum, record.data);
    return as_text(save::unseal(record).bytes);
}

net::Bytes sealed(const std::string& contents) {
    const save::Record record =
        save::seal({save::Key::counters}, net::Bytes(contents.begin(), contents.end()));
    return save::encode(std::array<std::uint8_t, 4>{'K', 'R', 'S', 'C'}, record.version, record.checksum,
                        record.data);
}

std::string first_error(std::span<const net::Event> events) {
    for (const net::Event& event : events) {
        if (event.error) return event.error->message;
    }
    return "";
}

std::string give_to_server(const net::Bytes& message) {
    Party party(must(World::create(empty_scene(), {.trees = false})), {.limits = {.edit_chunks = 8}});
    auto [near_end, far_end] = party.guests.emplace_back(party.now, 0).route.connect();
    party.server().add(std::move(far_end));
    net::Traffic traffic;
    net::Connection client(std::move(near_end), traffic);
    if (message.empty() || message[0] != net::ClientMessage(net::Hello()).index()) {
        client.send(
            net::encode_message(net::Hello{.name = "a", .interest = {1, {{0, Box::cube({}, 1)}}, true}}));
        client.send(
            net::encode_message(net::RequestMessage{1, net::Request::Kind::character, {}, glm::dvec3(0)}));
    }
    client.send(message.empty() ? net::Bytes{0} : message);
    for (int round = 0; round < 2; ++round)
        std::ranges::copy(party.server().update(net::seconds_between_updates),
                          std::back_inserter(party.events));
    must(party.physics().update(Party::frame));
    return first_error(party.events);
}

std::string give_to_client(const net::Bytes& message) {
    const double now = 0;
    Route route(now, 0);
    auto [near_end, far_end] = route.connect();
    const auto link = std::make_shared<std::unique_ptr<net::Link>>(std::move(near_end));
    net::Client client =
        must(net::Client::join([link] { return std::move(*link); }, {.world = {.trees = false}}));
    net::Traffic traffic;
    net::Connection server(std::move(far_end), traffic);
    if (message.empty() || message[0] != net::ServerMessage(net::Welcome()).index()) {
        server.send(net::encode_message(net::Welcome{.scene = net::share_scene({empty_scene(), {}}).bytes,
                                                     .request_bytes = 1 << 20,
                                                     .edit_chunks = 8}));
        server.send(net::encode_message(net::Update{.players = {{{.name = "a"}}}}));
        must(client.update(0));
        must(client.world()->add_loader({.view_distance = 100, .chunks_across = 2}));
        must(client.world()->apply(varied_change(true)));
        must(client.update(0));
    }
    server.send(message.empty() ? net::Bytes{0} : message);
    for (int frame = 0; frame < 3; ++frame) {
        const Result<std::span<const net::Event>> events = client.update(0.2);
        if (!events) return events.error().message;
    }
    if (client.world() != nullptr) std::ignore = client.world()->scene().models.at_frame(0);
    return "";
}

Seeds client_message_seeds() {
    const net::Interest interest{
        2,
        {{0, Box::cube({-1, -1, -1}, 2)}, {1, Box::cube({}, 4), Box::cube({1, 1, 1}, 1)}},
        false,
        {{{}, 5}}};
    Seeds seeds;
    for (const net::ClientMessage& message : std::vector<net::ClientMessage>{
             net::Hello{.name = "b", .interest = interest}, interest, net::Mend{},
             net::RequestMessage{2, net::Request::Kind::chat, {'h', 'i'}},
             net::RequestMessage{2, net::Request::Kind::character, {}, glm::dvec3(3)},
             net::Input{1, {{{1, 0}, true, true, false, 0.02F}}, net::Presence()}})
        seeds.push_back(as_text(net::encode_message(message)));
    return seeds;
}

Seeds server_message_seeds() {
    const net::Update update{
        .applied = 1,
        .served = 2,
        .following = 2,
        .refusals = {{1, ErrorCode::denied, "no"}},
        .materials = {{2, {.name = "clay"}}},
        .chunks = {{.cells = {0, 1, 5, 9, 2}, .data = {{{1, 1, 1}, "x"}}},
                   {{{}, 1}, net::ChunkUpdate::Form::whole, save::encode_chunk({Channel(1)})}},
        .hashes = {{{1, 0, 0}, 7}},
        .moved = {net::MovedInstance::of({2}, {})},
        .players = {{{.name = "a"}, {{4}, "b"}}},
        .presences = {net::MovedPlayer::of({4}, {})},
        .character = {{0, Character()}},
        .notes = {{.text = "hi"}}};
    return {as_text(net::encode_message(update)),
            as_text(net::encode_message(net::Welcome{.scene = net::share_scene({empty_scene(), {}}).bytes}))};
}

std::string run_packet(const std::string& input) {
    const double now = 0;
    Route route(now, 0);
    auto [near_end, far_end] = route.connect();
    if (input.empty() || input.size() > net::max_packet_bytes) return "no link carries it";
    near_end->send(net::Packet(input.begin(), input.end()));
    net::Traffic traffic;
    return failure_of(
               [&] { std::ignore = net::Connection(std::move(far_end), traffic).receive(1 << 20, 1 << 20); })
        .value_or(Error())
        .message;
}

Seeds key_seeds() {
    const std::string text = net::transport::encode_keys(net::transport::Keys::generate({"localhost", 7}));
    return {text.substr(0, text.rfind('\n', text.size() - 2) + 1)};
}

}  // namespace

std::vector<Parser> net_parsers() {
    const auto bytes_of = [](const std::string& text) { return net::Bytes(text.begin(), text.end()); };
    const auto message_of = [](const auto& result) { return result ? "" : result.error().message; };
    return {
        {"net_packet", [] { return Seeds{'\2' + as_text(net::Connection::pack(net::Bytes(500, 7)).bytes)}; },
         run_packet},
        {"net_request", client_message_seeds,
         [=](const std::string& input) { return give_to_server(bytes_of(input)); }},
        {"net_update", server_message_seeds,
         [=](const std::string& input) { return give_to_client(bytes_of(input)); }},
        {"net_commit", [] { return Seeds{unsealed(varied_change(false))}; },
         [](const std::string& input) {
             return give_to_server(
                 net::encode_message(net::RequestMessage{.number = 2, .bytes = sealed(input)}));
         }},
        {"net_contents", [] { return Seeds{unsealed(varied_change(false))}; },
         [](const std::string& input) {
             return give_to_client(net::encode_message(net::Update{.served = 1, .contents = sealed(input)}));
         }},
        {"invitation", [] { return Seeds{to_text(net::transport::Credentials{{"::1", 7}})}; },
         [=](const std::string& input) { return message_of(net::transport::parse_invitation(input)); }},
        {"keys", key_seeds, [=](const std::string& input) {
             return message_of(net::transport::decode_keys(net::transport::with_checksum(input)));
         }}};
}

}  // namespace karst::test
