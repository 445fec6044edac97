// Builds the 64-tree of one chunk: a root with a word for each section, a node for each mixed section, and 64
// bits of occupancy for each mixed brick. The packed materials are copied as they are, after all nodes, since
// a ray reads them only where it stops. Last, each empty cell learns how far the empty space around it
// reaches.
#include "trace/tree/builders.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "karst/voxel/material_id.h"
#include "trace/tree/flagged_section.h"
#include "trace/tree/reach.h"
#include "voxel/occupancy.h"
#include "voxel/packed_fields.h"

namespace karst {
namespace {

static_assert(std::endian::native == std::endian::little, "64-bit words are copied as pairs of 32-bit ones");

using Words = std::vector<std::int32_t>;

int size_of(const Words& words) {
    return static_cast<int>(words.size());
}

void append(Words& words, std::span<const std::uint64_t> wide) {
    if (wide.empty()) return;
    const std::size_t at = words.size();
    words.resize(at + 2 * wide.size());
    std::memcpy(&words[at], wide.data(), wide.size_bytes());
}

void append_section_node(Words& words, const PackedSection& section) {
    const std::size_t node = words.size();
    words.resize(node + section_leaves);
    for (int b = 0; b < 64; ++b) {
        const unsigned slot = section.slots[b];
        words[node + b] = slot < uniform_slot ? -(section_leaves + 2 * static_cast<int>(slot))
                                              : uniform_word(section.palette[slot - uniform_slot]);
    }
    const auto masks = stored_brick_masks(section);
    append(words, std::span(masks).first(section.bricks.size() >> section.width_log2));
}

void append_materials(Words& words, int node, const PackedSection& section) {
    words[node + section_indices] = (size_of(words) - node) << 3 | static_cast<int>(section.width_log2);
    append(words, section.bricks);
    words.push_back(static_cast<std::int32_t>(section.palette.size()));
    words[node + section_palette] = size_of(words) - node;
    words.insert(words.end(), section.palette.begin(), section.palette.end());
}

/// Marks the children of a node that are not empty. `corner` is the first child's cell.
template <int Side>
void mark_occupied(ReachGrid<Side>& grid, glm::ivec3 corner, const std::int32_t* node) {
    for (int first = 0; first < 64; first += 4) {
        std::uint32_t row = 0;
        for (int x = 0; x < 4; ++x) row |= (node[first + x] != 0 ? 1u : 0u) << x;
        const glm::ivec3 cell = corner + child_offset(first);
        grid.occupy_row(row << cell.x, cell.y, cell.z);
    }
}

template <int Side>
void store_reach(const ReachGrid<Side>& grid, glm::ivec3 corner, std::int32_t* node) {
    for (int first = 0; first < 64; first += 4) {
        std::int32_t* const row = node + first;
        if (row[0] != 0 && row[1] != 0 && row[2] != 0 && row[3] != 0) continue;
        const glm::ivec3 cell = corner + child_offset(first);
        for (int x = 0; x < 4; ++x)
            row[x] |= grid.empty_word(cell.x + x, cell.y, cell.z) & -static_cast<int>(row[x] == 0);
    }
}

}  // namespace

void append_section(std::vector<std::int32_t>& words, const Section& section) {
    const int node = size_of(words);
    append_section_node(words, packed_of(section));
    append_materials(words, node, packed_of(section));
}

void add_chunk_reach(std::vector<std::int32_t>& words) {
    ReachGrid<16> bricks;
    std::array<std::int32_t, 64> all_solid{};
    all_solid.fill(solid_word);
    for (int s = 0; s < 64; ++s) {
        if (words[s] == 0) continue;
        mark_occupied(bricks, child_offset(s) * 4, words[s] < 0 ? &words[-words[s]] : all_solid.data());
    }
    bricks.measure();
    for (int s = 0; s < 64; ++s) {
        if (words[s] < 0) store_reach(bricks, child_offset(s) * 4, &words[-words[s]]);
    }

    ReachGrid<4> sections;
    mark_occupied(sections, glm::ivec3(0), words.data());
    sections.measure();
    store_reach(sections, glm::ivec3(0), words.data());
}

std::int32_t uniform_word(std::uint16_t material) {
    return material == air ? 0 : solid_word | material;
}

bool has_wet_voxels(std::span<const std::int32_t> tree) {
    return std::ranges::any_of(tree.first(64), [&](std::int32_t word) {
        if (word >= 0) return false;
        const std::int32_t* const palette = &tree[tree[section_palette - word] - word];
        return std::any_of(palette, palette + palette[-1],
                           [](std::int32_t entry) { return (entry & wet_flag) != 0; });
    });
}

std::vector<std::int32_t> build_chunk_tree(const Chunk& chunk) {
    Words words(64);
    std::uint64_t lack_materials = 0;
    for (int s = 0; s < 64; ++s) {
        const Section& section = chunk.ids.section(s);
        words[s] = -size_of(words);
        if (append_wet_section(words, chunk, s)) continue;
        if (section.uniform()) {
            words[s] = uniform_word(section.get(0));
        } else {
            append_section_node(words, packed_of(section));
            lack_materials |= std::uint64_t{1} << s;
        }
    }
    for_each_bit(lack_materials,
                 [&](int s) { append_materials(words, -words[s], packed_of(chunk.ids.section(s))); });
    add_chunk_reach(words);
    return words;
}

}  // namespace karst
