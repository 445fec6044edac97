#include "net/server/kept_places.h"

#include "voxel/chunk_keys.h"

namespace karst::net {
namespace {

constexpr std::size_t max_places = 16;
constexpr double seconds_kept = 60;

Loader loader_at(glm::dvec3 position) {
    return {.position = position, .view_distance = 96, .chunks_across = 4};
}

}  // namespace

void KeptPlaces::clear() {
    for (const Place& place : places_) std::ignore = world_->remove_loader(place.loader);
    if (walker_) std::ignore = world_->remove_loader(*walker_);
    places_.clear();
    walker_.reset();
    last_present_ = -seconds_kept;
}

void KeptPlaces::keep(ChunkKey cell, double now) {
    if (const auto found = std::ranges::find(places_, cell, &Place::cell); found != places_.end()) {
        const LoaderId loader = found->loader;
        places_.erase(found);
        places_.push_back({cell, loader, now});
    } else if (const auto added = world_->add_loader(loader_at(cell.center_of({32, 32, 32})))) {
        places_.push_back({cell, *added, now});
    }
}

void KeptPlaces::note(const Change& change, double now) {
    std::set<ChunkKey> cells;
    for (const auto& [position, sections] : change.voxels) cells.insert(parent_of({position}));
    for (const auto& [id, sides] : change.instances) {
        for (const std::optional<Instance>* const side : {&sides.before, &sides.after}) {
            const glm::dvec3 place = side->value_or(Instance()).pose.position;
            const bool has_place = *side && (*side)->parent == InstanceId() &&
                                   glm::all(glm::lessThan(glm::abs(place), glm::dvec3(world_limit)));
            if (has_place) cells.insert(ChunkKey::holding(VoxelPos::from(glm::floor(place)), 1));
        }
    }
    // Of more than there is room for, it keeps an even spread.
    const std::size_t stride = (cells.size() + max_places - 1) / max_places;
    std::size_t index = 0;
    for (const ChunkKey cell : cells) {
        if (index++ % stride == 0) keep(cell, now);
    }
    for (; places_.size() > max_places; places_.pop_front())
        std::ignore = world_->remove_loader(places_.front().loader);
}

void KeptPlaces::update(double now, bool is_present, std::optional<glm::dvec3> character) {
    if (is_present) last_present_ = now;
    if (is_present && !places_.empty()) places_.back().noted_at = now;
    for (; !places_.empty() && now > places_.front().noted_at + seconds_kept; places_.pop_front())
        std::ignore = world_->remove_loader(places_.front().loader);

    if (!character || now > last_present_ + seconds_kept) {
        if (walker_) std::ignore = world_->remove_loader(*walker_);
        walker_.reset();
    } else if (walker_) {
        std::ignore = world_->move_loader(*walker_, *character);
    } else if (const auto added = world_->add_loader(loader_at(*character))) {
        walker_ = *added;
    }
}

}  // namespace karst::net
