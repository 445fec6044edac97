#include "net/protocol/messages.h"

#include "save/codecs/model_codec.h"
#include "voxel/graph/posing.h"

// NOLINTBEGIN(misc-use-internal-linkage): the archive finds these by their namespace.
namespace karst::save {

constexpr auto last_of(const auto& /*archive*/, net::Request::Kind /*unused*/) {
    return net::Request::Kind::message;
}
constexpr auto last_of(const auto& /*archive*/, net::ChunkUpdate::Form /*unused*/) {
    return net::ChunkUpdate::Form::same;
}
constexpr auto last_of(const auto& /*archive*/, net::Note::Kind /*unused*/) {
    return net::Note::Kind::problem;
}

void describe(auto& archive, AuthorId& id) {
    archive(id.number);
}

void describe(auto& archive, Box& box) {
    archive(box.min, box.max);
}

void describe(auto& archive, ChunkKey& key) {
    archive(key.level, key.position);
    if (!in_world(key)) damaged("a chunk lies outside the world");
}

void describe(auto& archive, CharacterOptions& o) {
    archive(o.width, o.height, o.crouched_height, o.walk_speed, o.run_speed, o.crouch_speed, o.swim_speed,
            o.acceleration, o.air_acceleration, o.jump_height, o.step_height, o.steepest_deg, o.push_force,
            o.mass, o.layers, o.mask);
}

void describe(auto& archive, Character& c) {
    archive(c.position, c.velocity, c.on_ground, c.crouching, c.swimming, c.held, c.ground, c.platform,
            c.landing_speed);
}

}  // namespace karst::save

