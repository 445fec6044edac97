// Generates many chunks into one volume without passing a memory budget. For a large region, a random sample
// of chunks is made first to estimate the total, so that a hopeless request fails quickly.
#include "field/gather.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <random>

#include "core/fail.h"

namespace karst {
namespace {

constexpr std::size_t sampled_chunks = 512;

/// A lower bound on the total cost, from a sample of one chunk in each `stride`; the others' costs are 0. It
/// is five standard errors below the estimate, so it is almost never too high.
double least_total(std::span<const std::size_t> costs, std::size_t stride) {
    double sum = 0;
    double squares = 0;
    for (const std::size_t cost : costs) {
        sum += static_cast<double>(cost);
        squares += static_cast<double>(cost) * static_cast<double>(cost);
    }
    // A sum that a few chunks account for says little about the rest.
    if (sum < 32 * static_cast<double>(std::ranges::max(costs))) return 0;
    const double error = std::sqrt(std::max(0.0, squares - sum * sum / sampled_chunks));
    return (sum - 5 * error) * static_cast<double>(stride);
}

}  // namespace

std::string budget_in_words(std::size_t budget) {
    return fmt::format("the memory budget of {:.6g} MiB", static_cast<double>(budget * 10 >> 20) / 10);
}

Result<Volume> gather_volume(std::span<const ChunkPos> positions, const ChunkSource& source,
                             std::size_t budget, JobSystem* jobs, const ExtraBytes& extra) {
    std::vector<Chunk> chunks(positions.size());
    std::vector<std::size_t> costs(positions.size());  // 0 until the chunk is made.
    std::atomic<std::size_t> total = 0;
    const auto make = [&](std::size_t i) {
        if (costs[i] != 0 || total > budget) return;
        const Chunk& chunk = chunks[i] = source({positions[i]});
        costs[i] = sizeof chunk + chunk.memory_bytes() + (extra ? extra(chunk) : 0);
        total += costs[i];
    };
    const auto too_large = [&] {
        return fail(ErrorCode::out_of_memory, "the voxels need more than {}", budget_in_words(budget));
    };

    if (const std::size_t stride = positions.size() / sampled_chunks; stride > 1) {
        // One from each stride, at a random place so as not to fall in step with a pattern.
        std::minstd_rand random;
        std::vector<std::size_t> sample(sampled_chunks);
        for (std::size_t i = 0; i < sample.size(); ++i) sample[i] = i * stride + random() % stride;
        parallel_for(jobs, sample.size(), [&](std::size_t i) { make(sample[i]); });
        if (least_total(costs, stride) > static_cast<double>(budget)) return too_large();
    }
    parallel_for(jobs, positions.size(), make);
    if (total > budget) return too_large();
    Volume volume;
    for (std::size_t i = 0; i < positions.size(); ++i) volume.set_chunk(positions[i], std::move(chunks[i]));
    return volume;
}

}  // namespace karst
