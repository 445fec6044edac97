// What the mesh method draws in a frame: the chunks' meshes with their bounds, and the shadow cascades that
// are due.
#pragma once

#include <glm/mat3x3.hpp>

#include "gpu/raster/mesh_store.h"
#include "gpu/shaders/frame_data.h"

namespace karst::gpu {

/// The chunks of the terrain and of every model, where they stand in this frame.
class DrawList {
public:
    struct Item {
        const MeshPool::Resident* resident;
        glm::vec3 middle, reach;  ///< Of its bounds, from the anchor.
        std::uint32_t number;     ///< Of its record on the device.
    };
    /// Each keeps the points p for which dot(xyz, p) + w is not negative.
    using Planes = std::vector<glm::vec4>;

    void update(Commands& commands, const MeshStore& store, const Snapshot& voxels, glm::dvec3 anchor);

    /// The items that are not wholly outside any plane, sorted along `order`. They are valid until the store
    /// changes.
    [[nodiscard]] std::vector<Item> within(const Planes& planes, glm::vec3 order) const;
    /// The corners of a box around all items, measured from the anchor. Both are zero if there are none.
    [[nodiscard]] glm::vec3 low() const { return low_; }
    [[nodiscard]] glm::vec3 high() const { return high_; }
    [[nodiscard]] const SharedBuffer& buffer() const { return buffer_; }

private:
    struct Record;

    bool add(const MeshStore& store, const ChunkMesh& mesh, const glm::dmat3& axes, glm::dvec3 origin,
             std::vector<Record>& records);

    std::vector<Item> items_;
    glm::vec3 low_{0}, high_{0};
    SharedBuffer buffer_;
};

/// The planes of a camera's frustum, a little widened for jitter.
[[nodiscard]] DrawList::Planes planes_of(const Lens& lens);

/// The parts of the sun's shadow map: ever wider squares around the eye. Each is kept from frame to frame
/// until the eye, the sun or the meshes have moved.
class Cascades {
public:
    /// Fills in their part of `data`, whose lens and sun are set. Returns those to draw in this frame.
    /// `side` is in texels, and `changed` says whether anything that casts a shadow has.
    std::vector<int> follow(const DrawList& draws, int side, bool changed, FrameData& data);

    [[nodiscard]] static DrawList::Planes planes_of(int index, const FrameData& data);

private:
    struct Cascade {
        glm::dvec3 center{0};  // In the world.
        double radius = 0;
        bool stale = false;
        int age = 0;  // In frames.
    };

    std::array<Cascade, cascade_count> cascades_;
    glm::vec3 sun_{0};
    int side_ = 0;
};

}  // namespace karst::gpu
