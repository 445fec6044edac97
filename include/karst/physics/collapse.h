// Ground that falls, breaks and settles as the world is edited. docs/destruction.md is the guide.
#pragma once

#include <functional>
#include <string_view>

#include "karst/physics/physics.h"

namespace karst {

/// The `Instance::name` of the pieces that destruction makes. Only bodies of this name settle, so to keep
/// one, give it another.
inline constexpr std::string_view debris_name = "karst.debris";

struct CollapseOptions {
    /// How much one `update` may do, from 1 up. A unit takes about a microsecond, but work is counted and not
    /// timed, so results repeat.
    int work = 2000;
    /// Ground is anchored if it is more than this across, up to 1,000, or has more voxels than this.
    int largest_piece = 512;
    int most_piece_voxels = 1 << 23;
    bool strength = true;  ///< Whether overhangs and towers break under their own weight.
    bool impacts = true;   ///< Whether hard impacts break voxels.
    /// While there are more bodies of debris than this, the oldest that rest on the terrain become part of
    /// it. 0 settles them all, and nothing settles none.
    std::optional<int> most_debris = 256;
    /// If it is set, an edit for which it returns false stands as generated ground does, as suits a builder.
    std::function<bool(const Change&)> judges{};
};

/// Where something happened, for dust and sound.
struct CollapseEvent {
    enum class Kind : std::uint8_t {
        fell,     ///< Terrain came loose, and is now `body`.
        snapped,  ///< Terrain broke under the weight that it carried.
        crushed,  ///< An impact broke voxels of `body`, or of the terrain if that is null.
        settled,  ///< `body` is gone, and its voxels are terrain.
    };
    Kind kind = Kind::fell;
    InstanceId body{};
    Box region{};  ///< Around the voxels, in the world.
    std::int64_t voxels = 0;
    MaterialId material = air;  ///< The commonest of them. Air for a body that has materials of its own.
};

/// Follows every edit of a world: what an edit cuts loose falls, and what it overloads breaks. It sees only
/// the finest level, where that is loaded.
///
/// Use it on its world's thread. The `Physics` must outlive it, and have no other `Collapse`.
class Collapse {
public:
    /// It follows the edits from now on, and takes up any work that was under way when the world was saved.
    /// Fails on an option that is out of range.
    [[nodiscard]] static Result<Collapse> create(Physics& physics, const CollapseOptions& options = {});
    Collapse(Collapse&&) noexcept;
    Collapse& operator=(Collapse&&) noexcept;
    ~Collapse();

    /// Does up to `CollapseOptions::work` of what is waiting, and returns what fell or broke. Call it after
    /// each `Physics::update`, with what that returned, and between an edit and a save.
    ///
    /// Fails, and does nothing, on a contact that is NaN or out of range. If a commit fails, that work is
    /// dropped, and the next call returns the damage so far.
    [[nodiscard]] Result<Damage> update(std::span<const ContactEvent> contacts = {});
    /// What happened in the last `update`, in order. Valid until the next.
    [[nodiscard]] std::span<const CollapseEvent> events() const;
    /// Whether `update` has work to do. Bodies that still move may bring more, as may ground that loads.
    [[nodiscard]] bool busy() const;

    /// Has the next updates judge all that meets a region, even if it was generated so: what floats above
    /// other ground falls, and what is overloaded breaks. That joins the author's last step of undo. The
    /// region is at most 4,096 across.
    [[nodiscard]] Result<> examine(const Box& region, AuthorId author = {});
    /// Has them judge a change of this world from before this was created, as they would any edit.
    void follow(const Change& earlier);
    /// Reads the world's feed now, as `update` does, so `CollapseOptions::judges` is asked about each edit so
    /// far.
    void catch_up();

private:
    struct State;
    explicit Collapse(std::unique_ptr<State> state);

    std::unique_ptr<State> state_;
};

}  // namespace karst
