#include "karst/net/client.h"

#include "net/client/client_state.h"
#include "net/protocol/text.h"

namespace karst::net {
namespace {

constexpr int widest_watched = 1024;

tl::unexpected<Error> no_world() {
    return fail("the client has not joined yet");
}

}  // namespace

Result<Client> Client::join(Connector connect, ClientOptions options) {
    return guarded([&] {
        must(check_text(options.name, max_name_bytes, "the name"));
        require(connect != nullptr, "there is no connector");
        Client client(std::make_unique<State>(std::move(connect), std::move(options)));
        client.state_->connect();
        return client;
    });
}

Client::Client(std::unique_ptr<State> state) : state_(std::move(state)) {}
Client::Client(Client&&) noexcept = default;
Client& Client::operator=(Client&&) noexcept = default;
Client::~Client() = default;

Result<std::span<const Event>> Client::update(double seconds) {
    return state_->update(seconds);
}

World* Client::world() {
    return state_->replica() != nullptr ? &state_->replica()->world() : nullptr;
}

bool Client::connected() const {
    return state_->connected();
}

bool Client::caught_up() const {
    state_->gather();
    return state_->has_all_in_view() && state_->requests.applied() == state_->requests.last();
}

Result<> Client::watch(const Box& region) {
    const auto size = region.size();
    if (std::max({size.x, size.y, size.z}) > widest_watched)
        return fail(ErrorCode::too_large, "a watched region may be at most {} across", widest_watched);
    if (const Box chunks = chunks_meeting(region); !chunks.empty()) state_->interest.watch(chunks);
    return {};
}

std::optional<Box> Client::bounds() const {
    return state_->bounds();
}

Result<std::uint64_t> Client::chunk_hash(ChunkPos position) {
    Replica* const replica = state_->replica();
    if (replica == nullptr) return no_world();
    return replica->world().reader().read({position}).map([&](const Chunk& chunk) {
        return replica->materials().hash_of(chunk);
    });
}

std::uint64_t Client::last_request() {
    state_->gather();
    return state_->requests.last();
}

std::uint64_t Client::last_confirmed() const {
    return state_->requests.confirmed();
}

std::span<const Player> Client::players() const {
    return state_->roster.players();
}

const Player* Client::self() const {
    return state_->self();
}

Result<> Client::set_viewpoint(glm::dvec3 position, glm::vec3 look) {
    return checked_presence({position, look}).map([&](const Presence& checked) {
        state_->viewpoint = checked;
    });
}

Result<> Client::set_character(std::optional<glm::dvec3> position) {
    if (state_->replica() == nullptr) return no_world();
    return check_position(position.value_or(glm::dvec3(0))).map([&] { state_->set_character(position); });
}

const Character* Client::character() const {
    return state_->character.get();
}

Result<> Client::move(Physics& physics, const Intent& intent, double seconds) {
    return state_->character.move(physics, intent, seconds);
}

Result<> Client::send(std::string_view bytes) {
    if (bytes.size() > max_message_bytes)
        return fail(ErrorCode::too_large, "the message is longer than {} bytes", max_message_bytes);
    state_->request({.kind = Request::Kind::message, .bytes = {bytes.begin(), bytes.end()}});
    return {};
}

Result<> Client::say(std::string_view text) {
    return check_text(text, max_chat_bytes, "the chat").map([&] {
        state_->request({.kind = Request::Kind::chat, .bytes = {text.begin(), text.end()}});
    });
}

Traffic Client::traffic() const {
    return state_->traffic;
}

}  // namespace karst::net
