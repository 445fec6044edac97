// A chunk at every coarser resolution, from which stand-ins are made when it finds no room on the device.
#pragma once

#include <array>
#include <unordered_map>
#include <vector>

#include "trace/tree/accel.h"

namespace karst::gpu {

/// How well a material fills a coarse cell. The later ones prevail over the earlier.
enum class Cover : std::uint8_t { none, sparse, clear, porous, opaque };

/// What the reduction needs to know of a table of materials. An unknown id is opaque and dark.
struct Covers {
    struct Entry {
        Cover cover = Cover::opaque;
        bool emits = false;

        bool operator==(const Entry&) const = default;
    };
    std::vector<Entry> entries;

    [[nodiscard]] Entry operator[](MaterialId id) const {
        if (id == air) return {Cover::none};
        return id < entries.size() ? entries[id] : Entry();
    }
    [[nodiscard]] std::uint64_t fingerprint() const;
    bool operator==(const Covers&) const = default;
};

/// A cell is filled if any voxel in it is, and lets no more light by than the most opaque of them. Its
/// material is the one with the most surface. It depends on no other chunk.
class CoarseChunk {
public:
    /// A chunk, and where it is in a coarser one, in its own widths.
    struct Tile {
        const CoarseChunk* chunk;
        glm::ivec3 place;
    };

    CoarseChunk(const Accel& accel, const ChunkTree& chunk, const Covers& covers);
    /// Of a chunk that is all of one material.
    explicit CoarseChunk(MaterialId id);

    /// Joins chunks that have each been halved from 1 to `chunk_shift` times. The rest is air.
    [[nodiscard]] static Channel join(std::span<const Tile> tiles, int halvings);

    /// The material of the one cell that is left at the end.
    [[nodiscard]] MaterialId material() const { return smallest_.back().front(); }
    /// Around all that is not air, in the cells of the original.
    [[nodiscard]] const Box& bounds() const { return bounds_; }

private:
    static constexpr int first_small = 3;

    std::array<Section, 8> halved_;  // In the order x, z, y.
    Section quartered_;
    std::array<std::vector<MaterialId>, chunk_shift + 1 - first_small> smallest_;  // Likewise.
    Box bounds_;
};

/// Coarse chunks by their content, made on demand within an allowance of work for each frame.
class CoarseChunks {
public:
    /// Starts a frame that may upload this much, and forgets the chunks that the last one did not ask about.
    void begin(std::size_t upload_bytes);
    /// Counts other work against the allowance, as the bytes of trees that take as long to reduce.
    void charge(std::size_t bytes) { spent_ += bytes; }
    [[nodiscard]] bool may_work() const { return spent_ <= allowance_; }

    /// `content` stands for the voxels and the covers. The result is null if it has not been made.
    const CoarseChunk* find(std::uint64_t content);
    /// The same, but makes it if the allowance lasts.
    const CoarseChunk* make(std::uint64_t content, const Accel& accel, const ChunkTree& chunk,
                            const Covers& covers);

private:
    struct Known {
        CoarseChunk chunk;
        bool used = true;
    };

    std::unordered_map<std::uint64_t, Known> known_;
    std::size_t allowance_ = 0, spent_ = 0;
};

/// Mixes a number into a hash, with the finaliser of SplitMix64 (Steele, Lea and Flood, 2014).
[[nodiscard]] constexpr std::uint64_t mixed_hash(std::uint64_t hash, std::uint64_t number) {
    hash += (number + 1) * 0x9E3779B97F4A7C15;
    hash = (hash ^ hash >> 30) * 0xBF58476D1CE4E5B9;
    hash = (hash ^ hash >> 27) * 0x94D049BB133111EB;
    return hash ^ hash >> 31;
}

}  // namespace karst::gpu
