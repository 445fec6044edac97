#include "physics/collapse/backlog.h"

#include "physics/collision/voxels.h"
#include "world/world_state.h"

namespace karst::physics::collapse {
namespace {

/// Beyond this, the oldest edits of ground that has not loaded are left to stand.
constexpr std::size_t most_sleeping_sites = 4096;

/// The older of two sites has what was there before both.
void merge_site(Sites& sites, SectionPos section, const Site& site, bool is_older) {
    const auto [entry, is_new] = sites.try_emplace(section, site);
    if (is_new) return;
    if (is_older) entry->second.before = site.before;
    entry->second.doubted |= site.doubted;
    entry->second.cause = entry->second.cause.or_later(site.cause);
}

std::optional<ChunkPos> first_unloaded(const World& world, const Box& region) {
    std::optional<ChunkPos> found;
    for_each_chunk(intersection(region, Box::world()), [&](ChunkPos position) {
        if (!found && world.current_chunk(position) == nullptr) found = position;
    });
    return found;
}

}  // namespace

void Backlog::note_edit(SectionPos section, const SectionBits& before, const SectionBits& repainted,
                        const Cause& cause) {
    Site& site = waiting_.try_emplace(section, Site{before}).first->second;
    site.before -= repainted;
    site.cause = cause;
    changed_ = true;
}

void Backlog::accept(SectionPos section, const SectionBits& before, const SectionBits& after) {
    for (Sites* const sites : {&waiting_, &surveyed_, &sleeping_}) {
        const auto found = sites->find(section);
        if (found == sites->end()) continue;
        found->second.before = (found->second.before | (after - before)) - (before - after);
        changed_ = true;
    }
}

void Backlog::note_lifted(SectionPos section, const SectionBits& solid, const SectionBits& part,
                          const Cause& cause) {
    surveyed_.try_emplace(section, Site{solid, {}, cause});
    if (const auto site = waiting_.find(section); site != waiting_.end()) site->second.before -= part;
    changed_ = true;
}

void Backlog::note_region(const Box& region, const Cause& cause) {
    regions_.emplace_back(region, cause);
    changed_ = true;
}

void Backlog::note_loaded(std::span<const ChunkPos> chunks) {
    std::set<std::uint64_t> edits;
    for (const ChunkPos chunk : chunks) {
        const auto sleepers = sleepers_by_chunk_.extract(chunk);
        if (!sleepers) continue;
        for (const SectionPos section : sleepers.mapped()) {
            if (const auto site = sleeping_.find(section); site != sleeping_.end())
                edits.insert(site->second.cause.revision);
        }
    }
    if (edits.empty()) return;
    // The other sites of those edits wake too, so that each edit is judged whole.
    std::erase_if(sleeping_, [&](const auto& entry) {
        const bool wakes = edits.contains(entry.second.cause.revision);
        if (wakes) merge_site(waiting_, entry.first, entry.second, true);
        return wakes;
    });
}

/// It halves the first region until that lies in one chunk. It passes over a few that are empty or not
/// loaded.
void Backlog::take_from_region(const World& world) {
    for (int round = 0; round < 64 && waiting_.empty() && !regions_.empty(); ++round) {
        const auto [region, cause] = regions_.front();
        regions_.pop_front();
        const Box chunks = chunks_meeting(region);
        const glm::ivec3 count = chunks.max - chunks.min;
        if (count != glm::ivec3(1)) {
            int axis = count.y > count.x ? 1 : 0;
            if (count.z > count[axis]) axis = 2;
            glm::ivec3 low_end = region.max.vec();
            glm::ivec3 high_start = region.min.vec();
            low_end[axis] = high_start[axis] = (chunks.min.vec()[axis] + count[axis] / 2) * chunk_side;
            regions_.emplace_front(Box{VoxelPos::from(high_start), region.max}, cause);
            regions_.emplace_front(Box{region.min, VoxelPos::from(low_end)}, cause);
            continue;
        }
        const Chunk* const chunk = world.current_chunk(chunk_of(region.min));
        if (chunk == nullptr) continue;
        for_each_section_in(region, [&, box = region, by = cause](SectionPos section) {
            const SectionBits solid = voxels_in_state(chunk->ids.section(index_in_chunk(section)),
                                                      MatterState::solid, world.scene().materials);
            const SectionBits doubted = solid & SectionBits::of(box, section);
            if (doubted.any()) waiting_[section] = {solid, doubted, by};
        });
    }
}

Sites Backlog::begin_survey(const World& world) {
    assert(surveyed_.empty());
    changed_ = true;
    if (waiting_.empty()) take_from_region(world);
    std::optional<ChunkPos> on_its_way;
    for (const auto& [section, site] : std::exchange(waiting_, {})) {
        const std::optional<ChunkPos> missing =
            first_unloaded(world, grown(box_of(section), site.doubted.any() ? 0 : 1));
        if (missing && WorldParts::is_wanted(world, {*missing})) {
            on_its_way = missing;
            surveyed_.emplace_hint(surveyed_.end(), section, site);
        } else if (missing) {
            put_to_sleep(section, site, *missing);
        } else {
            surveyed_.emplace_hint(surveyed_.end(), section, site);
        }
    }
    // Judged without the rest, a part of an edit would seem to be held by it.
    if (on_its_way) postpone_survey(*on_its_way);
    forget_oldest_sleepers();
    return surveyed_;
}

void Backlog::end_survey() {
    surveyed_.clear();
    changed_ = true;
}

void Backlog::repeat_survey() {
    for (const auto& [section, site] : surveyed_) merge_site(waiting_, section, site, true);
    end_survey();
}

void Backlog::postpone_survey(ChunkPos chunk) {
    for (const auto& [section, site] : surveyed_) put_to_sleep(section, site, chunk);
    forget_oldest_sleepers();
    end_survey();
}

void Backlog::put_to_sleep(SectionPos section, const Site& site, ChunkPos chunk) {
    merge_site(sleeping_, section, site, false);
    sleepers_by_chunk_[chunk].insert(section);
}

void Backlog::forget_oldest_sleepers() {
    if (sleeping_.size() <= most_sleeping_sites) return;
    std::vector<std::pair<std::uint64_t, SectionPos>> by_age;
    by_age.reserve(sleeping_.size());
    for (const auto& [section, site] : sleeping_) by_age.emplace_back(site.cause.revision, section);
    std::ranges::sort(by_age);
    by_age.resize(by_age.size() - most_sleeping_sites / 2);
    for (const auto& [revision, section] : by_age) sleeping_.erase(section);
    for (auto& [chunk, sections] : sleepers_by_chunk_)
        std::erase_if(sections, [&](SectionPos section) { return !sleeping_.contains(section); });
    std::erase_if(sleepers_by_chunk_, [](const auto& entry) { return entry.second.empty(); });
}

}  // namespace karst::physics::collapse
