// An endless world, loaded around the places that matter, edited and saved.
// The guides are docs/worlds.md, docs/editing.md and docs/saves.md.
#pragma once

#include <chrono>
#include <filesystem>
#include <future>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "karst/core/jobs.h"
#include "karst/mesh/meshes.h"
#include "karst/scene/scene.h"
#include "karst/trace/snapshot.h"
#include "karst/voxel/chunk_source.h"
#include "karst/world/edit.h"
#include "karst/world/source.h"

namespace karst {

/// A place to keep the world loaded around, in nested grids of ever coarser chunks.
struct Loader {
    glm::dvec3 position{0};        ///< In voxels.
    int view_distance = 65536;     ///< Voxels along each axis, up to 2^22. Each doubling adds a level.
    int chunks_across = 16;        ///< Of each level: an even number from 2 to 64. Costs grow as its square.
    Mesher mesher = Mesher::none;  ///< For `World::meshes`. Any other needs at least 6 chunks across.
    /// Whether to keep the trees for `Snapshot::smoothed`, which take nearly as much memory as smooth meshes.
    /// By default a smooth scene has them for a loader with no mesher, from its first snapshot on. That one
    /// makes them for all that is loaded by then.
    std::optional<bool> smooth_rays{};
};

/// A default one is null. One whose loader was removed is refused.
struct LoaderId {
    std::uint32_t number = 0;
    friend auto operator<=>(LoaderId, LoaderId) = default;
};

/// A chunk passes the stages in order. The host's are numbered from `first_host_stage`.
inline constexpr int voxel_stage = 0, tree_stage = 1, first_host_stage = 2;

struct WorldOptions {
    /// Borrowed, and must outlive the world. With no workers, `update` and `wait` do the work.
    JobSystem* jobs = nullptr;
    /// For chunks that no loader wants, as far as the memory budget has room. Host results are not counted.
    std::size_t cache_bytes = 64 << 20;
    bool trees = true;  ///< False saves time and memory, but allows no rays.
    std::vector<ChunkStage> stages{};
    std::size_t undo_bytes = 128 << 20;  ///< The oldest steps are forgotten first. 0 switches undo off.
    std::size_t edit_bytes = 64 << 20;   ///< Beyond this, `update` moves edited chunks out to the journal.
    /// The memory budget, for the voxels, trees and meshes of loaded chunks and for the cache. When the
    /// loaders ask for more, they get less detail, from far to near. 0 suits the machine: a quarter of the
    /// memory that the process may use, and at most 1.5 GiB.
    std::size_t memory_bytes = 0;
};

struct OpenOptions {
    /// Shows the world as it was last saved, even if its writer saves again, and never makes that writer
    /// fail. Unsaved work is left out, and `take_problems` says so. The world can still be edited, and saved
    /// elsewhere.
    bool read_only = false;
    /// Drops the unsaved work that an earlier run left, if the world opens. By default that work is
    /// recovered, and `unsaved` says so.
    bool discard_unsaved = false;
    std::optional<CustomGenerator> generator{};  ///< For a world that was made with one.
    /// Opens without an earlier run's unsaved work, but leaves it on the disk until `discard_and_close`, and
    /// meanwhile keeps no journal of its own. Once the world has been saved, the work no longer applies to
    /// it.
    bool ignore_unsaved = false;
    /// In place of `generator`, for a host that knows several. It is given the name and the settings of the
    /// one that made the world, if one did, and returns nothing for a name that it does not know. It fails by
    /// throwing an `Exception`.
    std::function<std::optional<CustomGenerator>(const std::string& name, const std::string& settings)>
        find_generator{};
};

struct SaveOptions {
    bool replace = false;  ///< Whether a file that exists may be replaced.
};

struct VolumeOptions {
    bool skip_damaged = false;  ///< Makes a damaged chunk air, and a problem in place of an error.
    /// For voxels that will be drawn: their trees, and this mesher's meshes, must fit the memory budget too.
    std::optional<Mesher> drawn_with{};
};

struct CommitOptions {
    /// Makes it part of its author's last step of undo, as for the rest of a stroke.
    bool join_last = false;
    AuthorId author{};
    /// False is for simulation, which undo passes over. By default a commit is a step unless it holds only
    /// data by key, which a game changes all the time.
    std::optional<bool> undoable{};
};

/// Lengths here and in `SurfaceHit` are in voxels.
struct SurfaceSample {
    float distance = 0;         ///< Negative inside, and at most `max_surface_distance` either way.
    glm::vec3 gradient{0};      ///< Points outwards. Near the surface it is about 1 long, and far from it 0.
    MaterialId material = air;  ///< Of the nearest solid voxel among the eight around the point.
};

struct SurfaceHit {
    float distance;
    glm::dvec3 position;
    glm::vec3 normal;
    MaterialId material;
};

struct UpdateBudget {
    std::size_t chunks = std::numeric_limits<std::size_t>::max();  ///< The most to add or replace.
    /// How long a world with no workers may work. It always finishes the stage that it has begun.
    /// With workers, it is how long `update` takes in finished chunks and helps to remesh edits. However
    /// short it is, `update` takes in all edits and up to 256 finished chunks.
    std::chrono::microseconds time{4000};
    /// For each loader, the sections to relight and remesh until the next call. A chunk's go together.
    std::size_t sections = std::numeric_limits<std::size_t>::max();
};

struct ChunkChange {
    enum class Kind : std::uint8_t { added, replaced, removed };
    Kind kind;
    ChunkKey key;
    /// Small, the same from `added` to `removed`, and then used again: an index into the host's own pools.
    std::uint32_t id;
};

struct WorldStats {
    std::vector<std::size_t> queued;  ///< By stage.
    std::size_t loaded = 0, awaited = 0, cached = 0;
    std::size_t loaded_bytes = 0, cached_bytes = 0;  ///< Without what the host's stages made.
    std::uint64_t stages_run = 0;                    ///< Ever.
    std::size_t undo_steps = 0, redo_steps = 0;      ///< Of all authors together.
    std::size_t undo_bytes = 0, edit_bytes = 0;
    bool meshing = false;  ///< Whether some loader's meshes lag behind its chunks.
    std::size_t sections_queued = 0;
    std::uint64_t sections_meshed = 0;  ///< Ever, for the present loaders.
    std::size_t mesh_bytes = 0;  ///< Set aside for meshes: an estimate from the faces of the loaded chunks.
    /// In bytes, for `loaded_bytes`, `mesh_bytes` and `cached_bytes` together.
    std::size_t memory_budget = 0;
    bool detail_reduced = false;  ///< Whether the budget gives some loader less than it asks for.
};

class Terrain;

/// Reads a world's chunks on any thread, while the world goes on. Copies are cheap, and may outlive the
/// world.
class ChunkReader {
public:
    /// With every commit that had returned when the call began; a coarse level may lag. A chunk that was
    /// never edited is generated for each call, so keep what you will need again. Fails on a key outside the
    /// world, on a chunk that cannot be read or generated, and once the world is closed.
    [[nodiscard]] Result<Chunk> read(ChunkKey key) const;

private:
    friend class World;

