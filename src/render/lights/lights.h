// The lights that the path tracer samples, apart from the sun: a panorama, and the faces of glowing voxels.
#pragma once

#include <array>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <tuple>
#include <vector>

#include "karst/scene/lighting.h"
#include "karst/trace/snapshot.h"
#include "render/optics.h"

namespace karst {

/// A direction towards a light.
struct LightSample {
    glm::vec3 direction{0};  ///< Of unit length.
    glm::vec3 radiance{0};
    float density = 0;  ///< Per steradian; zero if there is no sample.
};

/// A panorama as a light, sampled in proportion to its brightness.
class Environment {
public:
    explicit Environment(EnvironmentSky sky);

    /// Directions are of unit length. Pixels are interpolated.
    [[nodiscard]] LightSample towards(glm::vec3 direction) const;
    [[nodiscard]] LightSample sample(glm::vec2 u) const;

private:
    [[nodiscard]] glm::vec3 pixel(int x, int y) const;
    /// `point` is in pixels.
    [[nodiscard]] glm::vec3 radiance_at(glm::vec2 point) const;
    [[nodiscard]] float density_at(int x, int y, float sine) const;

    EnvironmentSky sky_;
    int width_, height_;
    float turn_;  // The rotation, in whole turns.
    // Running totals, each list from 0 to 1: of the rows, and within each row.
    std::vector<float> rows_, columns_;
};

/// One face of a glowing voxel, or of a part of its shape.
struct EmitterFace {
    VoxelPos voxel;
    Face face;          ///< As `textured_face`.
    std::uint8_t part;  ///< As `Hit::part`.
    MaterialId material;

    [[nodiscard]] auto key() const { return std::tuple(voxel, face, part); }
    [[nodiscard]] static auto key_of(const Hit& hit) {
        return std::tuple(hit.voxel, textured_face(hit), hit.part);
    }
    /// For a ray that was aimed at it. The parts of a shape can hide each other; the faces of a cube cannot.
    [[nodiscard]] bool is_met_by(const Hit& hit) const {
        return hit.model == 0 && hit.material == material &&
               (part == 0 ? hit.voxel == voxel : key_of(hit) == key());
    }
    [[nodiscard]] FacePatch patch(const OpticsTable& optics) const;
};

/// The faces of emitting voxels that a ray may hit: of a cube, those against another material that lets light
/// by. If there are more than `most`, it gives those that are nearest to `eye`.
[[nodiscard]] std::vector<EmitterFace> find_emitter_faces(const Snapshot& voxels, const OpticsTable& optics,
                                                          glm::dvec3 eye, std::size_t most);

/// A point that light is gathered at.
struct Receiver {
    glm::dvec3 position;
    Face face;  ///< The way its surface faces; `Face::none` in a cloud, on a model or on a cross.
};

/// A light tree, which chooses among any number of glowing faces by their likely light at a point. It follows
/// Conty Estevez and Kulla, "Importance sampling of many lights with adaptive tree splitting" (2018). Since
/// faces point in six directions, a node keeps its power for each in place of a cone.
class EmitterTree {
public:
    /// It holds as many faces as a share of the machine's memory allows, the nearest to `eye` first. Paths
    /// find the light of the others by chance, so the picture is noisier there but no darker.
    EmitterTree(const Snapshot& voxels, const OpticsTable& optics, glm::dvec3 eye = {});

    [[nodiscard]] bool empty() const { return faces_.empty(); }

    struct Sample {
        LightSample light;
        const EmitterFace* face = nullptr;
    };
    /// `choice` picks a face and `u` a point on it.
    [[nodiscard]] Sample sample(const Receiver& receiver, double choice, glm::vec2 u) const;

    /// The density with which `sample` gives a point on the face that `hit` names.
    [[nodiscard]] float density(const Receiver& receiver, const Hit& hit, glm::dvec3 point) const;

private:
    static constexpr int arity = 4;
    /// A number for each child, so that all are weighed in one SIMD operation.
    struct alignas(16) Lanes : std::array<float, arity> {};

    struct Cluster {
        glm::vec3 low{0}, high{0};                      // From `origin_`.
        glm::vec3 backward_power{0}, forward_power{0};  // Of faces that point down and up each axis.
    };

    /// The `Cluster`s of a range of faces that was halved twice. A child may have one face, or none.
    struct Node {
        std::array<Lanes, 3> low, high, backward_power, forward_power;
        std::array<std::uint32_t, arity> first;  // Face.
        std::array<std::uint32_t, arity> below;  // The child's node, or 0 if it has no more than one face.
    };

    [[nodiscard]] Cluster cluster_of(const EmitterFace& face) const;
    /// Sorts the faces so far that the first half is on one side of the rest, and returns where that ends.
    std::size_t halve(std::size_t first, std::size_t end);
    /// Adds the node for the faces, and those below it.
    Cluster build(std::size_t first, std::size_t end);
    /// Walks to a face, by the child that `choose(node, the children's weights, their sum)` gives.
    template <class Choose>
    std::pair<std::size_t, float> descend(const Receiver& receiver, Choose choose) const;

    const OpticsTable& optics_;
    VoxelPos origin_;
    std::vector<EmitterFace> faces_;       // In the order of the leaves.
    std::vector<std::uint32_t> by_voxel_;  // Indices of `faces_`, sorted by voxel and face.
    std::vector<Node> nodes_;
};

}  // namespace karst
