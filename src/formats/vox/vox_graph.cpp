#include "formats/vox/vox_graph.h"

#include "core/fail.h"
#include "formats/limits.h"
#include "formats/numbers.h"
#include "formats/vox/vox_dictionary.h"
#include "formats/vox/vox_frame.h"

namespace karst {
namespace {

/// Bits 0-1 and 2-3 give the source axes of x and y; bits 4 to 6 negate x, y and z.
std::optional<GridTransform> decode_rotation(std::optional<int> code) {
    if (!code || *code < 0 || *code > 255) return std::nullopt;
    const int x = *code & 3;
    const int y = *code >> 2 & 3;
    if (x == 3 || y == 3 || x == y) return std::nullopt;
    const auto axis = [](int a) { return static_cast<std::uint8_t>(a); };
    return GridTransform{{axis(x), axis(y), axis(3 - x - y)},
                         {(*code & 16) != 0, (*code & 32) != 0, (*code & 64) != 0}};
}

Result<int> frame_of(const VoxDictionary& key, std::uint32_t node) {
    const auto frame = parse_number<int>(key.get("_f", "0"));
    if (!frame) return fail(ErrorCode::damaged, "node {} has a frame that is not a whole number", node);
    return *frame;
}

Result<Keyframe<Pose>> read_keyframe(const VoxDictionary& key, std::uint32_t node) {
    auto transform = decode_rotation(parse_number<int>(key.get("_r", "4")));
    if (!transform) return fail(ErrorCode::damaged, "node {} has a rotation that is not one of the 48", node);
    const auto shift = parse_numbers<int, 3>(key.get("_t", "0 0 0"));
    if (!shift)
        return fail(ErrorCode::damaged, "node {} has a position that is not three whole numbers", node);
    const Result<int> frame = frame_of(key, node);
    if (!frame) return pass_on(frame);
    transform->shift = {(*shift)[0], (*shift)[1], (*shift)[2]};
    return Keyframe<Pose>{*frame, (karst_from_vox * *transform * vox_from_karst).pose()};
}

Instance node_with(const VoxDictionary& attributes) {
    return {.hidden = attributes.get("_hidden") == "1",
            .name = std::string(attributes.get("_name")),
            .locked = attributes.get("_locked") == "1"};
}

/// Whether it is a node of the file that only passes on to its children.
bool only_holds(const Instance& node) {
    return node.name.empty() && !node.hidden && !node.locked && node.pose == Pose();
}

/// Puts a node together again that the writer had to express as a group around its keys or its shape. A part
/// that several nodes share, or that another program has changed, stays a node.
class PartJoiner {
public:
    explicit PartJoiner(std::vector<SharedNode>& graph) : graph_(graph), parents_(graph.size()) {
        for (const SharedNode& shared : graph) {
            for (const std::uint32_t child : shared.children) ++parents_[child];
        }
    }

    void join_keys(SharedNode& whole, const std::vector<bool>& holds_keys) {
        SharedNode* const group = only_child(whole);
        SharedNode* const part = first_part(whole, holds_keys);
        if (part == nullptr || group->children.size() != 1 || whole.node.poses.size() != 1) return;
        whole.node.pose = whole.node.poses[0].value;
        whole.node.poses = std::exchange(part->node.poses, {});
        whole.node.playback = part->node.playback;
        whole.children = std::exchange(part->children, {});
        whole.is_exact = true;
    }

    void join_shape(SharedNode& whole, const std::vector<bool>& holds_shape) {
        SharedNode* const group = only_child(whole);
        SharedNode* const part = first_part(whole, holds_shape);
        if (part == nullptr || part->node.poses != std::vector<Keyframe<Pose>>(1)) return;
        SharedNode* const shape = only_child(*part);
        if (shape == nullptr || shape->node.models.empty()) return;
        whole.node.models = std::exchange(shape->node.models, {});
        whole.node.playback.loops_models = shape->node.playback.loops_models;
        whole.children = std::exchange(group->children, {});
        whole.children.erase(whole.children.begin());
    }

private:
    /// The nGRP or nSHP under an nTRN, if it is that one's alone.
    SharedNode* only_child(const SharedNode& shared) {
        if (shared.children.size() != 1 || parents_[shared.children[0]] != 1) return nullptr;
        SharedNode& child = graph_[shared.children[0]];
        const bool is_plain = only_holds(child.node) && child.node.poses.empty() && child.node.layer == -1;
        return is_plain && &child != &shared ? &child : nullptr;
    }

    SharedNode* first_part(const SharedNode& whole, const std::vector<bool>& is_part) {
        const SharedNode* const group = only_child(whole);
        if (group == nullptr || group->children.empty() || !whole.node.models.empty()) return nullptr;
        const std::uint32_t index = group->children[0];
        SharedNode& part = graph_[index];
        const bool fits = is_part[index] && parents_[index] == 1 && &part != &whole &&
                          only_holds(part.node) && part.node.layer == whole.node.layer;
        return fits ? &part : nullptr;
    }

