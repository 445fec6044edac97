#include "formats/vox/vox_layout.h"

#include <algorithm>
#include <glm/common.hpp>
#include <map>
#include <set>

#include "formats/bad_file.h"
#include "formats/limits.h"
#include "formats/vox/vox_chunk.h"
#include "formats/vox/vox_frame.h"

namespace karst {
namespace {

using Tile = VoxLayout::Tile;

struct TransformKey {
    int frame = 0;
    GridTransform value{};
    const char* hint = nullptr;  ///< For `vox_hint`.
};
using Transforms = std::vector<TransformKey>;

/// The box of an object that has neither voxels nor a canvas. Its pivot is the origin.
constexpr Box smallest_box = Box::cube({0, 0, -1}, 1);

bool fits(const Box& box) {
    const auto size = box.size();
    return std::max({size.x, size.y, size.z}) <= max_vox_side;
}

/// The file's Y is Karst's negated Z, so an odd side has its extra voxel at the other end there.
glm::ivec3 pivot_of(const Box& box) {
    const glm::ivec3 half(box.size() / std::int64_t{2});
    return {box.min.x + half.x, box.min.y + half.y, box.max.z - half.z};
}

/// The smallest box around `box` that has this pivot. Nothing if that is too large for a model.
std::optional<Box> grown_around(const Box& box, glm::ivec3 pivot) {
    using Wide = glm::vec<3, std::int64_t>;
    Wide below = Wide(pivot) - Wide(box.min.vec());
    Wide above = Wide(box.max.vec()) - Wide(pivot);
    std::swap(below.z, above.z);
    below = glm::max(below, above - std::int64_t{1});
    above = glm::max(above, below);
    const Wide size = below + above;
    if (std::max({size.x, size.y, size.z}) > max_vox_side) return std::nullopt;
    std::swap(below.z, above.z);
    return Box{VoxelPos::from(Wide(pivot) - below), VoxelPos::from(Wide(pivot) + above)};
}

VoxPairs with_frame(VoxPairs pairs, int frame, bool animated) {
    if (animated) pairs.emplace_back("_f", std::to_string(frame));
    return pairs;
}

VoxPairs pairs_of(const GridTransform& in_karst) {
    const GridTransform t = vox_from_karst * in_karst * karst_from_vox;
    if (glm::abs(t.shift) != glm::min(glm::abs(t.shift), std::int64_t{std::numeric_limits<int>::max()}))
        throw_error(ErrorCode::too_large, "a model is moved farther than a .vox can say");
    const int code = t.source_axis[0] | t.source_axis[1] << 2 | (t.negated[0] ? 16 : 0) |
                     (t.negated[1] ? 32 : 0) | (t.negated[2] ? 64 : 0);
    VoxPairs pairs;
    if (code != 4) pairs.emplace_back("_r", std::to_string(code));
    if (t.shift != GridTransform().shift)
        pairs.emplace_back("_t", fmt::format("{} {} {}", t.shift.x, t.shift.y, t.shift.z));
    return pairs;
}

GridTransform on_the_grid(const Pose& pose, const Instance& node) {
    if (const std::optional<GridTransform> transform = GridTransform::of(placement_of(pose)))
        return *transform;
    throw_error(ErrorCode::unsupported,
                "the node '{}' is turned, scaled or moved off the grid, which a .vox cannot hold", node.name);
}

/// A .vox always slides from key to key. Where a node jumps, a key just before the jump keeps it in place.
Transforms keys_of(const Instance& node) {
    Transforms keys;
    for (const auto& [frame, pose] : node.poses) {
        const GridTransform transform = on_the_grid(pose, node);
        if (!node.playback.slides && !keys.empty() && keys.back().frame < frame - 1 &&
            keys.back().value.shift != transform.shift)
            keys.push_back({frame - 1, keys.back().value, "hold"});
        keys.push_back({frame, transform, node.playback.slides || keys.empty() ? nullptr : "jump"});
    }
    return keys;
}

std::string layer_chunk(int id, const Layer& layer, VoxPairs attributes = {}) {
    if (!layer.name.empty()) attributes.emplace_back("_name", layer.name);
    if (layer.hidden) attributes.emplace_back("_hidden", "1");
    if (layer.locked) attributes.emplace_back("_locked", "1");
    if (const auto& c = layer.color)
        attributes.emplace_back("_color", fmt::format("{} {} {}", c->r, c->g, c->b));
    return VoxChunk().word(id).dictionary(attributes).word(-1).named("LAYR");
}

/// An nTRN and the nSHP or nGRP after it.
struct Pair {
    std::string name{};
    bool hidden = false;
    Transforms transforms{};
    std::vector<Keyframe<std::size_t>> tiles{};  ///< None makes it a group.
    std::vector<std::size_t> children{};
    int layer = -1;
    bool loops_transforms = false, loops_tiles = false, locked = false;
    const char* hint = nullptr;  ///< For `vox_hint`.
};

class Arranger {
public:
    Arranger(const ModelSet& set, bool earlier_wins, VoxLosses& losses)
        : set_(set), earlier_wins_(earlier_wins), losses_(losses), tiles_of_(set.models.size()) {
        for (std::size_t i = 0; i < set.models.size(); ++i)
            bounds_.push_back(
                box_of(set.models[i].bounds(), i < set.canvases.size() ? set.canvases[i] : Box()));
        if (!set.layers.empty()) return;
        // MagicaVoxel has each object on a layer, so an asset with none gets one that no node names.
        std::set<int> named;
        for (const Instance& node : set.nodes) named.insert(node.layer);
        for (no_layer_ = 0; named.contains(no_layer_);) ++no_layer_;
    }

