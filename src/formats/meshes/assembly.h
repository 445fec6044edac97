// The meshed scene that every writer of a mesh format reads: a hierarchy of nodes, with their triangles in a
// spool.
#pragma once

#include "formats/meshes/nodes.h"
#include "formats/meshes/spool.h"
#include "karst/formats/mesh_file.h"

namespace karst::meshes {

/// Voxels from the origin, up to which a float holds every position of a piece.
inline constexpr double exact_float_reach = (1 << 24) / double{piece_steps};

/// All that goes into a file, meshed. It points into the content that it was made from.
struct Assembly {
    Spool spool;
    std::vector<Node> nodes{};  ///< The terrain's has a mesh but no volume.
    // In the world, at the first frame.
    Bounds bounds{};
    glm::dvec3 origin{0};

    double scale = 1;
    bool watertight = false;
    bool z_up = false;  ///< For `read_flat`.
    int frames = 1;     ///< That the nodes' tracks span.
    double frames_per_second = 0;

    /// Voxels from the file's origin to its furthest point, along any axis.
    [[nodiscard]] double reach() const { return bounds.reach_from(origin); }
    /// The number of triangles, counting a shared mesh once for each node that has it.
    [[nodiscard]] std::uint64_t triangles() const;
    /// Visits the pieces of every node as they lie in the file, for formats that have no hierarchy.
    void read_flat(const std::function<void(const Node&, const PlacedPiece&)>& visit);
};

/// Meshes the content, with its animation if `animated`. The spool is a scratch file beside `path`.
[[nodiscard]] Result<Assembly> assemble(const std::filesystem::path& path, const MeshContent& content,
                                        const MeshFileOptions& options, bool animated);

/// Takes `origin` to zero, and then scales.
[[nodiscard]] glm::dmat4 recentring(glm::dvec3 origin, double scale);

}  // namespace karst::meshes
