// Groups the chunks into octrees, each of whose nodes can be one coarse tree for all the chunks under it. The
// octrees count from the origin of their acceleration structure, as the shaders do. A chunk that gets not
// even its root becomes a cube, which is a word of the upper tree and needs no room. The size of a tree is
// guessed until it is made, so planning and making take turns until they agree.
#include "gpu/scene/stand_in_trees.h"

#include <algorithm>
#include <set>

#include "gpu/scene/geometry.h"
#include "gpu/scene/word_pool.h"
#include "trace/models/model_layer.h"
#include "trace/tree/builders.h"
#include "voxel/chunk_keys.h"

namespace karst::gpu {
namespace {

/// A root and one section.
constexpr std::size_t least_tree_words = 160;

Cover cover_for_rays(const Optics& optics) {
    // In a coarse cell, rays take a shape for a cube if it is bulky, and for air if not.
    if (optics.shape && !optics.shape->bulky) return Cover::sparse;
    return optics.translucent ? Cover::clear : Cover::opaque;
}

/// Where the instances of a model differ, a material counts as the most open that it is in any of them.
std::map<const Accel*, Covers> covers_for_rays(const Snapshot& voxels, const OpticsTable& optics) {
    std::map<const Accel*, Covers> all;
    std::set<std::pair<const Accel*, std::size_t>> seen;
    for (std::uint32_t model = 0; model <= voxels.model_count(); ++model) {
        const Accel* const accel =
            model == 0 ? &accel_of(voxels) : model_layer_of(voxels)->parts()[model - 1].accel;
        const auto [first, size] = optics.table(model);
        if (!seen.emplace(accel, first).second) continue;
        std::vector<Covers::Entry>& entries = all[accel].entries;
        entries.resize(std::max(entries.size(), size));
        for (std::size_t id = 1; id < size; ++id) {
            const Optics& material = optics.all()[first + id];
            entries[id] = {std::min(entries[id].cover, cover_for_rays(material)),
                           entries[id].emits || material.emits()};
        }
    }
    return all;
}

/// From the origin of its acceleration structure, in its own widths.
glm::ivec3 place_in_accel(const TreeRequest& request) {
    const ChunkKey key = request.chunk->key;
    return (key.box().min - request.accel->origin) >> (chunk_shift + key.level);
}

}  // namespace

/// Nodes have the numbers of their versions in the plan.
class StandInTrees::Octrees {
public:
    struct Leaf {
        TreeRequest* request;
        std::uint64_t content;
        int node = 0;
    };
    struct Node {
        int halvings, level;
        std::uint64_t fingerprint = 0;
        std::size_t fine_words = 0;
        std::vector<int> leaves{};
    };

    void add(TreeRequest& request, std::uint64_t covers, glm::dvec3 eye) {
        const int level = request.chunk->key.level;
        const glm::ivec3 place = place_in_accel(request);
        const std::uint64_t content = mixed_hash(request.fingerprint, covers);
        int parent = DetailPlan::no_parent;
        for (int halvings = std::min(chunk_shift - 1, max_level - level); halvings > 0; --halvings) {
            const ChunkKey key{ChunkPos::from(place >> halvings), level + halvings};
            const auto [number, is_new] = numbers_[{request.accel, halvings}].try_emplace(key);
            if (is_new) {
                const glm::dvec3 from_origin = eye - glm::dvec3(request.accel->origin.vec());
                number->second = plan.add(parent, key.level, distance_to(key.box(), from_origin));
                nodes.push_back({halvings, key.level});
            }
            parent = number->second;
            const glm::ivec3 tile = place & ((1 << halvings) - 1);
            // A sum does not depend on the order of the requests.
            nodes[parent].fingerprint +=
                mixed_hash(content, halvings << 24 | tile.x << 16 | tile.y << 8 | tile.z);
            nodes[parent].fine_words += request.chunk->size;
            nodes[parent].leaves.push_back(static_cast<int>(leaves.size()));
        }
        leaves.push_back(
            {&request, content, plan.add(parent, level, distance_to(request.chunk->key.box(), eye))});
        nodes.push_back({0, level});
        plan.set_size(leaves.back().node, WordPool::rounded(request.chunk->size));
    }

