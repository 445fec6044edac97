#include "voxel/overlay.h"

#include "voxel/section_masks.h"
#include "voxel/volume_copies.h"

namespace karst {

void ChunkSection::set_matter(const LiquidCells& cells) {
    Section::Values old;
    const auto set = [&](Section& section, const Section::Values& values) {
        section.unpack(old);
        if (old != values) section = Section(values);
    };
    set(ids, cells.ids);
    set(liquid, cells.liquid);
    set(fill, cells.fill);
}

bool share_sections(const Chunk& a, const Chunk& b) {
    if (copy_key(a) == copy_key(b)) return true;
    for (int s = 0; s < 64; ++s) {
        if (!share_section(a, b, s)) return false;
    }
    return true;
}

bool same_cells(const Chunk& a, const Chunk& b) {
    if (copy_key(a) == copy_key(b)) return true;
    for (int s = 0; s < 64; ++s) {
        if (share_section(a, b, s)) continue;
        if (SectionCells(a, s) != SectionCells(b, s)) return false;
        if ((has_liquid_levels(a, s) || has_liquid_levels(b, s)) && LiquidCells(a, s) != LiquidCells(b, s))
            return false;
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

Channel changed_matter(const Chunk& a, const Chunk& b) {
    if (!a.has_liquid_levels() && !b.has_liquid_levels()) return changed_cells(a.ids, b.ids);
    Channel::Sections changed = changed_cells(a.ids, b.ids).sections();
    for (const Channel& more : {changed_cells(a.liquid, b.liquid), changed_cells(a.fill, b.fill)}) {
        for (int s = 0; s < 64; ++s) {
            if (!more.section(s).is(0)) changed[s] = changed[s].with(more.section(s).nonzero_masks(), 1);
        }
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
    // Channels of liquid count only if they hold something, however they are stored.
    const auto holds_any = [](const Channel& channel) {
        for (int s = 0; s < 64; ++s) {
            if (channel.section(s).nonzero_count() > 0) return true;
        }
        return false;
    };
    const std::array channels{&chunk.ids, &chunk.nearness, &chunk.liquid, &chunk.fill};
    const int count = holds_any(chunk.liquid) || holds_any(chunk.fill) ? 4 : 2;
    for (int s = 0; s < 64 * count; ++s) {
        const Section& section = channels[s / 64]->section(s % 64);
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

ChunkSection merged(ChunkSection present, const ChunkSection& before, const ChunkSection& after) {
    present.nearness = merged(present.nearness, before.nearness, after.nearness);
    if (before.shares_matter(after)) return present;
    if (present.shares_matter(before)) return {after.ids, present.nearness, after.liquid, after.fill};
    if (!present.has_liquid_levels() && !before.has_liquid_levels() && !after.has_liquid_levels()) {
        present.ids = merged(present.ids, before.ids, after.ids);
        return present;
    }
    LiquidCells cells = present.matter();
    const LiquidCells from = before.matter();
    const LiquidCells to = after.matter();
    for (int i = 0; i < Section::voxel_count; ++i) {
        if (from.get(i) != to.get(i)) cells.set(i, to.get(i));
    }
    present.set_matter(cells);
    return present;
}

Chunk merged(const Chunk& present, const Chunk& before, const Chunk& after) {
    if (share_sections(present, before)) return after;
    ChunkSections result(present);
    for (int s = 0; s < 64; ++s) {
        if (!share_section(before, after, s))
            result.set(s, merged(result.get(s), ChunkSection::of(before, s), ChunkSection::of(after, s)));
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

Chunk remapped(const Chunk& chunk, std::span<const MaterialId> ids) {
    ChunkSections sections(chunk);
    for (int s = 0; s < 64; ++s) {
        sections.ids[s] = remapped(sections.ids[s], ids);
        if (!has_liquid_levels(chunk, s)) continue;
        sections.liquid[s] = remapped(sections.liquid[s], ids);
        // A block that has become air leaves its liquid behind, and a liquid that has leaves no level.
        ChunkSection section = sections.get(s);
        LiquidCells cells = section.matter();
        for (int i = 0; i < Section::voxel_count; ++i) {
            const LiquidCell cell = cells.get(i);
            const MaterialId liquid = chunk.liquid.section(s).get(i) != air ? cell.liquid : cell.id;
            if (liquid == air) cells.set(i, {cell.id});
            if (liquid != air && cell.id == air) cells.set(i, {liquid, air, cell.fill});
        }
        section.set_matter(cells);
        sections.set(s, std::move(section));
    }
    return sections.finish();
}

}  // namespace karst
