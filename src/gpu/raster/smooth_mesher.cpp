// Runs marching cubes on the GPU. The samples of many chunks go into one buffer, "march.comp" fills a second
// with vertices and indices, and those are copied to each chunk's place. Seams and liquids were meshed on the
// host, and are uploaded beside them.
#include "gpu/raster/smooth_mesher.h"

#include <algorithm>
#include <bit>

#include "gpu/shaders/frame_data.h"
#include "gpu/shaders/raster/march_data.h"
#include "gpu/spirv/march.comp.h"
#include "mesh/shading/smooth_words.h"
#include "mesh/smooth/cases.h"

namespace karst::gpu {
namespace {

using Job = SmoothMesher::Job;

constexpr VkDeviceSize word_bytes = sizeof(std::uint32_t);
/// Half of the range that every device gives a storage buffer. No chunk's mesh is as large.
constexpr VkDeviceSize batch_bytes = 64 << 20;
/// Larger buffers are let go after use.
constexpr VkDeviceSize kept_bytes = 16 << 20;
constexpr std::uint32_t groups_in_a_row = 256;

static_assert(sizeof(smooth::case_triangles) == march::jobs_start * word_bytes && group_side == 8);

/// A job's sizes, in words. The shader makes the planned part of the vertices and of the indices.
struct Parts {
    std::uint32_t bricks = 0, samples = 0, planned_vertices = 0, planned_indices = 0;

    explicit Parts(const Job& job) {
        const std::vector<std::uint32_t>& words = job.samples->words;
        if (words.empty()) return;
        bricks = words[smooth::brick_count_word];
        samples = words[smooth::patches_word];
        planned_vertices = 4 * words[smooth::vertex_count_word];
        planned_indices = words[smooth::index_count_word];
    }

    [[nodiscard]] std::uint32_t marched() const { return planned_vertices + planned_indices; }
};

VkDeviceSize indices_offset(const Job& job) {
    return job.offset + job.samples->vertex_count * sizeof(SmoothVertex);
}

void make_room(const Context& context, SharedBuffer& buffer, VkDeviceSize words, Buffer::Kind kind) {
    if (!buffer || buffer->size() < words * word_bytes)
        buffer = make_buffer(context, std::bit_ceil(words) * word_bytes, kind);
}

void upload(Commands& commands, const SharedBuffer& to, VkDeviceSize offset,
            std::span<const std::uint32_t> words) {
    if (!words.empty()) commands.upload(to, offset, std::as_bytes(words));
}

/// The vertices and indices of seams and liquids, which come ready-made.
void upload_patches(Commands& commands, const Job& job) {
    const Parts parts(job);
    const std::span patches = std::span(job.samples->words).subspan(parts.samples);
    const std::size_t vertex_words = 4 * job.samples->vertex_count - parts.planned_vertices;
    upload(commands, job.to, job.offset + parts.planned_vertices * word_bytes, patches.first(vertex_words));
    upload(commands, job.to, indices_offset(job) + parts.planned_indices * word_bytes,
           patches.subspan(vertex_words));
}

void copy_marched(Commands& commands, const SharedBuffer& from, VkDeviceSize first_word, const Job& job) {
    const Parts parts(job);
    const std::array<VkBufferCopy, 2> regions{
        {{first_word * word_bytes, job.offset, parts.planned_vertices * word_bytes},
         {(first_word + parts.planned_vertices) * word_bytes, indices_offset(job),
          parts.planned_indices * word_bytes}}};
    vkCmdCopyBuffer(commands.handle(), from->handle(), job.to->handle(), regions.size(), regions.data());
    commands.keep(job.to);
}

}  // namespace

const Pass SmoothMesher::pass{"march", march_comp};

void SmoothMesher::mesh(Commands& commands, std::span<const Job> jobs) {
    if (jobs.empty()) return;
    commands.barrier();
    std::vector<Job> batch;
    VkDeviceSize bytes = 0;
    for (const Job& job : jobs) {
        upload_patches(commands, job);
        const Parts parts(job);
        if (parts.bricks == 0) continue;
        const VkDeviceSize more =
            word_bytes * std::max<VkDeviceSize>(parts.marched(), parts.samples + march::job_words);
        if (bytes + more + sizeof(smooth::case_triangles) > batch_bytes) {
            mesh_batch(commands, batch);
            batch.clear();
            bytes = 0;
        }
        batch.push_back(job);
        bytes += more;
    }
    if (!batch.empty()) mesh_batch(commands, batch);
    commands.barrier();
    for (SharedBuffer* const buffer : {&words_, &marched_}) {
        if (*buffer && (*buffer)->size() > kept_bytes) buffer->reset();
    }
}

void SmoothMesher::mesh_batch(Commands& commands, std::span<const Job> jobs) {
    std::vector<std::array<std::uint32_t, march::job_words>> table(jobs.size());
    std::uint32_t groups = 0;
    auto words = static_cast<std::uint32_t>(march::jobs_start + march::job_words * jobs.size());
    std::uint32_t marched = 0;
    for (std::size_t i = 0; i < jobs.size(); ++i) {
        const Parts parts(jobs[i]);
        table[i][march::first_group_word] = std::exchange(groups, groups + parts.bricks);
        table[i][march::samples_word] = std::exchange(words, words + parts.samples);
        table[i][march::output_word] = std::exchange(marched, marched + parts.marched());
    }
    make_room(commands.context(), words_, words, Buffer::Kind::words);
    make_room(commands.context(), marched_, marched, Buffer::Kind::storage);
    commands.upload(words_, 0, std::as_bytes(std::span(smooth::case_triangles)));
    commands.upload(words_, march::jobs_start * word_bytes, std::as_bytes(std::span(table)));
    for (std::size_t i = 0; i < jobs.size(); ++i) {
        upload(commands, words_, table[i][march::samples_word] * word_bytes,
               std::span(jobs[i].samples->words).first(Parts(jobs[i]).samples));
    }

    runner_.bind(march::words_slot, words_);
    runner_.bind(march::marched_slot, marched_);
    runner_.begin(commands);
    const glm::ivec2 grid(std::min(groups, groups_in_a_row),
                          (groups + groups_in_a_row - 1) / groups_in_a_row);
    runner_.run(pass, grid * group_side, glm::ivec4(jobs.size(), groups, smooth_margin, mesh_steps));
    runner_.flush();
    runner_.bind(march::words_slot, SharedBuffer());
    runner_.bind(march::marched_slot, SharedBuffer());
    commands.barrier();
    for (std::size_t i = 0; i < jobs.size(); ++i)
        copy_marched(commands, marched_, table[i][march::output_word], jobs[i]);
}

}  // namespace karst::gpu
