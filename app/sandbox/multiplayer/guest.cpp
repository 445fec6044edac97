// The document streams on a thread of its own, and the client uses the same world. So each call on the client
// first waits for the document.
#include "sandbox/multiplayer/guest.h"

#include <fmt/core.h>

#include <cassert>

#include "karst/net/transport.h"
#include "sandbox/files/file_actions.h"
#include "sandbox/panels/panels.h"
#include "sandbox/play/walker.h"

namespace karst::app::sandbox {
namespace {

/// A confirmation that comes sooner than this is not worth a line in the panel.
constexpr double usual_confirmation_seconds = 0.5;

std::string counted_changes(std::uint64_t count) {
    return fmt::format("{} {}", count, count == 1 ? "change" : "changes");
}

/// The client's predicted character. Its physics answers queries and predicts damage, but takes no steps.
class GuestWalker final : public Walker {
public:
    GuestWalker(net::Client& client, World& world, glm::dvec3 position)
        : client_(client), physics_(must(Physics::create(world))), character_{position} {
        must(client_.set_character(position));
        follow();
    }
    GuestWalker(const GuestWalker&) = delete;
    GuestWalker& operator=(const GuestWalker&) = delete;
    // It fails only once the client has stopped, and then there is no character to give up.
    ~GuestWalker() override { std::ignore = client_.set_character(std::nullopt); }

    [[nodiscard]] Physics& physics() override { return physics_; }
    [[nodiscard]] Simulation* simulation() override { return nullptr; }
    [[nodiscard]] const Character& character() const override { return character_; }

    void move(const Intent& intent, double seconds) override {
        follow();
        must(client_.move(physics_, intent, seconds));
        follow();
    }
    void restart_at(glm::dvec3 position) override {
        must(client_.set_character(position));
        follow();
    }
    /// The server moves the character by intents alone, so it would take a shove back.
    void shove(glm::dvec3 /*velocity*/) override {}

private:
    void follow() {
        const Character* const character = client_.character();
        if (character == nullptr) throw std::runtime_error("The server gives you no character.");
        character_ = *character;
    }

    net::Client& client_;
    Physics physics_;
    Character character_;
};

}  // namespace

Guest::Guest(Workbench& bench, const std::string& invitation, const std::string& name)
    : Member(bench),
      client_(std::make_shared<net::Client>(must(net::Client::join(
          must(net::connector(invitation)),
          {.name = name, .world = {.jobs = bench.jobs, .memory_bytes = bench.input.memory_bytes}})))) {}

bool Guest::admitted() const {
    if (end_) throw Exception(*end_);
    return admitted_;
}

void Guest::enter() {
    assert(client_->world() != nullptr);
    show(bench(), open_joined({client_, client_->world()}, client_->bounds()));
    bench().session = shared_from_this();
    bench().joining.reset();
    bench().document->lock(reason_to_lock());
}

void Guest::report(const net::Event& event) {
    if (event.kind == net::Event::Kind::connected) admitted_ = true;
    if (event.kind == net::Event::Kind::problem && event.error) bench().say(event.error->message, true);
    if (event.kind != net::Event::Kind::refused || !event.error) return;
    bench().say("The server refused that: " + event.error->message, true);
    // The user who waits to leave must first learn that the work was not kept.
    auto& question = bench().question;
    if (question && question->is_settled) question.reset();
}

void Guest::count_unconfirmed() {
    unconfirmed_ = client_->last_request() - client_->last_confirmed();
}

void Guest::exchange(double seconds) {
    const Result<std::span<const net::Event>> events = client_->update(seconds);
    count_unconfirmed();
    if (!events) {
        end_ = events.error();
        follow({}, {}, {});
        if (entered()) bench().say(status(), true);
        return;
    }
    const net::Player* const self = client_->self();
    if (self != nullptr) may_edit_ = self->may_edit;
    follow(self != nullptr ? client_->players() : std::span<const net::Player>(),
           self != nullptr ? self->id : AuthorId(), *events);
    for (const net::Event& event : *events) report(event);
}

void Guest::update(double seconds) {
    if (!entered()) {
        if (!end_) exchange(seconds);
        return;
    }
    Document& document = *bench().document;
    document.settle();
    if (!end_) {
        const Camera camera = bench().navigator.camera();
        must(client_->set_viewpoint(camera.eye, camera.axes().forward));
        exchange(seconds);
    }
    seconds_unconfirmed_ = unconfirmed_ > 0 ? seconds_unconfirmed_ + seconds : 0;
    loaded_ = loaded_ || (!document.loading() && client_->caught_up());
    document.lock(reason_to_lock());
    document.take_shared_changes();
    move_figures(seconds);
}

std::string Guest::reason_to_lock() const {
    if (end_) return "You are no longer connected, so nothing here can be changed.";
    return may_edit_
               ? ""
               : "Your invitation is only for looking. You can fly around and chat, but not edit or play.";
}

void Guest::before_leaving(const Action& then) {
    bench().document->settle();
    if (!end_) count_unconfirmed();
    if (unconfirmed_ == 0) {
        then();
        return;
    }
    bench().question = {
        end_ ? "The server never confirmed your last changes. File > Export can keep a copy of what you see."
             : "Waiting for the server to confirm your last changes. If you leave now, they may be lost.",
        {{"Leave without them", then, true}},
        [this] { return unconfirmed_ == 0; }};
}

std::unique_ptr<Walker> Guest::walk_from(glm::dvec3 position) {
    return std::make_unique<GuestWalker>(*client_, bench().document->world(), position);
}

void Guest::say(const std::string& text) {
    if (end_) throw std::runtime_error("You are no longer connected.");
    bench().document->settle();
    must(client_->say(text));
}

std::string Guest::title_note() const {
    const std::string star = unconfirmed_ > 0 ? "*" : "";
    if (end_) return star + " (disconnected)";
    if (!client_->connected()) return star + " (reconnecting)";
    return star + (loaded_ ? "" : " (joining)");
}

std::string Guest::status() const {
    const std::string changes = counted_changes(unconfirmed_);
    if (end_)
        return fmt::format("Disconnected: {}{}", end_->message,
                           unconfirmed_ > 0 ? fmt::format("\nNever confirmed: {}", changes) : "");
    if (!client_->connected())
        return unconfirmed_ > 0 ? fmt::format("Reconnecting, with {} to send...", changes)
                                : "Reconnecting...";
    if (seconds_unconfirmed_ > usual_confirmation_seconds)
        return fmt::format("{} not confirmed yet", changes);
    return loaded_ ? "" : "Receiving the world...";
}

void Guest::draw_players() {
    draw_list();
    const std::string line = status();
    if (line.empty()) {
        paragraph("Enter opens the chat.", true);
        return;
    }
    ImGui::PushStyleColor(ImGuiCol_Text, client_->connected() && !end_ ? warning_color : error_color);
    paragraph(line);
    ImGui::PopStyleColor();
}

}  // namespace karst::app::sandbox
