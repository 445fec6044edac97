#include "liquid/wake_list.h"

#include <sstream>

#include "core/fail.h"
#include "voxel/cells.h"

namespace karst::liquid {
namespace {

template <class Visit>
void for_each_listed_section(ChunkPos position, std::uint64_t sections, const Visit& visit) {
    for (; sections != 0; sections &= sections - 1) visit(section_box(position, std::countr_zero(sections)));
}

}  // namespace

WakeList::WakeList(std::string record) : record_(std::move(record)) {
    std::istringstream in(*record_);
    in.imbue(std::locale::classic());
    ChunkPos position;
    for (std::uint64_t sections = 0; in >> position.x >> position.y >> position.z >> sections;) {
        if (chunks_meeting(Box::world()).contains(VoxelPos::from(position.vec())))
            unsettled_[position] = sections;
    }
    add_unsettled();
}

void WakeList::add(Grid& grid, const Box& box) {
    const Box inside = intersection(box, Box::world());
    for_each_cell(inside, section_side, [&](VoxelPos corner) {
        const Box part = intersection(inside, Box::cube(corner, section_side));
        if (!grid.may_be_near_liquid(corner)) return;
        due_.push_back(part);
        note_unsettled(corner);
    });
}

void WakeList::add_when_loaded(ChunkPos awaited, const Box& box) {
    Box& listed = waiting_[awaited][section_corner(box.min)];
    listed = enclosing(listed, box);
    note_unsettled(box.min);
}

void WakeList::note_reloaded(Grid& grid, ChunkPos position) {
    const auto moving = unsettled_.find(position);
    if (moving == unsettled_.end() && !waiting_.contains(position)) return;
    if (grid.section(voxel_at(position))) {
        if (auto waited = waiting_.extract(position)) {
            for (const auto& [corner, box] : waited.mapped()) due_.push_back(box);
        }
    } else if (moving != unsettled_.end()) {
        for_each_listed_section(position, moving->second,
                                [&](const Box& box) { add_when_loaded(position, box); });
    }
}

void WakeList::note_unsettled(VoxelPos p) {
    std::uint64_t& sections = unsettled_[chunk_of(p)];
    const std::uint64_t bit = std::uint64_t{1} << child_index(p.x, p.y, p.z, 4);
    may_differ_ = may_differ_ || (sections & bit) == 0;
    sections |= bit;
}

void WakeList::add_unsettled() {
    for (const auto& [position, sections] : unsettled_)
        for_each_listed_section(position, sections, [&](const Box& box) { due_.push_back(box); });
}

void WakeList::note_rest() {
    assert(empty());
    unsettled_.clear();
    for (const auto& [awaited, boxes] : waiting_) {
        for (const auto& [corner, box] : boxes) note_unsettled(corner);
    }
    may_differ_ = true;
}

void WakeList::forget_idle(const Grid& grid) {
    if (!empty()) return;
    const std::map<ChunkPos, std::uint64_t> listed = unsettled_;
    note_rest();
    for (const auto& [position, sections] : listed) {
        for_each_listed_section(position, sections, [&](const Box& box) {
            if (grid.has_tile(box.min)) note_unsettled(box.min);
        });
    }
}

void WakeList::wake_some(Grid& grid, int budget, std::vector<VoxelPos>& seeds) {
    constexpr int box_cost = 16;
    for (; budget > 0 && !due_.empty(); budget -= box_cost) {
        const Box box = due_.front();
        due_.pop_front();
        if (!grid.section(box.min)) {
            add_when_loaded(chunk_of(box.min), box);
            continue;
        }
        if (!grid.may_be_near_liquid(box.min)) continue;
        const Box around = intersection(grown(box, 1), Box::world());
        for_each_cell(around, chunk_side, [&](VoxelPos corner) {
            if (!grid.section(corner)) add_when_loaded(chunk_of(corner), box);
        });
        for_each_voxel(around, [&](VoxelPos p) {
            const Place place = grid.at(p);
            const Cell cell = grid.peek(place);
            if (cell.amount == 0) return;
            grid.wake(place);
            // An edit may have covered or uncovered it.
            if (cell.amount < full) grid.mark_dirty(place);
            const Cell above = grid.peek(grid.beyond(place, Face::pos_y));
            if (p.y == box.max.y || cell.amount < full || above.liquid != cell.liquid ||
                !are_joined(cell, Face::pos_y, above))
                seeds.push_back(p);
        });
        budget -= static_cast<int>(voxel_count(around));
    }
}

std::optional<std::string> WakeList::take_record() {
    if (!std::exchange(may_differ_, false) && record_) return std::nullopt;
    std::string text;
    for (const auto& [p, sections] : unsettled_)
        text += fmt::format("{} {} {} {}\n", p.x, p.y, p.z, sections);
    if (text == record_) return std::nullopt;
    record_ = text;
    return text;
}

}  // namespace karst::liquid
