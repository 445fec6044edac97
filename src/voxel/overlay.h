// Comparing chunks, and replacing their sections.
#pragma once

#include "karst/voxel/chunk.h"
#include "karst/voxel/material_id.h"

namespace karst {

/// Whether section `s` of both is the same allocation or value. If not, it may still hold the same.
[[nodiscard]] inline bool share_section(const Chunk& a, const Chunk& b, int s) {
    return a.ids.section(s).shares(b.ids.section(s)) && a.nearness.section(s).shares(b.nearness.section(s));
}

/// Whether they share every section: a quick test that is enough for a chunk and its unchanged copy.
[[nodiscard]] bool share_sections(const Chunk& a, const Chunk& b);
[[nodiscard]] bool same_cells(const Chunk& a, const Chunk& b);

/// 1 where they differ, and 0 elsewhere.
[[nodiscard]] Channel changed_cells(const Channel& a, const Channel& b);
/// Depends on the values alone, and is the same on every machine.
[[nodiscard]] std::uint64_t content_hash(const Chunk& chunk);
/// With `ids[id]` in place of each id. Those past the end of `ids` stay.
[[nodiscard]] Section remapped(const Section& section, std::span<const MaterialId> ids);

/// Takes the cells in which `after` differs from `before` over to `present`, which may have changed
/// meanwhile.
[[nodiscard]] Section merged(const Section& present, const Section& before, const Section& after);
[[nodiscard]] Chunk merged(const Chunk& present, const Chunk& before, const Chunk& after);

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
