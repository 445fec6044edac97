#pragma once

#include "world/stream/clipmap.h"
#include "world/stream/residents.h"
#include "world/view/mesh_round.h"

namespace karst {

/// The last stage of the pipeline, for one loader: chooses a level for each place, and has it meshed.
class MeshStage {
public:
    struct Sources {
        const Clipmap& clipmap;
        const Residents& residents;
        const BlockTypes& types;
        JobSystem* jobs;
    };

    MeshStage() = default;
    MeshStage(const MeshStage&) = delete;
    MeshStage& operator=(const MeshStage&) = delete;
    ~MeshStage() { start_afresh(); }

    /// The meshes stay until new ones are ready.
    void follow(Mesher mesher, const Clipmap& before, const Clipmap& clipmap);
    void note(const ChunkChange& change);
    void note_new_types() { new_types_ = true; }

    /// Starts on at most `sections`. The caller helps while it `has_time`, if there are no workers or if
    /// edits are waiting to show.
    void update(const Sources& sources, std::size_t sections, const std::function<bool()>& has_time);
    /// Meshes all that has arrived.
    void settle(const Sources& sources);

    [[nodiscard]] const Meshes& meshes() const { return meshes_; }
    void report(WorldStats& stats) const;

private:
    using Keys = std::unordered_set<ChunkKey, HashChunkKey>;

    [[nodiscard]] bool has_work() const { return reselects_ || new_types_ || !replaced_.empty(); }
    void start_afresh();
    void select(const Sources& sources, std::size_t quota);
    [[nodiscard]] Keys choose_splits(const Sources& sources, const Keys& nodes, std::size_t quota);
    void begin_round(const Sources& sources, std::size_t quota);
    void end_round();

    Mesher mesher_ = Mesher::none;
    std::shared_ptr<Remesher> remesher_;
    std::shared_ptr<MeshRound> round_;
    Keys roots_, replaced_;
    bool reselects_ = true, new_types_ = false, urgent_ = false;
    Meshes meshes_;
    std::uint64_t sections_meshed_ = 0;
};

}  // namespace karst
