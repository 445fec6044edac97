#pragma once

#include <unordered_map>

#include "net/protocol/messages.h"
#include "world/store/store.h"

namespace karst::net {

/// What one client has of the world's contents: all but its voxels and their data.
struct SceneSubscription {
    std::unordered_map<std::uint32_t, ModelId> instances;  ///< By number, with the model that each shows.
    std::map<ModelId, int> models;                         ///< With the number of those that show each.
    std::map<ModelId, std::shared_ptr<const ModelSet>> sent_models;  ///< As they were last sent.
    std::set<JointId> joints;
    std::size_t material_count = 1;

    /// What may differ from the client's. The next update has the present state of each.
    struct Outdated {
        std::set<InstanceId> instances;
        std::set<ModelId> models;
        std::set<JointId> joints;
        std::set<MaterialId> materials;
        std::set<std::string> textures, data;
        bool lighting = false;

        void add(const Change& change);
        void add(const Outdated& more);
    };
    Outdated outdated;
};

/// Works out the contents to send. An instance goes, with its children, to the clients who see its cell: a
/// chunk of a level that suits its size. Rounds are as for a `TerrainFeed`.
class SceneFeed {
public:
    explicit SceneFeed(Store& store);

    void note(const Change& change);

    /// For a new client.
    void subscribe(SceneSubscription& client) const;
    void follow(const Interest& interest, SceneSubscription& client) const;

    void begin_round();
    void write(const Interest& interest, SceneSubscription& client, Update& update);
    void skip(const Interest& interest, SceneSubscription& client) const;

private:
    [[nodiscard]] const Models& models() const { return store_.scene().models; }
    /// Null if it is gone or transient.
    [[nodiscard]] const Instance* shared(InstanceId id) const;
    [[nodiscard]] InstanceId root_of(InstanceId id) const;
    [[nodiscard]] double radius_of(ModelId id);
    /// Files an instance under its cell if it has no parent, and takes it out otherwise.
    void place(InstanceId id);
    void add_tree(InstanceId root, std::set<InstanceId>& ids) const;
    [[nodiscard]] bool is_seen(InstanceId id, const Interest& interest,
                               const SceneSubscription& client) const;
    /// Marks what this round has changed, and the trees that have come into view or left it.
    void mark(const Interest& interest, SceneSubscription& client) const;

    void write_instances(const Interest& interest, SceneSubscription& client, Change& state) const;
    void write_models(const std::set<ModelId>& unsure, SceneSubscription& client, Change& state) const;
    void write_joints(SceneSubscription& client, Change& state) const;
    void write_rest(SceneSubscription& client, Change& state, Update& update) const;

    struct Round {
        SceneSubscription::Outdated changed;
        std::set<InstanceId> relocated;  ///< They have another cell.
        std::map<InstanceId, InstanceState> moved;
    };

    Store& store_;
    std::map<InstanceId, ChunkKey> cell_of_;
    std::map<ChunkKey, std::set<InstanceId>> cells_;
    ChunkIndex occupied_;
    std::map<ModelId, double> radii_;
    mutable std::map<InstanceId, InstanceId> roots_;  // Those looked up since the last change.
    Round gathering_, round_;
};

}  // namespace karst::net
