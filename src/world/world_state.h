// Its streaming is in world.cpp, its memory budget in world_budget.cpp, its meshes in world_meshes.cpp, its
// edits in world_edits.cpp, and its files in world_files.cpp.
#pragma once

#include <map>

#include "save/scene_codec.h"
#include "world/clipmap.h"
#include "world/detail_limit.h"
#include "world/history.h"
#include "world/mesh_estimate.h"
#include "world/mesh_stage.h"
#include "world/pipeline.h"
#include "world/residents.h"
#include "world/terrain.h"

namespace karst {

class World::State {
public:
    struct View {
        Loader loader;         // What the host asks for.
        Clipmap clipmap;       // What it gets, under `detail`.
        Clipmap prefetched{};  // The top level that it will have under `next_detail`.
        MeshEstimate meshes{};
        Snapshot snapshot{};
        std::uint64_t snapshot_version = 0;  // Of `residents`; 0 if it is out of date.
    };

    State(save::SaveFile file, WorldOptions options);
    State(const State&) = delete;
    State& operator=(const State&) = delete;
    ~State();

    Result<View*> view(LoaderId id);
    /// Gives a view the chunks that a valid loader may have.
    void follow(LoaderId id, const Loader& loader);
    void move(View& view, const Clipmap& next);
    void prefetch(View& view, const Clipmap& next);
    void show(WorkPointer work);
    void reschedule();
    /// Shows the chunks that commits changed, and asks for the coarse ones that upkeep changed.
    /// Returns how many it showed, as does the next.
    std::size_t show_edits(std::size_t limit = std::numeric_limits<std::size_t>::max());
    std::size_t show_finished(std::size_t limit = std::numeric_limits<std::size_t>::max());
    /// Works until these wanted chunks are current, or the budget has dropped them.
    void load_first(const Box& chunks, int level);
    /// Works until all that the budget allows is loaded. False if `progress` stopped it.
    bool load_all(const std::function<bool(float)>& progress);

    [[nodiscard]] std::vector<Loader> loaders() const;
    [[nodiscard]] std::size_t mesh_bytes() const;
    [[nodiscard]] std::size_t used_bytes() const;
    [[nodiscard]] bool over_budget() const;
    /// Lowers the detail for as long as the loaded chunks overrun the budget.
    void keep_to_budget();
    /// Leaves what the loaded chunks do not need to the cache and the pipeline.
    void share_spare_memory();
    /// Raises the detail by a step if there may be room, and returns whether it did. Loading must have caught
    /// up.
    bool restore_detail();
    [[nodiscard]] bool may_have_room();
    /// Another limit may bring another top level. That is loaded first, so that no hole opens at the horizon.
    void begin_detail_change(DetailLimit next);
    /// False while a change still waits for its top levels.
    bool end_detail_change();
    [[nodiscard]] bool has_horizon(const Clipmap& clipmap) const;
    /// Makes the chunks whose trees did not fit the pool again, once it has room.
    void retry_trees();
    /// As `gather_volume`, within the budget.
    Result<Volume> gather(std::span<const ChunkPos> positions, const ChunkSource& source,
                          std::optional<Mesher> drawn_with);

    const BlockTypes& present_block_types();
    /// Before the loader's view moves to `next`.
    void follow_with_meshes(LoaderId id, Mesher mesher, const Clipmap& next);
    /// Tells the mesh stages of the chunks and materials that have changed.
    void brief_meshers();
    void update_meshes(std::size_t sections, const std::function<bool()>& has_time);
    void settle_meshes();

    /// The present chunks of the finest level, loaded or not. Throws if one cannot be read, as do the next.
    std::vector<Chunk> read(std::span<const ChunkPos> positions);
    std::map<LocalPos, std::string> placed_data(ChunkPos position);
    /// Makes the canvas's changes the world's, and notes them in `last_step`.
    void install(const Canvas& canvas);
    /// Goes to one side of a step.
    void replay(const Step& step, int side);

    /// Sets up a world that has no file yet.
    void begin(save::Origin origin, ChunkSource source);
    /// Sets up a world from its file.
    void load(const OpenOptions& options);
    /// Commits these, with the materials and the models if they have changed.
    void store(Records::Changes records = {});
    Result<> write(const Records::Write& how, bool saves);

    JobSystem* jobs;
    std::size_t memory_budget;
    Scene scene;  // With the present materials and models.
    std::optional<save::GeneratorLabel> generator;
    std::shared_ptr<Terrain> terrain;
    Residents residents;
    History history;
    std::shared_ptr<Pipeline> pipeline;

    std::map<std::uint32_t, View> views;
    std::uint32_t last_loader = 0;
    std::vector<ChunkChange> changes;

    /// How things stood when the detail was last lowered.
    struct Overrun {
        std::optional<std::size_t> bytes;  // In use once loading had caught up again.
        std::vector<Loader> loaders;
    };
    DetailLimit detail;
    std::optional<DetailLimit> next_detail;
    std::optional<Overrun> last_overrun;
    bool reported_detail = false, reported_trees = false;

    std::map<std::uint32_t, MeshStage> mesh_stages;  // By loader.
    std::size_t changes_briefed = 0;                 // Of those that `residents` holds.
    std::shared_ptr<const BlockTypes> block_types;   // Null when the materials have changed.

    Snapshot posed_models;
    std::pair<std::shared_ptr<const void>, int> posed_for;  // The models' version, and the frame.

    std::uint64_t commits = 0;
    Step last_step;
    std::map<std::string, std::string> last_named_data;

    std::shared_ptr<const Models> stored_models = std::make_shared<Models>();
    std::chrono::steady_clock::time_point stored_at{};
    bool materials_changed = false, unsaved = false;
};

}  // namespace karst
