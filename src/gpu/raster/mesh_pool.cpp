// Allocates room for meshes in one growing device buffer, and uploads them. A smooth mesh that arrives as
// samples gets its room at once, and `flush` has the GPU march it into there.
#include "gpu/raster/mesh_pool.h"

#include <cassert>
#include <glm/common.hpp>
#include "mesh/smooth/gpu_samples.h"

namespace karst::gpu {
namespace {

constexpr std::size_t texel_bytes = sizeof(SmoothVertex), least_bytes = 1 << 18;
constexpr int texels_a_quad = sizeof(BlockQuad) / texel_bytes;

void find_bounds(MeshPool::Resident& resident) {
    const ChunkMesh& mesh = *resident.mesh;
    glm::vec3 low(chunk_side + smooth_margin);
    glm::vec3 high(-smooth_margin);
    if (samples_of(mesh).index_count > 0) std::swap(low, high);
    for (int run = 0; run < 3 * 64; ++run) {
        if (mesh.blocks.starts[run] == mesh.blocks.starts[run + 1]) continue;
        low = glm::min(low, glm::vec3(child_offset(run % 64) * section_side));
        high = glm::max(high, glm::vec3((child_offset(run % 64) + 1) * section_side));
    }
    for (const SmoothVertex& vertex : mesh.smooth.vertices) {
        const glm::vec3 p =
            glm::vec3(vertex.position[0], vertex.position[1], vertex.position[2]) / (1.0f * mesh_steps) -
            1.0f * smooth_margin;
        low = glm::min(low, p);
        high = glm::max(high, p);
    }
    resident.low = low;
    resident.high = high;
}

}  // namespace

const MeshPool::Resident* MeshPool::find(const ChunkMesh* mesh) const {
    const auto found = residents_.find(mesh);
    return found != residents_.end() ? &found->second : nullptr;
}

std::size_t MeshPool::bytes_of(const ChunkMesh& mesh) {
    const std::size_t bytes =
        std::span(mesh.blocks.quads).size_bytes() +
        (samples_of(mesh).vertex_count + mesh.smooth.vertices.size()) * texel_bytes +
        (samples_of(mesh).index_count + mesh.smooth.indices.size()) * sizeof(std::uint32_t);
    return (bytes + sizeof(BlockQuad) - 1) / sizeof(BlockQuad) * sizeof(BlockQuad);
}

bool MeshPool::reserve(Commands& commands, std::size_t bytes, std::size_t limit) {
    const std::size_t old_size = capacity();
    if (bytes <= old_size) return false;
    // Vertex numbers, four a quad, must fit in 31 bits.
    const std::size_t readable =
        std::min<std::size_t>(commands.context().limits().maxTexelBufferElements, 1 << 28) * texel_bytes;
    std::size_t size = std::min({std::max({bytes, old_size * 3 / 2, least_bytes}), limit, readable});
    SharedBuffer larger;
    while (!larger) {
        if (size >= refused_) size = std::max(refused_ / 4 * 3, least_bytes);
        size -= size % sizeof(BlockQuad);
        if (size <= old_size) return false;
        try {
            larger = make_buffer(commands.context(), size, Buffer::Kind::meshes);
        } catch (const Exception& failure) {
            if (failure.error.code != ErrorCode::out_of_memory || size <= least_bytes) throw;
            refused_ = size;
        }
    }
    if (buffer_) {
        commands.barrier();
        commands.copy(buffer_, larger, old_size);
        commands.barrier();
    }
    free_.give_back(static_cast<int>(old_size / sizeof(BlockQuad)),
                    static_cast<int>((size - old_size) / sizeof(BlockQuad)));
    buffer_ = larger;
    return true;
}

std::size_t MeshPool::add(Commands& commands, const std::shared_ptr<const ChunkMesh>& mesh,
                          std::size_t limit) {
    assert(find(mesh.get()) == nullptr);
    const bool sampled = samples_of(*mesh).index_count > 0;
    const auto quads = static_cast<int>(mesh->blocks.quads.size());
    const auto vertices =
        static_cast<int>(sampled ? samples_of(*mesh).vertex_count : mesh->smooth.vertices.size());
    const auto indices =
        static_cast<int>(sampled ? samples_of(*mesh).index_count : mesh->smooth.indices.size());
    const auto size = static_cast<int>(bytes_of(*mesh) / sizeof(BlockQuad));
    std::optional<int> address = free_.take(size);
    while (!address && reserve(commands, capacity() + 1, limit)) address = free_.take(size);
    if (!address) return 0;

    const int first_vertex = (*address + quads) * texels_a_quad;
    Resident resident{mesh,
                      *address,
                      size,
                      first_vertex,
                      first_vertex + vertices,
                      static_cast<std::uint32_t>(indices),
                      sampled ? samples_of(*mesh).first_liquid : mesh->smooth.first_liquid};
    find_bounds(resident);
    const auto upload = [&](int texel, const auto& items) {
        if (!items.empty()) commands.upload(buffer_, texel * texel_bytes, std::as_bytes(std::span(items)));
    };
    upload(*address * texels_a_quad, mesh->blocks.quads);
    upload(resident.first_vertex, mesh->smooth.vertices);
    upload(resident.first_index, mesh->smooth.indices);
    if (sampled) unmeshed_.push_back(resident);
    residents_.emplace(mesh.get(), std::move(resident));
    return size * sizeof(BlockQuad);
}

void MeshPool::flush(Commands& commands) {
    reserve(commands, least_bytes, least_bytes);
    std::vector<SmoothMesher::Job> jobs;
    jobs.reserve(unmeshed_.size());
    for (const Resident& resident : unmeshed_)
        jobs.push_back({&samples_of(*resident.mesh), buffer_, resident.first_vertex * texel_bytes});
    if (!jobs.empty()) mesher_.mesh(commands, jobs);
    unmeshed_.clear();
}

void MeshPool::clear() {
    buffer_.reset();
    free_ = {};
    residents_.clear();
    unmeshed_.clear();
    refused_ = SIZE_MAX;
}

void MeshPool::release_if(const std::function<bool(const ChunkMesh*)>& unused) {
    std::erase_if(unmeshed_, [&](const Resident& resident) { return unused(resident.mesh.get()); });
    std::erase_if(residents_, [&](const auto& entry) {
        if (!unused(entry.first)) return false;
        free_.give_back(entry.second.first_quad, entry.second.size);
        return true;
    });
}

}  // namespace karst::gpu