    VoxLayout run() {
        pairs_.emplace_back();
        std::vector<std::size_t> holders{0};  // For each node's id, the pair that its children go in.
        std::vector<bool> has_children(set_.nodes.size() + 1);
        for (const Instance& node : set_.nodes) has_children[node.parent.number] = true;
        move_pivots_to_origins(has_children);
        for (const Instance& node : set_.nodes)
            holders.push_back(add_node(node, holders[node.parent.number], has_children[holders.size()]));
        // A model that no node names is kept too, unless it has neither voxels nor a canvas.
        for (std::uint32_t model = 0; model < set_.models.size(); ++model) {
            if (tiles_of_[model].empty() && !bounds_[model].empty()) shapes_of({.models = {{0, model}}});
        }
        VoxLayout layout;
        std::vector<std::size_t> ids(tiles_.size());
        for (const auto& of_model : tiles_of_) {
            for (const auto& [corners, tile] : of_model) {
                ids[tile] = layout.tiles.size();
                layout.tiles.push_back(std::move(tiles_[tile]));
            }
        }
        for (std::size_t i = 0; i < pairs_.size(); ++i) layout.graph += chunks_of(i, ids);
        for (const auto& [id, layer] : set_.layers) layout.graph += layer_chunk(id, layer);
        if (set_.layers.empty()) layout.graph += layer_chunk(no_layer_, {}, {{vox_hint, "none"}});
        if (!set_.layers.empty() && set_.layers.begin()->first < 0)
            losses_.add("layers with negative numbers");
        return layout;
    }

private:
    /// A canvas grows on both sides to hold what lies outside it, so that its pivot stays.
    Box box_of(const Box& tight, const Box& canvas) {
        if (canvas.empty() || !fits(tight)) return tight;
        const Box wide = enclosing(tight, canvas);
        if (fits(wide)) return grown_around(wide, pivot_of(canvas)).value_or(wide);
        losses_.add("a canvas wider than 256 voxels");
        return tight;
    }

    /// A pivot that is not the model's origin goes into the node's transform. That cannot be done for a node
    /// that has children, several keys, or frames with different pivots, so their boxes grow instead.
    void move_pivots_to_origins(const std::vector<bool>& has_children) {
        std::set<std::uint32_t> moved;
        // A model that moves may be a frame of another node too, which the second round finds.
        for (int round = 0; round < 2; ++round) {
            for (std::size_t i = 0; i < set_.nodes.size(); ++i) {
                const Instance& node = set_.nodes[i];
                const bool differ = std::ranges::any_of(node.models, [&](const auto& key) {
                    const Box& box = bounds_[key.value];
                    return box.empty() || pivot_of(box) != pivot_of(bounds_[node.models[0].value]);
                });
                if (!differ && node.poses.size() < 2 && !has_children[i + 1]) continue;
                for (const auto& key : node.models) moved.insert(key.value);
            }
            for (const std::uint32_t model : moved) {
                Box& box = bounds_[model];
                box = box.empty() ? smallest_box : grown_around(box, glm::ivec3(0)).value_or(box);
            }
        }
    }

