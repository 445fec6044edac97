#include "liquid/pools/survey.h"

namespace karst::liquid {
namespace {

/// It bounds the memory, and the time to make pools of the findings. A larger lake is levelled in parts.
constexpr int most_runs = 1 << 16;
constexpr int least_undisturbed = 64;

}  // namespace

bool Survey::advance(Grid& grid, int budget) {
    // Each run that is only looked at counts as this part of one that is expanded.
    constexpr int glances = 4;
    for (budget *= glances; budget > 0; --budget) {
        int number = VoxelIndex::none;
        if (next_ < found_.floors.size()) {
            number = next_++;
            if (expanded_[number] || !is_worth_expanding(found_.runs[number])) continue;
        } else {
            if (seeds_.empty()) return true;
            const std::optional<Place> floor = floor_under(grid, grid.at(seeds_.back()));
            if (floor) number = add(grid, *floor);
            if (floor && number == VoxelIndex::none) seeds_left_.push_back(floor->voxel());
            seeds_.pop_back();
            if (number != VoxelIndex::none) found_.seeds.push_back(number);
            if (number == VoxelIndex::none || expanded_[number]) continue;
        }
        expand(grid, number);
        budget -= glances - 1;
    }
    return false;
}

int Survey::add(Grid& grid, Place floor) {
    if (found_.floors.size() >= most_runs) return found_.floors.find(floor.voxel());
    const auto [number, is_new] = found_.floors.add(floor.voxel());
    if (is_new) {
        found_.runs.push_back(run_from(grid, floor));
        expanded_.push_back(false);
    }
    return number;
}

bool Survey::is_worth_expanding(const Run& run) {
    if (run.is_endless && !run.is_capped) return false;
    if (run.is_capped || run.amount < full) {
        ++disturbed_;
        return true;
    }
    if (undisturbed_ >= least_undisturbed + disturbed_) return false;
    ++undisturbed_;
    return true;
}

void Survey::expand(Grid& grid, int number) {
    expanded_[number] = true;
    const Run run = found_.runs[number];
    for (const Face face : sides) {
        for (int y = run.floor.y; y <= run.top; ++y) {
            const Place own = grid.at({run.floor.x, y, run.floor.z});
            const Place next = grid.beyond(own, face);
            if (!next.tile->is_loaded) grid.note_blocked(own, next);
            const Cell beside = grid.peek(next);
            if (beside.liquid != run.liquid) continue;
            const Cell cell = grid.peek(own);
            if (cell.liquid != run.liquid || !are_joined(cell, face, beside)) continue;
            const std::optional<Place> floor = floor_under(grid, next);
            const int other = floor ? add(grid, *floor) : VoxelIndex::none;
            if (other == VoxelIndex::none || found_.runs[other].liquid != run.liquid) continue;
            const int last = std::max(std::min(run.top, found_.runs[other].top), y);
            // The faces are wet as high as the higher of the two stands.
            const std::int64_t wet =
                std::max(run.level(), found_.runs[other].level()) - std::int64_t{y} * full;
            const auto area =
                static_cast<int>(std::clamp<std::int64_t>(wet, 1, std::int64_t{last + 1 - y} * full));
            if (!expanded_[other]) found_.links.push_back({number, other, y, area});
            y = last;
        }
    }
}

}  // namespace karst::liquid
