// Gives each chunk the detail that the plan allows. A chunk that gets no room at all becomes a cube, whose
// mesh it shares with all others of its material and light. The size of a mesh is guessed until it is made,
// so planning and making take turns until they agree.
#include "gpu/raster/stand_in_meshes.h"

#include <algorithm>
#include <unordered_set>

#include "gpu/scene/geometry.h"
#include "voxel/chunk_keys.h"

namespace karst::gpu {
namespace {

constexpr std::size_t cube_mesh_bytes = 6 * sizeof(BlockQuad);
/// Meshing takes about as long as reducing a tree of this size, and of that of the result.
constexpr std::size_t least_meshed_bytes = 2 << 10;

std::uint64_t content_of_cube(const ChunkMesh& cube) {
    std::uint64_t hash = cube.key.level;
    for (const BlockQuad& quad : cube.blocks.quads) {
        for (const std::uint32_t part :
             {quad.low[0], quad.low[1], quad.low[2], quad.size[0], quad.size[1], quad.material})
            hash = mixed_hash(hash, part);
        hash = mixed_hash(hash, std::uint64_t{quad.light[0]} << 8 | quad.facing);
    }
    for (std::size_t run = 0; run < cube.blocks.starts.size(); run += 64)
        hash = mixed_hash(hash, cube.blocks.starts[run]);
    return hash;
}

bool is_drawable(const MeshPool& pool, const CoarseMesh& version) {
    return version.mesh &&
           (MeshPool::bytes_of(*version.mesh) == 0 || pool.find(version.mesh.get()) != nullptr);
}

}  // namespace

struct StandInMeshes::Source {
    Versions* versions;
    const MeshedVoxels* voxels;
    const Covers* covers;
    double distance;
    const ChunkTree* tree = nullptr;  ///< Null for a chunk of one material.

    [[nodiscard]] const ChunkMesh& original() const { return *versions->meshes[0].mesh; }