    explicit ChunkReader(std::shared_ptr<Terrain> terrain) : terrain_(std::move(terrain)) {}

    std::shared_ptr<Terrain> terrain_;
};

/// One thread at a time may use a world; its snapshots, meshes, changes and readers go anywhere.
///
/// A source fails by throwing an `Exception`, as `must` does. The call that needed the chunk then fails with
/// that error; if it was for a loader, `take_problems` has it. Anything else that the source or a stage
/// throws comes out of `update` or `wait`. Either way that chunk is air, but not in snapshots, until it is
/// made again.
class World {
public:
    /// Fails as `Generator::create` does.
    [[nodiscard]] static Result<World> create(Scene scene, WorldOptions options = {});
    /// With voxels in place of the scene's shape. They count as edits, so each chunk is saved and loaded
    /// alone.
    [[nodiscard]] static Result<World> create(const Volume& voxels, Scene scene, WorldOptions options = {});
    /// The generator's source and materials take the place of the scene's shape and materials.
    [[nodiscard]] static Result<World> create(CustomGenerator generator, Scene scene,
                                              WorldOptions options = {});
    /// Reads no chunk yet. Fails, and leaves the file alone, if it is no save, is of a newer version or of
    /// another generator, or is open for writing already.
    [[nodiscard]] static Result<World> open(const std::filesystem::path& path, const OpenOptions& open = {},
                                            WorldOptions options = {});
    /// A world that cannot be saved.
    explicit World(ChunkSource source, WorldOptions options = {});
    World(World&&) noexcept;
    World& operator=(World&& other) noexcept;
    /// Waits for the stages that are running, drops the rest, and leaves unsaved work in the journal.
    ~World();

    /// With the present materials and models. Another thread may read it during the calls for streaming,
    /// unless the source adds materials.
    [[nodiscard]] const Scene& scene() const;
    /// The instances that are rigid bodies, as of the last commit.
    [[nodiscard]] const std::map<InstanceId, Body>& bodies() const;
    /// The joints between them, likewise.
    [[nodiscard]] const std::map<JointId, Joint>& joints() const;

    // Changes without an `Edit`. They show at once, are saved and go on the feed, but are never undone.

