// The characters that others can meet, and where they stand.
#pragma once

#include <unordered_map>

#include "physics/bodies/dynamics.h"

struct btDbvtNode;  // NOLINT(readability-identifier-naming): it is Bullet's.

namespace karst::physics {

template <class Item>
class BroadPhase;

/// The gap that a character keeps, so that rounding never puts it inside something.
inline constexpr double character_skin = 0.004;

/// What the simulation knows of a character, in voxels. The host has the rest.
struct Presence {
    /// With a body that has touched it lately.
    struct Meeting {
        std::uint64_t step = 0;  ///< The last in which it did.
        bool pinned = false;     ///< The character could not give way, and has not got away since.
    };

    CharacterId id{};
    bool guest = false;  ///< It was not added, and is here only during one move of many.
    Vec position{0};
    Vec size{0};
    Vec velocity{0};  ///< With that of its platform.
    double mass = 0;
    double footing = 0;  ///< The force that it withstands without giving way.
    Layers layers = 0, mask = 0;
    InstanceId platform{};
    double support_speed = 0;  ///< Upwards, of its mass as that bears on the platform.
    std::map<InstanceId, Meeting> meetings{};

    Vec reported{0};  ///< The position that the host's data had last.
    Vec knock{0};     ///< The velocity that bodies have given it since.

    // For a move of many.
    std::uint64_t moved_in = 0;  ///< The last of those moves.
    std::size_t column = 0;      ///< The task that is moving it, counted from 1...
    Bounds stepped{};            ///< ...and where that has put it. No other task reads this.

    btDbvtNode* leaf = nullptr;
    Bounds leaf_bounds{};

    [[nodiscard]] Bounds bounds() const {
        return {position - 0.5 * level(size), position + 0.5 * (size + size.y * up)};
    }
};

/// The box of a character, in voxels.
[[nodiscard]] Bounds bounds_of(const Character& character, double voxel_size);
/// The velocity of the body that it stands on, at its feet.
[[nodiscard]] Vec platform_velocity(const Character& character, const RigidBodies& bodies);

class Characters {
public:
    /// It borrows these.
    Characters(RigidBodies& bodies, Dynamics& dynamics, double step_seconds, double voxel_size);
    Characters(const Characters&) = delete;
    Characters& operator=(const Characters&) = delete;
    ~Characters();

    /// The reference lasts until it is removed.
    Presence& add(const Character& character, bool guest);
    void remove(Presence& presence);
    /// Null if there is none.
    [[nodiscard]] Presence* find(CharacterId id);
    [[nodiscard]] bool empty() const { return all_.empty(); }

    /// Gives the host's data what bodies have done to the character. If the host has moved it, that place
    /// counts.
    void bring_up_to_date(Character& character, Presence& presence);
    /// The reverse, after a move. It wakes the bodies that leant on it or carried it.
    void note_moved(const Character& character, Presence& presence);
    /// Must follow any other change to its position.
    void refit(Presence& presence);

    /// At least those that meet the bounds, in the order of their ids. Any number of threads may ask.
    [[nodiscard]] std::vector<Presence*> near(const Bounds& bounds) const;

    /// Whether the body touched it so lately that another touch is no new hit.
    [[nodiscard]] bool is_recent(const Presence::Meeting& meeting) const {
        return steps - meeting.step <= memory_;
    }

    std::uint64_t steps = 0;        ///< Of the simulation.
    std::uint64_t crowd_moves = 0;  ///< The moves of many that there have been.

private:
    void wake(InstanceId id);

    RigidBodies& bodies_;
    Dynamics& dynamics_;
    double voxel_size_;
    std::uint64_t memory_;  // In steps.
    std::unordered_map<std::uint64_t, Presence> all_;
    std::uint64_t last_number_ = 0;
    std::unique_ptr<BroadPhase<Presence>> tree_;
    std::size_t refits_ = 0;  // Since the tree was last balanced.
};

}  // namespace karst::physics
