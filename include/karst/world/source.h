// The host's own code in a world: where chunks come from, and what is made of them. Workers call it, many at
// once. docs/worlds.md is the guide.
#pragma once

#include <any>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "karst/voxel/chunk_source.h"
#include "karst/voxel/material.h"

namespace karst {

class MaterialRegistry;

/// The chunk that a generator is asked for. One that adds no materials can take a plain `ChunkKey`.
struct ChunkRequest : ChunkKey {
    ChunkRequest(ChunkKey key, MaterialRegistry* registry = nullptr) : ChunkKey(key), registry_(registry) {}

    /// The id of the world's material of this name. If there is none yet, this one is added, so ids may
    /// depend on the order in which chunks are made. So are the `textures` whose names the world lacks. Fails
    /// as `MaterialTable::add` does.
    [[nodiscard]] Result<MaterialId> material(const Material& material, const Textures& textures = {}) const;
    /// The same request for another chunk.
    [[nodiscard]] ChunkRequest with_key(ChunkKey key) const { return {key, registry_}; }

private:
    MaterialRegistry* registry_;
};

/// As `ChunkSource`. It fails by throwing an `Exception`, as `must` does.
using RequestSource = std::function<Chunk(const ChunkRequest&)>;

/// A source of the host's own, for a world that is saved.
struct CustomGenerator {
    std::string name;
    int version = 0;  ///< Change it whenever the chunks change: a save of another version must be upgraded.
    RequestSource source;
    /// Those that the source's ids refer to. Their order may differ from when the world was saved.
    MaterialTable materials{};
    /// Saves each chunk as it is first made, so that it is never made again. Fixed when the world is created.
    bool store_every_chunk = false;
    /// For a source that has only the finest level, such as one that reads a file: a box that holds all its
    /// voxels. It is then asked only for chunks of level 0 that meet the box, and Karst makes the coarse
    /// levels from those. A far view thus reads all of the box that it covers.
    std::optional<Box> finest_only{};

    /// For a source with an end: boxes that hold all its voxels, not tightly.
    std::optional<std::vector<Box>> extent{};
    /// Any bytes that it takes to make this generator again. They are saved, for
    /// `OpenOptions::find_generator`.
    std::string settings{};
    /// For a source of which some chunks take long, as a coarse one does that must read many files. It says
    /// whether `source` can make the chunk at once. If not, and it `may_work`, it does a small part of the
    /// work. Such chunks wait for all others, and hold up neither a save nor the closing of the world.
    std::function<bool(const ChunkRequest&, bool may_work)> prepare{};
    /// What it has got over since the last call, such as damage that it left out, for `World::take_problems`.
    std::function<std::vector<Error>()> take_problems{};
};

/// The chunk that a stage works on, and the 26 of its level around it. A stage that needs only its own can
/// take a plain `Chunk`. Neighbours are read when they are first asked for, loaded or not, and the stage runs
/// again when an edit comes near what it has read of them.
class StageChunk : public Chunk {
public:
    /// Each part of the offset is -1, 0 or 1. One that cannot be read, or lies outside the world, is air.
    [[nodiscard]] const Chunk& neighbor(glm::ivec3 offset) const;
    /// The id in a cell, counted from this chunk's lowest. Each coordinate is from -64 to 127.
    [[nodiscard]] MaterialId get(glm::ivec3 cell) const;

private:
    friend class Pipeline;
    struct Neighbors;

    StageChunk(const Chunk& own, Neighbors& neighbors) : Chunk(own), neighbors_(&neighbors) {}

    Neighbors* neighbors_;
};

/// Work of the host's own for each chunk. The chunk is valid only during the call.
using ChunkStage = std::function<std::any(ChunkKey, const StageChunk&)>;

}  // namespace karst
