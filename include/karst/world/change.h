// What a commit did, as a value, and the feed on which a world publishes it. docs/changes.md is the guide.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "karst/brush/voxel_edit.h"
#include "karst/core/global_id.h"
#include "karst/scene/body.h"
#include "karst/scene/joint.h"
#include "karst/scene/lighting.h"

namespace karst {

/// Who made a change, such as a player. The host picks the numbers. Each author has an undo of their own.
struct AuthorId {
    std::uint32_t number = 0;
    friend auto operator<=>(AuthorId, AuthorId) = default;
};

/// The author of a change that came from another world, where it had the default author.
inline constexpr AuthorId remote_author{0xFFFFFFFF};
/// The author of the materials and textures that a `CustomGenerator` adds as it makes chunks. It would add
/// them again, so they are no unsaved work.
inline constexpr AuthorId generator_author{0xFFFFFFFE};

/// One thing before and after a change. A null or empty side means that it did not exist then.
template <class T>
struct Transition {
    T before{}, after{};
};

/// 16^3 voxels of a chunk. Only the cells in which the two sides differ belong to the change, and the others
/// may hold anything. A cell's id, liquid and fill count as one value.
struct SectionChange {
    int index = 0;  ///< As for `Channel::section`.
    Transition<Section> ids{}, nearness{}, liquid{}, fill{};
};

/// The part of an instance that may change in every frame. It is saved, but makes no commit and has no
/// history.
struct InstanceState {
    Pose pose{};
    Motion motion{};  ///< Zero unless it is a body.
};

/// All that one commit did to a world. It is a plain value for any thread, and copies share its voxels.
struct Change {
    std::uint64_t revision = 0;  ///< The world's revision after it. Each commit adds 1.
    AuthorId author{};
    bool undoable = false;    ///< False for simulation, and for changes that were made without an `Edit`.
    bool joins_last = false;  ///< Whether it is part of its author's previous step of undo.
    bool is_inverse = false;  ///< Whether it takes another change back, as an undo does.

    std::map<ChunkPos, std::vector<SectionChange>> voxels{};  ///< Each list is in the order of its indices.
    std::map<VoxelPos, Transition<std::string>> voxel_data{};
    /// Where it sets or removes data that was on air. Any other data is applied only where there is a voxel
    /// for it.
    std::set<VoxelPos> data_on_air{};
    std::map<std::string, Transition<std::string>> data{};
    std::map<MaterialId, Transition<std::optional<Material>>> materials{};
    std::map<std::string, Transition<std::shared_ptr<const Image>>> textures{};
    std::optional<Transition<Lighting>> lighting{};
    std::map<ModelId, Transition<std::shared_ptr<const ModelSet>>> models{};
    std::map<InstanceId, Transition<std::optional<Instance>>> instances{};
    std::map<InstanceId, Transition<std::optional<Body>>> bodies{};
    std::map<JointId, Transition<std::optional<Joint>>> joints{};

    // No commit has these two. A cursor gives them in a change of their own, after all commits.
    std::map<InstanceId, InstanceState> moved{};
    /// Chunks of the finest level that have been loaded, dropped or made again: see `FollowOptions::loading`.
    std::vector<ChunkPos> reloaded{};

    /// What its ids stand for, so that another world can find its own for them.
    struct Legend {
        std::uint64_t world = 0;                       ///< As `GlobalId::origin`. It is 0 once it is decoded.
        std::shared_ptr<const MaterialTable> table{};  ///< That world's materials after the change.
        std::map<MaterialId, Material> materials{};    ///< Once it is decoded: those that it uses.
        std::map<std::uint32_t, GlobalId> global_ids{};  ///< By number. What is transient has none.
        bool smooth = false;                             ///< As `Scene::smooth`.
    };
    Legend legend{};

    [[nodiscard]] bool empty() const;
    /// For each chunk that it changed, the tight box of the voxels whose material, distance or liquid
    /// changed.
    [[nodiscard]] std::vector<Box> boxes() const;
    /// The terrain's voxels that it added and removed, and the data that it removed from voxels.
    [[nodiscard]] Tally tally() const;
    /// Heap bytes, shared ones included.
    [[nodiscard]] std::size_t memory_bytes() const;

    /// The change that takes this one back. It has nothing `moved`. A material that was added is never
    /// removed, since an id must keep its meaning.
    [[nodiscard]] Change inverse() const;
    /// Makes this the change that has the effect of both. They are of the same world, and `later` came later.
    void join(const Change& later);
    /// Without the voxels and their data outside a region, or the instances that stand outside it both before
    /// and after, with their bodies, joints and children. What has no place stays.
    [[nodiscard]] Change within(const Box& region) const;
    /// Does to a volume what it did to the terrain.
    void apply_to(Volume& volume) const;

    /// The bytes are the same on any machine, and leave transient instances out. Fails beyond 900 MiB.
    [[nodiscard]] Result<std::vector<std::uint8_t>> encode() const;
    /// The bytes may come from a stranger. Fails if they are damaged, or from a newer Karst.
    [[nodiscard]] static Result<Change> decode(std::span<const std::uint8_t> bytes);
};

class Feed;

struct FollowOptions {
    /// Gives all that has happened since the last read as one change. That forgets who did what, but bounds
    /// the memory of a cursor that is seldom read.
    bool joined = false;
    bool loading = false;  ///< Whether to fill `Change::reloaded`.
};

/// A place in a world's feed of changes, from `World::follow`. It misses nothing: the world keeps each change
/// until every cursor has read it or is gone. Use it on its world's thread. It may outlive the world.
class ChangeCursor {
public:
    /// The commits since the last call, in order. If instances have moved, one more change follows, which has
    /// only their present state and makes no new revision.
    [[nodiscard]] std::vector<std::shared_ptr<const Change>> read();
    /// Leaves the moves up to now out of the next read. It suits a reader that has just made them itself.
    void skip_moves();

private:
    friend class Feed;
    struct Queue;

    explicit ChangeCursor(std::shared_ptr<Queue> queue) : queue_(std::move(queue)) {}

    std::shared_ptr<Queue> queue_;
};

}  // namespace karst
