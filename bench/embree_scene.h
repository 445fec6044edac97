// The baseline for rays: Embree, on one thread, over greedily merged faces.
#pragma once

#include <embree3/rtcore.h>

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "karst/trace/ray.h"
#include "karst/voxel/model.h"
#include "volumes.h"

namespace karst::bench {

using Quad = std::array<glm::vec3, 4>;

/// The exposed faces, merged into rectangles of one material.
std::vector<Quad> greedy_quads(const Terrain& terrain);

/// The block mesher's faces, with no ambient occlusion to keep them from merging.
std::vector<Quad> meshed_quads(const Volume& volume, const MaterialTable& materials);

class EmbreeScene {
public:
    EmbreeScene(const std::vector<Quad>& quads, bool avx2_only);

    /// Triangles, built for the fastest rays.
    void build_for_rays();
    /// Quads, built at medium quality.
    void build_quickly();
    /// Replaces what was built by instances of it, under a high-quality hierarchy.
    void place(std::span<const PlacedVolume> instances);

    /// Lays the rays out for each of the calls below.
    void load(std::span<const Ray> rays);
    // Each returns the distances, infinite for a miss, in `distances()`.
    void trace_singly();
    void trace_packets_of_8();
    void trace_packets_of_16();
    void trace_coherent_streams();

    [[nodiscard]] const std::vector<float>& distances() const { return distances_; }

private:
    void build(RTCGeometryType type, RTCBuildQuality quality);

    std::vector<glm::vec3> vertices_;
    std::vector<unsigned> triangles_, quads_;
    std::unique_ptr<RTCDeviceTy, void (*)(RTCDevice)> device_;
    std::unique_ptr<RTCSceneTy, void (*)(RTCScene)> scene_;
    std::vector<RTCRay> rays_;
    std::vector<RTCRay8> packets_of_8_;
    std::vector<RTCRay16> packets_of_16_;
    std::vector<float> distances_;
};

}  // namespace karst::bench
