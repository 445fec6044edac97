// What a client and a server say to each other. docs/protocol.md describes it.
#pragma once

#include <variant>

#include "karst/net/server.h"
#include "net/protocol/interest.h"
#include "save/codecs/archive.h"

namespace karst::save {

constexpr ErrorCode last_of(const auto& /*archive*/, ErrorCode /*unused*/) {
    return ErrorCode::device;
}

}  // namespace karst::save

namespace karst::net {

using save::Bytes;

/// It grows with any change to these messages, or to the voxels that a scene generates.
inline constexpr std::uint32_t protocol_version = 2;

inline constexpr double seconds_between_updates = 1.0 / 20;
inline constexpr double seconds_between_heartbeats = 1;
/// A connection is lost after this long with nothing heard, or with nothing taken from a full queue.
inline constexpr double seconds_of_silence = 15;
/// The requests that a client sends before the first of them is answered.
inline constexpr std::size_t max_unanswered = 512;
/// A request may unpack to so many times `Limits::request_bytes`.
inline constexpr std::size_t request_growth = 8;

/// Tells a server that a client has been there before. It is random, so no other client can guess it.
using SessionToken = std::array<std::uint64_t, 2>;

/// The last message of either side. Its bytes are the same in every version.
struct Goodbye {
    ErrorCode code = ErrorCode::cancelled;
    std::string reason{};
};

// From a client.

/// Its first bytes, up to the version, are the same in every version.
struct Hello {
    std::uint32_t version = protocol_version;
    std::string name{};
    SessionToken token{};
    // The rest is for a client that connects again.
    std::uint64_t run = 0;     ///< Of the server that gave it its chunks.
    std::uint64_t origin = 0;  ///< The hash of the scene that it has.
    Interest interest{};
};

struct RequestMessage {
    std::uint64_t number = 0;
    Request::Kind kind = Request::Kind::edit;
    Bytes bytes{};                         ///< An encoded change, or text.
    std::optional<glm::dvec3> position{};  ///< For a character.
    /// The server's id for each of a change's materials that the client has from it. A name may change
    /// meanwhile.
    std::map<MaterialId, MaterialId> materials{};
    /// The client's label for the step of undo that this begins, joins, undoes or redoes. 0 for none.
    std::uint64_t step = 0;
    std::uint64_t answered = 0;  ///< The last request whose answer the client had when it made this one.
    /// The volumes and materials that it has added to models in the client's world. Later requests may use
    /// their indices.
    std::uint64_t additions = 0;
};

/// One call of `Physics::move`.
struct Move {
    glm::vec2 walk{0};
    bool run = false, jump = false, crouch = false;
    float seconds = 0;

    [[nodiscard]] Intent intent() const { return {walk, run, jump, crouch}; }
};

/// It is also the client's heartbeat.
struct Input {
    std::uint64_t last_move = 0;  ///< The number of the last of these.
    std::vector<Move> moves{};
    std::optional<Presence> viewpoint{};
};

/// Asks for a chunk whole, since the client's has the wrong hash.
struct Mend {
    ChunkKey key{};
};

using ClientMessage = std::variant<Goodbye, Hello, Interest, RequestMessage, Input, Mend>;

// From a server.

struct Welcome {
    std::uint64_t run = 0;  ///< A random number, new each time that the server starts.
    AuthorId player{};
    std::uint64_t applied = 0;  ///< The last of the session's requests that it has.
    std::uint64_t origin = 0;   ///< The hash of the scene.
    Bytes scene{};              ///< Empty if the client has it.
    std::optional<Box> bounds{};
    std::uint64_t request_bytes = 0;
    int edit_chunks = 0;
    bool may_edit = false;
    CharacterOptions character{};
};

/// A chunk of the finest level, or the overlay of a coarser one.
struct ChunkUpdate {
    enum class Form : std::uint8_t {
        delta,  ///< A patch on the last update's. Only this form leaves the data that it does not list.
        edits,  ///< A patch on the generated chunk.
        whole,  ///< An encoded chunk.
        same,   ///< The client has it already.
    };
    ChunkKey key{};
    Form form = Form::delta;
    Bytes cells{};
    std::uint64_t hash = 0;  ///< Of the result.
    VoxelData data{};
};

/// An instance in motion, in fixed point. Its exact pose follows once it has stopped.
struct MovedInstance {
    std::uint32_t number = 0;  ///< The server's.
    glm::vec<3, std::int64_t> position{0};
    glm::ivec4 rotation{0};
    glm::ivec3 velocity{0}, spin{0};

