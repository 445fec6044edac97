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

void LiveModels::note_removed(const ModelSet& model) {
    for (const Volume& volume : model.models) {
        if (const auto entry = trees_.extract(&volume))
            tree_bytes_ -= entry.mapped().trees->accel.words.size_bytes();
    }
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

bool LiveModels::put(ModelLayer::PartKey key, PlacedVolume placed,
                     std::shared_ptr<const ModelLayer::Trees> trees) {
    const std::vector<ModelLayer::Part>& parts = newest().parts();
    const auto [entry, is_new] = index_of_part_.try_emplace(key, static_cast<std::uint32_t>(parts.size()));
    const std::uint32_t index = entry->second;
    if (!is_new && have_same_materials(placed, parts[index].placed)) {
        const PlacedVolume& before = parts[index].placed;
        if (placed.volume == before.volume && placed.axes == before.axes && placed.origin == before.origin &&
            placed.node == before.node)
            return true;
    } else if (placed.materials &&
               (with_new_materials_.empty() || !have_same_materials(placed, with_new_materials_.back()))) {
        with_new_materials_.push_back(placed);
    }
    Result<ModelLayer::BoundedPart> made =
        ModelLayer::make_part(std::move(placed), key.second, std::move(trees));
    if (!made || index >= max_graph_nodes) return false;
    draft().put_part(index, std::move(*made));
    return true;
}

bool LiveModels::show(InstanceId id, std::span<PlacedVolume> volumes, JobSystem* jobs) {
    std::uint32_t piece = 0;
    for (PlacedVolume& placed : volumes) {
        auto trees = ModelLayer::trees_of(trees_, tree_bytes_, placed.volume, jobs);
        if (!trees) return false;
        if ((*trees)->accel.bounds().empty()) continue;
        if (!put({id, piece++}, std::move(placed), std::move(*trees))) return false;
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

    for (auto index = static_cast<std::uint32_t>(index_of_part_.size()); index < latest_->parts().size();
         ++index)
        index_of_part_.emplace_hint(index_of_part_.end(), latest_->parts()[index].key(), index);
    auto first = posed->begin();
    for (const InstanceId id : *ids) {
        const auto end = std::ranges::find_if(
            first, posed->end(), [&](const PlacedVolume& placed) { return placed.instance != id; });
        if (!show(id, {first, end}, jobs)) return false;
        first = end;
    }
    if (draft_) publish(std::move(*draft_));
    draft_.reset();
    return true;
}

void LiveModels::publish(ModelLayer layer) {
    const auto made = std::make_shared<Published>();
    made->layer = std::move(layer);
    made->layer.tree_bytes_ = tree_bytes_;
    // Two layers take turns, and neither has a wide hierarchy to start with.
    if (layers_since_build_ < 2) {
        made->layer.changed_parts_ = made->layer.parts_.size();
        ++layers_since_build_;
    }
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
        trees_.clear();
        tree_bytes_ = 0;
        return {};
    }
    layers_since_build_ = 0;
    return ModelLayer::build(models_, frame_, trees_, latest_ ? latest_->bvh_ : Bvh(), jobs)
        .map([&](ModelLayer built) {
            trees_ = std::exchange(built.trees_, {});
            tree_bytes_ = built.tree_bytes_;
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
