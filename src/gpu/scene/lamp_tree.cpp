// Builds the GPU's light tree. Each chunk's subtree is cached by a hash of its voxels and materials, so an
// edit builds only that one again. The subtrees of chunks and of placed models are then joined by spatial
// splits. Nodes are stored depth first, so that a shader can skip a subtree without a stack.
#include "gpu/scene/lamp_tree.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <glm/matrix.hpp>

#include "gpu/shaders/frame_data.h"
#include "render/shading/prelude.h"
#include "trace/models/model_layer.h"

namespace karst::gpu {
namespace {

using Node = LampTree::Node;
using Nodes = std::vector<Node>;
static_assert(sizeof(Node) == node_texels * sizeof(glm::vec4));

/// Appends a tree over `trees`, split in space so that each cluster stays in one piece.
void append_joined(std::span<Nodes> trees, Nodes& all) {
    if (trees.size() == 1) {
        all.insert(all.end(), trees[0].begin(), trees[0].end());
        return;
    }
    const auto middle = [](const Nodes& tree) { return tree[0].low + tree[0].high; };
    Node root = trees[0][0];
    glm::vec3 low = middle(trees[0]);
    glm::vec3 high = low;
    for (const Nodes& tree : trees.subspan(1)) {
        root = {glm::min(root.low, tree[0].low), root.power + tree[0].power,
                glm::max(root.high, tree[0].high)};
        low = glm::min(low, middle(tree));
        high = glm::max(high, middle(tree));
    }
    const glm::vec3 size = high - low;
    int axis = size.y > size.x ? 1 : 0;
    if (size.z > size[axis]) axis = 2;
    const float cut = (low[axis] + high[axis]) / 2;
    std::size_t second =
        std::ranges::partition(trees, [&](const Nodes& tree) { return middle(tree)[axis] < cut; }).size();
    if (second == 0 || second == trees.size()) second = trees.size() / 2;
    const std::size_t index = all.size();
    all.push_back(root);
    append_joined(trees.first(trees.size() - second), all);
    append_joined(trees.last(second), all);
    all[index].below = static_cast<int>(all.size() - index - 1);
}

Nodes joined(std::vector<Nodes> trees) {
    std::erase_if(trees, [](const Nodes& tree) { return tree.empty(); });
    Nodes all;
    if (!trees.empty()) append_joined(trees, all);
    return all;
}

Nodes nodes_over(const std::vector<LampBox>& boxes) {
    std::vector<Nodes> leaves;
    leaves.reserve(boxes.size());
    for (const auto& [box, tight, power] : boxes)
        leaves.push_back({{tight.min, power, tight.max, 0, box.min.vec(), 0, glm::ivec4(box.max.vec(), 0)}});
    return joined(std::move(leaves));
}

std::span<const Optics> materials_of(const OpticsTable& optics, std::uint32_t model) {
    return std::span(optics.all()).subspan(optics.table(model).first, optics.table(model).size + 1);
}

/// For each material, a hash of what lamp boxes depend on in it and all before it. So a material that is
/// added leaves the boxes of the chunks that lack it valid. Brightness is rounded coarsely, so that a flicker
/// seldom builds them again.
std::vector<std::uint64_t> signatures_of(std::span<const Optics> optics) {
    std::vector<std::uint64_t> signatures;
    std::vector<std::int32_t> words;
    for (const Optics& one : optics) {
        const auto before = std::bit_cast<std::array<std::int32_t, 2>>(
            signatures.empty() ? std::uint64_t{0} : signatures.back());
        words = {
            before[0], before[1], std::ilogb(shading::luminance(one.emission)) / 2,
            (one.translucent ? 1 : 0) | (one.shape ? 2 : 0) | (one.smooth ? 4 : 0) | (one.has_level ? 8 : 0)};
        if (one.shape && one.emits()) {
            const auto corners = std::bit_cast<std::array<std::int32_t, 6>>(one.shape->bounds());
            words.insert(words.end(), corners.begin(), corners.end());
        }
        signatures.push_back(fingerprint_of(words));
    }
    return signatures;
}

}  // namespace

Nodes LampTree::nodes_of(const Accel& accel, std::span<const Optics> optics, VoxelPos origin) {
    if (std::ranges::none_of(optics, &Optics::emits)) return {};
    const std::vector<std::uint64_t> signatures = signatures_of(optics);
    const auto signature_to = [&](MaterialId id) {
        return signatures[std::min<std::size_t>(id, signatures.size() - 1)];
    };
    std::vector<Nodes> trees;
    for (const ChunkTree& chunk : accel.chunks) {
        if (chunk.key.level > 0) continue;
        const std::uint64_t content = accel.fingerprint(chunk);
        const auto [first, end] = chunks_.equal_range(content);
        auto known = std::find_if(first, end, [&](const auto& entry) {
            return entry.second.signature == signature_to(entry.second.highest);
        });
        if (known == end) {
            Known found;
            found.nodes = nodes_over(find_lamp_boxes(accel, chunk, optics, found.highest));
            found.signature = signature_to(found.highest);
            known = chunks_.emplace(content, std::move(found));
        }
        known->second.used = true;
        const glm::ivec3 corner = chunk.key.box().min.vec();
        const glm::vec3 shift(glm::dvec3(corner) - glm::dvec3(origin.vec()));
        for (Node& node : trees.emplace_back(known->second.nodes))
            node = {node.low + shift,
                    node.power,
                    node.high + shift,
                    node.below,
                    node.first + corner,
                    0,
                    node.end + glm::ivec4(corner, 0)};
    }
    return joined(std::move(trees));
}

Nodes LampTree::nodes_of_models(const Snapshot& voxels, const OpticsTable& optics, VoxelPos anchor) {
    std::map<std::pair<const Accel*, std::size_t>, Nodes> unplaced;
    std::vector<Nodes> trees;
    for (std::uint32_t model = 1; model <= voxels.model_count(); ++model) {
        const ModelLayer::Part& part = model_layer_of(voxels)->parts()[model - 1];
        const auto [own, is_new] = unplaced.try_emplace({part.accel, optics.table(model).first});
        if (is_new) own->second = nodes_of(*part.accel, materials_of(optics, model), part.accel->origin);
        if (own->second.empty()) continue;
        const glm::mat3 axes(part.placed.axes);
        const glm::mat3 spread(glm::abs(axes[0]), glm::abs(axes[1]), glm::abs(axes[2]));
        const glm::vec3 shift(part.placed.axes * glm::dvec3(part.accel->origin.vec()) + part.placed.origin -
                              glm::dvec3(anchor.vec()));
        const float area = std::pow(std::abs(glm::determinant(axes)), 2.0f / 3);
        for (Node& node : trees.emplace_back(own->second)) {
            const glm::vec3 middle = axes * ((node.low + node.high) / 2.0f) + shift;
            const glm::vec3 reach = spread * ((node.high - node.low) / 2.0f);
            node = {middle - reach, node.power * area,       middle + reach, node.below,
                    node.first,     static_cast<int>(model), node.end};
        }
    }
    return joined(std::move(trees));
}

void LampTree::update(Commands& commands, const Snapshot& voxels, const Snapshot& before,
                      const OpticsTable& optics, VoxelPos anchor, bool stale) {
    const bool new_terrain = stale || !buffer_ || &accel_of(voxels) != &accel_of(before);
    if (!new_terrain && model_layer_of(voxels) == model_layer_of(before)) return;
    if (new_terrain) {
        std::erase_if(chunks_, [](const auto& chunk) { return !chunk.second.used; });
        for (auto& [key, known] : chunks_) known.used = false;
        terrain_ = nodes_of(accel_of(voxels), materials_of(optics, 0), anchor);
    }
    Nodes models = nodes_of_models(voxels, optics, anchor);
    if (!std::exchange(models_shine_, !models.empty()) && !models_shine_ && !new_terrain) return;
    const Nodes all = joined({terrain_, std::move(models)});
    assert(all.empty() || all.size() % 2 == 1);  // Each inner node has two children.
    lamp_count_ = static_cast<int>((all.size() + 1) / 2);
    commands.upload_table(buffer_, {std::as_bytes(std::span(all))}, "emitters");
}

}  // namespace karst::gpu
