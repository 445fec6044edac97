// The state that an edit script has beyond that of a scene.
#pragma once

#include "karst/script/edit_script.h"
#include "script/simulation/run_simulation.h"
#include "script/simulation/ways.h"

namespace karst::script {

/// The world that a script edits, and what it has not committed yet.
struct Editor {
    World& world;
    OnCommit on_commit;
    const ScriptServer* server = nullptr;  ///< Null unless the world is a copy of a server's.
    Edit edit = world.edit();
    bool has_models = false;  ///< Whether the edit may have changed them.
    std::map<std::shared_ptr<const ModelSet>, ModelId> model_ids{};
    std::uint64_t commits = 0;
    /// Since the edit's memory was last measured, the most chunks that it can have gained.
    double unmeasured_chunks = 0;
    std::optional<ChunkPos> last_chunk{};  ///< Of the last call for one voxel.
    /// The shapes and fields made since they were last measured, in the unit of `charge`.
    std::size_t unmeasured_nodes = 0;
    ChangeCursor changes = world.follow({.joined = true});
    Disturbance disturbance{};  ///< Since the last simulation, as of the last commit.
    std::optional<Liquids> liquids{};
    Ways ways{};

    [[nodiscard]] Models& models() {
        has_models = true;
        return edit.models();
    }
    /// Gives the world the materials that the script has declared since the last call.
    [[nodiscard]] Result<> share(const MaterialTable& materials) const;
    /// Whether the world is from Minecraft, and so has a material for any block that is named.
    [[nodiscard]] bool knows_blocks() const;
    /// The material of a name. In such a world it is added if it is a block's, so a name means the same
    /// whatever has been read.
    [[nodiscard]] Result<std::optional<MaterialId>> look_for(std::string_view name,
                                                             MaterialTable& materials) const;
    /// Gives the script the materials that the world has gained from its server or its source. Their ids then
    /// agree again.
    void adopt_materials(MaterialTable& materials) const;
    /// Ends a step of undo, and stores it.
    [[nodiscard]] Result<> commit();
    /// Saves or flushes, if there is a file and anything to save. With a server, it waits for that to save.
    [[nodiscard]] Result<> store() const;
};

}  // namespace karst::script
