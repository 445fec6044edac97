// Comparing chunks, and replacing their sections.
#pragma once

#include "voxel/liquid_cells.h"

namespace karst {

/// The same 16^3 voxels in each of a chunk's channels.
struct ChunkSection {
    Section ids{}, nearness{}, liquid{}, fill{};

    [[nodiscard]] static ChunkSection of(const Chunk& chunk, int s) {
        return {chunk.ids.section(s), chunk.nearness.section(s), chunk.liquid.section(s),
                chunk.fill.section(s)};
    }
    [[nodiscard]] bool has_liquid_levels() const { return !liquid.is(0) || !fill.is(0); }
    /// As `Section::shares`, but for the distances.
    [[nodiscard]] bool shares_matter(const ChunkSection& other) const {
        return ids.shares(other.ids) && liquid.shares(other.liquid) && fill.shares(other.fill);
    }
    [[nodiscard]] bool shares(const ChunkSection& other) const {
        return shares_matter(other) && nearness.shares(other.nearness);
    }
    [[nodiscard]] LiquidCells matter() const { return {ids, liquid, fill}; }
    /// It keeps the sections that the cells leave as they are.
    void set_matter(const LiquidCells& cells);
};

/// Whether section `s` of both is the same allocation or value. If not, it may still hold the same.
[[nodiscard]] inline bool share_section(const Chunk& a, const Chunk& b, int s) {
    return a.ids.section(s).shares(b.ids.section(s)) && a.nearness.section(s).shares(b.nearness.section(s)) &&
           a.liquid.section(s).shares(b.liquid.section(s)) && a.fill.section(s).shares(b.fill.section(s));
}

/// Whether they share every section: a quick test that is enough for a chunk and its unchanged copy.
[[nodiscard]] bool share_sections(const Chunk& a, const Chunk& b);
[[nodiscard]] bool same_cells(const Chunk& a, const Chunk& b);

/// 1 where they differ, and 0 elsewhere.
[[nodiscard]] Channel changed_cells(const Channel& a, const Channel& b);
/// The same for the ids and liquids together.
[[nodiscard]] Channel changed_matter(const Chunk& a, const Chunk& b);
/// Depends on the values alone, and is the same on every machine.
[[nodiscard]] std::uint64_t content_hash(const Chunk& chunk);
/// With `ids[id]` in place of each id. Those past the end of `ids` stay.
[[nodiscard]] Section remapped(const Section& section, std::span<const MaterialId> ids);
[[nodiscard]] Chunk remapped(const Chunk& chunk, std::span<const MaterialId> ids);

/// Takes the cells in which `after` differs from `before` over to `present`, which may have changed
/// meanwhile.
[[nodiscard]] Section merged(const Section& present, const Section& before, const Section& after);
[[nodiscard]] ChunkSection merged(ChunkSection present, const ChunkSection& before,
                                  const ChunkSection& after);
[[nodiscard]] Chunk merged(const Chunk& present, const Chunk& before, const Chunk& after);

/// The ids and distances of a section, unpacked.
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
    Channel::Sections ids, nearness, liquid, fill;

    explicit ChunkSections(const Chunk& chunk)
        : ids(chunk.ids.sections()),
          nearness(chunk.nearness.sections()),
          liquid(chunk.liquid.sections()),
          fill(chunk.fill.sections()) {}

    [[nodiscard]] ChunkSection get(int s) const { return {ids[s], nearness[s], liquid[s], fill[s]}; }
    void set(int s, ChunkSection section) {
        ids[s] = std::move(section.ids);
        nearness[s] = std::move(section.nearness);
        liquid[s] = std::move(section.liquid);
        fill[s] = std::move(section.fill);
    }
    void set(int s, const SectionCells& cells) {
        ids[s] = Section(cells.ids);
        nearness[s] = Section(cells.nearness);
    }
    [[nodiscard]] Chunk finish() {
        return {Channel(std::move(ids)), Channel(std::move(nearness)), Channel(std::move(liquid)),
                Channel(std::move(fill))};
    }
};

}  // namespace karst
