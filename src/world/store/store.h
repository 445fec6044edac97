#pragma once

#include <chrono>

#include "karst/world/world.h"
#include "voxel/voxel_set.h"
#include "world/change/feed.h"
#include "world/change/history.h"
#include "world/change/outbox.h"
#include "world/store/drafts.h"
#include "world/store/merge.h"
#include "world/store/terrain.h"

namespace karst {

/// What is true of a world: its generator, edits, scene and data, their history, and its file. It knows
/// nothing of loaders, trees or meshes. Failures are thrown, and then nothing has changed.
///
/// Every change takes one way. It is merged with what is there, which gives the `Change` that was really
/// made; and `publish` hands that to the records, the history and the feed.
class Store {
public:
    /// One without contents, for `begin` or `load` to fill.
    Store(save::SaveFile file, const WorldOptions& options);
    Store(const Store&) = delete;
    Store& operator=(const Store&) = delete;
    ~Store();

    /// For a world that has no file yet.
    void begin(save::Origin origin, RequestSource source);
    /// `source_for` is given what the file's world was made from, and returns a source for that with the
    /// materials that its ids refer to. It throws if it has none.
    void load(const std::function<std::pair<RequestSource, MaterialTable>(const save::Origin&)>& source_for);

    [[nodiscard]] const WorldContents& contents() const { return contents_; }
    [[nodiscard]] const Scene& scene() const { return contents_.scene; }
    [[nodiscard]] const std::shared_ptr<Terrain>& terrain() const { return terrain_; }
    [[nodiscard]] History& history() { return history_; }
    [[nodiscard]] Feed& feed() { return feed_; }
    /// Of all that is generated. Nothing if that has no end, or no known one.
    [[nodiscard]] std::optional<Box> generated_bounds() const;
    /// The same as several boxes, which leave out the space between parts that lie far apart.
    [[nodiscard]] std::optional<std::vector<Box>> generated_extent() const;

    /// From now on liquid may leave the voxels in which a step had it, so undo and redo keep its amount
    /// right.
    void let_liquids_flow() { liquids_flow_ = true; }
    [[nodiscard]] bool liquids_flow() const { return liquids_flow_; }

    /// Gives the latest state of a chunk of the finest level if someone has it at hand, which spares reading
    /// it.
    std::function<const Chunk*(ChunkPos)> loaded_chunk = [](ChunkPos) -> const Chunk* { return nullptr; };
    /// The present chunks of the finest level, loaded or not.
    [[nodiscard]] std::vector<Chunk> read(std::span<const ChunkPos> positions);
    [[nodiscard]] const VoxelSet& data_positions();

    // Changes without an edit. They show at once, and gather until `settle` makes one commit of them.
    [[nodiscard]] Models& models() { return contents_.scene.models; }
    [[nodiscard]] Result<MaterialId> add_material(Material material);
    [[nodiscard]] Result<> set_material(MaterialId id, Material material);
    [[nodiscard]] Result<> set_motion(InstanceId id, const Motion& motion);
    [[nodiscard]] Result<> set_motor(JointId id, const std::optional<Motor>& motor);
    void settle();
    /// Takes over the materials that the source has added. Returns whether there were any.
    bool take_new_materials();

    [[nodiscard]] Edit edit();
    void commit(Edit& edit, const CommitOptions& options);
    void apply(const Change& change, std::optional<AuthorId> author);
    /// As `apply`, for a client's commit. One that is undoable is a step even if it changes nothing, as it
    /// was for the client.
    void commit(const Change& change, AuthorId author, const CheckChange& check = {});
    /// Undoes or redoes a step. False if there is none.
    bool travel(AuthorId author, History::Direction direction, const CheckChange& check = {});
    /// As `World::export_commit` describes it.
    [[nodiscard]] Change export_latest();

    // For a world that follows a server's.

    /// Is told of each change that the host makes, once it is made and in the history. A step
    /// that changed nothing counts. The direction is set for an undo or a redo. It must not fail.
    std::function<void(const std::shared_ptr<const Change>&, std::optional<History::Direction>)> on_change{};
    /// Is called before an edit reads these chunks, and may mirror changes.
    std::function<void(std::span<const ChunkPos>)> before_edit_reads{};
    /// To be changed only after `settle`, and all that is done to it must then go to `mirror`.
    [[nodiscard]] WorldContents& contents_to_mirror() { return contents_; }
    /// Publishes the materials that have been added to the terrain's registry, as no change of the host's.
    void mirror_new_materials();
    /// Publishes what the server has done. The chunks are stored, even if the change has nothing in them.
    void mirror(Change done, ChunkEdits chunks);

    /// Keeps the journal and the coarse levels going. Without workers it works here, for as long as it
    /// `has_time`. With workers it leaves that to `wake_upkeep`.
    void keep_up(const std::function<bool()>& has_time);
    /// Starts upkeep on a worker, if there is one. An update does this last, so that the worker is still free
    /// to help with the edited chunks that the update waits for.
    void wake_upkeep();
    /// Brings the records up to date with all that has happened, for a write of them.
    void prepare_to_write();
    [[nodiscard]] bool unsaved();

private:
    using Clock = std::chrono::steady_clock;

    /// Makes `wanted`, which is in this world's ids, and returns what that really changed. If it
    /// `begins_step`, an export no longer has what came before it. An edit's `voxels` stand in for those of
    /// `wanted`.
    std::shared_ptr<const Change> install(const Change& wanted, Merge merge, bool begins_step,
                                          const EditBuffer* voxels = nullptr, const CheckChange& check = {});
    std::shared_ptr<const Change> publish(Change change, ChunkEdits chunks = {}, bool begins_step = false);
    void tell(const std::shared_ptr<const Change>& change,
              std::optional<History::Direction> direction = {}) const;
    void note_materials(Change& change);
    void store_moves();
    void write_legend(Change& change) const;
    [[nodiscard]] Change state_of(std::span<const InstanceId> ids) const;
    void store(Records::Changes records, ChunkEdits chunks = {}, bool with_materials = false,
               bool is_work = true);

    JobSystem* jobs_;
    std::shared_ptr<Terrain> terrain_;
    WorldContents contents_;
    std::shared_ptr<const MaterialTable>
        shared_materials_;  // A copy for other threads, as of the last commit.
    std::map<MaterialId, std::optional<Material>> materials_before_;  // Of those changed since then.
    Textures new_textures_;                         // Those that the source has added since then.
    std::map<JointId, Joint> joints_before_;        // Of those whose motors were set since then.
    std::optional<VoxelSet> data_positions_;        // Listed when they are first needed.
    InstanceSet unstored_{contents_.scene.models};  // They have moved since their last records.
    Clock::time_point stored_at_{};
    bool liquids_flow_ = false;
    History history_;
    Feed feed_;
    Outbox outbox_;
    std::shared_ptr<DraftPool> drafts_ = std::make_shared<DraftPool>(contents_.log, contents_.scene.models);
};

}  // namespace karst
