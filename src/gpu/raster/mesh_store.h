// Streams meshes to the device, within a budget for each frame.
#pragma once

#include <map>

#include "gpu/raster/mesh_pool.h"
#include "gpu/raster/stand_in_meshes.h"
#include "karst/gpu/renderer.h"

namespace karst::gpu {

/// Keeps the terrain's meshes and the models' on the device. New terrain goes up over as many frames as it
/// needs, and shows only when all of it is there, so that it always fits together. If the pool cannot hold
/// everything, stand-ins take the place of some meshes, and each shows as it arrives.
class MeshStore {
public:
    /// Returns whether what is on show has changed, apart from where the models are.
    bool update(Commands& commands, const Frame& frame, const RenderSettings& settings, bool new_materials);

    void clear();

    [[nodiscard]] const MeshPool& pool() const { return pool_; }
    /// What to draw in place of a chunk of the terrain or of a model, or null.
    [[nodiscard]] const CoarseMesh* stand_in_for(const ChunkMesh* mesh) const {
        return stand_ins_.find(mesh);
    }
    /// Some of its chunks, and of the models', may not be in the pool.
    [[nodiscard]] const Meshes& terrain() const { return shown_; }
    [[nodiscard]] const Meshes& of_model(const PlacedVolume& placed) const {
        return models_.at({placed.volume, placed.materials}).meshes;
    }
    void report(RenderStats& stats) const;

private:
    struct Model {
        std::shared_ptr<const BlockTypes> types;
        Meshes meshes;
        bool has_distances = false;
        std::shared_ptr<const Volume> voxels{};  // That of its trees, which copies of a volume share.
    };
    using ModelKey = std::pair<std::shared_ptr<const Volume>, std::shared_ptr<const MaterialTable>>;

    bool follow_models(const Frame& frame, bool new_materials);
    /// `known` has the models that may be used again, by their `voxels`.
    [[nodiscard]] Model model_for(const std::shared_ptr<const Volume>& voxels, const MaterialTable& materials,
                                  const std::shared_ptr<const BlockTypes>& types,
                                  const std::multimap<const Volume*, const Model*>& known) const;
    void await(const Meshes& meshes, glm::dvec3 eye);
    void release_unused();
    bool upload_awaited(Commands& commands, const RenderSettings& settings);
    bool make_room(Commands& commands, const Meshes& terrain, std::size_t limit);
    bool stream_whole(Commands& commands, const Frame& frame, const RenderSettings& settings,
                      bool new_models);
    void stream_reduced(Commands& commands, const Frame& frame, const RenderSettings& settings);

    MeshPool pool_;
    StandInMeshes stand_ins_;
    Meshes asked_, shown_, coming_;
    std::vector<std::shared_ptr<const ChunkMesh>> awaited_;  // Of `coming_`, the nearest last.
    std::map<ModelKey, Model> models_;
    bool smooths_models_ = false;  // Those that have distances.
    std::size_t limit_ = 0, uploaded_ = 0;
};

}  // namespace karst::gpu
