// A new layer starts from one that is no longer held. It copies from the latest layer the parts that have
// changed since, and then makes its own changes.
#include "trace/live/live_models.h"

#include <algorithm>
#include <map>
#include <utility>

#include "core/fail.h"
#include "voxel/graph/pose_instances.h"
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

bool have_same_materials(const PlacedVolume& a, const PlacedVolume& b) {
    return a.materials == b.materials && a.textures == b.textures;
}

}  // namespace

/// Owns a layer, and hands it back when the last snapshot that has it goes.
struct LiveModels::Published {
    Published() = default;
    Published(const Published&) = delete;
    Published& operator=(const Published&) = delete;
    ~Published() {
        layer.trees_.reset();
        const std::uint64_t version = layer.hierarchy().version();
        if (const auto taker = spare.lock()) taker->hand_back({version, std::move(layer)});
    }

    ModelLayer layer;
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

std::size_t LiveModels::most_changes() const {
    return 16 + models_.instances().size() / 3;
}

void LiveModels::note_removed(InstanceId id) {
    if (removed_.size() > most_changes()) outdated_ = true;
    if (!outdated_) removed_.push_back(id);
}

std::optional<std::vector<InstanceId>> LiveModels::take_changes() {
    std::vector<InstanceId> ids = changed_.take();
    ids.insert(ids.end(), removed_.begin(), removed_.end());
    removed_.clear();
    for (std::size_t i = 0; i < ids.size(); ++i) {
        if (ids.size() > most_changes()) return std::nullopt;
        const std::vector<InstanceId> children = log_.children_of(ids[i]);
        ids.insert(ids.end(), children.begin(), children.end());
    }
    std::ranges::sort(ids);
    ids.erase(std::ranges::unique(ids).begin(), ids.end());
    return ids;
}

ModelLayer& LiveModels::draft() {
    if (draft_) return *draft_;
    ModelLayer& next = draft_.emplace(spare_->take().layer);
    next.catch_up(*latest_);
    return next;
}

bool LiveModels::put(ModelLayer::PartKey key, PlacedVolume placed, const Accel& accel) {
    const std::vector<ModelLayer::Part>& parts = newest().parts();
    const auto [entry, is_new] = index_of_part_.try_emplace(key, static_cast<std::uint32_t>(parts.size()));
    const std::uint32_t index = entry->second;
    if (!is_new && have_same_materials(placed, parts[index].placed)) {
        const PlacedVolume& before = parts[index].placed;
        if (placed.volume == before.volume && placed.axes == before.axes && placed.origin == before.origin)
            return true;
    } else if (placed.materials &&
               (with_new_materials_.empty() || !have_same_materials(placed, with_new_materials_.back()))) {
        with_new_materials_.push_back(placed);
    }
    Result<ModelLayer::BoundedPart> made = ModelLayer::make_part(std::move(placed), key.second, accel);
    if (!made || index >= max_graph_nodes) return false;
    draft().put_part(index, std::move(*made));
    return true;
}

bool LiveModels::show(InstanceId id, std::span<PlacedVolume> volumes) {
    std::uint32_t piece = 0;
    for (PlacedVolume& placed : volumes) {
        const Accel& accel = *newest().known_accel(*placed.volume);
        if (accel.low != accel.high && !put({id, piece++}, std::move(placed), accel)) return false;
    }
    while (const auto surplus = index_of_part_.extract({id, piece++})) {
        const std::uint32_t index = surplus.mapped();
        draft().remove_part(index);
        if (index < draft().parts().size()) index_of_part_.at(draft().parts()[index].key()) = index;
    }
    return true;
}

bool LiveModels::update(JobSystem* jobs) {
    if (changed_.empty() && removed_.empty()) return true;
    const std::optional<std::vector<InstanceId>> ids = take_changes();
    if (!ids || !latest_ || models_.instances().empty()) return false;
    std::vector<const InstanceEntry*> present;
    std::map<ModelId, bool> known;
    for (const InstanceId id : *ids) {
        const auto found = models_.instances().find(id);
        if (animated_) animated_->erase(id);
        if (found == models_.instances().end()) continue;
        if (animated_ && changes_with_frame(found->second, models_, known)) animated_->insert(id);
        present.push_back(&*found);
    }
    Result<std::vector<PlacedVolume>> posed = pose_instances(models_, present, frame_);
    if (!posed) return false;
    const auto has_trees = [&](const PlacedVolume& placed) {
        return latest_->known_accel(*placed.volume) != nullptr;
    };
    if (!std::ranges::all_of(*posed, has_trees) && !draft().add_trees(*posed, jobs)) return false;

    for (auto index = static_cast<std::uint32_t>(index_of_part_.size()); index < latest_->parts().size();
         ++index)
        index_of_part_.emplace_hint(index_of_part_.end(), latest_->parts()[index].key(), index);
    auto first = posed->begin();
    for (const InstanceId id : *ids) {
        const auto end = std::ranges::find_if(
            first, posed->end(), [&](const PlacedVolume& placed) { return placed.instance != id; });
        if (!show(id, {first, end})) return false;
        first = end;
    }
    if (draft_) publish(std::move(*draft_));
    draft_.reset();
    return true;
}

void LiveModels::publish(ModelLayer layer) {
    const auto made = std::make_shared<Published>();
    made->layer = std::move(layer);
    made->spare = spare_;
    latest_ = {made, &made->layer};
}

Result<> LiveModels::build(JobSystem* jobs) {
    changed_.clear();
    removed_.clear();
    animated_.reset();
    index_of_part_.clear();
    with_new_materials_.clear();
    draft_.reset();
    spare_ =
        std::make_shared<Spare<Copy>>();  // An older layer cannot catch up with one that is built afresh.
    ++builds_;
    if (models_.instances().empty()) {
        latest_.reset();
        return {};
    }
    return ModelLayer::build(models_, frame_, latest_.get(), jobs).map([&](ModelLayer built) {
        publish(std::move(built));
    });
}

Result<std::shared_ptr<const ModelLayer>> LiveModels::layer(int frame, JobSystem* jobs) {
    // After a failure it starts afresh.
    const bool was_current = !std::exchange(outdated_, true);
    with_new_materials_.clear();
    if (std::exchange(frame_, frame) != frame && was_current) {
        for (const InstanceId id : animated()) changed_.add(id);
    }
    if (!was_current || !update(jobs)) {
        if (const Result<> built = build(jobs); !built) return pass_on(built);
    }
    outdated_ = false;
    return latest_;
}

}  // namespace karst