    /// A node is one pair where that is exact, and otherwise a group around its keys and its shapes. Returns
    /// the innermost.
    std::size_t add_node(const Instance& node, std::size_t parent, bool has_children) {
        spend();
        const int layer = node.layer < 0 ? no_layer_ : node.layer;
        const std::size_t outer = add({.name = node.name,
                                       .hidden = node.hidden,
                                       .transforms = {{0, on_the_grid(node.pose, node)}},
                                       .layer = layer,
                                       .locked = node.locked},
                                      parent);
        // The format cannot tell a lone key at frame 0 from a pose.
        const bool keys_need_pair =
            !node.poses.empty() &&
            (node.pose != Pose() || (node.poses.size() == 1 && node.poses[0].frame == 0));
        const std::size_t self = keys_need_pair ? add({.layer = layer, .hint = "keys"}, outer) : outer;
        if (!node.poses.empty()) pairs_[self].transforms = keys_of(node);
        pairs_[self].loops_transforms = node.playback.loops_poses;
        add_shapes(node, self, has_children);
        // A reader would take a node that says nothing for a part of its parent.
        Pair& pair = pairs_[outer];
        if (node.name.empty() && node.layer < 0 && node.poses.empty() &&
            pair.transforms[0].value == GridTransform())
            pair.hint = "node";
        return self;
    }

    void add_shapes(const Instance& node, std::size_t self, bool has_children) {
        std::vector<Pair> shapes = shapes_of(node);
        for (Pair& shape : shapes) {
            shape.loops_tiles = node.playback.loops_models;
            shape.layer = pairs_[self].layer;
        }
        const bool is_whole = shapes.size() == 1;
        const bool is_at_origin = is_whole && shapes[0].transforms[0].value == GridTransform();
        // Positions are rounded as they slide, so a shift of the pivot cannot always be folded into them.
        if (is_whole && !has_children && (node.poses.size() < 2 || is_at_origin)) {
            Pair& pair = pairs_[self];
            pair.tiles = shapes[0].tiles;
            pair.loops_tiles = shapes[0].loops_tiles;
            for (auto& key : pair.transforms) key.value = key.value * shapes[0].transforms[0].value;
            return;
        }
        if (is_at_origin) shapes[0].hint = "shape";
        if (is_whole && !is_at_origin)
            losses_.add("keys or children of an object that reaches more than 128 voxels from its origin");
        for (Pair& shape : shapes) add(std::move(shape), self);
    }

    void spend() {
        if (++unfolded_ > limits::models)
            throw_error(ErrorCode::too_large, "the scene unfolds to more than {} nodes", limits::models);
    }

    std::size_t add(Pair pair, std::size_t parent) {
        pairs_[parent].children.push_back(pairs_.size());
        pairs_.push_back(std::move(pair));
        return pairs_.size() - 1;
    }

    std::size_t tile(std::uint32_t model, const Box& box, std::vector<ChunkPos> chunks) {
        const auto [known, is_new] = tiles_of_[model].try_emplace({box.min, box.max}, tiles_.size());
        if (is_new) tiles_.push_back({model, box, std::move(chunks)});
        return known->second;
    }

    static Pair shape_at(const Box& box) { return {.transforms = {{0, {.shift = pivot_of(box)}}}}; }

    /// A shape has one pivot for all its frames, so frames that differ in theirs share their boxes.
    std::vector<Pair> shapes_of(const Instance& node) {
        if (node.models.empty()) return {};
        Box all;
        for (const auto& key : node.models) all = enclosing(all, bounds_[key.value]);
        if (all.empty()) all = smallest_box;
        const Box first = bounds_[node.models[0].value];
        const bool share_pivot = std::ranges::all_of(node.models, [&](const auto& key) {
            const Box& own = bounds_[key.value];
            return !own.empty() && fits(own) && pivot_of(own) == pivot_of(first);
        });
        if (!share_pivot && !fits(all)) return split(node, all);
        if (!share_pivot && node.models.size() > 1) losses_.add("frames of one object with different pivots");
        Pair shape = shape_at(share_pivot ? first : all);
        for (const auto& [frame, model] : node.models) {
            spend();
            shape.tiles.push_back({frame, tile(model, share_pivot ? bounds_[model] : all,
                                               set_.models[model].chunk_positions())});
        }
        return {shape};
    }

