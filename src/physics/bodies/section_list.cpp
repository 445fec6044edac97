// Compares two versions of a volume. Sections never change and are shared, so most comparisons are of
// pointers.
#include "physics/bodies/section_list.h"

#include <algorithm>

#include "voxel/occupancy.h"

namespace karst::physics {
namespace {

/// The tight box of the voxels in which two sections at `corner` differ.
Box box_of_differences(const Section& a, const Section& b, VoxelPos corner) {
    constexpr int brick_voxels = brick_side * brick_side * brick_side;
    if (a.shares(b)) return {};
    Section::Values in_a;
    Section::Values in_b;
    a.unpack(in_a);
    b.unpack(in_b);
    Box box;
    for (int first = 0; first < Section::voxel_count; first += brick_voxels) {
        if (std::equal(&in_a[first], &in_a[first] + brick_voxels, &in_b[first])) continue;
        for (int i = first; i < first + brick_voxels; ++i) {
            if (in_a[i] != in_b[i]) box = enclosing(box, Box::cube(corner + Section::offset_of(i), 1));
        }
    }
    return box;
}

}  // namespace

SectionList::SectionList(const Volume& volume, const SectionList* earlier) {
    volume.for_each_section([&](VoxelPos corner, const Section& ids) { entries_.push_back({corner, ids}); });
    std::ranges::sort(entries_, {}, &Entry::corner);
    if (earlier != nullptr) compare_with(*earlier);
    for (Entry& entry : entries_) {
        if (entry.same == none) entry.box = solid_bounds(entry.ids, entry.corner);
        bounds_ = enclosing(bounds_, entry.box);
    }
    std::erase_if(entries_, [](const Entry& entry) { return entry.box.empty(); });
}

void SectionList::compare_with(const SectionList& earlier) {
    const std::vector<Entry>& old = earlier.entries_;
    std::size_t next = 0;
    for (Entry& entry : entries_) {
        for (; next < old.size() && old[next].corner < entry.corner; ++next)
            changes_.push_back(old[next].box);
        if (next == old.size() || old[next].corner != entry.corner) {
            changes_.push_back(Box::cube(entry.corner, section_side));
            continue;
        }
        if (const Box box = box_of_differences(old[next].ids, entry.ids, entry.corner); box.empty()) {
            entry.same = next;
            entry.box = old[next].box;
        } else {
            changes_.push_back(box);
        }
        ++next;
    }
    for (; next < old.size(); ++next) changes_.push_back(old[next].box);
}

std::size_t SectionList::find(VoxelPos corner) const {
    const auto found = std::ranges::lower_bound(entries_, corner, {}, &Entry::corner);
    return found != entries_.end() && found->corner == corner
               ? static_cast<std::size_t>(found - entries_.begin())
               : none;
}

}  // namespace karst::physics
