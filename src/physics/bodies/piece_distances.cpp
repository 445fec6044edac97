// Where both sides are near, the other side's voxels are made air and the distances are solved again, from
// the surface that is left.
#include "physics/bodies/piece_distances.h"

#include "brush/tile.h"
#include "voxel/nearness.h"

namespace karst::physics {

const SectionBits& DistanceSplitter::solids(SectionPos section, Side side) {
    const Section& ids = ids_at(whole_, section);
    if (ids.is(air)) return SectionBits::none();
    const auto [entry, is_new] = solids_.try_emplace(section);
    if (is_new) {
        const SectionBits solid = voxels_in_state(ids, MatterState::solid, materials_);
        entry->second = {solid & bits_at(part_, section), solid - bits_at(part_, section)};
    }
    return entry->second[static_cast<int>(side)];
}

Box DistanceSplitter::influence(SectionPos section, Side side) {
    const Box around = grown(box_of(section), distance_margin);
    Box near;
    for_each_section_in(around, [&](SectionPos next) {
        const SectionBits& solid = solids(next, side);
        if (solid.any()) near = enclosing(near, (solid & SectionBits::of(around, next)).bounds(next));
    });
    return intersection(grown(near, distance_margin), box_of(section));
}

Section DistanceSplitter::nearness(SectionPos section, Side side) {
    const Side other = side == Side::part ? Side::rest : Side::part;
    const Section& old = whole_.chunk(chunk_holding(section)).nearness.section(index_in_chunk(section));
    const Box others = influence(section, other);
    if (others.empty()) return old;
    const Box own = influence(section, side);
    if (own.empty()) return {};

    Section::Values values;
    old.unpack(values);
    for_each_voxel(others, [&](VoxelPos p) { values[Section::index_of(p.x, p.y, p.z)] = 0; });
    const Box shared = intersection(own, others);
    if (shared.empty()) return Section(values);
    Tile tile(whole_, grown(shared, distance_reach), materials_);
    for_each_section_in(tile.box, [&](SectionPos next) {
        (solids(next, other) & SectionBits::of(tile.box, next)).for_each(next, [&](VoxelPos p) {
            tile.distances[tile.index(p)] = 0.5f;
        });
    });
    solve_into(values, tile, shared);
    solved_ += std::ssize(tile.distances);
    return Section(values);
}

void add_sections_near(std::set<SectionPos>& sections, SectionPos section, const SectionBits& voxels) {
    for_each_section_in(intersection(grown(voxels.bounds(section), distance_margin), Box::world()),
                        [&](SectionPos next) { sections.insert(next); });
}

void solve_into(Section::Values& nearness, Tile& tile, const Box& box) {
    redistance(tile);
    for_each_voxel(box, [&](VoxelPos p) {
        nearness[Section::index_of(p.x, p.y, p.z)] = nearness_of(tile.distances[tile.index(p)]);
    });
}

bool has_distances(const Volume& volume) {
    return std::ranges::any_of(volume.chunk_positions(),
                               [&](ChunkPos position) { return !volume.chunk(position).nearness.is(0); });
}

void give_distances(Volume& piece, const Volume& whole, const SparseBits& part, DistanceSplitter::Side side,
                    const MaterialTable& materials) {
    if (side == DistanceSplitter::Side::rest) {
        for (const ChunkPos position : whole.chunk_positions())
            piece.set_chunk(position, {piece.chunk(position).ids, whole.chunk(position).nearness});
    }
    std::set<SectionPos> sections;
    for (const auto& [section, voxels] : part) add_sections_near(sections, section, voxels);
    DistanceSplitter splitter(whole, part, materials);
    for (const SectionPos section : sections)
        set_section(piece, &Chunk::nearness, section, splitter.nearness(section, side));
}

}  // namespace karst::physics
