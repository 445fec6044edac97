#include "physics/collapse/flood.h"

#include "voxel/packed_fields.h"

namespace karst::physics::collapse {
namespace {

/// In the mask of a queued section: it is to be entered from the seeds.
constexpr int from_seeds = 27;

}  // namespace

Flood::Flood(Open open, SectionPos section, const SectionBits& seeds, const Box& within)
    : open_(std::move(open)), within_(within), origin_(section), seeds_(seeds) {
    queue_[{section.y, 0, section}] = 1u << from_seeds;
}

void Flood::push(SectionPos from, const Box& region, bool itself) {
    for_each_section_in(intersection(region, within_), [&](SectionPos next) {
        if (next == from && !itself) return;
        const glm::ivec3 step = next - from + 1;
        const glm::ivec3 away = glm::abs(next - origin_);
        queue_[{next.y, away.x + away.z, next}] |= 1u << (step.x + 3 * step.y + 9 * step.z);
    });
}

const Flood::Visit& Flood::step() {
    assert(!done());
    const SectionPos section = std::get<SectionPos>(queue_.begin()->first);
    const std::uint32_t sources = queue_.begin()->second;
    queue_.erase(queue_.begin());
    visit_ = {section};
    const SectionBits* const open = open_(section);
    if (open == &SectionBits::none()) return visit_;
    SectionBits room = SectionBits::of(within_, section) - bits_at(reached, section);
    if (open != nullptr) room &= *open;
    if (!room.any()) return visit_;

    // Where all is open, one way in leads to all of the room.
    const bool is_all_open = open == &SectionBits::all();
    SectionBits entered;
    for_each_bit(sources, [&](int source) {
        if (is_all_open && (entered & room).any()) return;
        const glm::ivec3 offset = glm::ivec3(source % 3, source / 3 % 3, source / 9) - 1;
        entered |= source == from_seeds ? seeds_ : bits_at(reached, section - offset).dilated(offset);
    });
    if (open == nullptr) {
        visit_.unloaded = (entered & room).any();
        return visit_;
    }
    visit_.fresh = is_all_open && (entered & room).any() ? room : entered.flooded(room);
    const Box box = visit_.fresh.bounds(section);
    visit_.work = box.empty() ? 2 : 5;
    if (box.empty()) return visit_;
    reached[section] |= visit_.fresh;
    bounds = enclosing(bounds, box);
    count += visit_.fresh.count();
    push(section, grown(box, 1), false);
    return visit_;
}

void Flood::widen(const Box& within, const SparseBits& edge) {
    within_ = within;
    for (const auto& [section, voxels] : edge) push(section, grown(voxels.bounds(section), 1), true);
}

}  // namespace karst::physics::collapse