    /// Along the borders of chunks, so that reading the file back can share their memory.
    std::vector<Pair> split(const Instance& node, const Box& all) {
        losses_.add("an object wider than 256 voxels, which is cut up");
        struct Cell {
            Box box;
            std::map<std::uint32_t, std::vector<ChunkPos>> chunks;
        };
        std::map<ChunkPos, Cell> cells;
        std::set<std::uint32_t> models;
        for (const auto& key : node.models) models.insert(key.value);
        for (const std::uint32_t model : models) {
            for (const ChunkPos position : set_.models[model].chunk_positions()) {
                if (set_.models[model].chunk(position).ids.is(air)) continue;
                Cell& cell =
                    cells[ChunkPos::from((position - chunk_of(all.min)) / (max_vox_side / chunk_side))];
                cell.box = enclosing(cell.box, Box::cube(voxel_at(position), chunk_side));
                cell.chunks[model].push_back(position);
            }
        }
        std::vector<Pair> shapes;
        for (auto& [place, cell] : cells) {
            Pair& shape = shapes.emplace_back(shape_at(cell.box));
            for (const auto& [frame, model] : node.models) {
                spend();
                shape.tiles.push_back({frame, tile(model, cell.box, cell.chunks[model])});
            }
        }
        return shapes;
    }

    [[nodiscard]] std::string chunks_of(std::size_t index, const std::vector<std::size_t>& ids) const {
        const Pair& pair = pairs_[index];
        VoxPairs attributes;
        if (!pair.name.empty()) attributes.emplace_back("_name", pair.name);
        if (pair.hidden) attributes.emplace_back("_hidden", "1");
        if (pair.locked) attributes.emplace_back("_locked", "1");
        if (pair.loops_transforms) attributes.emplace_back("_loop", "1");
        if (pair.hint != nullptr) attributes.emplace_back(vox_hint, pair.hint);
        VoxChunk transform;
        transform.count(2 * index).dictionary(attributes).count(2 * index + 1).word(-1).word(pair.layer);
        const Transforms keys = pair.transforms.empty() ? Transforms(1) : pair.transforms;
        transform.count(keys.size());
        for (const auto& [frame, value, hint] : keys) {
            VoxPairs values = with_frame(pairs_of(value), frame, frame != 0 || keys.size() > 1);
            if (hint != nullptr) values.emplace_back(vox_hint, hint);
            transform.dictionary(values);
        }

        VoxChunk content;
        content.count(2 * index + 1)
            .dictionary(pair.loops_tiles ? VoxPairs{{"_loop", "1"}} : VoxPairs())
            .count(pair.tiles.size() + pair.children.size());
        for (const auto& [frame, tile] : pair.tiles)
            content.count(ids[tile]).dictionary(with_frame({}, frame, frame != 0 || pair.tiles.size() > 1));
        std::vector<std::size_t> children = pair.children;
        if (earlier_wins_) std::ranges::reverse(children);
        for (const std::size_t child : children) content.count(2 * child);
        return transform.named("nTRN") + content.named(pair.tiles.empty() ? "nGRP" : "nSHP");
    }

    const ModelSet& set_;
    bool earlier_wins_;
    VoxLosses& losses_;
    int no_layer_ = -1;  ///< What is written for a node that is on no layer.
    std::vector<Box> bounds_;
    std::vector<Tile> tiles_;
    std::vector<std::map<std::pair<VoxelPos, VoxelPos>, std::size_t>> tiles_of_;  ///< By model and box.
    std::vector<Pair> pairs_;
    std::size_t unfolded_ = 0;
};

}  // namespace

VoxLayout lay_out_vox(const ModelSet& set, bool earlier_wins, VoxLosses& losses) {
    return Arranger(set, earlier_wins, losses).run();
}

}  // namespace karst
