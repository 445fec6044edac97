#pragma once

#include "net/client/material_map.h"
#include "net/client/moving_instances.h"
#include "world/world_state.h"

namespace karst::net {

/// A client's world: the server's state, with the client's unanswered changes over it. Each update replaces
/// the former, and those changes are made again, so one that the server has answered leaves no trace of its
/// own. The world's feed shows only the difference. Failures are thrown.
class Replica {
public:
    explicit Replica(World world);
    Replica(const Replica&) = delete;
    Replica& operator=(const Replica&) = delete;

    [[nodiscard]] World& world() { return world_; }
    [[nodiscard]] Store& store() { return store_; }
    [[nodiscard]] MovingInstances& moving() { return moving_; }

    /// For a change that the host has just made: what of it is shared. Models that came through
    /// `World::models` are not, until a shared instance shows them.
    [[nodiscard]] Change shared_part(Change change);
    /// Keeps that part until the request is answered. Returns it with the models that the server lacks.
    [[nodiscard]] Change predict(std::uint64_t request, Change shared);

    /// The next update has all the contents that are to stay.
    void begin_connection(bool is_same_run);
    /// The predictions up to `applied` end. Returns the chunks whose hashes are wrong. The store must have
    /// settled.
    [[nodiscard]] std::vector<ChunkKey> apply(const Update& update, std::uint64_t applied, double shown_time);

    /// The interest, with what it has of the chunks that were not in the one before.
    [[nodiscard]] Interest with_claims(Interest interest, const Interest& before) const;
    [[nodiscard]] const MaterialMap& materials() const { return materials_; }
    /// Null for one that it has not been sent.
    [[nodiscard]] InstanceId local_instance(InstanceId on_server) const;

private:
    [[nodiscard]] Chunk confirmed_chunk(ChunkKey key);
    /// The server's chunks after an update.
    [[nodiscard]] std::map<ChunkKey, Chunk> updated_chunks(const Update& update,
                                                           std::vector<ChunkKey>& wrong);
    [[nodiscard]] Change server_contents(const Update& update, double shown_time);
    /// Makes whole models of those that an update has as differences.
    void complete_models(Change& state);
    /// Adds removals of all that is shared and that the first update of a connection does not name.
    void add_removals(Change& state);
    /// Returns the data on voxels that an update sets or removes.
    [[nodiscard]] VoxelData updated_data(const Update& update);

    World world_;
    Store& store_;
    MaterialMap materials_;
    Predictions predictions_;
    MovingInstances moving_;
    ChunkIndex held_index_;
    std::map<ChunkKey, std::uint64_t> held_;      // The chunks that it has been sent, with their hashes.
    std::map<InstanceId, InstanceId> instances_;  // By the server's ids.
    std::map<ModelId, std::shared_ptr<const ModelSet>> sent_models_;  // The server's, as of the last update.
    std::set<ModelId> local_models_;                                  // The server has not heard of them.
    std::map<ModelId, std::uint64_t> offered_models_;  // They were local until this unanswered request.
    bool awaits_all_ = true;
};

}  // namespace karst::net
