// Builds and samples the light tree. Faces are split at medians into nodes of four children, each with a box
// and the power that it sends along each axis. To sample, we walk down from the root and choose each child in
// proportion to an estimate of its light at the receiver. The product of those choices is the face's
// probability, which `density` finds again by the same walk.
#include "render/lights/lights.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <span>
#include <tuple>

#include "core/machine_memory.h"
#include "render/shading/prelude.h"
#include "trace/tree/accel.h"

namespace karst {
namespace {

/// With its share of the nodes a face takes up to 250 bytes, so these take at most half of a world's default
/// budget.
std::size_t most_faces() {
    return std::max<std::size_t>(default_memory_budget() / 512, 1);
}

/// `max(x, 0)`, in a shape that vectorises although floats may trap.
float positive(float x) {
    return (x + std::abs(x)) / 2;
}

/// Turns the chance of a face into a density of directions.
float per_steradian(float chance, glm::vec3 offset, const FacePatch& patch) {
    const float squared = glm::dot(offset, offset);
    const float height = -glm::dot(offset, glm::vec3(patch.normal));
    return height > 1e-9f ? chance * squared * std::sqrt(squared) / (height * static_cast<float>(patch.area))
                          : 0;
}

}  // namespace

EmitterTree::EmitterTree(const Snapshot& voxels, const OpticsTable& optics, glm::dvec3 eye)
    : optics_(optics),
      origin_(accel_of(voxels).bounds().min),
      faces_(find_emitter_faces(voxels, optics, eye, most_faces())) {
    if (empty()) return;
    build(0, faces_.size());
    by_voxel_.resize(faces_.size());
    std::iota(by_voxel_.begin(), by_voxel_.end(), 0);
    std::ranges::sort(by_voxel_, {}, [&](std::uint32_t i) { return faces_[i].key(); });
}

EmitterTree::Cluster EmitterTree::cluster_of(const EmitterFace& face) const {
    const FacePatch patch = face.patch(optics_);
    const glm::vec3 corner(glm::dvec3(face.voxel - origin_) + patch.corner);
    const glm::vec3 opposite = corner + glm::vec3(patch.u + patch.v);
    const glm::vec3 power =
        glm::vec3(patch.normal * patch.area) * shading::luminance(optics_[face.material].emission);
    return {glm::min(corner, opposite), glm::max(corner, opposite), glm::max(-power, 0.0f),
            glm::max(power, 0.0f)};
}

std::size_t EmitterTree::halve(std::size_t first, std::size_t end) {
    const auto range = std::span(faces_).subspan(first, end - first);
    Box box;
    for (const EmitterFace& face : range) box = enclosing(box, Box::cube(face.voxel, 1));
    const auto size = box.size();
    int axis = size.y > size.x ? 1 : 0;
    if (size.z > size[axis]) axis = 2;
    std::ranges::nth_element(range, range.begin() + std::ssize(range) / 2, {}, [&](const EmitterFace& face) {
        return std::tuple(face.voxel.vec()[axis], face.key());
    });
    return first + range.size() / 2;
}

EmitterTree::Cluster EmitterTree::build(std::size_t first, std::size_t end) {
    const std::size_t place = nodes_.size();
    nodes_.emplace_back();
    const std::size_t middle = halve(first, end);
    const std::array cuts{first, halve(first, middle), middle, halve(middle, end), end};
    Node node{};
    Cluster whole{glm::vec3(std::numeric_limits<float>::max()),
                  glm::vec3(std::numeric_limits<float>::lowest())};
    for (int i = 0; i < arity; ++i) {
        const std::size_t count = cuts[i + 1] - cuts[i];
        node.first[i] = static_cast<std::uint32_t>(cuts[i]);
        if (count == 0) continue;
        node.below[i] = count > 1 ? static_cast<std::uint32_t>(nodes_.size()) : 0;
        const Cluster child = count > 1 ? build(cuts[i], cuts[i + 1]) : cluster_of(faces_[cuts[i]]);
        for (int a = 0; a < 3; ++a) {
            node.low[a][i] = child.low[a];
            node.high[a][i] = child.high[a];
            node.backward_power[a][i] = child.backward_power[a];
            node.forward_power[a][i] = child.forward_power[a];
        }
        whole = {glm::min(whole.low, child.low), glm::max(whole.high, child.high),
                 whole.backward_power + child.backward_power, whole.forward_power + child.forward_power};
    }
    nodes_[place] = node;
    return whole;
}

template <class Choose>
std::pair<std::size_t, float> EmitterTree::descend(const Receiver& receiver, Choose choose) const {
    const glm::vec3 point(receiver.position - glm::dvec3(origin_.vec()));
    const glm::vec3 normal(normal_of(receiver.face));
    const glm::vec3 up = glm::max(normal, 0.0f);
    const glm::vec3 down = glm::min(normal, 0.0f);
    const float all_round = receiver.face == Face::none ? 1 : 0;
    // Power times bounds on both cosines, over the squared distance. Zero only if no light can arrive.
    const auto importance = [&](const Node& node, int i) {
        float squared = 0;
        float facing = 0;
        float above = 0;
        for (int a = 0; a < 3; ++a) {
            const float to_low = node.low[a][i] - point[a];
            const float to_high = node.high[a][i] - point[a];
            squared += to_low * to_low + to_high * to_high;
            facing +=
                node.backward_power[a][i] * positive(to_high) + node.forward_power[a][i] * positive(-to_low);
            above += up[a] * to_high + down[a] * to_low;
        }
        constexpr float least = 1e-30f;  // A child with no faces may be at the very point.
        return facing * positive(above + all_round * std::sqrt(squared)) / (squared * squared + least);
    };
    float chance = 1;
    for (const Node* node = nodes_.data();;) {
        Lanes weights;
#pragma GCC unroll 1  // Unrolled, it would not be vectorised.
        for (int i = 0; i < arity; ++i) weights[i] = importance(*node, i);
        const float total = weights[0] + weights[1] + weights[2] + weights[3];
        const int child = choose(*node, weights, total);
        if (weights[child] <= 0 || std::isnan(total)) return {0, 0};  // From very far, distances overflow.
        chance *= weights[child] / total;
        if (node->below[child] == 0) return {node->first[child], chance};
        node = &nodes_[node->below[child]];
    }
}

EmitterTree::Sample EmitterTree::sample(const Receiver& receiver, double choice, glm::vec2 u) const {
    const auto [index, chance] = descend(receiver, [&](const Node&, const Lanes& weights, float total) {
        const std::array<double, arity> starts{0, weights[0], weights[0] + weights[1],
                                               weights[0] + weights[1] + weights[2]};
        const double place = choice * total;
        const int child = static_cast<int>(place >= starts[1]) + static_cast<int>(place >= starts[2]) +
                          static_cast<int>(place >= starts[3]);
        // What is left of the number chooses among the child's own.
        choice = std::min((place - starts[child]) / weights[child], 1 - 1e-15);
        return child;
    });
    if (chance == 0) return {};
    const EmitterFace& face = faces_[index];
    const FacePatch patch = face.patch(optics_);
    const glm::dvec3 point =
        glm::dvec3(face.voxel.vec()) + patch.corner + patch.u * double{u.x} + patch.v * double{u.y};
    const glm::vec3 offset(point - receiver.position);
    const float density = per_steradian(chance, offset, patch);
    if (density == 0) return {};
    return {{glm::normalize(offset), optics_[face.material].emission, density}, &face};
}

float EmitterTree::density(const Receiver& receiver, const Hit& hit, glm::dvec3 point) const {
    const auto key_of = [&](std::uint32_t i) { return faces_[i].key(); };
    const auto found = std::ranges::lower_bound(by_voxel_, EmitterFace::key_of(hit), {}, key_of);
    if (found == by_voxel_.end() || key_of(*found) != EmitterFace::key_of(hit)) return 0;
    const auto towards_face = [&](const Node& node, const Lanes&, float) {
        return static_cast<int>(std::ranges::upper_bound(node.first, *found) - node.first.begin()) - 1;
    };
    return per_steradian(descend(receiver, towards_face).second, point - receiver.position,
                         faces_[*found].patch(optics_));
}

}  // namespace karst