    DetailPlan plan;
    std::vector<Leaf> leaves;
    std::vector<Node> nodes;

private:
    std::map<std::pair<const Accel*, int>, std::unordered_map<ChunkKey, int, HashChunkKey>> numbers_;
};

bool StandInTrees::is_outdated(const Snapshot& voxels, const OpticsTable& optics, glm::dvec3 eye) const {
    return in_use() &&
           (have_moved(eyes_, eyes_in(voxels, eye)) || covers_ != covers_for_rays(voxels, optics));
}

std::size_t StandInTrees::plan(std::span<TreeRequest> requests, std::size_t room, const Snapshot& voxels,
                               const OpticsTable& optics, glm::dvec3 eye, std::size_t upload_bytes) {
    eyes_ = eyes_in(voxels, eye);
    covers_ = covers_for_rays(voxels, optics);
    coarse_.begin(upload_bytes);
    std::map<const Accel*, std::uint64_t> fingerprints;
    for (const auto& [accel, covers] : covers_) fingerprints[accel] = covers.fingerprint();
    Octrees octrees;
    for (TreeRequest& request : requests) {
        if (request.essential) octrees.add(request, fingerprints.at(request.accel), eyes_.at(request.accel));
    }

    decltype(trees_) current;
    for (int number = 0; number < std::ssize(octrees.nodes); ++number) {
        const Octrees::Node& node = octrees.nodes[number];
        if (node.halvings == 0) continue;
        current.insert(trees_.extract(node.fingerprint));
        const auto made = current.find(node.fingerprint);
        // Surfaces shrink to a quarter with each halving.
        const std::size_t guess = least_tree_words + (node.fine_words >> 2 * node.halvings);
        octrees.plan.set_size(number, WordPool::rounded(made != current.end() ? made->second.size() : guess));
    }
    trees_ = std::move(current);

    std::size_t used = octrees.plan.choose(room);
    while (make_needed(octrees)) used = octrees.plan.choose(room);
    publish(octrees);
    return used;
}

/// Returns whether any turned out to have another size than the plan took it for.
bool StandInTrees::make_needed(Octrees& octrees) {
    bool resized = false;
    const auto reduce = [&](const Octrees::Leaf& leaf) {
        const Accel* const accel = leaf.request->accel;
        return coarse_.make(leaf.content, *accel, *leaf.request->chunk, covers_.at(accel));
    };
    for (const int number : octrees.plan.needed()) {
        const Octrees::Node& node = octrees.nodes[number];
        if (node.halvings == 0) continue;
        std::vector<CoarseChunk::Tile> tiles;
        for (const int index : node.leaves) {
            if (trees_.contains(node.fingerprint) || !coarse_.may_work()) break;
            const Octrees::Leaf& leaf = octrees.leaves[index];
            tiles.push_back({reduce(leaf), place_in_accel(*leaf.request) & ((1 << node.halvings) - 1)});
        }
        if (tiles.size() == node.leaves.size()) {
            trees_[node.fingerprint] = build_chunk_tree({CoarseChunk::join(tiles, node.halvings)});
            coarse_.charge(trees_[node.fingerprint].size());
        }
        if (const auto made = trees_.find(node.fingerprint); made != trees_.end())
            resized = octrees.plan.set_size(number, WordPool::rounded(made->second.size())) || resized;
    }
    for (const Octrees::Leaf& leaf : octrees.leaves) {
        if (octrees.plan.finest_taken(leaf.node) == DetailPlan::no_parent) reduce(leaf);
    }
    return resized;
}

void StandInTrees::publish(const Octrees& octrees) {
    chosen_.clear();
    awaited_ = 0;
    for (const int number : octrees.plan.needed()) {
        const Octrees::Node& node = octrees.nodes[number];
        if (node.halvings == 0) continue;
        if (const auto made = trees_.find(node.fingerprint); made != trees_.end()) {
            chosen_.push_back({{node.fingerprint, node.level}, made->second});
        } else {
            ++awaited_;
        }
    }
    std::ranges::stable_sort(chosen_, std::greater(), [](const Chosen& one) { return one.version.level; });
    for (const auto& [request, content, leaf] : octrees.leaves) {
        const CoarseChunk* const coarse = coarse_.find(content);
        const int taken = octrees.plan.finest_taken(leaf);
        request->dropped = taken != leaf;
        if (taken == DetailPlan::no_parent) {
            request->stand_in = {0, max_level, coarse != nullptr ? coarse->material() : air};
            awaited_ += coarse == nullptr ? 1 : 0;
        } else {
            request->stand_in = {octrees.nodes[taken].fingerprint, octrees.nodes[taken].level};
        }
    }
}

}  // namespace karst::gpu
