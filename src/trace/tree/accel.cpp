// Builds the acceleration structure of a volume. The trees of its chunks are built in parallel, and are then
// appended to the upper tree, in one array of words.
#include "trace/tree/accel.h"

#include <limits>
#include <string_view>

#include "core/fail.h"
#include "trace/tree/builders.h"

namespace karst {

std::uint64_t fingerprint_of(std::span<const std::int32_t> words) {
    const std::string_view bytes(reinterpret_cast<const char*>(words.data()), words.size_bytes());
    return std::hash<std::string_view>()(bytes) | 1;
}

Result<Accel> build_accel(const Volume& volume, JobSystem* jobs) {
    return build_accel(volume, volume.bounds(), volume.chunk_positions(), jobs, {});
}

Result<Accel> build_accel(const Volume& volume, const Box& bounds, std::span<const ChunkPos> positions,
                          JobSystem* jobs,
                          const std::function<std::vector<std::int32_t>(ChunkPos)>& special_tree) {
    Accel accel;
    if (bounds.empty()) return accel;
    if (const Result<> fits = lay_out_grid(accel, bounds, 0); !fits) return pass_on(fits);
    UpperTree upper(accel);

    std::vector<std::vector<std::int32_t>> trees(positions.size());
    parallel_for(jobs, positions.size(), [&](std::size_t i) {
        const Chunk& chunk = volume.chunk(positions[i]);
        if (special_tree) trees[i] = special_tree(positions[i]);
        if (trees[i].empty() && needs_tree(chunk)) trees[i] = build_chunk_tree(chunk);
    });

    std::vector<UpperTree::Slot> slots(positions.size());
    for (std::size_t i = 0; i < positions.size(); ++i) {
        const Channel& ids = volume.chunk(positions[i]).ids;
        if (trees[i].empty() && ids.is(air)) continue;
        slots[i] = upper.make_slot(voxel_at(positions[i]) - accel.origin, chunk_shift);
        upper.words[slots[i].word] = uniform_word(ids.get({})) | solid_word;
    }
    upper.add_reach();

    const auto words = std::make_shared<std::vector<std::int32_t>>(std::move(upper.words));
    std::size_t total = words->size();
    for (const auto& tree : trees) total += tree.size();
    if (total > std::numeric_limits<std::int32_t>::max())
        return fail(ErrorCode::too_large, "the voxels need more than 8 GiB of trees");
    accel.upper_size = static_cast<int>(words->size());
    words->reserve(total);
    for (std::size_t i = 0; i < trees.size(); ++i) {
        if (trees[i].empty()) continue;
        const int root = static_cast<int>(words->size());
        (*words)[slots[i].word] = slots[i].node - root;
        accel.chunks.push_back(
            {{positions[i]}, root, static_cast<int>(trees[i].size()), 0, has_wet_voxels(trees[i])});
        accel.is_wet = accel.is_wet || accel.chunks.back().is_wet;
        words->insert(words->end(), trees[i].begin(), trees[i].end());
        trees[i] = std::vector<std::int32_t>();
    }
    accel.words = *words;
    accel.storage = words;
    return accel;
}

}  // namespace karst
