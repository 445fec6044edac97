#pragma once

#include <deque>

#include "world/change/transitions.h"

namespace karst {

/// Each author's steps to undo and to redo. A step holds a change that was made, and to undo or redo it is to
/// apply its inverse. The oldest steps of all are forgotten to stay within a budget of bytes.
class History {
public:
    enum class Direction : std::uint8_t { undo, redo };

    explicit History(std::size_t budget) : budget_(budget) {}

    /// A change that `joins_last` extends its author's last step, unless that was closed, undone or redone
    /// since. An empty one counts too, so that the number of undos follows what the user did. Any other ends
    /// their redo.
    void push(const std::shared_ptr<const Change>& change);
    /// For a change that is no step, but a late effect of earlier ones. Each joint that it removes comes back
    /// with the next undo or redo, of any author, that puts the joint's bodies back.
    void note_broken_joints(const Change& change);
    /// A new volume may take the index of one that has been removed. What other steps did to that one must
    /// not be undone or redone in this one. Call it for each change that is no step.
    void note_new_volumes(const Change& change);
    /// What the author does next starts a step of its own.
    void close_step(AuthorId author);

    /// Null if there is none.
    [[nodiscard]] const Change* next(AuthorId author, Direction direction) const;
    /// Replaces that step by one in the other direction, which holds what taking it has really changed.
    void turn(AuthorId author, Direction direction, const std::shared_ptr<const Change>& done);

    /// What names the next step for as long as it lasts: a number of this history's, unless it was given
    /// another. 0 if there is no step.
    [[nodiscard]] std::uint64_t next_label(AuthorId author, Direction direction) const;
    /// For the next step to undo, if there is one.
    void set_label(AuthorId author, std::uint64_t label);
    /// Makes the step of that label the next, and one to undo open to joining. False if there is none.
    bool raise(AuthorId author, Direction direction, std::uint64_t label);

    /// Those to undo, the oldest first.
    [[nodiscard]] std::vector<const Change*> steps(AuthorId author) const;
    /// Of all authors together.
    [[nodiscard]] std::size_t count(Direction direction) const;
    [[nodiscard]] std::size_t bytes() const { return bytes_; }

private:
    struct Step {
        std::uint64_t serial;
        std::uint64_t label = 0;
        JoinedChange change{};
        std::size_t bytes = 0;
        std::size_t measured_bytes = 0;  ///< What `bytes` was when it was last exact.
        bool is_trimmed = true;          ///< Whether it is known to hold no whole model that it replaces.
        /// Whether another volume has had the index of one that this step brings back.
        bool has_lost_index = false;
    };
    /// A step that outgrew the budget is `forgotten` whole, with all that joins it later.
    enum class Last : std::uint8_t { open, closed, forgotten };
    struct Stacks {
        std::deque<Step> undo, redo;  // The next of each is at the back.
        Last last = Last::closed;

        [[nodiscard]] std::deque<Step>& of(Direction direction) {
            return direction == Direction::undo ? undo : redo;
        }
        [[nodiscard]] const std::deque<Step>& of(Direction direction) const {
            return direction == Direction::undo ? undo : redo;
        }
    };

    static void measure(Step& step);
    /// Leaves a step only what differs in the models that it replaces. An author's latest step has them
    /// whole, since a commit joins those at no cost.
    void trim(Step& step);
    void extend(Step& step, const std::shared_ptr<const Change>& change);
    static void note_broken(JointId id, std::deque<Step>& steps);
    static void forget_volumes(Step& step, ModelId id, std::size_t first);
    void keep_to_budget();

    std::map<AuthorId, Stacks> authors_;
    std::size_t budget_, bytes_ = 0;
    std::uint64_t serial_ = 0;
};

}  // namespace karst
