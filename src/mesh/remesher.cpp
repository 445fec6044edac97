// Works out what must be meshed again after chunks change. `put` finds the boxes of voxels that differ.
// `plan` marks the sections near enough for their faces or light to be affected, and follows changes in the
// sky's shadow down through the chunks below. Each marked chunk becomes one job, and `finish` publishes all
// results together. Light does not depend on the level of a liquid, so a change of that marks only faces.
#include "mesh/remesher.h"

#include <bit>
#include <functional>

#include "karst/mesh/meshes.h"
#include "karst/voxel/volume.h"
#include "mesh/liquid_masks.h"
#include "mesh/vicinity.h"
#include "voxel/cells.h"
#include "voxel/section_masks.h"

namespace karst {
namespace {

constexpr Box whole_chunk = Box::cube({}, chunk_side);
/// A mesh reads light one cell beyond its own.
constexpr int light_reach = max_light + 1;
/// For its normals, a smooth mesh reads this far.
constexpr int smooth_reach = 4;

/// Those whose values differ in `aspect(value)`, in the section's own coordinates.
template <class Aspect = std::identity>
Box differing_cells(const Section& before, const Section& after, Aspect aspect = {}) {
    if (before.shares(after)) return {};
    if (before.uniform() && after.uniform())
        return aspect(before.get(0)) == aspect(after.get(0)) ? Box() : Box::cube({}, section_side);
    Section::Values old_values;
    Section::Values new_values;
    before.unpack(old_values);
    after.unpack(new_values);
    if (old_values == new_values) return {};
    Box cells;
    for (int i = 0; i < Section::voxel_count; ++i) {
        if (old_values[i] != new_values[i] && aspect(old_values[i]) != aspect(new_values[i]))
            cells = enclosing(cells, Box::cube(VoxelPos::from(Section::offset_of(i)), 1));
    }
    return cells;
}

Box differing_columns(const Columns& before, const Columns& after) {
    Box cells;
    for (int z = 0; z < chunk_side; ++z) {
        const std::uint64_t row = before[z] ^ after[z];
        if (row != 0)
            cells = enclosing(cells, {{std::countr_zero(row), 0, z},
                                      {static_cast<int>(std::bit_width(row)), chunk_side, z + 1}});
    }
    return cells;
}

Box in_voxels(ChunkKey key, const Box& cells) {
    const VoxelPos corner = key.box().min;
    return {corner + (cells.min.vec() << key.level), corner + (cells.max.vec() << key.level)};
}

/// The sections of a chunk that are within `reach` of its cells from a box.
SectionMask sections_near(ChunkKey key, const Box& voxels, int reach) {
    const VoxelPos corner = key.box().min;
    const glm::ivec3 first = ((voxels.min - corner) >> key.level) - reach;
    const glm::ivec3 last = ((voxels.max - corner - 1) >> key.level) + reach;
    return sections_in({VoxelPos::from(first >> 4), VoxelPos::from((last >> 4) + 1)});
}

Columns both(Columns a, const Columns& b) {
    for (int z = 0; z < chunk_side; ++z) a[z] &= b[z];
    return a;
}

}  // namespace

void Remesher::note(ChunkKey key, const Box& cells) {
    if (!cells.empty()) changes_[key].push_back(in_voxels(key, cells));
}

void Remesher::note_section(ChunkKey key, const Chunk& before, const Chunk& after, int section) {
    const auto differing = [&](Channel Chunk::* channel, auto... aspect) {
        const Box cells =
            differing_cells((before.*channel).section(section), (after.*channel).section(section), aspect...);
        const glm::ivec3 corner = child_offset(section) * section_side;
        return cells.empty() ? cells : Box{cells.min + corner, cells.max + corner};
    };
    Box cells = enclosing(differing(&Chunk::ids), differing(&Chunk::liquid));
    if (options_.mesher != Mesher::blocks) cells = enclosing(cells, differing(&Chunk::nearness));
    if (const Box levels = differing(&Chunk::fill, drawn_height_of); !levels.empty()) {
        level_changes_.emplace_back(key, in_voxels(key, levels));
        // An opaque liquid begins to stop light when it fills its cell.
        if (any_value(after.ids.section(section),
                      [&](MaterialId id) { return is_opaque_liquid(types_[id]); }))
            cells = enclosing(cells, differing(&Chunk::fill, is_low));
    }
    note(key, cells);
}

void Remesher::put(ChunkKey key, const Chunk& chunk) {
    if (!leaves_.has(key)) {
        leaves_.add(key, chunk);
        note(key, whole_chunk);
        return;
    }
    const Chunk old = std::exchange(leaves_.at(key).chunk, chunk);
    for (int i = 0; i < 64; ++i) note_section(key, old, chunk, i);
}

void Remesher::remove_root(ChunkKey key) {
    leaves_.remove_root(key);
    note(key, whole_chunk);
}

void Remesher::set_types(BlockTypes types) {
    if (types == types_) return;
    const auto differs = [&](MaterialId id) { return types[id] != types_[id]; };
    for (const auto& [key, leaf] : leaves_.all()) {
        Box cells;
        for (int i = 0; i < 64; ++i) {
            if (any_value(leaf.chunk.ids.section(i), differs) ||
                any_value(leaf.chunk.liquid.section(i), differs))
                cells =
                    enclosing(cells, Box::cube(VoxelPos::from(child_offset(i) * section_side), section_side));
        }
        note(key, cells);
    }
    types_ = std::move(types);
}

/// Marks what depends on some voxels of a chunk.
void Remesher::mark(ChunkKey key, const Box& voxels, Effect effect) {
    const int shape_reach = options_.mesher == Mesher::blocks ? 1 : smooth_reach;
    for (const ChunkKey other : leaves_.meeting(grown(voxels, glm::ivec3(light_reach << (key.level + 1))))) {
        // A coarser chunk sees air in place of a low liquid, so its light does follow the level.
        const bool relights = options_.light && (effect != Effect::shape || other.level > key.level);
        const SectionMask relit = relights ? sections_near(other, voxels, light_reach) : 0;
        const SectionMask remeshed =
            effect != Effect::light
                ? sections_near(other, voxels, other.level < key.level ? 2 * shape_reach : shape_reach)
                : 0;
        if ((relit | remeshed) == 0) continue;
        Leaf& leaf = leaves_.at(other);
        leaf.to_relight |= relit;
        leaf.to_remesh |= remeshed;
        marked_.insert(other);
    }
}

/// Updates the columns that the sky reaches, from the highest chunk down, until they stop changing. A chunk's
/// flag in the queue says whether its own voxels have changed.
void Remesher::follow_sky(SkyQueue queue) {
    while (!queue.empty()) {
        const auto next = queue.extract(queue.begin());
        const ChunkKey key = next.key().second;
        if (leaves_.has(key)) {
            Leaf& leaf = leaves_.at(key);
            const Columns top = leaves_.sky({key.position + glm::ivec3(0, 1, 0), key.level}, Leaf::bottom);
            const Box changed = differing_columns(leaf.sky[Leaf::top].get(), top);
            if (changed.empty() && !next.mapped()) continue;
            if (!changed.empty()) mark(key, in_voxels(key, changed), Effect::light);
            leaf.sky.fill(SharedColumns(top));
            if (!leaf.sky[Leaf::top].none() && !leaf.chunk.ids.is(air)) {
                leaf.sky[Leaf::middle] = SharedColumns(both(top, clear_columns(leaf.chunk, types_, 2)));
                leaf.sky[Leaf::bottom] = SharedColumns(both(top, clear_columns(leaf.chunk, types_)));
            }
        }
        for (const ChunkKey below : leaves_.beneath(key))
            queue.try_emplace({-below.box().max.y, below}, false);
    }
}

std::vector<ChunkJob> Remesher::plan() {
    SkyQueue queue;
    for (const auto& [key, boxes] : std::exchange(changes_, {})) {
        const bool sunlit = leaves_.has(key) && !leaves_.at(key).sky[Leaf::top].none();
        for (Box voxels : boxes) {
            mark(key, voxels, Effect::both);
            // The voxels also shade the rest of their chunk below them. `follow_sky` deals with the chunks
            // under that.
            if (sunlit && std::exchange(voxels.min.y, key.box().min.y) != key.box().min.y)
                mark(key, voxels, Effect::light);
        }
        queue[{-key.box().max.y, key}] = true;
    }
    for (const auto& [key, voxels] : std::exchange(level_changes_, {})) mark(key, voxels, Effect::shape);
    if (options_.light) follow_sky(std::move(queue));
    std::vector<ChunkJob> jobs;
    for (const ChunkKey key : std::exchange(marked_, {})) {
        const Leaf& leaf = leaves_.at(key);
        jobs.push_back({key, std::popcount(leaf.to_relight | leaf.to_remesh)});
    }
    return jobs;
}

Meshes Remesher::finish(std::span<ChunkJob> jobs) {
    for (ChunkJob& job : jobs) {
        Leaf& leaf = leaves_.at(job.key);
        leaf.mesh = std::move(job.mesh);
        leaf.light = std::move(job.light);
        leaf.light_hashes = std::move(job.light_hashes);
        leaf.to_relight = leaf.to_remesh = 0;
    }
    Meshes::Content content;
    for (const auto& [key, leaf] : leaves_.all()) {
        if (leaf.mesh) content.chunks.push_back(leaf.mesh);
        if (key.level == 0 && options_.light && !leaf.light.is(open_sky))
            content.light.emplace_back(key.position, leaf.light);
        if (leaf.chunk.has_liquid_levels()) content.levels.emplace_back(key.position, leaf.chunk);
    }
    std::ranges::sort(content.levels, {}, &std::pair<ChunkPos, Chunk>::first);
    std::ranges::sort(content.chunks, {}, &ChunkMesh::key);
    std::ranges::sort(content.light, {}, &std::pair<ChunkPos, PackedLight>::first);
    Meshes meshes;
    meshes.content_ = std::make_shared<const Meshes::Content>(std::move(content));
    return meshes;
}

Liquid Remesher::level_at(const Meshes& meshes, VoxelPos p, const MaterialTable& materials) {
    const auto& levels = meshes.content_->levels;
    const auto found = std::ranges::lower_bound(levels, chunk_of(p), {}, &std::pair<ChunkPos, Chunk>::first);
    if (found == levels.end() || found->first != chunk_of(p)) return {};
    const LiquidCell cell = liquid_cell(found->second, local_of(p));
    const Liquid held = cell.held(materials);
    if (!held || cell == LiquidCell{cell.id}) return {};
    return {held.material, drawn_height_of(cell.fill)};
}

Meshes::Meshes() : content_(std::make_shared<const Content>()) {}

Meshes Meshes::build(const Volume& volume, const MaterialTable& materials, const MeshOptions& options) {
    if (options.mesher == Mesher::none) return {};
    Remesher remesher(options, BlockTypes(materials), 0);
    for (const ChunkPos position : volume.chunk_positions()) remesher.put({position}, volume.chunk(position));
    std::vector<ChunkJob> jobs = remesher.plan();
    parallel_for(options.jobs, jobs.size(), [&](std::size_t i) { remesher.run(jobs[i]); });
    return remesher.finish(jobs);
}

std::span<const std::shared_ptr<const ChunkMesh>> Meshes::chunks() const {
    return content_->chunks;
}

LightLevels Meshes::light(VoxelPos p) const {
    const auto found =
        std::ranges::lower_bound(content_->light, chunk_of(p), {}, &std::pair<ChunkPos, PackedLight>::first);
    if (found == content_->light.end() || found->first != chunk_of(p)) return open_sky;
    return found->second.get(local_of(p));
}

}  // namespace karst
