#pragma once

#include "net/client/material_map.h"
#include "net/client/predictions.h"
#include "net/client/smoothing.h"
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

    /// For a change that the host has just made. Returns the request for it: what is shared of it, with the
    /// models that the server lacks.
    [[nodiscard]] Change predict(std::uint64_t request, const Change& change);
    /// For one that is no request: it has nothing to share, or only models that nothing shared shows yet.
    [[nodiscard]] bool keeps_local(const Change& change);
    /// The moves of shared instances that the host has made since the last call. They are to be that request.
    [[nodiscard]] Change take_moves(std::uint64_t request);

    /// The next update has all the contents that are to stay.
    void begin_connection(bool is_same_run);
    /// Returns the chunks whose hashes are wrong. The store must have settled.
    [[nodiscard]] std::vector<ChunkKey> apply(const Update& update, double shown_time);
    /// Moves the instances to where they were at a time of the server's.
    void show(double time);

    /// What it has of the chunks in an interest.
    [[nodiscard]] std::vector<std::pair<ChunkKey, std::uint64_t>> claims(const Interest& interest) const;
    [[nodiscard]] const MaterialMap& materials() const { return materials_; }
    /// Null for one that it has not been sent.
    [[nodiscard]] InstanceId local_instance(InstanceId on_server) const;

private:
    [[nodiscard]] Chunk confirmed_chunk(ChunkKey key);
    /// The server's chunks after an update.
    [[nodiscard]] std::map<ChunkKey, Chunk> updated_chunks(const Update& update,
                                                           std::vector<ChunkKey>& wrong);
    [[nodiscard]] Change server_contents(const Update& update, double shown_time);
    /// Adds removals of all that is shared and that the first update of a connection does not name.
    void add_removals(Change& state);
    /// Returns the data on voxels that an update sets or removes.
    [[nodiscard]] VoxelData updated_data(const Update& update);
    /// Gathers the moves that the host has made, so that Karst's own can be told from them.
    void read_moves();

    World world_;
    Store& store_;
    ChangeCursor moves_;
    MaterialMap materials_;
    Predictions predictions_;
    std::map<ChunkKey, std::uint64_t> held_;      // The chunks that it has been sent, with their hashes.
    std::map<InstanceId, InstanceId> instances_;  // By the server's ids.
    std::set<ModelId> local_models_;              // The server has not heard of them.
    std::map<InstanceId, Track<Pose>> tracks_;
    std::set<InstanceId> moved_, pushed_;         // By the host, and not yet in a request.
    std::map<InstanceId, std::uint64_t> moving_;  // With the last request that moves each.
    bool awaits_all_ = true;
};

}  // namespace karst::net
