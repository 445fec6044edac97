#include "net/client/own_character.h"

namespace karst::net {
namespace {

/// While the server does not answer, older moves are forgotten.
constexpr std::size_t max_kept_moves = 1024;

}  // namespace

void OwnCharacter::place(std::optional<glm::dvec3> position, std::uint64_t request) {
    character_.reset();
    if (position) character_ = Character{.position = *position, .options = options_};
    request_ = request;
    forget_moves();
}

void OwnCharacter::forget_moves() {
    moves_.clear();
    correction_.reset();
    sent_ = last_;
}

Result<> OwnCharacter::move(Physics& physics, const Intent& intent, double seconds) {
    if (!character_) return fail("the client has no character");
    if (const std::optional<Character> start = std::exchange(correction_, std::nullopt)) {
        character_ = *start;
        for (Made& made : moves_) {
            std::ignore = physics.move(*character_, made.move.intent(), made.move.seconds);
            made = {made.move, character_->position, character_->velocity};
        }
    }
    // It is rounded as it travels, so that the server makes exactly the same move.
    const Move rounded{intent.walk, intent.run, intent.jump, intent.crouch,
                       static_cast<float>(std::min(seconds, 1.0))};
    if (Result<> moved = physics.move(*character_, rounded.intent(), rounded.seconds); !moved) return moved;
    if (moves_.size() == max_kept_moves) moves_.pop_front();
    moves_.push_back({rounded, character_->position, character_->velocity});
    ++last_;
    return {};
}

void OwnCharacter::write(Input& input) {
    const std::size_t count = std::min<std::size_t>(last_ - sent_, moves_.size());
    for (std::size_t i = moves_.size() - count; i < moves_.size(); ++i) input.moves.push_back(moves_[i].move);
    input.last_move = sent_ = last_;
}

void OwnCharacter::correct(const CharacterUpdate& update, std::uint64_t applied) {
    if (update.options) options_ = *update.options;
    if (applied < request_) return;
    if (!update.character) {
        place(std::nullopt, request_);
        return;
    }
    Character truth = *update.character;
    truth.options = options_;
    save::valid(check_position(truth.position));
    save::valid(Body{.motion = {truth.velocity}}.check());
    bool as_predicted = false;
    for (; !moves_.empty() && last_ - moves_.size() < update.last_move; moves_.pop_front())
        as_predicted = moves_.front().position == truth.position && moves_.front().velocity == truth.velocity;
    if (character_ && as_predicted && !correction_ && !update.options) return;
    if (character_ && !moves_.empty()) {
        correction_ = truth;
    } else {
        character_ = truth;
        correction_.reset();
    }
}

}  // namespace karst::net
