// Each limb is a chain of bones inside a tube. Around each joint the tube passes from one bone to the next.
#include "dinosaur.h"

#include <array>
#include <glm/ext/matrix_transform.hpp>
#include <glm/gtc/constants.hpp>

namespace dinosaur {
namespace {

struct Limb {
    std::vector<glm::vec3> joints;  ///< Each is x, y and the radius there.
    float z;
    float swing, phase;  ///< Of its bending, in radians.
};

const std::vector<Limb>& limbs() {
    const auto leg = [](float x, float z, float phase) {
        return Limb{{{x, 5, 0.4}, {x, 4, 1.2}, {x, 2, 0.7}, {x, 0, 0.9}, {x, 0, 0}}, z, 0.3f, phase};
    };
    static const std::vector<Limb> all{
        {{{0, 4.6, 2.3},
          {2.6, 4.6, 2.3},
          {4.6, 6, 0.9},
          {4.8, 9, 0.55},
          {6.2, 9.6, 1.2},
          {7.8, 9.2, 0.7},
          {7.9, 9.2, 0}},
         0,
         0.08f,
         0},
        {{{0, 4.6, 2.3}, {-2.6, 4.6, 2.3}, {-4.8, 4, 1}, {-7, 3.6, 0.55}, {-9, 4.4, 0.3}, {-10, 5.4, 0}},
         0,
         0.15f,
         1},
        leg(1.7f, 1.2f, 0),
        leg(1.7f, -1.2f, 3.14f),
        leg(-1.7f, 1.2f, 3.14f),
        leg(-1.7f, -1.2f, 0)};
    return all;
}

/// A point of the skin. The tube follows a quadratic B-spline, and `t` goes from 0 to 1 around the joint.
glm::vec3 skin_at(const Limb& limb, std::size_t joint, float t, float angle) {
    const glm::vec3 middle = limb.joints[joint];
    const glm::vec3 before = limb.joints[joint == 0 ? 0 : joint - 1];
    const glm::vec3 after = limb.joints[std::min(joint + 1, limb.joints.size() - 1)];
    const glm::vec3 from = glm::mix(before, middle, 0.5f + 0.5f * t);
    const glm::vec3 to = glm::mix(middle, after, 0.5f * t);
    const glm::vec3 point = glm::mix(from, to, t);
    // The hint keeps a direction where the spline stands still, at its two ends.
    const glm::vec2 hint = limb.joints[joint == 0 ? 1 : joint] - limb.joints[joint < 2 ? 0 : joint - 2];
    const glm::vec2 along = glm::normalize(glm::vec2(to - from) + 1e-3f * hint);
    const glm::vec3 outwards(std::cos(angle) * glm::vec2(-along.y, along.x), std::sin(angle));
    return glm::vec3(point.x, point.y, limb.z) + point.z * outwards;
}

SkinVertex vertex_at(const Limb& limb, int first_bone, int joint, float t, float angle) {
    const auto at = [&](float step, float turn) {
        return skin_at(limb, joint, glm::clamp(t + step, 0.0f, 1.0f), angle + turn);
    };
    const glm::vec3 normal = glm::cross(at(0, 0.1f) - at(0, -0.1f), at(0.1f, 0) - at(-0.1f, 0));
    return {.position = at(0, 0),
            .normal = normal / (glm::length(normal) + 1e-12f),
            .bones = first_bone + glm::ivec2(std::max(joint - 1, 0), joint),
            .weight = glm::smoothstep(0.0f, 1.0f, t)};
}

}  // namespace

std::vector<SkinVertex> mesh() {
    constexpr int rings = 4;
    constexpr int sides = 16;
    constexpr std::array<glm::ivec2, 6> corners{{{0, 0}, {1, 0}, {0, 1}, {0, 1}, {1, 0}, {1, 1}}};
    std::vector<SkinVertex> vertices;
    int first_bone = 0;
    for (const Limb& limb : limbs()) {
        const int joints = static_cast<int>(limb.joints.size());
        for (int quad = 0; quad < joints * rings * sides; ++quad) {
            for (const glm::ivec2 corner : corners) {
                const glm::vec2 at(corner + glm::ivec2(quad / sides % rings, quad % sides));
                vertices.push_back(vertex_at(limb, first_bone, quad / (rings * sides), at.x / rings,
                                             glm::two_pi<float>() * at.y / sides));
            }
        }
        first_bone += joints;
    }
    return vertices;
}

std::vector<BonePose> pose(float time) {
    std::vector<BonePose> bones;
    for (const Limb& limb : limbs()) {
        glm::dmat4 to_world = glm::translate(glm::dmat4(1), {5.0 * time - 13.5, 0, -1});
        for (int i = 0; i < std::ssize(limb.joints); ++i) {
            // A wave runs along the limb, and turns each bone about its joint.
            const glm::dvec3 joint(limb.joints[i].x, limb.joints[i].y, limb.z);
            const double bend = i == 0 ? 0 : limb.swing * std::sin(4.0 * time + limb.phase - 0.9 * i);
            to_world = glm::translate(glm::rotate(glm::translate(to_world, joint), bend, {0, 0, 1}), -joint);
            glm::dvec3 moved = to_world * glm::dvec4(joint, 1);
            moved.y = std::max(moved.y, 0.5);  // It is dark inside the floor.
            bones.push_back({to_world, moved});
        }
    }
    return bones;
}

}  // namespace dinosaur
