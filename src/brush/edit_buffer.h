#pragma once

#include <functional>

#include "core/fail.h"
#include "karst/brush/voxel_edit.h"
#include "voxel/cells.h"
#include "voxel/overlay.h"
#include "voxel/voxel_set.h"

namespace karst {

/// The voxels that an edit starts from, and the rules that they follow. Its functions throw if they cannot
/// read.
struct EditSource {
    [[nodiscard]] static EditSource of(Volume volume, MaterialTable materials, bool smooth);

    std::shared_ptr<const MaterialTable> materials;
    bool smooth = false;
    std::uint32_t seed = 0;  ///< For the noise in shapes.
    Volume volume{};         ///< The voxels, unless there is a `read`.

    // These are for a world.
    std::function<std::vector<Chunk>(std::span<const ChunkPos>)> read{};
    /// It grows whenever the voxels may have changed. Each chunk of the edit catches up when it is next used.
    const std::uint64_t* revision = nullptr;
    std::function<const VoxelSet&()> data_positions{};
    std::function<std::string(VoxelPos)> data_at{};
    std::function<void(const Box&)> before_data_in{};
};

/// The chunks that an edit has read or written. Writes form a stroke, which is either kept or dropped whole.
/// Failures are thrown.
class EditBuffer {
public:
    struct Versions {
        Chunk read, kept;
        std::uint64_t revision = 0;  ///< Of the source, when `read` was.

        [[nodiscard]] bool changed() const { return !share_sections(read, kept); }
    };

    explicit EditBuffer(EditSource source) : source_(std::move(source)) {}

    [[nodiscard]] const EditSource& source() const { return source_; }
    [[nodiscard]] const MaterialTable& materials() const { return *source_.materials; }

    /// Reads chunks together, which is faster.
    void load(std::vector<ChunkPos> positions);
    /// Valid until that chunk is set.
    [[nodiscard]] const Chunk& get(ChunkPos position);
    /// The whole chunks that meet a box.
    [[nodiscard]] Volume gather(const Box& box);

    void set(ChunkPos position, Chunk chunk);
    /// Calls `change(VoxelPos, std::uint16_t& id, std::uint16_t& nearness)` for each voxel of a box.
    template <class Change>
    void rewrite(const Box& box, Change change);

    /// Takes the liquid out of the voxels that the stroke has given another material. One that shared its
    /// voxel with something that is gone stays, if it `is_spared`.
    void displace_liquids(const std::function<bool(MaterialId)>& is_spared);

    /// What the stroke has added and removed.
    [[nodiscard]] Tally tally() const;
    /// For each chunk, the box in which the stroke has changed a distance or its sign.
    [[nodiscard]] std::vector<Box> changed_boxes() const;
    /// Has the stroke replace a voxel's data. Empty bytes remove it.
    void paste_data(VoxelPos p, std::string bytes) { pasted_data_[p] = std::move(bytes); }
    /// Returns the data that the stroke has removed or replaced. If it throws, nothing is kept.
    VoxelData keep();
    void drop();

    void set_data(VoxelPos p, std::string bytes);
    [[nodiscard]] VoxelData data_in(const Box& box) const;

    [[nodiscard]] const std::map<ChunkPos, Versions>& chunks() const { return chunks_; }
    /// What it has set. An empty entry is a removal.
    [[nodiscard]] const std::map<VoxelPos, std::string>& data() const { return data_; }
    /// Whether a stroke was kept, even one that changed nothing.
    [[nodiscard]] bool stroked() const { return stroked_; }
    /// Heap bytes. It looks at every chunk.
    [[nodiscard]] std::size_t memory_bytes() const;

private:
    /// Calls `visit(position, section, before, after)` for each section that the stroke has replaced.
    template <class Visit>
    void for_each_change(Visit visit) const;

    [[nodiscard]] bool is_current(ChunkPos position) const;

    [[nodiscard]] std::uint64_t revision() const {
        return source_.revision != nullptr ? *source_.revision : 0;
    }
    [[nodiscard]] const VoxelSet& source_data() const;
    [[nodiscard]] std::string data_at(VoxelPos p) const;
    void drop_data_at(VoxelPos p) {
        if (!data_at(p).empty()) paste_data(p, "");
    }

    EditSource source_;
    std::map<ChunkPos, Versions> chunks_;
    std::map<ChunkPos, Chunk> stroke_;
    std::map<VoxelPos, std::string> data_, pasted_data_;
    VoxelSet data_positions_;  // The keys of `data_`.
    bool stroked_ = false;
};

inline constexpr int max_edit_chunks = 1 << 15, max_sculpt_chunks = 1 << 12;

/// The chunks of the world that meet a box. Throws if there are more than `limit`.
[[nodiscard]] std::vector<ChunkPos> chunks_in(const Box& box, int limit = max_edit_chunks);
/// Throws as that does for a region of so many chunks.
void check_chunk_count(double count, int limit);

template <class Change>
void EditBuffer::rewrite(const Box& box, Change change) {
    for (const ChunkPos position : chunks_in(box)) {
        const Chunk before = get(position);
        ChunkSections after(before);
        const Box inside = intersection(box, Box::cube(voxel_at(position), chunk_side));
        for_each_cell(inside, section_side, [&](VoxelPos corner) {
            const int s = child_index(corner.x, corner.y, corner.z, 4);
            const SectionCells old(before, s);
            SectionCells cells = old;
            for_each_voxel(intersection(inside, Box::cube(corner, section_side)), [&](VoxelPos p) {
                const int index = Section::index_of(p.x, p.y, p.z);
                change(p, cells.ids[index], cells.nearness[index]);
            });
            if (cells.ids != old.ids) after.ids[s] = Section(cells.ids);
            if (cells.nearness != old.nearness) after.nearness[s] = Section(cells.nearness);
        });
        set(position, after.finish());
    }
}

}  // namespace karst