namespace karst::net {

void describe(auto& archive, Area& area) {
    archive(area.level, area.chunks, area.hidden);
}

void describe(auto& archive, Interest& interest) {
    archive(interest.serial, interest.areas, interest.all_instances, interest.claims);
}

void describe(auto& archive, Presence& presence) {
    archive(presence.position, presence.look);
}

void describe(auto& archive, Player& player) {
    archive(player.id, player.name, player.may_edit);
}

void describe(auto& archive, Goodbye& goodbye) {
    archive(goodbye.code, goodbye.reason);
}

void describe(auto& archive, Hello& hello) {
    constexpr std::array<std::uint8_t, 4> expected{'K', 'R', 'S', 'N'};
    std::array magic = expected;
    archive(magic);
    if (magic != expected) save::damaged("it does not speak Karst's protocol");
    archive(hello.version);
    if (archive.reading && hello.version != protocol_version) {
        throw_error(ErrorCode::unsupported, "the server speaks version {} of the protocol, and the client {}",
                    protocol_version, hello.version);
    }
    archive(hello.name, hello.token, hello.run, hello.origin, hello.interest);
}

void describe(auto& archive, RequestMessage& request) {
    archive(request.number, request.kind, request.bytes, request.position, request.materials, request.step,
            request.answered, request.additions);
}

void describe(auto& archive, Move& move) {
    archive(move.walk, move.run, move.jump, move.crouch, move.seconds);
}

void describe(auto& archive, Input& input) {
    archive(input.last_move, input.moves, input.viewpoint);
}

void describe(auto& archive, Mend& mend) {
    archive(mend.key);
}

void describe(auto& archive, Welcome& w) {
    archive(w.run, w.player, w.applied, w.origin, w.scene, w.bounds, w.request_bytes, w.edit_chunks,
            w.may_edit, w.character);
}

void describe(auto& archive, ChunkUpdate& chunk) {
    archive(chunk.key, chunk.form, chunk.cells, chunk.hash, chunk.data);
}

void describe(auto& archive, MovedInstance& moved) {
    archive(moved.number, moved.position, moved.rotation, moved.velocity, moved.spin);
}

void describe(auto& archive, MovedPlayer& moved) {
    archive(moved.player, moved.position, moved.look, moved.height);
}

void describe(auto& archive, Note& note) {
    archive(note.kind, note.from, note.text);
}

void describe(auto& archive, CharacterUpdate& update) {
    archive(update.last_move, update.character, update.options);
}

void describe(auto& archive, Update& u) {
    archive(u.time_ms, u.applied, u.confirmed, u.served, u.following, u.refusals, u.materials, u.contents,
            u.chunks, u.hashes, u.moved, u.players, u.presences, u.character, u.notes);
}
// NOLINTEND(misc-use-internal-linkage)

namespace {

// The steps of fixed point in a voxel, in a unit vector or quaternion, and in a voxel or radian a second.
constexpr double position_steps = 1024, unit_steps = 8191, speed_steps = 64;

template <class Message>
Bytes encode_variant(const Message& message) {
    return std::visit([&](const auto& body) { return save::encode(message.index(), body); }, message);
}

template <class Message, std::size_t index = 0>
Message read_variant(save::Reader& in, std::size_t kind) {
    if constexpr (index == std::variant_size_v<Message>) {
        save::damaged("a message is of an unknown kind");
    } else {
        if (kind != index) return read_variant<Message, index + 1>(in, kind);
        Message message = in.read<std::variant_alternative_t<index, Message>>();
        in.expect_end();
        return message;
    }
}

}  // namespace

Bytes encode_message(const ClientMessage& message) {
    return encode_variant(message);
}

Bytes encode_message(const ServerMessage& message) {
    return encode_variant(message);
}

ClientMessage decode_client_message(std::span<const std::uint8_t> bytes, std::size_t memory_limit) {
    save::Reader in(bytes);
    in.memory_limit = memory_limit;
    return read_variant<ClientMessage>(in, in.read<std::size_t>());
}

ServerMessage decode_server_message(std::span<const std::uint8_t> bytes) {
    save::Reader in(bytes);
    return read_variant<ServerMessage>(in, in.read<std::size_t>());
}

Bytes encode_character(const CharacterUpdate& update) {
    return save::encode(update);
}

MovedInstance MovedInstance::of(InstanceId id, const InstanceState& state) {
    return {id.number, glm::round(state.pose.position * position_steps),
            glm::round(glm::normalize(state.pose.rotation) * unit_steps),
            glm::round(state.motion.velocity * speed_steps), glm::round(state.motion.spin * speed_steps)};
}

InstanceState MovedInstance::state() const {
    const InstanceState result{{glm::dvec3(position) / position_steps, glm::dvec4(rotation) / unit_steps},
                               {glm::dvec3(velocity) / speed_steps, glm::dvec3(spin) / speed_steps}};
    save::valid(check_pose(result.pose));
    save::valid(Body{.motion = result.motion}.check());
    return result;
}

MovedPlayer MovedPlayer::of(AuthorId player, const Presence& presence) {
    return {player, glm::round(presence.position * position_steps),
            glm::round(glm::dvec3(presence.look) * unit_steps),
            static_cast<std::uint32_t>(std::lround(presence.height * position_steps))};
}

glm::dvec3 MovedPlayer::place() const {
    return glm::dvec3(position) / position_steps;
}

Presence MovedPlayer::presence() const {
    return save::valid(checked_presence({place(), look, static_cast<float>(height / position_steps)}));
}

Result<> check_position(glm::dvec3 position) {
    if (glm::all(glm::lessThanEqual(glm::abs(position), glm::dvec3(world_limit)))) return {};
    return fail("a player must be within {} of the origin on each axis", world_limit);
}

Result<Presence> checked_presence(Presence presence) {
    constexpr float tallest = 1 << 20;
    const float length = glm::length(presence.look);
    if (!std::isnormal(length)) return fail("a player must look in some direction");
    if (std::isnan(presence.height) || presence.height < 0 || presence.height > tallest)
        return fail("a player's height is out of range");
    presence.look /= length;
    return check_position(presence.position).map([&] { return presence; });
}

}  // namespace karst::net
