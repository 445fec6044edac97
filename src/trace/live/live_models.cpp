// A new layer takes the arrays of one that is no longer held, copies into them the parts that have moved
// since from the latest layer, and then makes its own moves.
#include "trace/live/live_models.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include "core/fail.h"
#include "voxel/graph/posing.h"

namespace karst {
namespace {

bool has_changing_keys(const Instance& instance) {
    return instance.poses.size() > 1 || instance.models.size() > 1;
}

/// `known` remembers the answer for each model.
bool changes_with_frame(const Instance& instance, const Models& models, std::map<ModelId, bool>& known) {
    if (!instance.playing) return false;
    if (has_changing_keys(instance)) return true;
    if (instance.model == ModelId() || !instance.models.empty()) return false;
    const auto [answer, is_new] = known.try_emplace(instance.model);
    if (is_new)
        answer->second = std::ranges::any_of(models.models().at(instance.model)->nodes, has_changing_keys);
    return answer->second;
}

}  // namespace

/// Owns a layer, and hands its arrays back when the last snapshot that has it goes.
struct LiveModels::Published {
    Published() = default;
    Published(const Published&) = delete;
    Published& operator=(const Published&) = delete;
    ~Published() {
        if (const auto taker = spare.lock())
            taker->hand_back({version, std::move(layer.parts_), std::move(layer.bvh_)});
    }

    ModelLayer layer;
    std::uint64_t version = 0;
    std::weak_ptr<Spare<Copy>> spare;
};

const std::set<InstanceId>& LiveModels::animated() {
    if (animated_) return *animated_;
    std::set<InstanceId> ids;
    std::map<ModelId, bool> known;
    for (const auto& [id, instance] : models_.instances()) {
        if (changes_with_frame(instance, models_, known)) ids.insert(ids.end(), id);
    }
    return animated_.emplace(std::move(ids));
}

/// It multiplies in the order that `Models::at_frame` does, so the two agree to the last bit.
std::vector<PlacedVolume> LiveModels::volumes_of(InstanceId id, const Instance& instance,
                                                 std::size_t& steps) const {
    if (instance.model == ModelId()) return {};
    std::vector line{&instance};
    for (; line.back()->parent != InstanceId(); ++steps)
        line.push_back(&models_.instances().at(line.back()->parent));
    Placement outer;
    for (const Instance* const next : std::views::reverse(line)) {
        if (next->hidden) return {};
        outer = outer * placement_at(*next, frame_);
    }
    const std::shared_ptr<const ModelSet>& set = models_.models().at(instance.model);
    std::vector<PlacedVolume> volumes;
    const auto show = [&](const Volume* volume, const Placement& whole) {
        if (volume == nullptr) return;
        volumes.push_back({id,
                           {set, volume},
                           materials_of(set, instance),
                           whole.axes,
                           whole.origin,
                           textures_of(set, instance)});
    };
    if (instance.models.empty()) {
        for (const PosedNode& node : pose_nodes(*set, shown_frame(set->frames(), instance, frame_)))
            show(node.volume, outer * node.in_asset);
    } else {
        show(own_volume(*set, instance, frame_), outer);
    }
    return volumes;
}

bool LiveModels::add_moves(InstanceId id, std::vector<PlacedVolume> volumes, std::vector<Move>& moves) const {
    const std::vector<ModelLayer::Part>& parts = latest_->parts();
    auto [old, end] =
        std::ranges::equal_range(parts, id, {}, [](const auto& part) { return part.placed.instance; });
    for (PlacedVolume& placed : volumes) {
        const Accel* const accel = latest_->known_accel(*placed.volume);
        if (accel == nullptr) return false;
        if (accel->low == accel->high) continue;
        if (old == end) return false;
        const auto index = static_cast<std::uint32_t>(old - parts.begin());
        const PlacedVolume& before = (old++)->placed;
        if (placed.materials != before.materials || placed.textures != before.textures) return false;
        if (placed.volume == before.volume && placed.axes == before.axes && placed.origin == before.origin)
            continue;
        Result<ModelLayer::BoundedPart> made = ModelLayer::make_part(std::move(placed), *accel);
        if (!made) return false;
        moves.push_back({index, std::move(made->part), made->bounds});
    }
    return old == end;
}

bool LiveModels::find_moves(std::vector<Move>& moves) {
    // Beyond this it is quicker to pose them all together.
    const std::size_t most_steps = 16 + models_.instances().size() / 2;
    std::size_t steps = 0;
    std::map<ModelId, bool> known;
    for (std::vector<InstanceId> pending = changed_.take(); !pending.empty(); ++steps) {
        if (steps + pending.size() > most_steps) return false;
        const InstanceId id = pending.back();
        pending.pop_back();
        const Instance& instance = models_.instances().at(id);
        if (animated_ && changes_with_frame(instance, models_, known)) animated_->insert(id);
        if (!add_moves(id, volumes_of(id, instance, steps), moves)) return false;
        const std::vector<InstanceId> children = log_.children_of(id);
        pending.insert(pending.end(), children.begin(), children.end());
    }
    return true;
}

bool LiveModels::apply(std::vector<Move> moves) {
    if (moves.empty()) return true;
    Copy copy = spare_->take();
    if (const auto missed = moved_parts_.since(copy.version)) {
        for (const std::uint32_t index : *missed) {
            copy.parts[index] = latest_->parts_[index];
            copy.hierarchy.copy_item(latest_->bvh_, index);
        }
    } else {
        copy.parts = latest_->parts_;
        copy.hierarchy = latest_->bvh_;
    }
    for (Move& move : moves) {
        copy.parts[move.index] = std::move(move.part);
        copy.hierarchy.move_item(move.index, move.bounds);
        moved_parts_.note(move.index, 16 + copy.parts.size() / 2);
    }
    if (copy.hierarchy.is_worn()) return false;
    ModelLayer next;
    next.trees_ = latest_->trees_;
    next.parts_ = std::move(copy.parts);
    next.bvh_ = std::move(copy.hierarchy);
    publish(std::move(next));
    return true;
}

void LiveModels::publish(ModelLayer layer) {
    const auto made = std::make_shared<Published>();
    made->layer = std::move(layer);
    made->version = moved_parts_.version();
    made->spare = spare_;
    latest_ = {made, &made->layer};
}

Result<std::shared_ptr<const ModelLayer>> LiveModels::layer(int frame, JobSystem* jobs) {
    // After a failure it starts afresh.
    const bool was_current = !std::exchange(outdated_, true);
    if (std::exchange(frame_, frame) != frame && was_current) {
        for (const InstanceId id : animated()) changed_.add(id);
    }
    std::vector<Move> moves;
    const bool updated =
        was_current && (changed_.empty() || (latest_ && find_moves(moves) && apply(std::move(moves))));
    if (!updated) {
        changed_.clear();
        animated_.reset();
        moved_parts_.note_all();
        spare_ = std::make_shared<Spare<Copy>>();  // Older arrays would keep removed volumes alive.
        ++builds_;
        if (models_.instances().empty()) {
            latest_.reset();
        } else {
            Result<ModelLayer> built = ModelLayer::build(models_, frame, latest_.get(), jobs);
            if (!built) return pass_on(built);
            publish(std::move(*built));
        }
    }
    outdated_ = false;
    return latest_;
}

}  // namespace karst