    /// These two fail as `MaterialTable`'s calls do.
    [[nodiscard]] Result<MaterialId> add_material(Material material);
    [[nodiscard]] Result<> set_material(MaterialId id, Material material);
    /// To change at will. The reference lasts as long as the world.
    [[nodiscard]] Models& models();
    /// Like a move of an instance, it makes no commit. Fails on an id that is no body, or a value out of
    /// range.
    [[nodiscard]] Result<> set_motion(InstanceId id, const Motion& motion);
    /// Gives a joint a motor, or with nothing takes that away. It is cheap enough for every frame. Fails on
    /// an unknown id, and as `Joint::check` does.
    [[nodiscard]] Result<> set_motor(JointId id, const std::optional<Motor>& motor);

    // Streaming.

    // Work starts, and is cancelled, at once. These fail on a value out of range or an unknown id.
    [[nodiscard]] Result<LoaderId> add_loader(const Loader& loader);
    [[nodiscard]] Result<> set_loader(LoaderId id, const Loader& loader);
    /// Keeps its other settings. It is cheap enough for every frame.
    [[nodiscard]] Result<> move_loader(LoaderId id, glm::dvec3 position);
    [[nodiscard]] Result<> remove_loader(LoaderId id);

    /// Makes every chunk again. The old ones stay until they are replaced, and edited ones stay for good.
    /// Fails unless the world was constructed from a source.
    [[nodiscard]] Result<> set_source(ChunkSource source);
    /// Workers serve the stage of the highest priority that has work. Each starts at its stage's number.
    [[nodiscard]] Result<> set_priority(int stage, int priority);

    /// Takes in edited and finished chunks, and keeps the journal and the coarse levels of edits going.
    /// Returns all changes since the last call, in order, valid until the next.
    std::span<const ChunkChange> update(const UpdateBudget& budget = {});

    /// Whether every chunk of `level` that meets the region is loaded, with all its edits.
    [[nodiscard]] bool ready(const Box& region, int level = 0) const;
    /// Works until `ready`, on those chunks first. Fails if the loaders do not cover the region, or the
    /// memory budget has no room for it.
    [[nodiscard]] Result<> wait(const Box& region, int level = 0);
    /// Works until all is loaded and meshed, or until `progress`, told the share that is done, returns false.
    void wait(const std::function<bool(float)>& progress = {});

    /// Null if it is not loaded. Valid until the next call that is not const, as is the next.
    [[nodiscard]] const Chunk* chunk(ChunkKey key) const;
    /// What one of the host's stages made.
    [[nodiscard]] const std::any* result(ChunkKey key, int stage) const;
    /// As of the last commit. Nothing unless the finest level is loaded there.
    [[nodiscard]] std::optional<MaterialId> get(VoxelPos p) const;
    [[nodiscard]] std::optional<Liquid> liquid(VoxelPos p) const;
    /// The same for a whole chunk, valid as `chunk`'s result is. That one lags until the next `update`.
    [[nodiscard]] const Chunk* current_chunk(ChunkPos position) const;

    /// For a smooth world, where its finest level is loaded. They do not see models.
    [[nodiscard]] std::optional<SurfaceSample> sample_surface(glm::dvec3 point) const;
    [[nodiscard]] std::optional<SurfaceHit> trace_surface(const Ray& ray) const;

    /// The finest chunks that have arrived within a loader's range, and the models at a frame of their
    /// animations. Its cost follows what has changed since the last call. Fails on an unknown id, or without
    /// `trees`.
    [[nodiscard]] Result<Snapshot> snapshot(LoaderId id, int frame = 0);

    /// The terrain within a loader's range, as of the last `update` or `wait`. Fails if it has no mesher.
    [[nodiscard]] Result<Meshes> meshes(LoaderId id) const;

    /// A box that holds all the terrain, not tightly. Nothing if it may have no end.
    [[nodiscard]] Result<std::optional<Box>> bounds();
    /// The chunks of a region that may hold terrain, in ascending order. Unlike `bounds`, it leaves out the
    /// space between parts that lie far apart. Fails if there are more than 2^26.
    [[nodiscard]] Result<std::vector<ChunkPos>> terrain_chunks(const Box& region = Box::world());
    /// The terrain in a region, loaded or not. Fails if that takes more than 2^18 chunks, or more than
    /// the memory budget.
    [[nodiscard]] Result<Volume> volume(const Box& region, const VolumeOptions& options = {});

