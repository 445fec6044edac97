// Traces rays against placed models, in two levels. A hierarchy of boxes finds the instances near the ray,
// which is then taken into each one's own space and walks its voxel trees. Instances of one volume share
// those trees.
#include "trace/models/model_layer.h"

#include <bit>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>
#include <map>

#include "core/fail.h"
#include "trace/models/earlier_trees.h"
#include "trace/models/smooth_build.h"
#include "trace/shapes/block_shapes.h"
#include "trace/walk.h"
#include "voxel/has_distances.h"

namespace karst {
namespace {

Hit trace_shaped(const Accel& accel, ShapeTable shapes, const Ray& ray) {
    const Hit hit = trace_one(accel, ray);
    return shapes.empty() && !accel.is_smooth && !accel.is_wet ? hit : meet_shapes(accel, shapes, ray, hit);
}

/// For a ray inside another model's glass or water, which displaces what the ray starts in here.
Hit trace_displaced(const Accel& accel, ShapeTable shapes, Ray ray) {
    ray.medium = air;
    Hit hit = trace_shaped(accel, shapes, ray);
    if (!hit || hit.face != Face::none) return hit;
    ray.medium = hit.material;
    hit = trace_shaped(accel, shapes, ray);
    return hit.material == air ? Hit() : hit;
}

}  // namespace

Bounds bounds_in_world(const PlacedVolume& placed, const Accel& accel) {
    const glm::dvec3 half = glm::dvec3(accel.high - accel.low) / 2.0;
    const glm::dvec3 middle =
        placed.axes * (glm::dvec3(accel.origin.vec() + accel.low) + half) + placed.origin;
    // A little wider, so that rounding cannot lose a ray that grazes it.
    const glm::dvec3 reach =
        glm::dmat3(glm::abs(placed.axes[0]), glm::abs(placed.axes[1]), glm::abs(placed.axes[2])) * half +
        1e-6;
    return {middle - reach, middle + reach};
}

Result<std::shared_ptr<const ModelLayer::Trees>> ModelLayer::trees_of(
    TreesByVolume& all, std::size_t& bytes, const std::shared_ptr<const Volume>& volume, JobSystem* jobs,
    EarlierTrees* earlier) {
    if (const auto found = all.find(volume.get()); found != all.end()) return found->second.trees;
    Result<Accel> accel = earlier != nullptr ? earlier->build(*volume, jobs) : build_accel(*volume, jobs);
    if (!accel) return pass_on(accel);
    auto smooth = karst::has_distances(*volume) ? std::make_shared<SmoothBuilds>() : nullptr;
    auto trees = std::make_shared<const Trees>(
        Trees{std::make_shared<Volume>(*volume), std::move(*accel), std::move(smooth)});
    all.emplace(volume.get(), KnownTrees{volume, trees});
    bytes += trees->accel.words.size_bytes();
    return trees;
}

Result<ModelLayer::BoundedPart> ModelLayer::make_part(PlacedVolume placed, std::uint32_t piece,
                                                      std::shared_ptr<const Trees> trees) {
    const Accel& accel = trees->accel;
    const glm::dmat3 inverse = glm::inverse(placed.axes);
    const Bounds box = bounds_in_world(placed, accel);
    if (!std::isfinite(glm::length(inverse * glm::dvec3(1)) + glm::distance(box.low, box.high)))
        return fail("the scales of instance {} multiply out of range", placed.instance.number);
    return BoundedPart{{std::move(placed), inverse, &accel, piece, std::move(trees)}, box};
}

Result<ModelLayer> ModelLayer::build(const Models& models, int frame, const ModelLayer* previous,
                                     const ModelLayer* replaced, JobSystem* jobs) {
    const ModelLayer none;
    const ModelLayer& last = previous != nullptr ? *previous : none;
    const bool borrows = replaced != nullptr && replaced->has_distances();
    if (!borrows && !last.trees_.empty()) return build(models, frame, last.trees_, last.bvh_, jobs);
    TreesByVolume known = last.trees_;
    const auto add = [&](const Part& part) {
        known.try_emplace(part.placed.volume.get(), KnownTrees{part.placed.volume, part.trees});
    };
    for (const Part& part : last.parts_) add(part);
    for (const Part& part : (borrows ? *replaced : none).parts_) {
        if (part.trees->smooth) add(part);
    }
    return build(models, frame, known, last.bvh_, jobs);
}

Result<ModelLayer> ModelLayer::build(const Models& models, int frame, const TreesByVolume& known,
                                     Bvh hierarchy, JobSystem* jobs) {
    Result<std::vector<PlacedVolume>> all = models.at_frame(frame);
    if (!all) return pass_on(all);
    ModelLayer layer;
    layer.bvh_ = std::move(hierarchy);
    EarlierTrees earlier(known);
    // Frames that are not on show keep their trees too.
    for (const auto& [id, set] : models.models()) {
        for (const Volume& volume : set->models) {
            const std::shared_ptr<const Trees> old = earlier.of(volume);
            if (old && layer.trees_.try_emplace(&volume, KnownTrees{{set, &volume}, old}).second)
                layer.tree_bytes_ += old->accel.words.size_bytes();
        }
    }
    std::vector<Bounds> boxes;
    boxes.reserve(all->size());
    layer.parts_.reserve(all->size());
    for (PlacedVolume& placed : *all) {
        auto trees = trees_of(layer.trees_, layer.tree_bytes_, placed.volume, jobs, &earlier);
        if (!trees) return pass_on(trees);
        if ((*trees)->accel.bounds().empty()) continue;
        const bool follows_own =
            !layer.parts_.empty() && layer.parts_.back().placed.instance == placed.instance;
        const std::uint32_t piece = follows_own ? layer.parts_.back().piece + 1 : 0;
        Result<BoundedPart> made = make_part(std::move(placed), piece, std::move(*trees));
        if (!made) return pass_on(made);
        boxes.push_back(made->bounds);
        layer.parts_with_distances_ += made->part.trees->smooth ? 1 : 0;
        layer.parts_.push_back(std::move(made->part));
    }
    layer.bvh_.fit(boxes);
    layer.changed_parts_ = boxes.size();
    return layer;
}

std::shared_ptr<const ModelLayer> ModelLayer::smoothed(
    const std::shared_ptr<const BlockTypes>& types,
    const std::function<void(const std::shared_ptr<SmoothBuild>&)>& work) const {
    const auto layer = std::make_shared<ModelLayer>();
    layer->trees_ = trees_;
    layer->tree_bytes_ = tree_bytes_;
    layer->parts_ = parts_;
    layer->parts_with_distances_ = parts_with_distances_;
    layer->changed_parts_ = parts_.size();
    // Each build is asked once, so that its instances all change together.
    std::map<std::shared_ptr<SmoothBuild>, const Accel*> asked;
    std::vector<std::uint32_t> changed;
    for (std::uint32_t index = 0; index < parts_.size(); ++index) {
        Part& part = layer->parts_[index];
        if (!part.trees->smooth) continue;
        const auto [entry, is_new] =
            asked.try_emplace(part.trees->smooth->of(part.placed, types), part.accel);
        const SmoothBuild& build = *entry->first;
        if (is_new && !build.is_done()) work(entry->first);
        if (auto accel = is_new ? build.accel() : nullptr) {
            entry->second = accel.get();
            layer->tree_bytes_ += accel->words.size_bytes();
            layer->smooth_trees_.push_back(std::move(accel));
        }
        if (std::exchange(part.accel, entry->second) != entry->second) changed.push_back(index);
    }
    const auto bounds_of = [&](std::uint32_t index) {
        return bounds_in_world(layer->parts_[index].placed, *layer->parts_[index].accel);
    };
    layer->bvh_ = bvh_;
    // To move an item takes a step for each level of the hierarchy, and to fit them all takes one for each.
    if (changed.size() * static_cast<std::size_t>(std::bit_width(parts_.size())) <= parts_.size()) {
        for (const std::uint32_t index : changed) layer->bvh_.move_item(index, bounds_of(index));
        return layer;
    }
    std::vector<Bounds> boxes;
    boxes.reserve(parts_.size());
    for (std::uint32_t index = 0; index < parts_.size(); ++index) boxes.push_back(bounds_of(index));
    layer->bvh_.fit(boxes);
    return layer;
}

void ModelLayer::catch_up(const ModelLayer& later) {
    parts_with_distances_ = later.parts_with_distances_;
    parts_.resize(later.parts_.size());
    bvh_.catch_up(later.bvh_, [&](std::uint32_t index) { parts_[index] = later.parts_[index]; });
    changed_parts_ = 0;
}

void ModelLayer::put_part(std::uint32_t index, BoundedPart next) {
    parts_with_distances_ += next.part.trees->smooth ? 1 : 0;
    if (index == parts_.size()) {
        parts_.push_back(std::move(next.part));
        bvh_.add_item(next.bounds);
    } else {
        parts_with_distances_ -= parts_[index].trees->smooth ? 1 : 0;
        parts_[index] = std::move(next.part);
        bvh_.move_item(index, next.bounds);
    }
    ++changed_parts_;
}

void ModelLayer::remove_part(std::uint32_t index) {
    parts_with_distances_ -= parts_[index].trees->smooth ? 1 : 0;
    std::swap(parts_[index], parts_.back());
    parts_.pop_back();
    bvh_.remove_item(index);
    ++changed_parts_;
}

Hit ModelLayer::trace_part(std::uint32_t index, const Ray& ray, glm::dvec3 direction, float limit,
                           const BlockShapes* shapes) const {
    const Part& part = parts_[index];
    const glm::dvec3 turned = part.inverse_axes * direction;
    const double zoom = glm::length(turned);
    const bool own = ray.model == index + 1;
    const double local_limit = limit * zoom;
    const Ray local{part.inverse_axes * (ray.origin - part.placed.origin), turned / zoom,
                    local_limit < 1e38 ? static_cast<float>(local_limit) : Ray().max_distance,
                    own ? ray.medium : air};
    const ShapeTable table = BlockShapes::any_in(shapes) || part.accel->is_wet
                                 ? BlockShapes::table(shapes, &part.placed)
                                 : ShapeTable();
    Hit hit = ray.model == 0 || own ? trace_shaped(*part.accel, table, local)
                                    : trace_displaced(*part.accel, table, local);
    if (!hit) return {};
    hit.distance = static_cast<float>(std::min(hit.distance / zoom, 1e38));
    hit.model = index + 1;
    return hit;
}

Hit ModelLayer::trace(const Ray& ray, Hit found, const Accel& terrain, const BlockShapes* shapes) const {
    if (!valid(ray) || !std::isfinite(ray.origin.x + ray.origin.y + ray.origin.z)) return found;
    const glm::dvec3 direction = glm::normalize(glm::dvec3(ray.direction));
    const bool inside = ray.model != 0 && ray.model <= parts_.size();
    if (inside) found = trace_displaced(terrain, BlockShapes::table(shapes), ray);
    float limit = std::min(found.distance, ray.max_distance);
    const auto try_part = [&](std::uint32_t index) {
        // A little further, since the limit is rounded again in the model's space.
        const Hit hit = trace_part(index, ray, direction, limit * 1.00001f, shapes);
        if (hit.distance >= limit) return;
        found = hit;
        limit = hit.distance;
    };
    if (inside) try_part(ray.model - 1);
    bvh_.trace(ray.origin, direction, limit, [&](std::uint32_t index) {
        if (index + 1 != ray.model) try_part(index);
    });
    return found;
}

Box ModelLayer::bounds() const {
    if (parts_.empty()) return {};
    const auto in_world = [](glm::dvec3 p) {
        return VoxelPos::from(glm::clamp(p, -1.0 * world_limit, 1.0 * world_limit));
    };
    return {in_world(glm::floor(bvh_.bounds().low + 1e-5)), in_world(glm::ceil(bvh_.bounds().high - 1e-5))};
}

std::size_t ModelLayer::memory_bytes() const {
    return parts_.size() * sizeof(Part) + bvh_.nodes().size() * sizeof(Bvh::Node) + wide_.memory_bytes() +
           tree_bytes_;
}

}  // namespace karst
