#pragma once

#include <deque>

#include "net/protocol/messages.h"

namespace karst::net {

/// A client's character. It moves at once, and keeps its moves until the server has made them too.
class OwnCharacter {
public:
    [[nodiscard]] const Character* get() const { return character_ ? &*character_ : nullptr; }
    /// With nothing it goes. What the server says of it counts again once it has answered that request.
    void place(std::optional<glm::dvec3> position, std::uint64_t request);
    void set_options(const CharacterOptions& options) { options_ = options; }

    [[nodiscard]] Result<> move(Physics& physics, const Intent& intent, double seconds);
    /// Adds the moves that have not been sent.
    void write(Input& input);
    /// For moves that a lost connection has taken with it.
    void forget_moves();
    /// The update is in the client's ids. Throws `damaged` on a value that is out of range.
    void correct(const CharacterUpdate& update, std::uint64_t applied);

private:
    struct Made {
        Move move;
        glm::dvec3 position, velocity;  ///< After it.
    };

    std::optional<Character> character_;
    CharacterOptions options_;
    std::uint64_t request_ = 0;
    std::deque<Made> moves_;  // They end with number `last_`.
    std::uint64_t last_ = 0, sent_ = 0;
    std::optional<Character> correction_;  // The server's before `moves_`, if that was not as predicted.
};

}  // namespace karst::net
