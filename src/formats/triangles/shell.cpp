// Voxelises a mesh's surface. Triangles are binned by chunk, and the chunks are done in parallel. Each
// triangle is clipped to the cells that it crosses, and a voxel takes its material from the largest piece in
// it.
#include "formats/triangles/voxelizer.h"

#include <atomic>
#include <map>
#include <mutex>
#include <tuple>

#include "formats/triangles/clipper.h"
#include "formats/triangles/surface_sampler.h"

namespace karst::triangles {
namespace {

/// A piece with less of its triangle's area, or of a voxel's face, is only rounding.
constexpr double least_area = 1e-9;

ClippedPolygon piece_of(const Triangle& triangle) {
    return {triangle.corners[0].position, triangle.corners[1].position, triangle.corners[2].position};
}

class ChunkVoxelizer {
public:
    ChunkVoxelizer(ShellChunk& chunk, const SurfaceSampler& sampler, FinishRounding rounding)
        : chunk_(chunk), sampler_(sampler), rounding_(rounding) {}

    void add(const Triangle& triangle) {
        const ClippedPolygon whole = piece_of(triangle);
        const double least = least_area * std::min(whole.area(), 1.0);
        whole.for_each_cell(
            Box::cube(voxel_at(chunk_.position), chunk_side), 1,
            [&](VoxelPos cell, const ClippedPolygon& piece) {
                const double area = piece.area();
                const LocalPos local = local_of(cell);
                std::uint32_t& slot = slots_[(local.y * chunk_side + local.z) * chunk_side + local.x];
                if (area <= (slot != 0 ? areas_[slot - 1] : least)) return;
                const std::optional<SurfaceSample> found = sampler_.sample(triangle, piece, rounding_);
                if (!found) return;
                if (slot == 0) {
                    areas_.emplace_back();
                    chunk_.voxels.emplace_back();
                    slot = static_cast<std::uint32_t>(areas_.size());
                }
                areas_[slot - 1] = area;
                chunk_.voxels[slot - 1] = {local.vec(), chunk_.finishes.number_of(found->finish),
                                           found->color};
            });
    }

private:
    ShellChunk& chunk_;
    const SurfaceSampler& sampler_;
    FinishRounding rounding_;
    /// For each cell, its place in `areas_` and in the chunk's voxels, plus 1.
    std::vector<std::uint32_t> slots_ =
        std::vector<std::uint32_t>(std::size_t{chunk_side} * chunk_side * chunk_side);
    std::vector<double> areas_;
};

using TriangleBins = std::map<ChunkPos, std::vector<std::uint32_t>>;

/// Gives up as soon as there are too many finishes, unless the rounding is the coarsest.
std::optional<std::vector<ShellChunk>> voxelize_bins(const TriangleMesh& mesh, const TriangleBins& bins,
                                                     const SurfaceSampler& sampler, FinishRounding rounding,
                                                     JobSystem* jobs) {
    std::vector<ShellChunk> chunks;
    chunks.reserve(bins.size());
    for (const auto& bin : bins) chunks.push_back({bin.first});
    std::mutex mutex;
    Finishes finishes;
    std::atomic<bool> given_up = false;
    parallel_for(jobs, chunks.size(), [&](std::size_t i) {
        if (given_up) return;
        ShellChunk& chunk = chunks[i];
        ChunkVoxelizer voxelizer(chunk, sampler, rounding);
        for (const std::uint32_t t : bins.at(chunk.position)) voxelizer.add(mesh.triangles[t]);
        chunk.voxels.shrink_to_fit();
        if (rounding == FinishRounding::coarse) return;
        const std::scoped_lock lock(mutex);
        for (const Finish& finish : chunk.finishes.list) std::ignore = finishes.number_of(finish);
        if (finishes.overflowed || chunk.finishes.overflowed) given_up = true;
    });
    return given_up ? std::nullopt : std::optional(std::move(chunks));
}

}  // namespace

std::vector<ShellChunk> voxelize_shell(const TriangleMesh& mesh, glm::ivec3 size, JobSystem* jobs) {
    TriangleBins bins;
    const Box all{{}, VoxelPos::from((size + chunk_side - 1) / chunk_side)};
    for (std::uint32_t i = 0; i < mesh.triangles.size(); ++i) {
        piece_of(mesh.triangles[i]).for_each_cell(all, chunk_side, [&](VoxelPos cell, const ClippedPolygon&) {
            bins[ChunkPos::from(cell.vec())].push_back(i);
        });
    }
    const SurfaceSampler sampler(mesh);
    // Finishes are rounded no more than it takes to number them in a byte. The last step always succeeds.
    for (int step = 0;; ++step) {
        if (auto chunks = voxelize_bins(mesh, bins, sampler, static_cast<FinishRounding>(step), jobs))
            return std::move(*chunks);
    }
}

}  // namespace karst::triangles
