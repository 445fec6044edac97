// The region files of one dimension. Each holds 32x32 of the game's chunks, which are 16 blocks wide and as
// high as the world (Minecraft wiki, "Region file format").
#pragma once

#include <fstream>
#include <future>
#include <list>

#include "formats/file_tree.h"
#include "formats/minecraft/anvil/chunk_compression.h"

namespace karst::minecraft {

/// A place on the ground plan, in regions, in the game's chunks or in columns.
struct PlanPos {
    int x = 0, z = 0;

    [[nodiscard]] constexpr PlanPos operator>>(int shift) const { return {x >> shift, z >> shift}; }
    friend constexpr auto operator<=>(PlanPos, PlanPos) = default;
};

/// From the game's chunks to regions, and from blocks to those chunks.
inline constexpr int region_shift = 5, game_chunk_shift = 4;

/// The place that a name such as "r.0.-1.mca" gives. Nothing for another name, or a place outside any world.
[[nodiscard]] std::optional<PlanPos> region_named(std::string_view name);

struct Region {
    std::string name;         ///< In the tree.
    FileTree::Status status;  ///< When the world was opened.
};

/// An open region file. One thread at a time may use it. The game may write to the file meanwhile.
class RegionFile {
public:
    /// The NBT of a chunk, which lies in `room`. Only the low five bits of its place count, unless it has a
    /// file of its own. Empty if the game has not saved it. Throws if it is damaged.
    [[nodiscard]] std::span<const std::uint8_t> read(PlanPos chunk, ChunkUnpacker& unpacker,
                                                     std::vector<std::uint8_t>& room);
    /// The chunks that the game has saved, counted from the region's corner. Those saved last come first.
    [[nodiscard]] std::vector<PlanPos> saved_chunks();

private:
    friend class Regions;

    /// Shorter than `count` at the end of the file. Valid until the next call.
    std::span<const std::uint8_t> bytes_at(std::uint64_t offset, std::size_t count);
    [[nodiscard]] std::span<const std::uint8_t> read_once(PlanPos chunk, ChunkUnpacker& unpacker,
                                                          std::vector<std::uint8_t>& room);
    void read_header();

    const FileTree* tree_ = nullptr;
    std::string folder_;
    std::ifstream stream_;
    std::shared_ptr<const std::vector<std::uint8_t>> unzipped_;  // In place of the stream.
    std::vector<std::uint8_t> header_, buffer_;
};

/// Any thread may use it. Failures throw.
class Regions {
public:
    Regions(std::shared_ptr<const FileTree> tree, std::map<PlanPos, Region> regions)
        : tree_(std::move(tree)), regions_(std::move(regions)) {}

    [[nodiscard]] const std::map<PlanPos, Region>& all() const { return regions_; }
    /// It must not outlive this object.
    [[nodiscard]] RegionFile open(const Region& region) const;
    /// Whether its file is still as it was when the world was opened.
    [[nodiscard]] bool is_unchanged(const Region& region) const;

private:
    using Unzipped = std::shared_ptr<const std::vector<std::uint8_t>>;

    struct Recent {
        std::string name;
        std::uint64_t size;
        std::shared_future<Unzipped> bytes;  // The first thread to ask unpacks them. A failure is kept too.
    };

    [[nodiscard]] Unzipped unzipped(const Region& region) const;

    std::shared_ptr<const FileTree> tree_;
    std::map<PlanPos, Region> regions_;
    mutable std::mutex mutex_;
    mutable std::list<Recent> recent_;  // The last used is first.
};

}  // namespace karst::minecraft
