// A flood changes many sections in each of its ticks, so only those near a body are compared cell by cell.
#include "physics/bodies/ground_changes.h"

#include <algorithm>

namespace karst::physics {
namespace {

/// The boxes around the cells of a section that have changed.
struct ChangedCells {
    Box solid, liquid;
};

ChangedCells changed_cells(const SectionChange& section, VoxelPos corner, const Voxels& voxels) {
    ChangedCells cells;
    const auto compare = [&](const Transition<Section>& channel, const auto& is_solid) {
        if (channel.before.shares(channel.after)) return;
        Section::Values before;
        Section::Values after;
        channel.before.unpack(before);
        channel.after.unpack(after);
        for (int i = 0; i < Section::voxel_count; ++i) {
            if (before[i] == after[i]) continue;
            Box& box = is_solid(before[i]) || is_solid(after[i]) ? cells.solid : cells.liquid;
            box = enclosing(box, Box::cube(corner + Section::offset_of(i), 1));
        }
    };
    compare(section.ids, [&](MaterialId id) { return voxels.solid(id); });
    compare(section.nearness, [](std::uint16_t /*any*/) { return true; });
    for (const auto* const channel : {&section.liquid, &section.fill})
        compare(*channel, [](std::uint16_t /*any*/) { return false; });
    return cells;
}

class GroundChange {
public:
    GroundChange(const Change& change, const Voxels& voxels) : change_(change), voxels_(voxels) {}

    /// For each chunk that it has edited or reloaded, a box around the sections concerned.
    [[nodiscard]] std::vector<Box> boxes() const {
        std::vector<Box> found;
        found.reserve(change_.reloaded.size() + change_.voxels.size());
        for (const ChunkPos position : change_.reloaded)
            found.push_back(Box::cube(voxel_at(position), chunk_side));
        for (const auto& [position, sections] : change_.voxels) {
            Box& box = found.emplace_back();
            for (const SectionChange& section : sections)
                box = enclosing(box, section_box(position, section.index));
        }
        return found;
    }

    /// The parts of a region in which it has changed something.
    [[nodiscard]] ChangedCells within(const Box& region) {
        ChangedCells found;
        for_each_chunk(region, [&](ChunkPos position) {
            if (std::ranges::binary_search(change_.reloaded, position)) found.solid = region;
            const auto edited = change_.voxels.find(position);
            if (edited == change_.voxels.end()) return;
            for (const SectionChange& section : edited->second) {
                const Box box = section_box(position, section.index);
                if (intersection(box, region).empty()) continue;
                const auto [known, is_new] = compared_.try_emplace(&section);
                if (is_new) known->second = changed_cells(section, box.min, voxels_);
                found = {enclosing(found.solid, intersection(known->second.solid, region)),
                         enclosing(found.liquid, intersection(known->second.liquid, region))};
            }
        });
        return found;
    }

private:
    const Change& change_;
    const Voxels& voxels_;
    std::map<const SectionChange*, ChangedCells> compared_;
};

}  // namespace

void follow_ground(const Change& change, const Voxels& voxels, Dynamics& dynamics) {
    if (change.voxels.empty() && change.reloaded.empty()) return;
    GroundChange ground(change, voxels);
    std::vector<RigidBody*> suspects;
    for (const auto& [id, body] : dynamics.awake()) suspects.push_back(body);
    for (const Box& box : ground.boxes()) dynamics.find_retired_on(Bounds::of(grown(box, 1)), suspects);
    for (RigidBody* const body : suspects) {
        if (body->ground.region().empty()) continue;
        const ChangedCells cells = ground.within(grown(body->ground.region(), 1));
        if (!cells.solid.empty()) {
            body->ground.forget();
            dynamics.wake(*body);
        } else if (!cells.liquid.empty()) {
            body->ground.note_liquid();
            if (body->asleep && Bounds::of(cells.liquid).meets(body->placed().bounds())) dynamics.wake(*body);
        }
    }
}

}  // namespace karst::physics
