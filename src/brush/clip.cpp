#include "brush/brushes.h"
#include "voxel/graph/grid_transform.h"
#include "voxel/nearness.h"

namespace karst {
namespace {

/// From the voxels of the turned clip, counted from its lowest, back to those of the clip.
GridTransform unturn(const PasteOptions& options, glm::ivec3 size) {
    GridTransform back{.negated = options.mirror};
    for (int turn = 0; turn < (options.quarter_turns & 3); ++turn)
        back = back * GridTransform{{2, 1, 0}, {true, false, false}};
    for (int a = 0; a < 3; ++a) back.shift[a] = back.negated[a] ? size[a] : 0;
    return back;
}

/// Gathers the liquids of voxels whose ids a stroke has written, and then writes those too.
class LiquidCopy {
public:
    /// `replaced` is the chunk that holds `to`, as it was before the stroke.
    void add(const Chunk& source, VoxelPos from, const Chunk& replaced, VoxelPos to) {
        if (!source.has_liquid_levels() && !replaced.has_liquid_levels()) return;
        const LiquidCell cell = liquid_cell(source, local_of(from));
        const LiquidCell old = liquid_cell(replaced, local_of(to));
        if (cell.liquid == old.liquid && cell.fill == old.fill) return;
        cells_[{chunk_of(to), child_index(to.x, to.y, to.z, 4)}].emplace_back(
            Section::index_of(to.x, to.y, to.z), cell);
    }

    void write(EditBuffer& buffer) const {
        for (const auto& [place, list] : cells_) {
            ChunkSections chunk(buffer.get(place.first));
            ChunkSection section = chunk.get(place.second);
            LiquidCells cells = section.matter();
            for (const auto& [index, cell] : list) cells.set(index, cell);
            section.set_matter(cells);
            chunk.set(place.second, std::move(section));
            buffer.set(place.first, chunk.finish());
        }
    }

private:
    std::map<std::pair<ChunkPos, int>, std::vector<std::pair<int, LiquidCell>>> cells_;  // By section.
};

}  // namespace

Clip copy_clip(EditBuffer& buffer, const Box& box) {
    const Box inside = intersection(box, Box::world());
    static_cast<void>(chunks_in(inside, max_sculpt_chunks));
    const Volume source = buffer.gather(inside);
    EditBuffer blank({});
    const Box moved{{}, VoxelPos::from(inside.size())};
    const Chunk dry;
    LiquidCopy liquids;
    blank.rewrite(moved, [&](VoxelPos p, std::uint16_t& id, std::uint16_t& nearness) {
        const VoxelPos from = inside.min + p.vec();
        id = source.get(from);
        nearness = source.chunk(chunk_of(from)).nearness.get(local_of(from));
        liquids.add(source.chunk(chunk_of(from)), from, dry, p);
    });
    liquids.write(blank);
    Clip clip{blank.gather(moved), moved.max.vec()};
    for (auto& [p, bytes] : buffer.data_in(inside)) clip.data[p - inside.min.vec()] = std::move(bytes);
    return clip;
}

void paste_clip(EditBuffer& buffer, const Clip& clip, VoxelPos corner, const PasteOptions& options) {
    const glm::ivec3 size =
        options.quarter_turns % 2 == 0 ? clip.size : glm::ivec3(clip.size.z, clip.size.y, clip.size.x);
    if (!Box::world().contains(corner) || std::ranges::any_of(std::array{0, 1, 2}, [&](int a) {
            return size[a] < 0 || std::int64_t{corner.vec()[a]} + size[a] > world_limit;
        })) {
        throw Exception(ErrorCode::invalid_argument, "the clip does not lie in the world");
    }
    const Box box{corner, corner + size};
    buffer.load(chunks_in(box, max_sculpt_chunks));
    const GridTransform back = unturn(options, clip.size);
    const MaterialTable& materials = buffer.materials();
    const VoxelData old_data = buffer.data_in(box);
    const Volume replaced = buffer.gather(box);
    LiquidCopy liquids;
    buffer.rewrite(box, [&](VoxelPos p, std::uint16_t& id, std::uint16_t& nearness) {
        if (!admits(options.brush, id) || (options.brush.strength < 1 && !picks(options.brush, p))) return;
        const VoxelPos from = back(VoxelPos::from(p - corner));
        const Chunk& source = clip.voxels.chunk(chunk_of(from));
        const MaterialId pasted = source.ids.get(local_of(from));
        if (buffer.source().smooth) {
            const float theirs = signed_distance(source.nearness.get(local_of(from)), pasted, materials);
            const bool joins = !options.with_air && (pasted == air || theirs < 0);
            nearness =
                nearness_of(joins ? std::min(theirs, signed_distance(nearness, id, materials)) : theirs);
        }
        const auto data = clip.data.find(from);
        if (data != clip.data.end()) buffer.paste_data(p, data->second);
        if (pasted == air && !options.with_air) return;
        id = pasted;
        liquids.add(source, from, replaced.chunk(chunk_of(p)), p);
        if (data == clip.data.end() && old_data.contains(p)) buffer.paste_data(p, "");
    });
    liquids.write(buffer);
}

}  // namespace karst