    [[nodiscard]] static MovedInstance of(InstanceId id, const InstanceState& state);
    /// With a scale of 1. Throws `damaged` if it is out of range.
    [[nodiscard]] InstanceState state() const;
};

/// A `Presence` in fixed point.
struct MovedPlayer {
    AuthorId player{};
    glm::vec<3, std::int64_t> position{0};
    glm::ivec3 look{0};
    std::uint32_t height = 0;

    [[nodiscard]] static MovedPlayer of(AuthorId player, const Presence& presence);
    /// Throws `damaged` if it is out of range.
    [[nodiscard]] Presence presence() const;
    [[nodiscard]] glm::dvec3 place() const;

    friend bool operator==(const MovedPlayer&, const MovedPlayer&) = default;
};

struct Refusal {
    std::uint64_t request = 0;
    ErrorCode code = ErrorCode::denied;
    std::string reason{};

    /// A save holds these too.
    friend void describe(auto& archive, Refusal& refusal) {
        archive(refusal.request, refusal.code, refusal.reason);
    }
};

struct Note {
    enum class Kind : std::uint8_t { chat, message, problem };
    Kind kind = Kind::chat;
    AuthorId from{};
    std::string text{};
};

struct CharacterUpdate {
    std::uint64_t last_move = 0;                ///< The last that the server has made.
    std::optional<Character> character{};       ///< Without its options.
    std::optional<CharacterOptions> options{};  ///< If they differ from the last.
};

/// What has changed for one client. It includes the effects of all its requests up to `applied`.
struct Update {
    std::uint64_t time_ms = 0;
    std::uint64_t applied = 0, confirmed = 0;
    std::uint64_t served = 0;     ///< The serial of the last interest for which all has been sent.
    std::uint64_t following = 0;  ///< That of the one which these chunks are for.
    std::vector<Refusal> refusals{};
    std::map<MaterialId, Material> materials{};
    /// An encoded change with only sides after: the present state of instances, models, bodies, joints,
    /// textures, lighting and data by key. The first of a connection has all that the client is to keep.
    /// A model that the client has may come as a `trimmed` change from the one that it was last sent.
    Bytes contents{};
    std::vector<ChunkUpdate> chunks{};
    std::vector<std::pair<ChunkPos, std::uint64_t>> hashes{};  ///< For the client to compare with its own.
    std::vector<MovedInstance> moved{};
    std::optional<std::vector<Player>> players{};  ///< Without their presence.
    std::vector<MovedPlayer> presences{};
    std::optional<CharacterUpdate> character{};
    std::vector<Note> notes{};
};

using ServerMessage = std::variant<Goodbye, Welcome, Update>;

[[nodiscard]] Bytes encode_message(const ClientMessage& message);
[[nodiscard]] Bytes encode_message(const ServerMessage& message);
/// These throw `damaged` on bytes that are no message, and `unsupported` on a hello of another version.
[[nodiscard]] ClientMessage decode_client_message(std::span<const std::uint8_t> bytes,
                                                  std::size_t memory_limit);
[[nodiscard]] ServerMessage decode_server_message(std::span<const std::uint8_t> bytes);

/// For telling whether two are the same.
[[nodiscard]] Bytes encode_character(const CharacterUpdate& update);

/// Fails unless it lies in the world.
[[nodiscard]] Result<> check_position(glm::dvec3 position);
/// With a look of length 1. Fails on a value that is out of range.
[[nodiscard]] Result<Presence> checked_presence(Presence presence);

}  // namespace karst::net
