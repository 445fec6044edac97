// Builds the tree of a smooth chunk from the mesher's own triangles, so that rays and meshes show one
// surface. Unlike a mesh, it has all the cubes at the chunk's borders, and no seams. Each section is a block
// of words that works at any address, so those that an edit leaves alone are copied.
#include "trace/smooth/smooth_tree.h"

#include <algorithm>
#include <glm/common.hpp>

#include "mesh/smooth/cases.h"
#include "mesh/smooth/steps.h"
#include "trace/smooth/shell_section.h"
#include "trace/smooth/shell_words.h"
#include "trace/tree/builders.h"
#include "trace/tree/flagged_section.h"
#include "voxel/cells.h"

namespace karst {
namespace {

using Words = std::vector<std::int32_t>;

/// The sections that have a corner of the chunk's cells among their own.
SectionMask sections_at(glm::ivec3 corner) {
    SectionMask sections = 0;
    const glm::ivec3 low = glm::max(corner - 1, 0) / section_side;
    const glm::ivec3 high = glm::min(corner, chunk_side - 1) / section_side;
    for_each_voxel({VoxelPos::from(low), VoxelPos::from(high + 1)},
                   [&](VoxelPos p) { sections |= SectionMask{1} << child_index(p.x, p.y, p.z, 0); });
    return sections;
}

/// The triangles of some sections of a chunk.
class MarchedSections {
public:
    MarchedSections(const smooth::Field& field, SectionMask wanted)
        : plan_(smooth::plan_all_corners(
              smooth::cells_in_state(field, MatterState::solid),
              [&](glm::ivec3 brick) { return (sections_at(brick * brick_side) & wanted) != 0; })),
          mesh_{std::vector<SmoothVertex>(plan_.vertex_count), std::vector<std::uint32_t>(plan_.index_count)},
          shores_(field, plan_.solid) {
        smooth::march(field, plan_, nullptr, mesh_);
        for (const smooth::PlannedBrick& planned : plan_.bricks) {
            std::uint32_t index = planned.first_index;
            for_each_bit(planned.cubes, [&](int bit) {
                const shell::SurfaceCube cube{planned.brick * brick_side + child_offset(bit), index,
                                              planned.cases[bit]};
                for_each_bit(sections_at(cube.corner) & wanted, [&](int s) { cubes_[s].push_back(cube); });
                index += smooth::case_triangles[cube.inside].index_count;
            });
        }
    }

    /// As `append_shell_section`.
    bool append(Words& words, const Chunk& chunk, int s) {
        return shell::append_shell_section(
            words, {chunk, s, child_offset(s) * section_side, cubes_[s], mesh_, shores_});
    }

private:
    smooth::Plan plan_;
    SmoothMesh mesh_;
    shell::Shores shores_;
    std::array<std::vector<shell::SurfaceCube>, 64> cubes_;
};

/// The same, from an earlier tree.
bool copy_shell_section(Words& words, std::span<const std::int32_t> previous, int s) {
    if (previous.empty() || previous[s] >= 0) return false;
    const int size = previous[shell::shell_size - previous[s]];
    if (size == 0) return false;
    const std::span section = previous.subspan(-previous[s] - shell::shell_header_words, size);
    const auto node = words.insert(words.end(), section.begin(), section.end()) + shell::shell_header_words;
    std::replace_if(node, node + 64, is_empty_word, 0);
    return true;
}

/// The surface may reach half a voxel into a chunk that is empty.
Box smooth_bounds_of(const Volume& volume) {
    return intersection(grown(volume.bounds(), 1), Box::world());
}

}  // namespace

SmoothTree build_smooth_tree(const Surroundings& surroundings, const BlockTypes& types, SectionMask stale,
                             std::span<const std::int32_t> previous) {
    const smooth::Field field(surroundings, types);
    const unsigned states = smooth::states_near(field);
    constexpr unsigned solid = smooth::bit_of(MatterState::solid);
    if (states == solid || (states & solid) == 0) return {};

    const Chunk& chunk = *field.source_at({0, 0, 0}).chunk;
    MarchedSections marched(field, stale);
    SmoothTree tree{Words(64)};
    Words& words = tree.words;
    for (int s = 0; s < 64; ++s) {
        words[s] = -static_cast<int>(words.size() + shell::shell_header_words);
        if ((stale >> s & 1) != 0 ? marched.append(words, chunk, s)
                                  : copy_shell_section(words, previous, s)) {
            tree.shell |= SectionMask{1} << s;
            continue;
        }
        words.resize(words.size() + shell::shell_header_words);
        if (append_wet_section(words, chunk, s)) continue;
        if (const Section& ids = chunk.ids.section(s); ids.uniform()) {
            words.resize(words.size() - shell::shell_header_words);
            words[s] = uniform_word(ids.get(0));
        } else {
            append_section(words, ids);
        }
    }
    if (tree.shell == 0) return {};
    add_chunk_reach(words);
    return tree;
}

std::vector<ChunkPos> smooth_chunks_of(const Volume& volume) {
    const Box bounds = smooth_bounds_of(volume);
    std::vector<ChunkPos> positions;
    for (const ChunkPos position : volume.chunk_positions()) {
        if (volume.chunk(position).ids.is(air)) continue;
        for_each_cell(intersection(grown(ChunkKey{position}.box(), 1), bounds), chunk_side,
                      [&](VoxelPos corner) { positions.push_back(chunk_of(corner)); });
    }
    std::ranges::sort(positions);
    positions.erase(std::ranges::unique(positions).begin(), positions.end());
    return positions;
}

std::vector<std::int32_t> smooth_words_of(const Volume& volume, ChunkPos position, const BlockTypes& types,
                                          SectionMask stale, std::span<const std::int32_t> previous) {
    Surroundings surroundings{{position}, {}};
    for_each_voxel(Box::cube({-1, -1, -1}, 3), [&](VoxelPos offset) {
        surroundings.chunks.push_back({{position + offset.vec()}, volume.chunk(position + offset.vec())});
    });
    return build_smooth_tree(surroundings, types, stale, previous).words;
}

Result<Accel> join_smooth_trees(const Volume& volume, std::span<const ChunkPos> positions, JobSystem* jobs,
                                const std::function<std::vector<std::int32_t>(ChunkPos)>& words_of) {
    Result<Accel> accel = build_accel(volume, smooth_bounds_of(volume), positions, jobs, words_of);
    if (accel) accel->is_smooth = true;
    return accel;
}

Result<Accel> build_smooth_accel(const Volume& volume, const BlockTypes& types, JobSystem* jobs) {
    return join_smooth_trees(volume, smooth_chunks_of(volume), jobs,
                             [&](ChunkPos position) { return smooth_words_of(volume, position, types); });
}

}  // namespace karst
