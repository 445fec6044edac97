#pragma once

#include <functional>

#include "karst/scene/scene.h"
#include "karst/world/edit.h"
#include "save/error.h"
#include "voxel/cells.h"
#include "voxel/overlay.h"

namespace karst {

/// The chunks that an `Edit` has read or written. Writes are a stroke until `keep`. Failures are thrown.
class Canvas {
public:
    /// The world's present chunks at these positions.
    using Load = std::function<std::vector<Chunk>(std::span<const ChunkPos>)>;

    struct Versions {
        Chunk read, kept;
        std::uint64_t read_after = 0;  ///< So many commits.

        /// The voxels that were changed here, over the chunk as it is now.
        [[nodiscard]] Chunk over(const Chunk& present) const;
    };

    /// `commits` counts the world's. Each chunk catches up with them when it is next used.
    Canvas(const Scene& scene, const std::uint64_t& commits, Load load)
        : scene_(&scene), commits_(&commits), load_(std::move(load)) {}

    [[nodiscard]] const Scene& scene() const { return *scene_; }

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

    /// What the stroke has added and removed.
    [[nodiscard]] Tally tally() const;
    /// For each chunk, the box in which the stroke has changed a distance or its sign.
    [[nodiscard]] std::vector<Box> changed_boxes() const;
    void keep();
    void drop() { stroke_.clear(); }

    [[nodiscard]] const std::map<ChunkPos, Versions>& chunks() const { return chunks_; }

    /// Whether a stroke was kept, even one that changed nothing.
    bool stroked = false;
    std::map<std::string, std::string> named_data;
    std::map<VoxelPos, std::string> placed_data;

private:
    /// Calls `visit(position, section, before, after)` for each section that the stroke has replaced.
    template <class Visit>
    void for_each_change(Visit visit) const;

    [[nodiscard]] bool is_current(ChunkPos position) const;

    const Scene* scene_;
    const std::uint64_t* commits_;
    Load load_;
    std::map<ChunkPos, Versions> chunks_;
    std::map<ChunkPos, Chunk> stroke_;
};

inline constexpr int max_edit_chunks = 1 << 15, max_sculpt_chunks = 1 << 12;

/// The chunks of the world that meet a box. Throws if there are more than `limit`.
[[nodiscard]] std::vector<ChunkPos> chunks_in(const Box& box, int limit = max_edit_chunks);

template <class Change>
void Canvas::rewrite(const Box& box, Change change) {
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
