// An overlay is a chunk that holds only some cells. Those have their nearness plus one, or a flag for a
// channel that they leave alone, and the rest are zero.
#pragma once

#include "karst/voxel/chunk.h"

namespace karst {

inline constexpr std::uint16_t keeps_id = 0x8000, keeps_nearness = 0x4000;

/// Whether section `s` of both is the same allocation or value. If not, it may still hold the same.
[[nodiscard]] inline bool share_section(const Chunk& a, const Chunk& b, int s) {
    return a.ids.section(s).shares(b.ids.section(s)) && a.nearness.section(s).shares(b.nearness.section(s));
}

/// Whether they share every section: a quick test that is enough for a chunk and its unchanged copy.
[[nodiscard]] bool share_sections(const Chunk& a, const Chunk& b);
[[nodiscard]] bool same_cells(const Chunk& a, const Chunk& b);

/// The cells of `after` that differ from `before`, as an overlay.
[[nodiscard]] Chunk difference(const Chunk& before, const Chunk& after);
[[nodiscard]] Chunk overlaid(const Chunk& chunk, const Chunk& overlay);

/// Both channels of a section, unpacked.
struct SectionCells {
    Section::Values ids, nearness;

    SectionCells() : ids{}, nearness{} {}
    SectionCells(const Chunk& chunk, int s) {
        chunk.ids.section(s).unpack(ids);
        chunk.nearness.section(s).unpack(nearness);
    }
    friend bool operator==(const SectionCells&, const SectionCells&) = default;
};

/// A chunk whose sections are being replaced.
struct ChunkSections {
    Channel::Sections ids, nearness;

    explicit ChunkSections(const Chunk& chunk)
        : ids(chunk.ids.sections()), nearness(chunk.nearness.sections()) {}

    void set(int s, const SectionCells& cells) {
        ids[s] = Section(cells.ids);
        nearness[s] = Section(cells.nearness);
    }
    [[nodiscard]] Chunk finish() { return {Channel(std::move(ids)), Channel(std::move(nearness))}; }
};

}  // namespace karst
