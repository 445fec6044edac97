#include "physics/collapse/frozen_ground.h"

#include "physics/bodies/mass.h"
#include "physics/collision/voxels.h"
#include "world/world_state.h"

namespace karst::physics::collapse {

FrozenGround::FrozenGround(const World& world, std::vector<FrozenGround*>& watchers)
    : world_(world), watchers_(watchers) {
    watchers_.push_back(this);
}

FrozenGround::~FrozenGround() {
    std::erase(watchers_, this);
}

const SectionBits* FrozenGround::solid(SectionPos section) {
    const MaterialTable& materials = world_.scene().materials;
    auto cell = cells_.find(section);
    if (cell == cells_.end()) {
        const Chunk* const chunk = world_.current_chunk(chunk_holding(section));
        if (chunk == nullptr) return nullptr;
        const Section& found = chunk->ids.section(index_in_chunk(section));
        if (found.uniform())
            return Voxels(world_).solid(found.get(0)) ? &SectionBits::all() : &SectionBits::none();
        cell = cells_.emplace(section, Cell{found}).first;
    }
    std::optional<SectionBits>& bits = cell->second.solid;
    return bits ? &*bits : &bits.emplace(voxels_in_state(cell->second.ids, MatterState::solid, materials));
}

Section FrozenGround::ids(SectionPos section) const {
    if (const auto cell = cells_.find(section); cell != cells_.end()) return cell->second.ids;
    const Chunk* const chunk = world_.current_chunk(chunk_holding(section));
    return chunk != nullptr ? chunk->ids.section(index_in_chunk(section)) : Section();
}

const std::vector<FrozenGround::Matter>& FrozenGround::matter(SectionPos section) {
    auto entry = cells_.find(section);
    if (entry == cells_.end()) entry = cells_.emplace(section, Cell{ids(section)}).first;
    Cell& cell = entry->second;
    if (!cell.matter.empty()) return cell.matter;
    const Voxels voxels(world_);
    for_each_value(cell.ids, [&](MaterialId id) {
        if (!voxels.solid(id)) return;
        double share = 0;
        for (const ShapeBox& box : voxels.boxes(id)) share += volume_of(box.max - box.min);
        share = std::min(share, 1.0);
        const double density = share * voxels.material(id).density;
        const double strength = std::max(share * voxels.material(id).strength, 1.0);
        auto like = std::ranges::find_if(cell.matter, [&](const Matter& known) {
            return known.density == density && known.strength == strength;
        });
        if (like == cell.matter.end()) like = cell.matter.insert(like, {density, strength});
        like->voxels |= SectionBits::of(mask_of(cell.ids, id));
    });
    return cell.matter;
}

bool FrozenGround::is_bedrock(SectionPos section) {
    const auto [entry, is_new] = bedrock_.try_emplace(chunk_holding(section), false);
    if (!is_new) return entry->second;
    const Chunk* const chunk = world_.current_chunk(entry->first);
    if (chunk == nullptr) return false;
    const Voxels voxels(world_);
    for (int s = 0; s < 64; ++s) {
        if (any_value(chunk->ids.section(s), [&](MaterialId id) { return !voxels.solid(id); })) return false;
    }
    return entry->second = true;
}

SectionBits FrozenGround::footing(SectionPos section) {
    constexpr int deepest = 16;  // Sections.
    std::array<std::uint64_t, 4> columns;
    columns.fill(~std::uint64_t{0});
    for (SectionPos below = section - glm::ivec3(0, 1, 0);; --below.y) {
        const SectionBits* const there = solid(below);
        if (there == nullptr || is_bedrock(below)) break;
        for (int i = 0; i < 64; ++i) columns[i & 3] &= there->words()[i];
        if (columns == std::array<std::uint64_t, 4>{} || section.y - below.y == deepest) return {};
    }
    const SectionBits* const own = solid(section);
    SectionBits::Words words{};
    for (int i = 0; i < 64 && own != nullptr; ++i) words[i] = columns[i & 3] &= own->words()[i];
    return SectionBits(words);
}

bool FrozenGround::has_ground_under(const Box& box) {
    constexpr int deepest = 4096;
    const VoxelPos top{box.min.x + (box.max.x - box.min.x) / 2, box.min.y,
                       box.min.z + (box.max.z - box.min.z) / 2};
    const Box column{top - glm::ivec3(0, deepest, 0), top + glm::ivec3(1, 0, 1)};
    for (SectionPos section = section_of(top); meet(grown(box_of(section), 1), column); --section.y) {
        const SectionBits* const there = solid(section);
        if (there == nullptr) {
            if (WorldParts::is_wanted(world_, {chunk_holding(section)}))
                awaited_ground = chunk_holding(section);
            break;
        }
        if ((*there & SectionBits::of(column, section)).any()) return true;
    }
    return false;
}

void FrozenGround::note_change(SectionPos section, const Section& before, const SectionBits& unsettling) {
    if (!cells_.contains(section)) cells_.emplace(section, Cell{before});
    changed.insert(section);
    add_dilated(stale, section, unsettling);
}

}  // namespace karst::physics::collapse
