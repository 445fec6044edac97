// Updates the light and the mesh of one chunk. It floods light through the sections that were marked, and
// compares a hash of each one's light with the hash that its mesh was made from. A block mesh is made again
// only in the sections whose voxels or light differ. If the result equals the old mesh, the old one is kept
// and needs no upload.
#include "mesh/remesher.h"

#include <bit>
#include <optional>

#include "mesh/blocks/mesher.h"
#include "mesh/light/section_light.h"
#include "mesh/smooth/gpu_samples.h"
#include "mesh/vicinity.h"
#include "voxel/packed_fields.h"
#include "voxel/section_masks.h"

namespace karst {
namespace {

/// Which sections of a chunk need light, found from their palettes alone.
struct SectionSummary {
    SectionMask faced = 0;  ///< They may hold part of a mesh.
    SectionMask open = 0;   ///< Not all of their cells occlude.
    bool all_air = true;    ///< In all of the vicinity.

    SectionSummary(const Vicinity& vicinity, const BlockTypes& types, bool smooth) {
        SectionMask near_matter = 0;
        SectionMask near_gaps = 0;
        SectionMask matter = 0;
        for_each_voxel(Box::cube({-1, -1, -1}, 6), [&](VoxelPos p) {
            const Section& section = vicinity.section(p.vec());
            const SectionMask around = sections_in(Box::cube(p - glm::ivec3(1), 3));
            const SectionMask own = sections_in(Box::cube(p, 1));
            const auto is_gap = [&](MaterialId id) {
                return !types[id].occludes || types[id].state != MatterState::solid;
            };
            if (!section.is(air)) {
                near_matter |= around;
                matter |= own;
            }
            if (any_value(section, is_gap)) {
                near_gaps |= around;
                open |= own;
            }
        });
        faced = (smooth ? near_matter : matter) & near_gaps;
        all_air = near_matter == 0;
    }
};

SkyAbove sky_above(const Leaves& leaves, ChunkKey key) {
    SkyAbove sky;
    for (int i = 0; i < 9; ++i)
        sky[i] = leaves.sky({key.position + glm::ivec3(i % 3 - 1, 1, i / 3 - 1), key.level}, Leaf::top);
    return sky;
}

/// Whether the sky reaches the top of a chunk, and of the eight beside it, everywhere.
bool under_open_sky(const Leaves& leaves, ChunkKey key) {
    for (int i = 0; i < 9; ++i) {
        const Columns sky =
            leaves.sky({key.position + glm::ivec3(i % 3 - 1, 1, i / 3 - 1), key.level}, Leaf::bottom);
        if (std::ranges::count(sky, ~std::uint64_t{0}) != chunk_side) return false;
    }
    return true;
}

SectionMask with_quads(const ChunkMesh* mesh) {
    SectionMask sections = 0;
    for (int run = 0; run < 3 * 64 && mesh != nullptr; ++run)
        sections |= SectionMask{mesh->blocks.starts[run] != mesh->blocks.starts[run + 1]} << run % 64;
    return sections;
}

bool is_empty(const ChunkMesh& mesh) {
    return mesh.blocks.quads.empty() && mesh.smooth.indices.empty() && samples_of(mesh).index_count == 0;
}

bool same(const ChunkMesh& a, const ChunkMesh& b) {
    return a.blocks.quads == b.blocks.quads && a.smooth.vertices == b.smooth.vertices &&
           a.smooth.indices == b.smooth.indices && samples_of(a).words == samples_of(b).words;
}

/// The sections whose light differs from that of their meshes. It updates `hashes`, their hashes of light.
SectionMask relit_among(SectionMask sections, const ChunkLight& light, Occluders& occluders,
                        std::span<std::uint64_t> hashes) {
    SectionMask relit = 0;
    SectionLight cells;
    PaddedRows closed;
    for_each_bit(sections, [&](int section) {
        const glm::ivec3 place = child_offset(section);
        closed.gather([&](glm::ivec3 offset) -> const Rows& { return occluders.at(place + offset); }, true);
        cells.read(light, place, closed, &occluders);
        const std::uint64_t hash = cells.fingerprint();
        if (std::exchange(hashes[section], hash) != hash) relit |= SectionMask{1} << section;
    });
    return relit;
}

}  // namespace

void ChunkJob::run(const Leaves& leaves, const BlockTypes& types, const MeshOptions& options) {
    const Leaf& leaf = leaves.at(key);
    const bool smooth = options.mesher != Mesher::blocks;
    // A smooth mesh shares its vertices, so it is made whole.
    const SectionMask stale = smooth ? all_sections : leaf.to_relight | leaf.to_remesh;
    const Surroundings around = leaves.surroundings(key);
    const Vicinity vicinity(around, types, stale);
    const SectionSummary summary(vicinity, types, smooth);

    const SectionMask kept = key.level == 0 && options.light ? leaf.to_relight : 0;
    // A change of light alone cannot give quads to a section that has none, so such sections are skipped.
    const SectionMask shaded =
        stale & summary.faced & (smooth ? all_sections : leaf.to_remesh | with_quads(leaf.mesh.get()));
    const SectionMask lit = options.light ? shaded | (kept & summary.open) : 0;
    Occluders occluders(vicinity, types);
    std::optional<ChunkLight> flooded;
    if (lit != 0 && !(summary.all_air && under_open_sky(leaves, key)))
        flooded = LightPlanes::flood(occluders, sky_above(leaves, key), lit);
    const ChunkLight* const flood = flooded ? &*flooded : nullptr;
    light = kept != 0 ? leaf.light.with(kept, summary.open, flood) : leaf.light;
    light_hashes = leaf.light_hashes;
    SectionMask changed = leaf.to_remesh;
    if (flood != nullptr && shaded != 0) {
        light_hashes.resize(64);
        // The block mesher hashes the light of what it meshes, so those sections need not be read twice.
        changed |= relit_among(smooth ? shaded : shaded & ~changed, *flood, occluders, light_hashes);
    }

    mesh = leaf.mesh;
    if (changed == 0 || (!mesh && !smooth && (changed & summary.faced) == 0)) return;
    sections_meshed = std::popcount(changed & summary.faced);
    ChunkMesh made{key, mesh ? mesh->blocks : BlockMesh()};
    // Room for rough ground, so that the buffer seldom moves as it grows.
    constexpr std::size_t quads_in_a_section = 384;
    if (!smooth) made.blocks.quads.reserve(made.blocks.quads.size() + quads_in_a_section * sections_meshed);
    mesh_flooded_blocks(occluders, key.level, made.blocks,
                        {.light = flood, .sections = changed, .cubes = !smooth}, light_hashes);
    if (options.mesher == Mesher::smooth) made.smooth = mesh_smooth(around, types, {flood});
    if (options.mesher == Mesher::smooth_on_gpu)
        made.samples = std::make_shared<SmoothSamples>(sample_smooth(around, types, {flood}));
    if (mesh && same(*mesh, made)) return;
    made.blocks.quads.shrink_to_fit();
    mesh = is_empty(made) ? nullptr : std::make_shared<const ChunkMesh>(std::move(made));
}

}  // namespace karst
