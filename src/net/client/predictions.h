#pragma once

#include <deque>

#include "world/store/store.h"

namespace karst::net {

/// A client's changes that the server has yet to answer, and what the server has in the places that they
/// cover.
class Predictions {
public:
    /// What an update says that the server has now, in the client's ids.
    struct Truth {
        std::map<ChunkPos, Chunk> chunks{};
        VoxelData voxel_data{};
        /// Only its sides after count. An instance that has no body here has none.
        Change contents{};
    };

    explicit Predictions(Store& store) : store_(store) {}

    /// The change has just been made.
    void add(std::uint64_t request, std::shared_ptr<const Change> change);
    /// Null if no prediction covers it.
    [[nodiscard]] const Chunk* confirmed(ChunkPos position) const;
    /// The places in a box where the server may have data on a voxel.
    [[nodiscard]] std::vector<VoxelPos> data_in(const Box& box) const;

    /// Whether they have given an instance another pose.
    [[nodiscard]] bool moves(InstanceId id) const;
    /// For an instance that they have moved or removed.
    void set_confirmed_pose(InstanceId id, const Pose& pose);
    /// Adds removals of all that they have removed, unless the state names it.
    void name_what_they_removed(Change& state) const;

    /// Drops the changes up to `applied`, and makes the world the truth with the others over it. The store
    /// must have settled. It throws only if a chunk cannot be read, and then has changed nothing.
    void reconcile(std::uint64_t applied, Truth truth);

private:
    struct Prediction {
        std::uint64_t request;
        std::shared_ptr<const Change> change;
        bool has_contents;  ///< Whether it changes more than voxels and data.
    };
    using Chunks = std::map<ChunkPos, Chunk>;
    /// For data by key and for data on voxels.
    template <class Key>
    using Texts = std::map<Key, std::string>;

    /// `expected` is what the answered changes should have made of their chunks.
    [[nodiscard]] ChunkEdits reconcile_chunks(const Chunks& truth, const Chunks& expected,
                                              std::span<const Chunk> present, Change& done);
    template <class Key>
    void reconcile_data(Texts<Key> truth, Texts<Key>& confirmed,
                        std::map<Key, Transition<std::string>> Change::* part, Change& done);
    void reconcile_contents(const Change& truth, Change& done);

    Store& store_;
    std::deque<Prediction> waiting_;
    std::map<ChunkPos, Chunk> chunks_;
    Texts<VoxelPos> voxel_data_;
    Texts<std::string> data_;
    Change contents_;  // All that the predictions have done to the rest.
};

}  // namespace karst::net