    std::vector<SharedNode>& graph_;
    std::vector<std::size_t> parents_;
};

}  // namespace

Result<> VoxGraph::read_transform(ByteReader& chunk) {
    const std::uint32_t id = chunk.u32();
    const VoxDictionary attributes(chunk);
    SharedNode shared{node_with(attributes), {chunk.u32()}};
    Instance& node = shared.node;
    chunk.u32();  // Reserved.
    node.layer = std::max(chunk.i32(), -1);
    bool jumps = false;
    for (std::uint32_t left = chunk.count(4); left > 0; --left) {
        const VoxDictionary values(chunk);
        const auto key = read_keyframe(values, id);
        if (!key) return pass_on(key);
        const std::string_view hint = values.get(vox_hint);
        jumps = jumps || hint == "jump";
        if (hint != "hold") node.poses.push_back(*key);
    }
    node.playback = {.slides = node.poses.size() > 1 && !jumps,
                     .loops_poses = attributes.get("_loop") == "1"};
    const std::string_view hint = attributes.get(vox_hint);
    if (hint == "keys") key_holders_.insert(id);
    if (hint == "shape") shape_holders_.insert(id);
    if (hint == "node" && node.poses == std::vector<Keyframe<Pose>>(1)) {
        node.poses.clear();
        shared.is_exact = true;
    }
    return add(id, std::move(shared));
}

Result<> VoxGraph::read_group(ByteReader& chunk) {
    const std::uint32_t id = chunk.u32();
    SharedNode shared{node_with(VoxDictionary(chunk))};
    for (std::uint32_t left = chunk.count(4); left > 0; --left) shared.children.push_back(chunk.u32());
    return add(id, std::move(shared));
}

Result<> VoxGraph::read_shape(ByteReader& chunk) {
    const std::uint32_t id = chunk.u32();
    const VoxDictionary attributes(chunk);
    Instance node = node_with(attributes);
    node.playback.loops_models = attributes.get("_loop") == "1";
    for (std::uint32_t left = chunk.count(8); left > 0; --left) {
        const std::uint32_t model = chunk.u32();
        const Result<int> frame = frame_of(VoxDictionary(chunk), id);
        if (!frame) return pass_on(frame);
        node.models.push_back({*frame, model});
    }
    return add(id, {std::move(node)});
}

void VoxGraph::read_layer(ByteReader& chunk) {
    const int id = chunk.i32();
    const VoxDictionary attributes(chunk);
    if (id < 0) return;
    if (attributes.get(vox_hint) == "none" && attributes.get("_hidden") != "1") {
        implied_layer_ = id;
        return;
    }
    Layer& layer = layers_[id] = {std::string(attributes.get("_name")), attributes.get("_hidden") == "1"};
    layer.locked = attributes.get("_locked") == "1";
    if (const auto color = parse_numbers<int, 3>(attributes.get("_color"))) {
        const auto byte = [&](std::size_t i) {
            return static_cast<std::uint8_t>(std::clamp((*color)[i], 0, 255));
        };
        layer.color = Srgb8{byte(0), byte(1), byte(2)};
    }
}

Result<> VoxGraph::add(std::uint32_t id, SharedNode node) {
    if (!nodes_.emplace(id, std::move(node)).second)
        return fail(ErrorCode::damaged, "the scene graph has two nodes numbered {}", id);
    return {};
}

std::vector<Instance> VoxGraph::nodes(bool earlier_wins, const ReadOptions& options) const {
    if (!nodes_.contains(0)) throw_error(ErrorCode::damaged, "the scene graph has no root, node 0");
    std::vector<std::uint32_t> ids;
    ids.reserve(nodes_.size());
    for (const auto& entry : nodes_) ids.push_back(entry.first);
    std::vector<SharedNode> graph;
    std::vector<bool> holds_keys;
    std::vector<bool> holds_shape;
    for (const auto& [id, source] : nodes_) {
        std::vector<std::uint32_t>& children = graph.emplace_back(source).children;
        for (std::uint32_t& child : children) {
            if (!nodes_.contains(child))
                throw_error(ErrorCode::damaged, "node {} leads to node {}, which is missing", id, child);
            child = static_cast<std::uint32_t>(std::ranges::lower_bound(ids, child) - ids.begin());
        }
        if (earlier_wins) std::ranges::reverse(children);
        if (source.node.layer == implied_layer_) graph.back().node.layer = -1;
        holds_keys.push_back(key_holders_.contains(id));
        holds_shape.push_back(shape_holders_.contains(id));
    }
    PartJoiner joiner(graph);
    for (SharedNode& shared : graph) {
        joiner.join_keys(shared, holds_keys);
        joiner.join_shape(shared, holds_shape);
    }
    return unfold(std::move(graph), [&](std::uint64_t bytes) { limits::request_memory(options, bytes); });
}

}  // namespace karst
