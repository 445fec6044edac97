// Device memory for the meshes of chunks.
#pragma once

#include <unordered_map>

#include "core/block_allocator.h"
#include "gpu/raster/smooth_mesher.h"
#include "karst/mesh/meshes.h"

namespace karst::gpu {

/// One buffer on the device for all meshes. Room may be used again as soon as it is released, since uploads
/// go through the queue, behind the frames that still read it.
class MeshPool {
public:
    /// A chunk's quads, then its smooth vertices, then their indices.
    struct Resident {
        std::shared_ptr<const ChunkMesh> mesh;
        int first_quad = 0, size = 0;           ///< In quads.
        int first_vertex = 0, first_index = 0;  ///< In texels of 16 bytes.
        std::uint32_t index_count = 0, first_liquid = 0;
        glm::vec3 low{0}, high{0};  ///< Its bounds, in cells.
    };

    [[nodiscard]] static std::size_t bytes_of(const ChunkMesh& mesh);

    /// Grows to at least `bytes`, as far as `limit` and the device allow. Returns whether it grew.
    bool reserve(Commands& commands, std::size_t bytes, std::size_t limit);
    /// Null if it is not on the device.
    [[nodiscard]] const Resident* find(const ChunkMesh* mesh) const;
    /// Returns the bytes that it took, or 0 if there is no room within `limit` bytes.
    std::size_t add(Commands& commands, const std::shared_ptr<const ChunkMesh>& mesh, std::size_t limit);
    /// Meshes what was added as samples. Call it before the pool is drawn.
    void flush(Commands& commands);
    /// Releases all for which `unused(const ChunkMesh*)`.
    void release_if(const std::function<bool(const ChunkMesh*)>& unused);

    /// Releases all meshes, and the buffer too.
    void clear();

    /// In bytes.
    [[nodiscard]] std::size_t capacity() const { return buffer_ ? buffer_->size() : 0; }
    /// Not null once `flush` has been called.
    [[nodiscard]] const SharedBuffer& buffer() const { return buffer_; }

private:
    SharedBuffer buffer_;
    BlockAllocator free_;
    std::unordered_map<const ChunkMesh*, Resident> residents_;
    std::vector<Resident> unmeshed_;
    SmoothMesher mesher_;
    std::size_t refused_ = SIZE_MAX;  // The least capacity that the device had no room for.
};

}  // namespace karst::gpu