    /// A guess, if that version is not made.
    [[nodiscard]] std::size_t bytes(int halvings) const {
        const auto& mesh = versions->meshes[halvings].mesh;
        return mesh ? MeshPool::bytes_of(*mesh)
                    : cube_mesh_bytes + (MeshPool::bytes_of(original()) >> 2 * halvings);
    }
};

const CoarseMesh* StandInMeshes::find(const ChunkMesh* mesh) const {
    const auto found = chunks_.find(mesh);
    if (found == chunks_.end() || found->second.shown == 0) return nullptr;
    return &found->second.meshes[found->second.shown];
}

/// The result has the nearest first.
StandInMeshes::Sources StandInMeshes::list(std::span<const MeshedVoxels> all,
                                           std::span<const Covers> covers) {
    for (auto& [mesh, versions] : chunks_) versions.listed = false;
    Sources sources;
    for (std::size_t i = 0; i < all.size(); ++i) {
        std::unordered_map<ChunkKey, const ChunkTree*, HashChunkKey> trees;
        for (const ChunkTree& tree : all[i].accel->chunks) trees.emplace(tree.key, &tree);
        for (const auto& mesh : all[i].meshes->chunks()) {
            Versions& versions = chunks_[mesh.get()];
            if (std::exchange(versions.listed, true)) continue;
            versions.meshes[0].mesh = mesh;
            sources.push_back({&versions, &all[i], &covers[i],
                               distance_to(mesh->key.box(), eyes_.at(all[i].accel)), trees[mesh->key]});
            // The coarse chunk is kept for as long as its mesh is.
            coarse_.find(versions.content);
        }
    }
    std::erase_if(chunks_, [](const auto& chunk) { return !chunk.second.listed; });
    std::erase_if(cubes_, [](const auto& cube) { return cube.second.use_count() == 1; });
    std::ranges::stable_sort(sources, {}, &Source::distance);
    return sources;
}

/// Makes the wanted version, if it is missing and there is time. Returns whether it did.
bool StandInMeshes::make(const Source& source) {
    Versions& versions = *source.versions;
    CoarseMesh& version = versions.meshes[versions.wanted];
    if (version.mesh || !coarse_.may_work()) return false;
    const Accel& accel = *source.voxels->accel;
    const ChunkKey key = source.original().key;
    if (source.tree != nullptr) {
        versions.content = mixed_hash(accel.fingerprint(*source.tree), source.covers->fingerprint());
        const CoarseChunk& chunk = *coarse_.make(versions.content, accel, *source.tree, *source.covers);
        version = make_coarse_mesh(*source.voxels, key, chunk, versions.wanted);
    } else {
        version =
            make_coarse_mesh(*source.voxels, key, CoarseChunk(accel.get(key.box().min)), versions.wanted);
    }
    coarse_.charge(least_meshed_bytes + MeshPool::bytes_of(*version.mesh));
    if (versions.wanted == chunk_shift)
        version.mesh = cubes_.try_emplace(content_of_cube(*version.mesh), version.mesh).first->second;
    return true;
}

/// In the plan, each chunk has `chunk_shift` versions in a row, the original last.
void StandInMeshes::plan(const Sources& sources, std::size_t room) {
    DetailPlan plan;
    for (const Source& source : sources) {
        int parent = DetailPlan::no_parent;
        for (int halvings = chunk_shift - 1; halvings >= 0; --halvings) {
            parent = plan.add(parent, source.original().key.level + halvings, source.distance);
            plan.set_size(parent, std::min(source.bytes(halvings), source.bytes(0)));
        }
    }
    for (bool made_any = true; std::exchange(made_any, false);) {
        std::size_t of_cubes = 0;
        for (const auto& [content, cube] : cubes_) of_cubes += MeshPool::bytes_of(*cube);
        plan.choose(room - std::min(room, of_cubes));
        int original = -1;
        for (const Source& source : sources) {
            original += chunk_shift;
            const int taken = plan.finest_taken(original);
            int& wanted = source.versions->wanted;
            wanted = taken == DetailPlan::no_parent ? chunk_shift : original - taken;
            if (wanted < chunk_shift && source.bytes(wanted) >= source.bytes(0)) wanted = 0;
            if (!make(source)) continue;
            made_any = true;
            if (wanted < chunk_shift) plan.set_size(taken, std::min(source.bytes(wanted), source.bytes(0)));
        }
    }
}

/// Shows the wanted meshes that have arrived, and releases all that are neither wanted nor kept on show.
void StandInMeshes::release(MeshPool& pool, bool keeps_shown) {
    std::unordered_set<const ChunkMesh*> used;
    for (auto& [mesh, versions] : chunks_) {
        if (is_drawable(pool, versions.meshes[versions.wanted])) versions.shown = versions.wanted;
        used.insert(versions.meshes[versions.wanted].mesh.get());
        if (keeps_shown) used.insert(versions.meshes[versions.shown].mesh.get());
    }
    pool.release_if([&](const ChunkMesh* mesh) { return !used.contains(mesh); });
}

/// Meshes that only add detail go last, since the others free the room that they need. Returns false if some
/// mesh found no room, although nothing else is awaited.
bool StandInMeshes::upload(Commands& commands, MeshPool& pool, const Sources& sources,
                           const RenderSettings& settings) {
    awaited_ = 0;
    std::size_t refused = 0;
    for (const bool finer : {false, true}) {
        for (const Source& source : sources) {
            const Versions& versions = *source.versions;
            const CoarseMesh& wanted = versions.meshes[versions.wanted];
            const bool refines =
                versions.wanted < versions.shown && is_drawable(pool, versions.meshes[versions.shown]);
            if (refines != finer || is_drawable(pool, wanted)) continue;
            if (!wanted.mesh || (uploaded_ > 0 && uploaded_ >= settings.upload_bytes)) {
                ++awaited_;
                continue;
            }
            const std::size_t bytes = pool.add(commands, wanted.mesh, settings.tree_bytes);
            uploaded_ += bytes;
            refused += bytes == 0 ? 1 : 0;
        }
        release(pool, true);
    }
    const bool is_stuck = refused > 0 && awaited_ == 0;
    awaited_ += refused;
    return !is_stuck;
}

/// What finds no room tries again: beside the meshes on show, then in their place, and then in an empty pool.
void StandInMeshes::fill(Commands& commands, MeshPool& pool, const Sources& sources,
                         RenderSettings settings) {
    release(pool, true);
    for (int attempt = 0; attempt < 4; ++attempt) {
        if (attempt == 2) {
            release(pool, false);
            settings.upload_bytes = std::max(settings.upload_bytes, refill_bytes);
        }
        if (attempt == 3) pool.release_if([](const ChunkMesh*) { return true; });
        // Room that was written in this frame may be written again.
        commands.barrier();
        if (upload(commands, pool, sources, settings)) return;
    }
    // Not even the cubes fit, and later frames would do no better.
    awaited_ = 0;
}

std::size_t StandInMeshes::update(Commands& commands, MeshPool& pool, std::span<const MeshedVoxels> all,
                                  Eyes eyes, const RenderSettings& settings) {
    eyes_ = std::move(eyes);
    coarse_.begin(settings.upload_bytes);
    std::vector<Covers> covers(all.size());
    std::ranges::transform(all, covers.begin(), covers_for_meshes);
    const Sources sources = list(all, covers);
    plan(sources, static_cast<std::size_t>(usable_pool_share * static_cast<double>(pool.capacity())));

    uploaded_ = 0;
    fill(commands, pool, sources, settings);
    dropped_ =
        std::ranges::count_if(sources, [](const Source& source) { return source.versions->wanted > 0; });
    return uploaded_;
}

}  // namespace karst::gpu