    /// The chunks that hold edits, or once did, in ascending order. All others are as they were generated.
    [[nodiscard]] Result<std::vector<ChunkPos>> edited_chunks();
    /// Of a chunk's voxels and distances, loaded or not. It is the same on every machine, and goes by the ids
    /// of the materials. Two worlds that should agree can compare it.
    [[nodiscard]] Result<std::uint64_t> chunk_hash(ChunkPos position);
    [[nodiscard]] ChunkReader reader() const;
    [[nodiscard]] WorldStats stats() const;
    /// What went wrong in the background since the last call: damaged chunks, a journal on a full disk,
    /// or detail that the memory budget has no room for.
    [[nodiscard]] std::vector<Error> take_problems();

    // Editing.

    /// An empty one. Several may be open at once.
    [[nodiscard]] Edit edit();
    /// Applies all of the edit or none, as one step of undo, and empties it for further use. What it did not
    /// change keeps its present value. Loaded chunks show it after the next `update`. A brush that met
    /// nothing is a step too.
    [[nodiscard]] Result<> commit(Edit& edit, const CommitOptions& options = {});
    /// Takes back the author's last step, but for what has been changed again since. False if there is no
    /// step.
    [[nodiscard]] Result<bool> undo(AuthorId author = {});
    [[nodiscard]] Result<bool> redo(AuthorId author = {});
    /// The steps that the author can undo, the oldest first. Valid until the next commit, undo or redo.
    [[nodiscard]] std::vector<const Change*> history(AuthorId author = {}) const;

    // Sharing. docs/changes.md is the guide.

    /// A cursor that gives every change from now on.
    [[nodiscard]] ChangeCursor follow(const FollowOptions& options = {});
    /// The number of commits in the world's life. It is saved.
    [[nodiscard]] std::uint64_t revision() const;
    /// Commits a change of this world or of another, all of it or none. Materials are matched by name, and
    /// added for good if they are missing. It keeps its author unless one is given, except that another
    /// world's default author becomes `remote_author`. Fails with `conflict` if it places an instance whose
    /// model or parent this world lacks.
    [[nodiscard]] Result<> apply(const Change& change, std::optional<AuthorId> author = {});
    /// The latest step, undo, redo or applied change, with all that has joined it and all simulation since,
    /// as `Change::encode` gives it. What an earlier call gave is left out once there is more. Call it after
    /// each step, or else `follow` the world. Fails once more than 64 MiB have gathered.
    [[nodiscard]] Result<std::vector<std::uint8_t>> export_commit() const;
    /// Decodes such bytes and applies them.
    [[nodiscard]] Result<> import_commit(std::span<const std::uint8_t> bytes,
                                         std::optional<AuthorId> author = {});
    /// The name that an instance has in every world. Null if there is no such instance, or it is transient.
    [[nodiscard]] GlobalId global_id(InstanceId id) const;
    /// This world's id for it. Null if it has no such instance.
    [[nodiscard]] InstanceId find(GlobalId id) const;
    /// The same two for a joint. One that holds a transient instance is transient too.
    [[nodiscard]] GlobalId joint_global_id(JointId id) const;
    [[nodiscard]] JointId find_joint(GlobalId id) const;

    /// What `Edit::set_data` stored; empty if nothing.
    [[nodiscard]] Result<std::string> data(const std::string& key);
    [[nodiscard]] Result<std::vector<std::string>> data_keys();
    /// What `Edit::set_data_at` stored in a region of any size.
    [[nodiscard]] Result<VoxelData> data_in(const Box& region);

    // Files. When one of these fails nothing is lost: the work goes to the journal, and it can be called
    // again.

    /// Puts all that was committed on the disk, whole or not at all.
    [[nodiscard]] Result<> save();
    /// The same on a worker, while the world goes on. It saves at least all that is committed now, and a
    /// failure is also among the problems. With no workers it saves before it returns. Closing the world
    /// in any way waits for it, as does a call that needs a saved record which is not in memory.
    std::shared_future<Result<>> save_in_background();
    /// As `save`, to another file, which becomes the world's. The old one stays as it was last saved.
    [[nodiscard]] Result<> save_as(const std::filesystem::path& path, const SaveOptions& options = {});
    /// Writes a save with all that was committed. The world keeps its own file, and stays as unsaved as it
    /// was.
    [[nodiscard]] Result<> save_copy(const std::filesystem::path& path, const SaveOptions& options = {});
    /// Writes the journal now, and not in the background.
    [[nodiscard]] Result<> flush();
    /// Drops the unsaved work. The world may then only be destroyed or assigned to.
    void discard_and_close();

    /// Whether anything has changed since the last save.
    [[nodiscard]] bool unsaved() const;
    /// Empty until it has a file.
    [[nodiscard]] std::filesystem::path path() const;

private:
    struct State;
    explicit World(std::unique_ptr<State> state);
    friend class WorldParts;

    std::unique_ptr<State> state_;
};

}  // namespace karst
