#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "karst/voxel/chunk.h"

namespace karst {

/// What one or more commits changed, in order. Of each pair the first is from before, and the second from
/// after.
struct Step {
    struct SectionChange {
        ChunkPos position;
        int section;
        std::array<Section, 2> ids, nearness;
    };
    struct DataChange {
        VoxelPos position;
        std::array<std::string, 2> bytes;
    };

    /// Returns whether they differ.
    bool add(ChunkPos position, const Chunk& before, const Chunk& after);
    void add(VoxelPos position, std::string before, std::string after);

    std::vector<SectionChange> sections;
    std::vector<DataChange> data;
    std::size_t bytes = 0;  ///< Of the changes.
};

/// Steps to undo and to redo. The oldest are forgotten to stay within a budget of bytes.
class History {
public:
    explicit History(std::size_t budget) : budget_(budget) {}

    /// With `join` it extends the last step, unless that was closed, undone or redone since. A step that
    /// changed nothing counts too, so that the number of undos follows what the user did. Any other ends
    /// redo.
    void push(const Step& step, bool join);
    /// What is pushed next starts a step of its own.
    void close_step() { last_ = Last::closed; }

    // Null if there is none.
    [[nodiscard]] const Step* to_undo() const { return done_ > 0 ? &steps_[done_ - 1] : nullptr; }
    [[nodiscard]] const Step* to_redo() const { return done_ < steps_.size() ? &steps_[done_] : nullptr; }
    void undone() {
        --done_;
        close_step();
    }
    void redone() {
        ++done_;
        close_step();
    }

    [[nodiscard]] std::size_t undo_count() const { return done_; }
    [[nodiscard]] std::size_t redo_count() const { return steps_.size() - done_; }
    [[nodiscard]] std::size_t bytes() const { return bytes_; }

private:
    /// A step that outgrew the budget is `forgotten` whole, with all that joins it later.
    enum class Last : std::uint8_t { open, closed, forgotten };

    Last last_ = Last::closed;
    std::size_t budget_, bytes_ = 0;
    std::deque<Step> steps_;
    std::size_t done_ = 0;
};

}  // namespace karst
