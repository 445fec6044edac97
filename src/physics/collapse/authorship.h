// Which step of undo each change of a collapse belongs to.
#pragma once

#include "karst/world/world.h"
#include "physics/collapse/rubble_layers.h"

namespace karst::physics::collapse {

/// The edit that something follows from.
struct Cause {
    AuthorId author{};
    std::uint64_t step = 0;      ///< A number for the author's step of undo, or 0 if the edit was none.
    std::uint64_t revision = 0;  ///< Of two causes, the later counts.

    [[nodiscard]] Cause or_later(const Cause& other) const {
        return other.revision > revision ? other : *this;
    }
};

/// Undoing a step that made a piece puts the piece's voxels back, so all that has become of the piece must be
/// undone first, or its matter would be doubled. So whatever happens to a piece, or to the rubble that it has
/// become, joins the last step of the author who made it.
class Authorship {
public:
    explicit Authorship(const World& world);

    /// Must be called for each commit on the feed, in order.
    Cause note(const Change& change, bool changes_terrain);
    /// Whether someone else has changed the terrain since the author's last remaining step. If not, an undo
    /// has only brought back a world that was there before.
    [[nodiscard]] bool others_came_between(AuthorId author) const;
    /// The author's last step.
    [[nodiscard]] Cause last_step_of(AuthorId author);
    /// The last step of whoever made a body, if anyone did.
    [[nodiscard]] Cause cause_from(InstanceId body) const;

    /// For taking voxels out of the terrain.
    [[nodiscard]] CommitOptions options_for(const Cause& cause, const SparseBits& voxels) const;
    /// For breaking a body.
    [[nodiscard]] CommitOptions options_for(InstanceId body) const;
    /// For making it terrain. Rubble may fill a hole that an undo would fill too, so this is undone if it can
    /// be.
    [[nodiscard]] CommitOptions options_to_settle(InstanceId body) const;
    /// For the voxels that the last change, which is no undo, has made solid. `ids` is their section after
    /// it.
    void note_built(const Change& change, SectionPos section, const Section& ids, const SectionBits& voxels,
                    bool is_rubble);
    /// Whether an undo has just left this body as it is. To settle or break it would make a new step, and end
    /// redo.
    [[nodiscard]] bool is_held_by_undo(InstanceId body) const;

private:
    struct Author {
        std::uint64_t step = 0;          // 0 after an undo, which closes the step.
        std::uint64_t last_terrain = 0;  // The revision at which they last changed it.
        InstanceId held_up_to{};         // The newest instance at their undo, until their next step.
        int undone = 0;                  // So many of their next steps may be redos.
    };

    [[nodiscard]] bool is_open(const Cause& cause) const;

    const World& world_;
    std::map<AuthorId, Author> authors_;
    std::map<InstanceId, AuthorId> makers_;
    RubbleLayers rubble_{world_};
    AuthorId latest_{};
    bool may_be_redo_ = false;  // The last change, which is then by `latest_`.
    std::uint64_t steps_ = 0;
    std::uint64_t last_simulated_terrain_ = 0;
};

}  // namespace karst::physics::collapse
