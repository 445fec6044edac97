// An endless world, loaded around the places that matter, edited and saved.
// The guides are docs/worlds.md, docs/editing.md and docs/saves.md.
#pragma once

#include <any>
#include <chrono>
#include <filesystem>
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

namespace karst {

/// A place to keep the world loaded around, in nested grids of ever coarser chunks.
struct Loader {
    glm::dvec3 position{0};        ///< In voxels.
    int view_distance = 65536;     ///< Voxels along each axis, up to 2^22. Each doubling adds a level.
    int chunks_across = 16;        ///< Of each level: an even number from 2 to 64. Costs grow as its square.
    Mesher mesher = Mesher::none;  ///< For `World::meshes`. Any other needs at least 6 chunks across.
};

/// A default one is null. One whose loader was removed is refused.
struct LoaderId {
    std::uint32_t number = 0;
    friend auto operator<=>(LoaderId, LoaderId) = default;
};

/// Work of the host's own for each chunk. Workers call it, many at once.
using ChunkStage = std::function<std::any(ChunkKey, const Chunk&)>;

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

/// A source of the host's own, for a world that is saved.
struct CustomGenerator {
    std::string name;
    int version = 0;  ///< Change it whenever the chunks change: a save of another version is refused.
    ChunkSource source;
    /// Those that the source's ids refer to. Their order may differ from when the world was saved.
    MaterialTable materials{};
    /// Saves each chunk as it is first made, so that it is never made again. Fixed when the world is created.
    bool store_every_chunk = false;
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
    /// Makes it one step of undo with the last commit, as for the rest of a stroke. Commits that hold only
    /// data by key are passed over.
    bool join_last = false;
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
    /// With workers, it is how long `update` helps to remesh edits.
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
    std::size_t undo_steps = 0, redo_steps = 0;
    std::size_t undo_bytes = 0, edit_bytes = 0;
    bool meshing = false;  ///< Whether some loader's meshes lag behind its chunks.
    std::size_t sections_queued = 0;
    std::uint64_t sections_meshed = 0;  ///< Ever, for the present loaders.
    std::size_t mesh_bytes = 0;  ///< Set aside for meshes: an estimate from the faces of the loaded chunks.
    /// In bytes, for `loaded_bytes`, `mesh_bytes` and `cached_bytes` together.
    std::size_t memory_budget = 0;
    bool detail_reduced = false;  ///< Whether the budget gives some loader less than it asks for.
};

/// One thread at a time may use a world; its snapshots go anywhere. What the source or a stage throws comes
/// out of `update` or `wait`, and that chunk is then air, but not in snapshots, until it is made again.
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

    /// With the present materials and models. Another thread may read it during the calls for streaming.
    [[nodiscard]] const Scene& scene() const;
    /// Fail as `MaterialTable`'s calls do. Like changes to the models, these are saved but never undone.
    [[nodiscard]] Result<MaterialId> add_material(Material material);
    [[nodiscard]] Result<> set_material(MaterialId id, Material material);
    /// To change at will. The reference lasts as long as the world.
    [[nodiscard]] Models& models();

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
    /// The same for a whole chunk, valid as `chunk`'s result is. That one lags until the next `update`.
    [[nodiscard]] const Chunk* current_chunk(ChunkPos position) const;

    /// For a smooth world, where its finest level is loaded. They do not see models.
    [[nodiscard]] std::optional<SurfaceSample> sample_surface(glm::dvec3 point) const;
    [[nodiscard]] std::optional<SurfaceHit> trace_surface(const Ray& ray) const;

    /// The finest chunks that have arrived within a loader's range, and the models at a frame of their
    /// animations. Each is rebuilt only after a change. Fails on an unknown id, or without `trees`.
    [[nodiscard]] Result<Snapshot> snapshot(LoaderId id, int frame = 0);

    /// The terrain within a loader's range, as of the last `update` or `wait`. Fails if it has no mesher.
    [[nodiscard]] Result<Meshes> meshes(LoaderId id) const;

    /// A box that holds all the terrain, not tightly. Nothing if it may have no end.
    [[nodiscard]] Result<std::optional<Box>> bounds();
    /// The terrain in a region, loaded or not. Fails if that takes more than 2^18 chunks, or more than
    /// the memory budget.
    [[nodiscard]] Result<Volume> volume(const Box& region, const VolumeOptions& options = {});

    [[nodiscard]] WorldStats stats() const;
    /// What went wrong in the background since the last call: damaged chunks, a journal on a full disk,
    /// or detail that the memory budget has no room for.
    [[nodiscard]] std::vector<Error> take_problems();

    // Editing.

    /// An empty one. Several may be open at once.
    [[nodiscard]] Edit edit();
    /// Applies all of the edit or none, as one step of undo, and empties it for further use. Voxels that it
    /// did not change keep their present value. Loaded chunks show it after the next `update`. A brush that
    /// met nothing is a step too; an edit in which no brush was used, and no data was placed, is none.
    [[nodiscard]] Result<> commit(Edit& edit, const CommitOptions& options = {});
    /// False if there is no step.
    [[nodiscard]] Result<bool> undo();
    [[nodiscard]] Result<bool> redo();

    /// The voxels and data that the last commit, undo or redo changed. The bytes are the same on any machine.
    [[nodiscard]] Result<std::vector<std::uint8_t>> export_commit() const;
    /// Commits those changes here. Materials are matched by name, and added if they are missing.
    [[nodiscard]] Result<> import_commit(std::span<const std::uint8_t> bytes);

    /// What `Edit::set_data` stored; empty if nothing.
    [[nodiscard]] Result<std::string> data(const std::string& key);
    [[nodiscard]] Result<std::vector<std::string>> data_keys();
    /// What `Edit::set_data_at` stored in a region of any size.
    [[nodiscard]] Result<std::map<VoxelPos, std::string>> data_in(const Box& region);

    // Files. When one of these fails nothing is lost: the work goes to the journal, and it can be called
    // again.

    /// Puts all that was committed on the disk, whole or not at all.
    [[nodiscard]] Result<> save();
    /// The same to another file, which becomes the world's. The old one stays as it was last saved.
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
    class State;
    explicit World(std::unique_ptr<State> state);

    std::unique_ptr<State> state_;
};

}  // namespace karst
