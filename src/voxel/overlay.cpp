#include "voxel/overlay.h"

#include "voxel/section_masks.h"

namespace karst {

bool share_sections(const Chunk& a, const Chunk& b) {
    for (int s = 0; s < 64; ++s) {
        if (!share_section(a, b, s)) return false;
    }
    return true;
}

bool same_cells(const Chunk& a, const Chunk& b) {
    for (int s = 0; s < 64; ++s) {
        if (!share_section(a, b, s) && SectionCells(a, s) != SectionCells(b, s)) return false;
    }
    return true;
}

Channel changed_cells(const Channel& a, const Channel& b) {
    Channel::Sections changed;
    Section::Values from;
    Section::Values to;
    for (int s = 0; s < 64; ++s) {
        if (a.section(s).shares(b.section(s))) continue;
        if (a.section(s).is(0)) {
            changed[s] = Section().with(b.section(s).nonzero_masks(), 1);
            continue;
        }
        a.section(s).unpack(from);
        b.section(s).unpack(to);
        if (from == to) continue;
        for (int i = 0; i < Section::voxel_count; ++i) to[i] = from[i] == to[i] ? 0 : 1;
        changed[s] = Section(to);
    }
    return Channel(std::move(changed));
}

std::uint64_t content_hash(const Chunk& chunk) {
    // FNV-1a over 64-bit words, with the high half folded back so that every bit of a word reaches all
    // others.
    std::uint64_t hash = 0xCBF29CE484222325;
    const auto mix = [&](std::uint64_t word) {
        hash = (hash ^ word) * 0x100000001B3;
        hash ^= hash >> 32;
    };
    Section::Values values;
    for (int s = 0; s < 128; ++s) {
        const Section& section = (s < 64 ? chunk.ids : chunk.nearness).section(s % 64);
        mix(section.get(0));
        if (section.uniform()) continue;
        section.unpack(values);
        // A section may hold one value without being stored as one.
        if (std::ranges::count(values, values[0]) == Section::voxel_count) continue;
        for (std::size_t i = 0; i < values.size(); i += 4) {
            mix(values[i] | std::uint64_t{values[i + 1]} << 16 | std::uint64_t{values[i + 2]} << 32 |
                std::uint64_t{values[i + 3]} << 48);
        }
    }
    return hash;
}

Section merged(const Section& present, const Section& before, const Section& after) {
    if (before.shares(after)) return present;
    if (present.shares(before)) return after;
    Section::Values now;
    Section::Values from;
    Section::Values to;
    present.unpack(now);
    before.unpack(from);
    after.unpack(to);
    for (int i = 0; i < Section::voxel_count; ++i) to[i] = from[i] == to[i] ? now[i] : to[i];
    return to == now ? present : Section(to);
}

Chunk merged(const Chunk& present, const Chunk& before, const Chunk& after) {
    if (share_sections(present, before)) return after;
    ChunkSections result(present);
    for (int s = 0; s < 64; ++s) {
        result.ids[s] = merged(result.ids[s], before.ids.section(s), after.ids.section(s));
        result.nearness[s] =
            merged(result.nearness[s], before.nearness.section(s), after.nearness.section(s));
    }
    return result.finish();
}

Section remapped(const Section& section, std::span<const MaterialId> ids) {
    const auto moves = [&](MaterialId id) { return id != air && id < ids.size() && ids[id] != id; };
    if (!any_value(section, moves)) return section;
    Section::Values values;
    section.unpack(values);
    for (MaterialId& id : values) id = moves(id) ? ids[id] : id;
    return Section(values);
}

}  // namespace karst
